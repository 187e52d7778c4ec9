package history

import (
	"context"
	"slices"
	"strconv"
	"strings"
	"time"

	"cairn/internal/fault"
	"cairn/internal/store"
	"cairn/internal/timeline"
	"cairn/internal/usertext"
	"cairn/internal/when"
)

// Jumps are the entries that a text names.
type Jumps struct {
	Hits []Hit `json:"hits"`
	// Time is set if the text was read as a time.
	Time time.Time `json:"time,omitzero"`
}

// Jump reads a text as the number, name or id of a checkpoint, as "turn N", or else as a time.
//
// A number or a name is looked up in the shown task. A time leads to that task's last entry at or before it, or to
// its first if it has none that old. The workspace's checkpoint of that time follows, if it belongs to another task.
// With onlyCheckpoints, the task's other entries do not count.
func Jump(ctx context.Context, s *store.Store, text string, onlyCheckpoints bool) (Jumps, error) {
	out := Jumps{Hits: []Hit{}}
	if err := usertext.Check("text to search for", text, MaxQuery); err != nil {
		return out, err
	}
	text = strings.TrimSpace(text)
	err := s.View(ctx, store.MendRestore, func(t *store.Reader) error {
		if len(t.Ledger.Tasks()) == 0 {
			return nil
		}
		shown, err := t.ShownTimeline()
		if err != nil {
			return err
		}
		name := strings.TrimPrefix(strings.TrimPrefix(strings.TrimPrefix(text, "Checkpoint "), "checkpoint "), "#")
		c, tl, err := t.Ledger.Lookup(shown, name)
		if err != nil && fault.CodeOf(err) != fault.Usage { // Someone who is still typing an id needs no error about it.
			return err
		} else if c != nil && c.Dropped == "" {
			return out.add(t, tl, c.At)
		}
		if number, isTurn := turnNumber(text); isTurn && number <= len(shown.Turns) && !onlyCheckpoints {
			return out.add(t, shown, shown.Turns[number-1].From)
		}
		if inner, braced := timeline.CutTime(text); braced {
			text = inner
		}
		if at, isTime := when.Parse(text, time.Now()); isTime {
			return out.addTime(t, shown, at, onlyCheckpoints)
		}
		return nil
	})
	return out, err
}

func turnNumber(text string) (int, bool) {
	digits, isTurn := strings.CutPrefix(strings.ToLower(text), "turn ")
	number, err := strconv.Atoi(digits)
	return number, isTurn && err == nil && number > 0
}

func (j *Jumps) addTime(t *store.Reader, shown *timeline.Timeline, at time.Time, onlyCheckpoints bool) error {
	j.Time = at
	found := -1
	for place, line := range slices.Backward(shown.Lines) {
		if shown.HasEntry(place, false) && !shown.Rewound[place] && (!onlyCheckpoints || shown.CheckpointAt(place) != nil) {
			if found = place; !line.Time().After(at) {
				break
			}
		}
	}
	if found >= 0 {
		if err := j.add(t, shown, found); err != nil {
			return err
		}
	}
	outline, err := t.Outline()
	if err != nil {
		return err
	}
	step := outline.At(at, "")
	if step == nil || step.Task == shown.Task.ID {
		return nil
	}
	other, err := t.Ledger.Timeline(t.Ledger.Task(step.Task))
	if err != nil {
		return err
	}
	return j.add(t, other, other.ByID[step.ID].At)
}

func (j *Jumps) add(t *store.Reader, tl *timeline.Timeline, place int) error {
	e, err := t.Ledger.EntryWithText(tl, place)
	if err == nil {
		j.Hits = append(j.Hits, hitOf(t, tl, place, e, nil))
	}
	return err
}
