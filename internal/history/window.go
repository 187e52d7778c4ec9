package history

import (
	"context"
	"slices"
	"strconv"
	"strings"

	"cairn/internal/fault"
	"cairn/internal/steps"
	"cairn/internal/store"
	"cairn/internal/timeline"
	"cairn/internal/usertext"
	"cairn/ledger"
)

// WindowRequest picks a stretch of the shown task's timeline: some entries before a place, and some from that place on.
type WindowRequest struct {
	// The place is that of the checkpoint with the number Checkpoint, or else Place. Without either it is the timeline's end.
	Checkpoint, Place *int
	Before, After     int
	// All includes the rewound entries. They are included anyway if Checkpoint is one of them.
	All bool
	// TextBytes is the most to give of each text.
	TextBytes int
}

// Window is a stretch of a timeline.
type Window struct {
	Task    ledger.TaskID `json:"task"`
	Entries []Placed      `json:"entries"`
	// Place is where the window was taken, and All says whether it includes rewound entries. A request by checkpoint decides both.
	Place int  `json:"place"`
	All   bool `json:"all"`
	// Earlier and Later count the entries on either side of the window.
	Earlier int `json:"earlier"`
	Later   int `json:"later"`
	// Rewound counts the timeline's rewound entries, whether they are included or not.
	Rewound int `json:"rewound"`
	// Newest is the place of the last entry that is neither rewound nor a rewind. It grows only when something new has happened.
	Newest int `json:"newest"`
}

// Placed is an entry with its place in the timeline, which stays the same until a purge.
// Its Current marks where the workspace's files are, whichever task took them there.
type Placed struct {
	timeline.Entry
	Place int `json:"place"`
	// Cut is set if one of its texts is only the start of a longer one.
	Cut bool `json:"cut,omitempty"`
	// Restored is the checkpoint that a restore led to. Unsaved is the one that it put unsaved work into, if there was any.
	Restored *Ref `json:"restored,omitempty"`
	Unsaved  *Ref `json:"unsaved,omitempty"`
}

// ReadWindow returns a stretch of a timeline. It reads the texts of only those entries.
func ReadWindow(ctx context.Context, s *store.Store, r WindowRequest) (w Window, err error) {
	err = s.View(ctx, store.MendRestore, func(t *store.Reader) error {
		tl, err := t.ShownTimeline()
		if err != nil {
			return err
		}
		w = Window{Task: tl.Task.ID, Entries: []Placed{}, Place: len(tl.Lines), All: r.All}
		if r.Checkpoint != nil {
			c := tl.Find(strconv.Itoa(*r.Checkpoint))
			if c == nil || c.Dropped != "" {
				return fault.NotFound.Errorf("this task has no checkpoint %d; it may have been deleted to save space", *r.Checkpoint)
			}
			w.Place, w.All = c.At, r.All || c.Rewound
		} else if r.Place != nil {
			w.Place = *r.Place
		}
		var checkpoints []*timeline.CheckpointEntry
		for _, place := range w.choose(tl, r) {
			p, err := placedAt(t, tl, place, r.TextBytes)
			if err != nil {
				return err
			}
			w.Entries, checkpoints = append(w.Entries, p), append(checkpoints, p.CheckpointEntry)
		}
		steps.Recount(t, checkpoints)
		return nil
	})
	return w, err
}

// choose returns the places of the window's entries, and fills in its counts.
func (w *Window) choose(tl *timeline.Timeline, r WindowRequest) []int {
	places := make([]int, 0, len(tl.Lines))
	for i := range tl.Lines {
		shown := tl.HasEntry(i, false)
		if shown && tl.Rewound[i] {
			w.Rewound++
		} else if shown {
			w.Newest = i
		}
		if shown && !tl.Rewound[i] || w.All && tl.HasEntry(i, true) {
			places = append(places, i)
		}
	}
	at, _ := slices.BinarySearch(places, w.Place)
	from, to := max(at-r.Before, 0), min(at+r.After, len(places))
	w.Earlier, w.Later = from, len(places)-to
	return places[from:to]
}

func placedAt(t *store.Reader, tl *timeline.Timeline, place, textBytes int) (Placed, error) {
	entry, err := t.Ledger.EntryWithText(tl, place)
	p := Placed{Entry: entry, Place: place}
	if err != nil {
		return p, err
	}
	texts := []*string{&p.Text, &p.Why, &p.Asked}
	if p.Verify != nil {
		p.Verify = new(*p.Verify) // The timeline's own must stay whole.
		texts = append(texts, &p.Verify.Command)
	}
	for _, text := range texts {
		if len(*text) > textBytes {
			*text, p.Cut = strings.Clone(usertext.Start(*text, textBytes)), true // The copy lets go of the rest.
		}
	}
	if p.CheckpointEntry != nil {
		p.Current = p.ID == t.Ledger.Base.ID
	}
	if restore, ok := tl.Lines[place].Gist.(*ledger.RestoreFinished); ok {
		if restore.Base.Task != "" {
			p.Restored = RefOf(t, restore.Base)
		}
		// A safety checkpoint that this restore did not take itself holds no work that was unsaved then.
		if c := tl.ByID[restore.Safety]; c != nil && c.Cause == ledger.CauseSafety && c.Dropped == "" && !hasRestore(tl.Lines[min(c.At, place):place]) {
			p.Unsaved = RefOf(t, c.Base())
		}
	}
	return p, nil
}

func hasRestore(lines []timeline.Line) bool {
	return slices.ContainsFunc(lines, func(line timeline.Line) bool {
		restore, ok := line.Gist.(*ledger.RestoreFinished)
		return ok && !restore.Underway
	})
}
