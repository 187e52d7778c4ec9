package shadow

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"time"

	"cairn/gitexec"
	"cairn/internal/database"
	"cairn/internal/include"
	"cairn/internal/inuse"
	"cairn/internal/scan"
	"cairn/nested"
)

// leaveAlone drops the edits at or beneath the paths. It refuses if another edit needs one of them out of its way.
func (p *Plan) leaveAlone(paths map[string]bool, reason string) error {
	if len(paths) == 0 {
		return nil
	}
	for _, path := range slices.Sorted(maps.Keys(paths)) {
		for above := path; above != ""; above = scan.Parent(above) {
			if e, _ := p.editAt(above); e.from.isFolder() && e.to.isLeaf() || e.from.isLeaf() && e.to.isFolder() && above == path {
				return &RefusedError{Path: path, Reason: "is in the way and cannot be kept (" + reason + ")"}
			}
		}
	}
	p.edits = slices.DeleteFunc(p.edits, func(e edit) bool { return covers(paths, e.path) })
	return nil
}

// otherHistories returns a function that tells which version control folder or
// worktree a path lies in, or "". A checkpoint of an earlier version may hold such paths.
func (s *State) otherHistories() func(path string) string {
	onDisk := s.unsaved()
	return func(path string) (top string) {
		for ; path != ""; path = scan.Parent(path) {
			if state := onDisk[path]; state == scan.Repository || state == scan.Worktree || scan.RepositoryName(scan.Base(path)) {
				top = path
			}
		}
		return top
	}
}

// withoutOtherHistories drops the edits that only tell of such paths in a checkpoint of an earlier version.
func (s *State) withoutOtherHistories(edits []edit) []edit {
	if !slices.ContainsFunc(edits, func(e edit) bool { return e.to.stat == nil && e.to.folder == nil }) {
		return edits // What the workspace's scan saves is never such a path.
	}
	historyOf := s.otherHistories()
	return slices.DeleteFunc(edits, func(e edit) bool { return historyOf(e.path) != "" })
}

// spareOtherHistories drops the edits in version control folders and in other worktrees, and names those.
func (p *Plan) spareOtherHistories() {
	historyOf, held := p.State.otherHistories(), map[string]bool{}
	unsaved, inScope := p.State.unsaved(), p.options.scope()
	p.edits = slices.DeleteFunc(p.edits, func(e edit) bool {
		top := historyOf(e.path)
		if top == "" || top == e.path && e.to.isLeaf() && unsaved[top] == scan.Worktree {
			return false // A worktree where a file belongs is refused as an obstacle.
		}
		held[top] = true
		return true
	})
	for _, path := range slices.Sorted(maps.Keys(held)) {
		if unsaved[path] != scan.Worktree {
			p.NotRestored = append(p.NotRestored, Skipped{Path: path, Reason: "cairn never writes to a repository's own folder, although this checkpoint holds a copy"})
		}
	}
	var left []Kept
	for path, state := range unsaved {
		if state == scan.TooMuch && inScope(path) && !p.isRevert || state == scan.Worktree && (held[path] || inScope(path) && !p.isRevert) {
			left = append(left, Kept{Path: path, Reason: reasonFor(state)})
		}
	}
	slices.SortFunc(left, func(a, b Kept) int { return cmp.Compare(a.Path, b.Path) })
	p.Kept = append(p.Kept, left...)
}

// spareOpenFiles drops the edits of files that a program has open for writing, and of
// databases that it has open at all. Its next write would go to a file without a name.
func (p *Plan) spareOpenFiles() error {
	var checker inuse.Checker
	reasonAt := func(path string) string {
		path = p.State.repo.inWorkspace(path)
		switch use := checker.Use(path); {
		case use != inuse.Idle && database.IsSQLite(path):
			return reasonOpenDatabase
		case use == inuse.Writing:
			return "a program has it open for writing; close that program and restore again"
		}
		return ""
	}
	reasons := make([]string, len(p.edits))
	scan.Parallel(len(p.edits), func(i int) {
		if e := p.edits[i]; e.destroys() && e.from.mode != scan.TypeLink {
			reasons[i] = reasonAt(e.path)
		}
	})
	if !slices.ContainsFunc(reasons, func(reason string) bool { return reason != "" }) {
		return nil
	}
	time.Sleep(timeToClose)
	open := map[string]bool{}
	for i, e := range p.edits {
		if reasons[i] == "" {
			continue
		}
		if reason := reasonAt(e.path); reason != "" {
			open[e.path], p.NotRestored = true, append(p.NotRestored, Skipped{Path: e.path, Reason: reason})
		}
	}
	return p.leaveAlone(open, "a program has it open")
}

// timeToClose lets a program finish that is only just saving a file.
const timeToClose = 100 * time.Millisecond

// spareGitFolders drops the edits of each repository whose folder is not called
// .git: a bare one, or one that a .git file points to. A checkpoint holds such a
// folder as plain files, and to restore them would rewind the user's refs. One
// that another repository tracks is test data, and is restored like the rest.
func (p *Plan) spareGitFolders(ctx context.Context) error {
	seen, spared := map[string]bool{"": true}, map[string]bool{}
	for _, e := range p.edits {
		for f := range p.State.root.Along(e.path) {
			if !seen[f.Path] && isGitFolder(f) && !covers(spared, f.Path) && !p.State.tracks(ctx, scan.Join(f.Path, "HEAD")) {
				spared[f.Path], p.Kept = true, append(p.Kept, keptRepository(f.Path))
			}
			seen[f.Path] = true
		}
	}
	return p.leaveAlone(spared, reasonFor(scan.Repository))
}

func keptRepository(path string) Kept {
	return Kept{Path: path, Repository: true, Reason: "a repository is never deleted"}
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
	judge := s.repo.newJudge(ctx, &s.policy)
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

const reasonTargetLeftOut = "the checkpoint left it out"

// spareLeftOut drops the deletions of paths that the target lacks only because
// it left them out, or would have.
func (p *Plan) spareLeftOut(ctx context.Context, rulesDiffer bool) error {
	// Where a file is wanted, the folder in its place must go whole.
	replaced := map[string]bool{}
	var deletions []edit
	for _, e := range p.edits {
		if e.from.isFolder() && e.to.isLeaf() {
			replaced[e.path] = true
		} else if e.to.absent() && !covers(replaced, e.path) {
			deletions = append(deletions, e)
		}
	}
	if len(deletions) == 0 && len(p.databases) == 0 {
		return nil
	}
	wasLeftOut, err := p.wasLeftOut()
	if err != nil {
		return err
	}
	spared := map[string]bool{}
	var questions []scan.Question
	for _, e := range deletions {
		if wasLeftOut(e.path) {
			spared[e.path] = true
		} else if !e.from.tracked {
			questions = append(questions, scan.Question{Path: e.path, Folder: e.from.isFolder()})
		}
	}
	if rulesDiffer || !p.target.hasPolicy(&p.State.policy) {
		ignored, err := p.target.ignores(ctx, questions)
		if err != nil {
			return err
		}
		for i, yes := range ignored {
			spared[questions[i].Path] = yes
		}
	}
	p.spareSideFiles(spared, wasLeftOut)
	p.edits = slices.DeleteFunc(p.edits, func(e edit) bool {
		if spared[e.path] && !spared[scan.Parent(e.path)] {
			p.Kept = append(p.Kept, Kept{Path: e.path, Reason: reasonTargetLeftOut})
		}
		return spared[e.path]
	})
	return nil
}

// hasPolicy reports whether the snapshot is sure to have been taken under this policy.
func (s *snapshot) hasPolicy(p *policy) bool {
	var included gitexec.ID
	if len(p.include) > 0 {
		included = gitexec.Hash(gitexec.Blob, p.encodeInclude())
	}
	_, hiddenRules := s.meta[hiddenRulesFile]
	return !hiddenRules && s.meta[excludeFile] == gitexec.Hash(gitexec.Blob, p.exclude) && s.meta[includeFile] == included
}

// ignores applies the rules as they were when the snapshot was taken.
func (s *snapshot) ignores(ctx context.Context, questions []scan.Question) ([]bool, error) {
	exclude, err := s.metaFile(excludeFile)
	if err != nil || len(questions) == 0 {
		return nil, err
	}
	patterns, err := s.metaFile(includeFile)
	if err != nil {
		return nil, err
	}
	m, err := s.repo.newMirror(ctx, exclude, s.rulesOf)
	if err != nil {
		return nil, err
	}
	defer m.close()
	matches, err := m.matchAll(questions)
	included, ignored := include.NewMatcher(decodeInclude(patterns)), make([]bool, len(matches))
	// A folder is saved with an included path that it holds, and comes before that path.
	holdsIncluded := map[string]bool{}
	for i, match := range slices.Backward(matches) {
		q := questions[i]
		if ignored[i] = match.Ignored() && !holdsIncluded[q.Path] && !included.Includes(q.Path, q.Folder); !ignored[i] {
			holdsIncluded[scan.Parent(q.Path)] = true
		}
	}
	return ignored, err
}

// spareOccupiedFolders drops the deletion of each folder in which something stays.
func (p *Plan) spareOccupiedFolders() {
	going := map[string]bool{}
	for _, e := range slices.Backward(p.edits) {
		if !e.to.absent() {
			continue
		}
		going[e.path] = true
		for entry := range e.from.folder.Entries() {
			path := scan.Join(e.path, entry.Name)
			if going[e.path] = going[e.path] && going[path]; entry.State == scan.Repository && entry.Name != nested.Disabled {
				p.Kept = append(p.Kept, keptRepository(path))
			}
		}
	}
	p.edits = slices.DeleteFunc(p.edits, func(e edit) bool { return e.to.absent() && !going[e.path] })
}
