// Package outline reads the checkpoints of all tasks as one history: what each step builds on, and what led to it.
// It keeps a short note of each ledger line about a checkpoint in a cache, and never runs git.
package outline

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"cairn/internal/timeline"
	"cairn/ledger"
)

// Outline is the checkpoints of all tasks as one history. It is read from a cache without
// the ledger's texts, so it is quick however long the ledger is.
type Outline struct {
	// Steps are the checkpoints that are still in the store, oldest first. Rewound ones are among them.
	Steps []*Step

	ledger *timeline.Ledger
	// byID also has the checkpoints that are gone.
	byID  map[ledger.CheckpointID]*Step
	notes []note
}

// Step is a checkpoint with its place in the history of the whole workspace. It lacks
// the message, the counts and the branch of its line, which [Outline.Entry] reads.
type Step struct {
	*timeline.Core
	// Order is its place in [Outline.Steps].
	Order int
	// From is the checkpoint that the workspace was at before it, in any task. So the step of a
	// task's checkpoint 0 is only what has changed since then. From is nil for the very first one.
	From *Step
	// BuiltOn is the checkpoint that its own task counts the step from. It is nil for checkpoint 0.
	BuiltOn *Step
	// Thinned is set if checkpoints between From and this one are gone. Both links skip those that are gone.
	Thinned bool
	// Foreign is set if it was imported, and so never was the state of this workspace.
	Foreign bool
	// Detour is set if it was taken during a bisect in place, so that it is much older in content than in time.
	Detour  bool
	Rewound bool

	gone, incidental bool
	note             *note
	standing         timeline.Standing
	// sortTime is its time, but never earlier than that of the line before it, even if the clock was set back.
	sortTime int64
}

// Time returns when its line was written.
func (s *Step) Time() time.Time { return time.Unix(s.note.time, 0).UTC() }

// Base returns the checkpoint as something that a next step can start from.
func (s *Step) Base() ledger.Base {
	base := s.Core.Base()
	base.Incidental, base.Rewound = s.incidental, s.Rewound
	return base
}

// StandsForSeveral reports whether the checkpoint that the step builds on is gone, so that it also holds earlier steps' changes.
func (s *Step) StandsForSeveral() bool {
	if s.BuiltOn != nil {
		return s.BuiltOn.ID != s.Parent
	}
	return s.Thinned
}

// Read reads the checkpoints of all tasks. It may update the cache that it reads them from, which needs no lock. held may be nil.
func Read(l *timeline.Ledger, cache string, held Held) (*Outline, error) {
	notes, err := readNotes(l, cache, held)
	if err != nil {
		return nil, err
	}
	o := &Outline{ledger: l, notes: notes}
	timelines, count := timelinesOf(notes, l.Task), 0
	for _, tl := range timelines {
		count += len(tl.Checkpoints)
	}
	o.byID, o.Steps = make(map[ledger.CheckpointID]*Step, count), make([]*Step, 0, count)
	// These hold the newest step that is kept, and the latest time, by task. The times of all local tasks are under "".
	lastKept, lastTime := map[ledger.TaskID]*Step{}, map[ledger.TaskID]int64{}
	for i := range notes {
		n := &notes[i]
		tl := timelines[n.Task]
		if n.kind != noteCheckpoint || tl == nil || tl.ByID[n.ID] == nil || o.byID[n.ID] != nil {
			continue
		}
		// The step copies what it needs from the timeline, so that only one of the two stays in memory.
		c := tl.ByID[n.ID]
		s := &Step{
			Core: n.Core, note: n, Foreign: tl.Task.Imported && !n.HappenedHere, Detour: n.detour, Rewound: c.Rewound,
			gone: c.Dropped != "" || tl.Task.Deleted, incidental: c.Base().Incidental, standing: tl.StandingOf(c),
		}
		s.From, s.Thinned = o.keptAtOrBefore(n.before, n.Number, lastKept[n.Task])
		s.BuiltOn, _ = o.keptAtOrBefore(n.Parent, n.Number, lastKept[n.Task])
		var origin ledger.TaskID
		if s.Foreign {
			origin = n.Task
		}
		s.sortTime = max(n.time, lastTime[origin])
		o.byID[n.ID], lastTime[origin] = s, s.sortTime
		if !s.gone {
			o.Steps, lastKept[n.Task] = append(o.Steps, s), s
		}
	}
	slices.SortStableFunc(o.Steps, func(a, b *Step) int { return cmp.Compare(a.sortTime, b.sortTime) })
	for i, s := range o.Steps {
		s.Order = i
	}
	return o, nil
}

// On returns the same outline for another opening of the same ledger, since the one that it was read from may be closed by now.
func (o *Outline) On(l *timeline.Ledger) *Outline {
	same := *o
	same.ledger = l
	return &same
}

// keptAtOrBefore returns the checkpoint with this id, or the nearest one before it that is not gone.
// If the ledger no longer has that line, it returns the fallback, unless the step is its task's first.
func (o *Outline) keptAtOrBefore(id ledger.CheckpointID, number int, fallback *Step) (kept *Step, thinned bool) {
	switch s := o.byID[id]; {
	case s == nil && number == 0:
		return nil, false
	case s == nil:
		return fallback, true
	case s.gone:
		return s.From, true
	default:
		return s, false
	}
}

// Step returns the checkpoint with this id, or nil if there is none or it is gone.
func (o *Outline) Step(id ledger.CheckpointID) *Step {
	if s := o.byID[id]; s != nil && !s.gone {
		return s
	}
	return nil
}

// NearestKept is [Outline.Step], but for a checkpoint that is gone it returns the nearest one before it that remains.
func (o *Outline) NearestKept(id ledger.CheckpointID) *Step {
	s, _ := o.keptAtOrBefore(id, 0, nil)
	return s
}

// At returns the newest checkpoint that was taken at or before a time, or nil. If task is not "", it
// looks only at that task. An imported checkpoint is the answer only if this workspace has none that old, and a detour never is.
func (o *Outline) At(t time.Time, task ledger.TaskID) (found *Step) {
	for _, s := range slices.Backward(o.Steps) {
		switch {
		case s.Time().After(t) || s.Detour || task != "" && s.Task != task:
		case !s.Foreign:
			return s
		case found == nil:
			found = s
		}
	}
	return found
}

// Named returns the checkpoint that a number or a name means in each task that has one, oldest first.
func (o *Outline) Named(ref string) (found []*Step) {
	for _, tl := range timelinesOf(o.notes, o.ledger.Task) {
		if c := tl.Find(ref); c != nil && o.Step(c.ID) != nil {
			found = append(found, o.Step(c.ID))
		}
	}
	slices.SortFunc(found, func(a, b *Step) int { return cmp.Compare(a.Order, b.Order) })
	return found
}

// Between returns the checkpoints that led from one to another, oldest first, without the first.
// Attempts that were abandoned on the way are not among them. It reports false if to does not build on from.
func Between(from, to *Step) ([]*Step, bool) {
	// The task's own line of steps comes first. The workspace's line differs only where another task worked in between.
	for _, before := range []func(*Step) *Step{
		func(s *Step) *Step { return cmp.Or(s.BuiltOn, s.From) },
		func(s *Step) *Step { return s.From },
	} {
		var steps []*Step
		s := to
		for ; s != nil && s != from; s = before(s) {
			steps = append(steps, s)
		}
		if s == from {
			slices.Reverse(steps)
			return steps, true
		}
	}
	return nil, false
}

// CommonStart returns the newest checkpoint that both build on, or nil.
func CommonStart(a, b *Step) *Step {
	ofA := map[*Step]bool{}
	for ; a != nil; a = cmp.Or(a.BuiltOn, a.From) {
		ofA[a] = true
	}
	for b != nil && !ofA[b] {
		b = cmp.Or(b.BuiltOn, b.From)
	}
	return b
}

// Entry reads a step's entry, as the log of its task shows it.
func (o *Outline) Entry(s *Step) (timeline.Entry, error) {
	return o.ledger.CheckpointEntryAt(s.note.at, s.standing)
}

// Origin is what led to a step. Either field may be empty.
type Origin struct {
	// Prompt is the user's message that was being worked on.
	Prompt string `json:"prompt"`
	// Command is the one that 'cairn run' ran, or the start of the one that an agent ran in its shell.
	Command string `json:"command"`
}

// Origin reads what led to a step.
func (o *Outline) Origin(s *Step) (origin Origin, err error) {
	if origin.Prompt, err = o.ledger.TextAt(s.note.prompt); err != nil {
		return origin, err
	}
	if s.note.command != 0 || s.Cause != ledger.CauseHook {
		origin.Command, err = o.ledger.TextAt(s.note.command)
		return origin, err
	}
	// After an agent's shell command, a checkpoint's message is the tool's name, a colon and the command.
	message, err := o.ledger.TextAt(s.note.at)
	if tool, command, ok := strings.Cut(message, ": "); ok && !strings.Contains(tool, " ") {
		origin.Command = command
	}
	return origin, err
}
