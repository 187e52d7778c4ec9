package shadow

import (
	"errors"

	"cairn/internal/scan"
	"cairn/nested"
)

// aside runs do while the nested repositories that the edits touch are set aside.
func (r *Repo) aside(root *scan.Folder, edits []edit, do func() error) error {
	if r.cfg.Guardian == nil {
		return do()
	}
	var folders []string
	for _, path := range repositoriesOf(root, edits) {
		folders = append(folders, r.inWorkspace(path))
	}
	putBack, err := nested.Hider{Journal: r.inStore("nested.journal"), Guardian: r.cfg.Guardian}.Hide(folders)
	if err != nil {
		return err
	}
	err = do()
	return errors.Join(err, putBack())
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
