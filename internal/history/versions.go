package history

import (
	"cmp"
	"context"
	"slices"
	"sort"
	"time"

	"cairn/internal/checkpoint"
	"cairn/internal/fault"
	"cairn/internal/outline"
	"cairn/internal/steps"
	"cairn/internal/store"
	"cairn/internal/usertext"
	"cairn/ledger"
	"cairn/shadow"
)

// VersionsRequest asks for some of the versions of one file.
type VersionsRequest struct {
	// Path is relative to the workspace.
	Path string
	// At, if set, chooses the version that this checkpoint holds. Otherwise the newest is chosen.
	At ledger.CheckpointID
	// Name, if set, is another name that the file has in that checkpoint.
	Name string
	// Around is the most versions to give on either side of the chosen one.
	Around int
}

// Version is a step that changed a file.
type Version struct {
	Checkpoint *Ref `json:"checkpoint"`
	// From is the checkpoint before the step, which has the last content of a deleted file. It is nil for the very first.
	From *Ref            `json:"from"`
	File checkpoint.File `json:"file"`
	Time time.Time       `json:"time"`
	// Message, Prompt and Command are only the start of a long text.
	Message string `json:"message"`
	outline.Origin
	Rewound bool `json:"rewound,omitempty"`
	// Thinned is set if checkpoints before the step are gone, so that the change may be older, or the file not new at all.
	Thinned bool `json:"thinned,omitempty"`
}

// Versions are some versions of a file, newest first.
type Versions struct {
	Versions []Version `json:"versions"`
	// Chosen is a place in that list. Newer and Older count the versions on either side of the list.
	Chosen int `json:"chosen"`
	Newer  int `json:"newer"`
	Older  int `json:"older"`
}

// ListVersions follows a file back through all tasks and through renames, as a log of its path does.
func ListVersions(ctx context.Context, s *store.Store, r VersionsRequest) (out Versions, err error) {
	err = s.View(ctx, store.UseGit|store.MendRestore, func(t *store.Reader) error {
		h, err := steps.Load(t)
		if err != nil {
			return err
		}
		changes := changesToFile(h, r.Path)
		if len(changes) == 0 {
			return fault.NotFound.Errorf("no checkpoint has ever had a file %q; search for a part of its name", r.Path)
		}
		chosen := 0
		if r.At != "" {
			if chosen = r.choose(h.Step(r.At), changes); chosen < 0 {
				return fault.NotFound.Errorf("that checkpoint is gone, or has no version of %q; look at the newest version", r.Path)
			}
		}
		from, to := max(chosen-r.Around, 0), min(chosen+r.Around+1, len(changes))
		out = Versions{Chosen: chosen - from, Newer: from, Older: len(changes) - to}
		for _, change := range changes[from:to] {
			version, err := versionOf(t, h, change)
			if err != nil {
				return err
			}
			out.Versions = append(out.Versions, version)
		}
		return nil
	})
	return out, err
}

// fileChange is one change that a step made to a file. It takes little memory, since a file may have a version in every checkpoint.
type fileChange struct {
	step          *outline.Step
	path, oldPath string
	deleted       bool
}

// changesToFile returns the changes to a file, newest first. A file that was renamed to this
// path brings its earlier changes along. What happened beneath a folder of the same name is left out.
func changesToFile(h *steps.History, path string) (own []fileChange) {
	asked := h.Spellings([]string{path})
	names := slices.Clone(asked)
	for _, s := range slices.Backward(h.Steps) {
		if !slices.ContainsFunc(names, func(name string) bool { return h.MayTouch(s, name) }) {
			continue
		}
		later := names // An old name counts only for the steps before this one.
		for c := range h.Changes(s) {
			if c.Folder || !slices.Contains(later, c.Path) && !slices.Contains(asked, c.OldPath) {
				continue
			}
			own = append(own, fileChange{s, c.Path, c.OldPath, c.Status == shadow.Deleted})
			if c.OldPath != "" && !slices.Contains(names, c.OldPath) {
				names = append(names, c.OldPath)
			}
		}
	}
	return own
}

// choose returns the place of the version that a checkpoint holds, or -1. at may be nil.
//
// Two of the names can exist side by side, if one file later replaced the other. So the
// name that was asked for comes first, and another counts only if the checkpoint lacks that one.
func (r VersionsRequest) choose(at *outline.Step, changes []fileChange) int {
	name := cmp.Or(r.Name, r.Path)
	exact := lastBuiltOn(at, changes, func(c fileChange) bool { return c.path == name || c.oldPath == name })
	if exact >= 0 && (changes[exact].step == at || !changes[exact].deleted) {
		return exact
	}
	return lastBuiltOn(at, changes, func(fileChange) bool { return true })
}

// lastBuiltOn returns the place of the last of the wanted changes that a checkpoint builds on, or -1.
func lastBuiltOn(s *outline.Step, changes []fileChange, wanted func(fileChange) bool) int {
	for ; s != nil; s = s.From {
		i := sort.Search(len(changes), func(i int) bool { return changes[i].step.Order <= s.Order })
		for ; i < len(changes) && changes[i].step == s; i++ {
			if wanted(changes[i]) {
				return i
			}
		}
	}
	return -1
}

func versionOf(t *store.Reader, h *steps.History, change fileChange) (Version, error) {
	s := change.step
	var file checkpoint.File
	for c := range h.Changes(s) {
		if c.Path == change.path && !c.Folder {
			file = checkpoint.ChangesOf([]shadow.Change{c.Change}).Files[0]
			break
		}
	}
	entry, err := h.Entry(s)
	if err != nil {
		return Version{}, err
	}
	origin, err := h.Origin(s)
	short := func(text string) string { return usertext.Around(text, 0, 300) }
	v := Version{
		Checkpoint: RefOf(t, s.Base()), File: file, Time: entry.Time, Rewound: s.Rewound, Thinned: s.Thinned,
		Message: short(entry.Text), Origin: outline.Origin{Prompt: short(origin.Prompt), Command: short(origin.Command)},
	}
	if s.From != nil {
		v.From = RefOf(t, s.From.Base())
	}
	return v, err
}
