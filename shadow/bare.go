package shadow

import (
	"context"
	"slices"

	"cairn/internal/scan"
)

// spareGitFolders drops the edits of each repository whose folder is not called
// .git: a bare one, or one that a .git file points to. A checkpoint holds such a
// folder as plain files, and to restore them would rewind the user's refs. One
// that another repository tracks is test data, and is restored like the rest.
func (p *Plan) spareGitFolders(ctx context.Context) error {
	p.Kept = nil
	seen, spared := map[string]bool{"": true}, map[string]bool{}
	for _, e := range p.edits {
		for f := range p.State.root.Along(e.path) {
			if !seen[f.Path] && isGitFolder(f) && !covers(spared, f.Path) && !p.State.tracks(ctx, scan.Join(f.Path, "HEAD")) {
				spared[f.Path], p.Kept = true, append(p.Kept, Kept{Path: f.Path, Repository: true})
			}
			seen[f.Path] = true
		}
	}
	for _, kept := range p.Kept {
		if slices.ContainsFunc(p.edits, func(e edit) bool { return e.to.isLeaf() && (e.path == kept.Path || scan.Within(kept.Path, e.path)) }) {
			return &RefusedError{Path: kept.Path, Reason: "is in the way and cannot be kept (" + reasonFor(scan.Repository) + ")"}
		}
	}
	p.edits = slices.DeleteFunc(p.edits, func(e edit) bool { return covers(spared, e.path) })
	return nil
}

// isGitFolder looks for the three names by which git knows one.
func isGitFolder(f *scan.Folder) bool {
	found := 0
	for e := range f.Entries() {
		switch isFolder := e.Stat.Mode.Type() == scan.TypeFolder; {
		case e.Name == "HEAD" && !isFolder, e.Name == "objects" && isFolder, e.Name == "refs" && isFolder:
			found++
		}
	}
	return found == 3
}

// tracks reports whether a repository around the file is known to track it.
func (s *State) tracks(ctx context.Context, path string) bool {
	judge := s.repo.newJudge(ctx, s.exclude)
	defer judge.close()
	for f := range s.root.Along(scan.Parent(path)) {
		if f.HasRepository() || f.Path == "" && s.repo.project != nil {
			if yes, _ := judge.Tracked(f.Path, path); yes { // the judge warns of a failure
				return true
			}
		}
	}
	return false
}
