package shadow

import (
	"context"
	"errors"
	"fmt"

	"cairn/gitexec"
	"cairn/internal/scan"
	"cairn/nested"
)

// Work beyond either bound is done in place, so that a .git is away for about a second at most.
// Every edit counts, also one outside the nested repositories, since a .git stays away until all are done.
const (
	mostPathsAside = 1000
	mostBytesAside = 32 << 20
)

// aside runs do while the nested repositories that the edits touch are set aside.
// A repository stays in place if renaming it could disturb anyone; do works either way.
func (r *Repo) aside(root *scan.Folder, edits []edit, do func() error) error {
	var folders []string
	for _, path := range repositoriesOf(root, edits) {
		folders = append(folders, r.inWorkspace(path))
	}
	if len(folders) == 0 {
		return do()
	}
	if reason := r.reasonToWorkInPlace(edits); reason != "" {
		for _, folder := range folders {
			if r.cfg.Debug != nil {
				r.cfg.Debug(fmt.Sprintf("left the .git of %s in place: %s", folder, reason))
			}
		}
		return do()
	}
	hider := nested.Hider{Journal: r.inStore("nested.journal"), Guardian: r.cfg.Guardian, Workspace: r.cfg.Workspace, Git: r.cfg.Git, Debug: r.cfg.Debug}
	putBack, err := hider.Hide(folders)
	if err != nil {
		return err
	}
	r.putGitBack = putBack
	err = do()
	r.putGitBack = nil
	return errors.Join(err, putBack())
}

// reasonToWorkInPlace says why no repository is renamed for these edits, or returns "".
func (r *Repo) reasonToWorkInPlace(edits []edit) string {
	if r.cfg.Guardian == nil {
		return "the setting nested is in-place, or the caller runs in the background"
	}
	if len(edits) > mostPathsAside {
		return fmt.Sprintf("more than %d paths change", mostPathsAside)
	}
	size, err := r.sizeOfEdits(edits)
	if err != nil {
		return fmt.Sprintf("the size of the work is unknown (%v)", err)
	}
	if size > mostBytesAside {
		return fmt.Sprintf("the files that change hold more than %d MiB", mostBytesAside>>20)
	}
	return ""
}

// sizeOfEdits adds up the edited files, each at the larger of its sizes before and after.
// Only a restore needs git for this, because the files that it writes are not on disk yet.
func (r *Repo) sizeOfEdits(edits []edit) (total int64, err error) {
	var stored []gitexec.ID
	var replaced []int64
	for _, e := range edits {
		if e.to.isLeaf() && e.to.stat == nil {
			stored, replaced = append(stored, e.to.id), append(replaced, sizeOnDisk(e.from))
		} else {
			total += max(sizeOnDisk(e.from), sizeOnDisk(e.to))
		}
	}
	if len(stored) == 0 {
		return total, nil
	}
	sizes, err := r.git.Sizes(context.Background(), stored)
	for i, size := range sizes {
		total += max(replaced[i], size)
	}
	return total, err
}

func sizeOnDisk(n node) int64 {
	if n.stat == nil {
		return 0
	}
	return n.stat.Size
}

// repositoriesOf lists the nested repositories that hold an edited path.
func repositoriesOf(root *scan.Folder, edits []edit) []string {
	var repos []string
	seen := map[string]bool{"": true}
	for _, e := range edits {
		parent := scan.Parent(e.path)
		if seen[parent] {
			continue
		}
		for f := range root.Along(parent) {
			if !seen[f.Path] && f.HasRepository() {
				repos = append(repos, f.Path)
			}
			seen[f.Path] = true
		}
	}
	return repos
}
