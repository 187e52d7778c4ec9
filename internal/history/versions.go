package history

import (
	"context"
	"slices"
	"time"

	"cairn/internal/checkpoint"
	"cairn/internal/fault"
	"cairn/internal/steps"
	"cairn/internal/store"
	"cairn/internal/timeline"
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
	timeline.Origin
	Rewound bool `json:"rewound,omitempty"`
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
		touches := touchesOfFile(h, r.Path)
		if len(touches) == 0 {
			return fault.NotFound.Errorf("no checkpoint has ever had a file %q; search for a part of its name", r.Path)
		}
		chosen := 0
		if r.At != "" {
			if chosen = versionHeldBy(h.Step(r.At), touches); chosen < 0 {
				return fault.NotFound.Errorf("that checkpoint is gone, or has no version of %q; look at the newest version", r.Path)
			}
		}
		from, to := max(chosen-r.Around, 0), min(chosen+r.Around+1, len(touches))
		out = Versions{Chosen: chosen - from, Newer: from, Older: len(touches) - to}
		for _, touch := range touches[from:to] {
			version, err := versionOf(t, h, touch)
			if err != nil {
				return err
			}
			out.Versions = append(out.Versions, version)
		}
		return nil
	})
	return out, err
}

// touchesOfFile returns the steps that changed a file, newest first, each with just that one change.
// It leaves out what happened beneath a folder that once had the same name.
func touchesOfFile(h *steps.History, path string) (own []touch) {
	names := h.Spellings([]string{path})
	touches, _ := follow(h, names)
	for _, t := range slices.Backward(touches) {
		i := slices.IndexFunc(t.changes, func(c shadow.Change) bool { return !c.Folder && slices.Contains(names, c.Path) })
		if i < 0 {
			i = slices.IndexFunc(t.changes, func(c shadow.Change) bool { return !c.Folder && slices.Contains(names, c.OldPath) })
		}
		if i < 0 {
			continue
		}
		if old := t.changes[i].OldPath; old != "" && !slices.Contains(names, old) {
			names = append(names, old)
		}
		own = append(own, touch{t.step, t.changes[i : i+1]})
	}
	return own
}

// versionHeldBy returns the place of the last of the steps that a checkpoint builds on, or -1. s may be nil.
func versionHeldBy(s *timeline.Step, touches []touch) int {
	places := make(map[*timeline.Step]int, len(touches))
	for i, t := range touches {
		places[t.step] = i
	}
	for ; s != nil; s = s.From {
		if i, found := places[s]; found {
			return i
		}
	}
	return -1
}

func versionOf(t *store.Reader, h *steps.History, touch touch) (Version, error) {
	s := touch.step
	entry, err := h.Entry(s)
	if err != nil {
		return Version{}, err
	}
	origin, err := h.Origin(s)
	short := func(text string) string { return usertext.Around(text, 0, 300) }
	v := Version{
		Checkpoint: RefOf(t, s.Base()), File: checkpoint.ChangesOf(touch.changes).Files[0], Time: entry.Time, Rewound: s.Rewound,
		Message: short(entry.Text), Origin: timeline.Origin{Prompt: short(origin.Prompt), Command: short(origin.Command)},
	}
	if s.From != nil {
		v.From = RefOf(t, s.From.Base())
	}
	return v, err
}
