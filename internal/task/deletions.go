package task

import (
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strconv"

	"cairn/internal/english"
	"cairn/internal/fault"
	"cairn/internal/workspace"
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

// recentDeletions lists those steps, oldest first. It is only advice, so it passes over what it cannot read.
func (t *txn) recentDeletions() []Deletion {
	var list []Deletion
	named := map[string]bool{}
	for _, recent := range t.book.Deletions {
		c, tl, err := t.resolve(string(recent.ID))
		if err != nil || c.rewound {
			continue
		}
		parent, _, err := t.findByID(string(c.Parent), tl)
		if err != nil || parent == nil || parent.dropped != "" {
			continue
		}
		files, tops := t.stillMissing(parent.snapshot(), c.snapshot())
		// A folder that went in several steps comes back whole from before the first.
		if tops = slices.DeleteFunc(tops, func(top string) bool { return named[top] }); len(tops) == 0 {
			continue
		}
		for _, top := range tops {
			named[top] = true
		}
		d := Deletion{ID: c.ID, Number: c.Number, Task: c.Task, Files: files, Command: "cairn revert " + t.nameToType(c.base())}
		if len(tops) <= maxPathsToType {
			d.Command = "cairn restore " + t.nameToType(parent.base()) + " -- " + t.pathsToType(tops)
		}
		d.Message = fmt.Sprintf("%s was saved automatically after %s had been deleted. To bring that back, run: %s",
			label(c.base(), t.book.Active), english.Count(files, "file"), d.Command)
		list = append(list, d)
	}
	return list
}

// stillMissing counts the files that a step deleted and that have not come back,
// and returns the topmost missing path of each.
func (t *txn) stillMissing(before, after shadow.Snapshot) (files int, tops []string) {
	d, err := t.repo.Diff(t.ctx, before, after, nil)
	if err != nil {
		return 0, nil
	}
	defer d.Close()
	changes, _ := d.Changes(t.ctx) // Without them there is no advice.
	for _, change := range changes {
		if change.Status != shadow.Deleted || change.Folder {
			continue
		}
		top := ""
		for at := change.Path; at != "." && !exists(t.onDisk(at)); at = path.Dir(at) {
			top = at
		}
		if top != "" {
			files, tops = files+1, append(tops, top)
		}
	}
	slices.Sort(tops)
	return files, slices.Compact(tops)
}

func (t *txn) onDisk(path string) string { return filepath.Join(t.ws.Root, filepath.FromSlash(path)) }

// withDeletions adds the recent deletions to an error about something that is not there.
func (t *txn) withDeletions(err error) error {
	for _, d := range t.recentDeletions() {
		err = fault.CodeOf(err).Errorf("%w\nNote that %s", err, d.Message)
	}
	return err
}

// nameToType returns what names a checkpoint on the command line.
func (t *txn) nameToType(base ledger.Base) string {
	if info, err := t.shownTask(); err == nil && info.ID == base.Task && t.options.Task == "" {
		return strconv.Itoa(base.Number)
	}
	return short(base.ID)
}

// pathsToType returns paths of the workspace as arguments for a shell in the current folder.
func (t *txn) pathsToType(paths []string) string {
	here, _ := workspace.Resolve(t.options.Dir) // Without it, the paths are relative to the workspace.
	if _, inside := t.ws.Relative(here); !inside {
		return shellLine(paths)
	}
	typed := slices.Clone(paths)
	for i, path := range paths {
		if rel, err := filepath.Rel(here, t.onDisk(path)); err == nil {
			typed[i] = filepath.ToSlash(rel)
		}
	}
	return shellLine(typed)
}
