package shadow

import (
	"context"
	"errors"
	"fmt"

	"cairn/gitexec"
	"cairn/internal/scan"
	"cairn/internal/snapshot"
	"cairn/nested"
)

const (
	// Above either limit no .git is renamed, so that none is away for more than about a
	// second. Edits outside the nested repositories count too, because each .git stays
	// renamed until all edits are made.
	maxPathsWhileRenamed = 1000
	maxBytesWhileRenamed = 32 << 20
)

// withRepositoriesRenamed calls do while the .git of each nested repository that the edits
// touch is renamed. A .git stays in place if renaming it could disturb another program, so
// do must work either way.
func (r *Repo) withRepositoriesRenamed(root *scan.Folder, edits []snapshot.Edit, do func() error) error {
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
func (r *Repo) reasonToWorkInPlace(edits []snapshot.Edit) string {
	if r.cfg.Guardian == nil {
		return "the setting nested is in-place, or the caller runs in the background"
	}
	if len(edits) > maxPathsWhileRenamed {
		return fmt.Sprintf("more than %d paths change", maxPathsWhileRenamed)
	}
	size, err := r.sizeOfEdits(edits)
	if err != nil {
		return fmt.Sprintf("the size of the work is unknown (%v)", err)
	}
	if size > maxBytesWhileRenamed {
		return fmt.Sprintf("the files that change hold more than %d MiB", maxBytesWhileRenamed>>20)
	}
	return ""
}

// sizeOfEdits adds up the edited files, each at the larger of its sizes before and after.
// Only a restore needs git for this, because the files that it writes are not on disk yet.
func (r *Repo) sizeOfEdits(edits []snapshot.Edit) (total int64, err error) {
	var stored []gitexec.ID
	var replaced []int64
	for _, e := range edits {
		if e.To.IsLeaf() && e.To.Stat == nil {
			stored, replaced = append(stored, e.To.ID), append(replaced, sizeOnDisk(e.From))
		} else {
			total += max(sizeOnDisk(e.From), sizeOnDisk(e.To))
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

func sizeOnDisk(n snapshot.Node) int64 {
	if n.Stat == nil {
		return 0
	}
	return n.Stat.Size
}

// repositoriesOf lists the nested repositories that hold an edited path.
func repositoriesOf(root *scan.Folder, edits []snapshot.Edit) []string {
	var repos []string
	seen := map[string]bool{"": true}
	for _, e := range edits {
		parent := scan.Parent(e.Path)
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
