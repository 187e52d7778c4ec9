package upkeep

import (
	"slices"
	"sort"
	"time"

	"cairn/internal/timeline"
	"cairn/ledger"
)

// This file decides what gc deletes. Nothing in it reads or writes anything.

// inUse is what the workspace still depends on.
type inUse struct {
	// last is the checkpoint that the workspace was last saved as or restored to.
	last ledger.CheckpointID
	// undo is the operation that an undo would take back, or nil. interrupted is the same one if it never finished.
	undo, interrupted *ledger.Restore
	// runStarts are the checkpoints that runs in progress would roll back to.
	runStarts []ledger.CheckpointID
	// active is the timeline of the active task, or nil.
	active *timeline.Timeline
}

// Reason says why a checkpoint stays.
type Reason string

// The reasons for which no rule may delete a checkpoint.
const (
	KeptNamed   Reason = "named"
	KeptInitial Reason = "initial"
	KeptLatest  Reason = "latest"
	KeptCurrent Reason = "current"
	KeptForUndo Reason = "undo"
	KeptForRun  Reason = "run"
)

// The reasons that the rules give. The rule of size overrides them.
const (
	KeptLast   Reason = "last"
	KeptHourly Reason = "hourly"
	KeptDaily  Reason = "daily"
	KeptWeekly Reason = "weekly"
	// KeptOldest is for the oldest checkpoint, if a keep rule has found fewer periods than it may keep.
	KeptOldest Reason = "oldest"
	// KeptRecent is for a checkpoint that the rule of age does not reach.
	KeptRecent Reason = "recent"
	// KeptFits is for a checkpoint that the rule of size, as the only rule, does not reach.
	KeptFits Reason = "fits"
)

// reasons holds why checkpoints stay.
type reasons map[ledger.CheckpointID][]Reason

func (r reasons) add(id ledger.CheckpointID, why Reason) {
	if !slices.Contains(r[id], why) {
		r[id] = append(r[id], why)
	}
}

// without returns those of the checkpoints that have no reason to stay. It keeps their order.
func (r reasons) without(checkpoints []*timeline.Checkpoint) []*timeline.Checkpoint {
	return slices.DeleteFunc(slices.Clone(checkpoints), func(c *timeline.Checkpoint) bool { return len(r[c.ID]) > 0 })
}

// spared returns the checkpoints that no rule may delete: those with a name, and those that the workspace depends on.
func spared(checkpoints []*timeline.Checkpoint, use inUse) reasons {
	why := reasons{}
	for _, c := range checkpoints {
		if len(c.Names) > 0 {
			why.add(c.ID, KeptNamed)
		}
	}
	if tl := use.active; tl != nil {
		if c := tl.Find("initial"); c != nil {
			why.add(c.ID, KeptInitial)
		}
		if c := tl.Latest(0); c != nil {
			why.add(c.ID, KeptLatest)
		}
		why.add(tl.Task.Base.ID, KeptCurrent)
	}
	why.add(use.last, KeptCurrent)
	if use.undo != nil {
		why.add(use.undo.Safety, KeptForUndo)
		why.add(use.undo.Target, KeptForUndo)
	}
	if use.interrupted != nil {
		why.add(use.interrupted.From, KeptForUndo) // Doing the revert of a range again needs both of its ends.
	}
	for _, id := range use.runStarts {
		why.add(id, KeptForRun)
	}
	return why
}

// expendable returns those of the checkpoints that a rule may delete. It keeps their order.
func expendable(checkpoints []*timeline.Checkpoint, use inUse) []*timeline.Checkpoint {
	return spared(checkpoints, use).without(checkpoints)
}

// agreed narrows the checkpoints to those of a dry run that someone confirmed. Without one, it returns them all.
func agreed(checkpoints []*timeline.Checkpoint, confirmed *Collected) []*timeline.Checkpoint {
	if confirmed == nil {
		return checkpoints
	}
	shown := map[ledger.CheckpointID]bool{}
	for _, d := range confirmed.Dropped {
		shown[d.ID] = true
	}
	return slices.DeleteFunc(slices.Clone(checkpoints), func(c *timeline.Checkpoint) bool { return !shown[c.ID] })
}

// olderThan returns the checkpoints that the rule of age deletes. An age of zero is no rule.
func olderThan(checkpoints []*timeline.Checkpoint, age time.Duration, now time.Time) []*timeline.Checkpoint {
	return slices.DeleteFunc(slices.Clone(checkpoints), func(c *timeline.Checkpoint) bool { return age == 0 || now.Sub(c.Time()) <= age })
}

// fewestToFit returns how many of the n oldest checkpoints the rule of size deletes: the fewest
// that make the store fit, and at least one. If deleting all of them is not enough, it returns n.
func fewestToFit(n int, fitsWithout func(oldest int) bool) int {
	return 1 + sort.Search(n-1, func(i int) bool { return fitsWithout(i + 1) })
}

// toPurge returns a task's checkpoints that a purge deletes, and counts the rewound entries that it takes out of the log.
func toPurge(tl *timeline.Timeline, purgeRewound bool) (checkpoints []*timeline.Checkpoint, rewoundEntries int) {
	if tl.Task.Deleted {
		return tl.Retained(), 0
	}
	if !purgeRewound {
		return nil, 0
	}
	for i := range tl.Lines {
		if tl.HasEntry(i, true) && tl.Rewound[i] {
			rewoundEntries++
		}
	}
	return slices.DeleteFunc(tl.Retained(), func(c *timeline.Checkpoint) bool { return !c.Rewound }), rewoundEntries
}
