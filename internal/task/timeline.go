package task

import (
	"cmp"
	"slices"
	"time"

	"cairn/gitexec"
	"cairn/ledger"
	"cairn/shadow"
)

// timeline is every line of one task.
type timeline struct {
	task    *taskInfo
	lines   []ledger.Line
	rewound []bool
	// checkpoints are in ledger order, the dropped ones too.
	checkpoints []*checkpoint
	byID        map[ledger.CheckpointID]*checkpoint
	byName      map[string]*checkpoint
}

// checkpoint is a checkpoint with what later lines say of it.
type checkpoint struct {
	*ledger.Checkpoint
	event ledger.Event
	// at is its place among the timeline's lines.
	at int
	// savedAt is the place of the line by which someone last saved it on purpose.
	savedAt int
	// text is its own message, or else that of the save at the place textAt.
	text                string
	textAt              int
	names               []string
	rewound, incidental bool
	// skipped are the paths that later saves skipped while it served them.
	skipped []string
	// dropped says why it is gone, if it is.
	dropped string
}

func (c *checkpoint) snapshot() shadow.Snapshot { return snapshotOf(c.base()) }

// taken returns a time from which any change came after the checkpoint.
func (c *checkpoint) taken() time.Time {
	if c.TakenNano == 0 {
		return c.event.Time.Add(time.Second) // A line's own time has whole seconds only.
	}
	return time.Unix(0, c.TakenNano)
}

func (c *checkpoint) base() ledger.Base {
	base := baseOf(c.Checkpoint)
	base.Incidental, base.Rewound = c.incidental, c.rewound
	return base
}

func snapshotOf(base ledger.Base) shadow.Snapshot {
	return shadow.Snapshot{ID: objectID(base.ID), Content: shadow.Content(base.Content)}
}

// objectID is zero for "". Timelines admit no checkpoint with a malformed id.
func objectID(id ledger.CheckpointID) gitexec.ID {
	parsed, _ := gitexec.ParseID(string(id))
	return parsed
}

func eventsOf(lines []ledger.Line) []ledger.Event {
	events := make([]ledger.Event, len(lines))
	for i, line := range lines {
		events[i] = line.Event
	}
	return events
}

func (b *book) timeline(info *taskInfo) (*timeline, error) {
	lines, err := b.within(info.Spans, string(info.ID))
	if err != nil {
		return nil, err
	}
	lines = slices.DeleteFunc(lines, func(line ledger.Line) bool { return line.Task() != info.ID })
	tl := &timeline{
		task: info, lines: lines, rewound: ledger.Rewound(eventsOf(lines)),
		byID: map[ledger.CheckpointID]*checkpoint{}, byName: map[string]*checkpoint{},
	}
	for i, line := range lines {
		switch b := line.Body.(type) {
		case *ledger.Checkpoint:
			if !objectID(b.ID).IsZero() {
				c := &checkpoint{Checkpoint: b, event: line.Event, at: i, savedAt: i, text: b.Message, textAt: i, rewound: tl.rewound[i], incidental: incidental(b.Cause)}
				tl.checkpoints, tl.byID[b.ID] = append(tl.checkpoints, c), c
				tl.name(c, b.Name)
			}
		case *ledger.CheckpointMarked:
			if c := tl.byID[b.ID]; c != nil {
				c.incidental = false
				tl.name(c, b.Name)
			}
		case *ledger.CheckpointResaved:
			if c := tl.byID[b.ID]; c != nil && !tl.rewound[i] {
				// The message reads as the checkpoint's own only if it has none, and no other checkpoint came between.
				if c.savedAt = i; c.text == "" && c == tl.checkpoints[len(tl.checkpoints)-1] {
					c.text, c.textAt = b.Message, i
				}
			}
		case *ledger.CheckpointSkipped:
			if c := tl.byID[b.ID]; c != nil {
				c.skipped = append(c.skipped, splitPaths(b.Paths)...)
			}
		case *ledger.CheckpointsDropped:
			for _, id := range b.IDs {
				if c := tl.byID[id]; c != nil {
					c.dropped = b.Reason
				}
			}
		}
	}
	return tl, nil
}

// timelines returns those of all tasks, the deleted ones too.
func (b *book) timelines() ([]*timeline, error) {
	var all []*timeline
	for _, info := range b.everyTask() {
		tl, err := b.timeline(info)
		if err != nil {
			return nil, err
		}
		all = append(all, tl)
	}
	return all, nil
}

// name moves a name to a checkpoint. A rewound one takes none from a checkpoint that is still in the timeline.
func (tl *timeline) name(c *checkpoint, name string) {
	old := tl.byName[name]
	if name == "" || c.rewound && old != nil && !old.rewound {
		return
	}
	if old != nil {
		old.names = slices.DeleteFunc(old.names, func(n string) bool { return n == name })
	}
	tl.byName[name], c.names = c, append(c.names, name)
}

func (tl *timeline) outcome() (outcome ledger.Outcome) {
	for i, line := range tl.lines {
		if b, ok := line.Body.(*ledger.TaskFinished); ok && !tl.rewound[i] {
			outcome = b.Outcome
		}
	}
	return outcome
}

// retained returns the checkpoints that are still in the store.
func (tl *timeline) retained() []*checkpoint {
	return slices.DeleteFunc(slices.Clone(tl.checkpoints), func(c *checkpoint) bool { return c.dropped != "" })
}

// latest returns the nth checkpoint from the end that someone asked for, or nil.
func (tl *timeline) latest(n int) *checkpoint {
	bySave := tl.retained()
	slices.SortFunc(bySave, func(a, b *checkpoint) int { return cmp.Compare(b.savedAt, a.savedAt) })
	for _, c := range bySave {
		if !c.rewound && !c.incidental {
			if n--; n < 0 {
				return c
			}
		}
	}
	return nil
}
