package timeline

import (
	"cmp"
	"slices"
	"time"

	"cairn/ledger"
)

// Timeline is every line of one task, in short. It has what decides the task's shape: which checkpoints
// there are, what they are called, and what is rewound. The [Ledger] reads a line's texts when they are needed.
type Timeline struct {
	Task  *Task
	Lines []Line
	// Rewound says for each line whether a rewind has taken it out of the timeline.
	Rewound []bool
	// Checkpoints are in the ledger's order, and include those that are gone.
	Checkpoints []*Checkpoint
	ByID        map[ledger.CheckpointID]*Checkpoint
	Turns       []Turn
	byName      map[string]*Checkpoint
}

// Checkpoint is a checkpoint together with what later lines say about it.
type Checkpoint struct {
	*Core
	// At is the place in [Timeline.Lines] of the line that added it.
	At int
	// Names are the names that it has now, oldest first.
	Names []string
	// Skipped are the paths that later saves, which reused it, could not save.
	Skipped []string
	// Dropped says why its files are gone from the store, if they are.
	Dropped string
	Rewound bool

	// incidental is set if nobody asked for it. See [Incidental].
	incidental bool
	// line is the one at At.
	line *Line
	// savedAt is the place of the line by which someone last saved it on purpose.
	// textAt is the place of the line whose message the log shows with it.
	savedAt, textAt int32
}

// Time returns when its line was written.
func (c *Checkpoint) Time() time.Time { return c.line.Time() }

// Taken returns a time such that any later change to a file came after the checkpoint.
func (c *Checkpoint) Taken() time.Time {
	if c.TakenNano == 0 {
		return c.Time().Add(time.Second) // A line's own time has whole seconds only.
	}
	return time.Unix(0, c.TakenNano)
}

// Base returns the checkpoint as something that a next step can start from.
func (c *Checkpoint) Base() ledger.Base {
	base := c.Core.Base()
	base.Incidental, base.Rewound = c.incidental, c.Rewound
	return base
}

// HasLaterTexts reports whether its entry may show a name or a message that its own line lacks.
func (c *Checkpoint) HasLaterTexts() bool { return len(c.Names) > 0 || int(c.textAt) != c.At }

// EventsOf returns the lines without their places in the file.
func EventsOf(lines []ledger.Line) []ledger.Event {
	events := make([]ledger.Event, len(lines))
	for i, line := range lines {
		events[i] = line.Event
	}
	return events
}

// Timeline reads a task's lines.
func (l *Ledger) Timeline(task *Task) (*Timeline, error) {
	if l.Cache != nil {
		return l.Cache.Timeline(l, task)
	}
	var shortener Shortener
	var lines []Line
	for line, err := range l.Skim(task.Spans, string(task.ID)) {
		if err != nil {
			return nil, err
		} else if line.Task() == task.ID {
			lines = append(lines, shortener.shortenWithEvent(line))
		}
	}
	return FromShort(task, lines), nil
}

// Timelines reads the timeline of every task, including the deleted ones.
func (l *Ledger) Timelines() ([]*Timeline, error) {
	var all []*Timeline
	for _, task := range l.TasksWithDeleted() {
		tl, err := l.Timeline(task)
		if err != nil {
			return nil, err
		}
		all = append(all, tl)
	}
	return all, nil
}

// New returns the timeline that a task's lines make.
func New(task *Task, lines []ledger.Line) *Timeline {
	var shortener Shortener
	short := make([]Line, len(lines))
	for i, line := range lines {
		short[i] = shortener.shortenWithEvent(line)
	}
	return FromShort(task, short)
}

// FromShort returns the timeline that a task's shortened lines make. It passes over a checkpoint whose id is malformed.
func FromShort(task *Task, lines []Line) *Timeline {
	count := 0
	for _, line := range lines {
		if _, ok := line.Gist.(*Core); ok {
			count++
		}
	}
	tl := &Timeline{
		Task: task, Lines: lines, Rewound: rewoundOf(lines),
		Checkpoints: make([]*Checkpoint, 0, count), ByID: make(map[ledger.CheckpointID]*Checkpoint, count), byName: map[string]*Checkpoint{},
	}
	tl.Turns = turnsOf(tl)
	for i, line := range lines {
		switch b := line.Gist.(type) {
		case *Core:
			if isID(b.ID) {
				c := &Checkpoint{Core: b, line: &lines[i], At: i, Rewound: tl.Rewound[i], incidental: Incidental(b.Cause), savedAt: int32(i), textAt: int32(i)}
				tl.Checkpoints, tl.ByID[b.ID] = append(tl.Checkpoints, c), c
				tl.name(c, b.GivenName)
			}
		case *ledger.CheckpointMarked:
			if c := tl.ByID[b.ID]; c != nil {
				c.incidental = false
				tl.name(c, b.Name)
			}
		case *ledger.CheckpointResaved:
			if c := tl.ByID[b.ID]; c != nil && !tl.Rewound[i] {
				c.savedAt = int32(i)
				// The log shows the message on the checkpoint itself if that has no message yet and
				// is still the newest one. Otherwise the message gets an entry of its own.
				hasNone := !c.HasMessage && int(c.textAt) == c.At
				if b.Message != "" && hasNone && c == tl.Checkpoints[len(tl.Checkpoints)-1] {
					c.textAt = int32(i)
				}
			}
		case *ledger.CheckpointSkipped:
			if c := tl.ByID[b.ID]; c != nil {
				c.Skipped = append(c.Skipped, SplitPaths(b.Paths)...)
			}
		case *ledger.CheckpointsDropped:
			for _, id := range b.IDs {
				if c := tl.ByID[id]; c != nil {
					c.Dropped = b.Reason
				}
			}
		}
	}
	return tl
}

// rewoundOf says for each line whether it is rewound. Most tasks never were, which is quick to see.
func rewoundOf(lines []Line) []bool {
	if !slices.ContainsFunc(lines, func(line Line) bool { _, rewinds := line.Gist.(*ledger.TaskRewound); return rewinds }) {
		return make([]bool, len(lines))
	}
	var checkpoint ledger.Checkpoint
	return ledger.RewoundOf(len(lines), func(i int) ledger.Body {
		if core, ok := lines[i].Gist.(*Core); ok {
			checkpoint.OfTask, checkpoint.ID = core.OfTask, core.ID
			return &checkpoint
		}
		return lines[i].Gist
	})
}

// name moves a name to a checkpoint. A rewound checkpoint takes no name away from one that is still in the timeline.
func (tl *Timeline) name(c *Checkpoint, name string) {
	old := tl.byName[name]
	if name == "" || c.Rewound && old != nil && !old.Rewound {
		return
	}
	if old != nil {
		old.Names = slices.DeleteFunc(old.Names, func(n string) bool { return n == name })
	}
	tl.byName[name], c.Names = c, append(c.Names, name)
}

// outcome returns how the task ended. It is "" if the task is open, or if a rewind took its end away.
func (tl *Timeline) outcome() (outcome ledger.Outcome) {
	for i, line := range tl.Lines {
		if b, ok := line.Gist.(*ledger.TaskFinished); ok && !tl.Rewound[i] {
			outcome = b.Outcome
		}
	}
	return outcome
}

// Retained returns the checkpoints whose files are still in the store.
func (tl *Timeline) Retained() []*Checkpoint {
	return slices.DeleteFunc(slices.Clone(tl.Checkpoints), func(c *Checkpoint) bool { return c.Dropped != "" })
}

// Latest returns the checkpoint that was saved last, or the nth before it. It passes
// over rewound and incidental checkpoints, and returns nil if too few remain.
func (tl *Timeline) Latest(n int) *Checkpoint {
	saved := slices.DeleteFunc(tl.Retained(), func(c *Checkpoint) bool { return c.Rewound || c.incidental })
	if n >= len(saved) {
		return nil
	}
	slices.SortFunc(saved, func(a, b *Checkpoint) int { return cmp.Compare(b.savedAt, a.savedAt) })
	return saved[n]
}
