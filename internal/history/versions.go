package history

import (
	"cmp"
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
	timeline.Origin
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
		touches := touchesOfFile(h, r.Path)
		if len(touches) == 0 {
			return fault.NotFound.Errorf("no checkpoint has ever had a file %q; search for a part of its name", r.Path)
		}
		chosen := 0
		if r.At != "" {
			if chosen = r.choose(h.Step(r.At), touches); chosen < 0 {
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

// touchesOfFile returns the changes to a file, newest first, each with its step. A file that was
// renamed to this path brings its earlier changes along. What happened beneath a folder of the same name is left out.
func touchesOfFile(h *steps.History, path string) (own []touch) {
	asked := h.Spellings([]string{path})
	names := slices.Clone(asked)
	touches, _ := follow(h, asked)
	for _, t := range slices.Backward(touches) {
		var earlier []string
		for i, c := range t.changes {
			if c.Folder || !slices.Contains(names, c.Path) && !slices.Contains(asked, c.OldPath) {
				continue
			}
			own = append(own, touch{t.step, t.changes[i : i+1]})
			if c.OldPath != "" {
				earlier = append(earlier, c.OldPath)
			}
		}
		names = append(names, earlier...)
	}
	return own
}

// choose returns the place of the version that a checkpoint holds, or -1. at may be nil.
//
// Two of the names can exist side by side, if one file later replaced the other. So the
// name that was asked for comes first, and another counts only if the checkpoint lacks that one.
func (r VersionsRequest) choose(at *timeline.Step, touches []touch) int {
	name := cmp.Or(r.Name, r.Path)
	exact := lastBuiltOn(at, touches, func(c shadow.Change) bool { return c.Path == name || c.OldPath == name })
	if exact >= 0 && (touches[exact].step == at || touches[exact].changes[0].Status != shadow.Deleted) {
		return exact
	}
	return lastBuiltOn(at, touches, func(shadow.Change) bool { return true })
}

// lastBuiltOn returns the place of the last of the wanted changes that a checkpoint builds on, or -1.
func lastBuiltOn(s *timeline.Step, touches []touch, wanted func(shadow.Change) bool) int {
	places := make(map[*timeline.Step]int, len(touches))
	for i, t := range slices.Backward(touches) {
		if wanted(t.changes[0]) {
			places[t.step] = i
		}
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
		Checkpoint: RefOf(t, s.Base()), File: checkpoint.ChangesOf(touch.changes).Files[0], Time: entry.Time, Rewound: s.Rewound, Thinned: s.Thinned,
		Message: short(entry.Text), Origin: timeline.Origin{Prompt: short(origin.Prompt), Command: short(origin.Command)},
	}
	if s.From != nil {
		v.From = RefOf(t, s.From.Base())
	}
	return v, err
}
