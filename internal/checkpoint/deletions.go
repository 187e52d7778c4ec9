package checkpoint

import (
	"fmt"
	"path"
	"slices"

	"cairn/internal/english"
	"cairn/internal/fault"
	"cairn/internal/store"
	"cairn/internal/timeline"
	"cairn/ledger"
	"cairn/shadow"
)

// Deletion is a recent step that deleted files which are still missing.
//
// An automatic checkpoint saves an accident as readily as any other change. Whoever
// then looks for the accident finds nothing unsaved, and needs to be pointed to it.
type Deletion struct {
	ID     ledger.CheckpointID `json:"id"`
	Number int                 `json:"number"`
	Task   ledger.TaskID       `json:"task"`
	// Files counts the missing files, and Command brings them back.
	Files   int    `json:"files"`
	Command string `json:"command"`
	// Message says all that in a sentence.
	Message string `json:"message"`
}

// maxPathsToType is the most paths that a suggested command names.
const maxPathsToType = 5

// RecentDeletions lists the recent automatic steps whose deleted files are still missing,
// oldest first. It is only advice, so it passes over what it cannot read.
func RecentDeletions(r *store.Reader) []Deletion {
	var list []Deletion
	named := map[string]bool{}
	for _, recent := range r.Ledger.Deletions {
		c, tl, err := r.Resolve(string(recent.ID))
		if err != nil || c.Rewound {
			continue
		}
		parent, _, err := r.Ledger.FindByID(string(c.Parent), tl)
		if err != nil || parent == nil || parent.Dropped != "" {
			continue
		}
		files, tops := stillMissing(r, store.SnapshotOf(parent.Base()), store.SnapshotOf(c.Base()))
		// If a folder was deleted over several steps, only the first is reported: restoring from before it brings all back.
		tops = slices.DeleteFunc(tops, func(top string) bool { return named[top] })
		if len(tops) == 0 {
			continue
		}
		for _, top := range tops {
			named[top] = true
		}
		d := Deletion{ID: c.ID, Number: c.Number, Task: c.Task, Files: files, Command: "cairn revert " + r.NameToType(c.Base())}
		if len(tops) <= maxPathsToType {
			d.Command = "cairn restore " + r.NameToType(parent.Base()) + " -- " + r.PathsToType(tops)
		}
		d.Message = fmt.Sprintf("%s was saved automatically after %s had been deleted. To bring that back, run: %s",
			timeline.Label(c.Base(), r.Ledger.Active), english.Count(files, "file"), d.Command)
		list = append(list, d)
	}
	return list
}

// stillMissing counts the files that a step deleted and that have not come back,
// and returns the topmost missing path of each.
func stillMissing(r *store.Reader, before, after shadow.Snapshot) (files int, tops []string) {
	d, err := r.Repo.Diff(r.Ctx, before, after, nil)
	if err != nil {
		return 0, nil
	}
	defer d.Close()
	changes, _ := d.Changes(r.Ctx) // Without them there is no advice.
	for _, change := range changes {
		if change.Status != shadow.Deleted || change.Folder {
			continue
		}
		top := ""
		for at := change.Path; at != "." && !store.Exists(r.OnDisk(at)); at = path.Dir(at) {
			top = at
		}
		if top != "" {
			files, tops = files+1, append(tops, top)
		}
	}
	slices.Sort(tops)
	return files, slices.Compact(tops)
}

// WithDeletions adds the recent deletions to an error about something that is not there.
func WithDeletions(r *store.Reader, err error) error {
	for _, d := range RecentDeletions(r) {
		err = fault.CodeOf(err).Errorf("%w\nNote that %s", err, d.Message)
	}
	return err
}
