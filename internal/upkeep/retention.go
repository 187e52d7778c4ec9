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
	// undo is the operation that an undo would take back, or nil.
	undo *ledger.Restore
	// runStarts are the checkpoints that runs in progress would roll back to.
	runStarts []ledger.CheckpointID
	// active is the timeline of the active task, or nil.
	active *timeline.Timeline
}

// expendable returns those of the checkpoints that a rule of age or size may delete: all
// that have no name and that the workspace does not depend on. It keeps their order.
func expendable(checkpoints []*timeline.Checkpoint, use inUse) []*timeline.Checkpoint {
	needed := map[ledger.CheckpointID]bool{use.last: true}
	if use.undo != nil {
		needed[use.undo.Safety], needed[use.undo.Target] = true, true
	}
	for _, id := range use.runStarts {
		needed[id] = true
	}
	if tl := use.active; tl != nil {
		needed[tl.Task.Base.ID] = true
		for _, c := range []*timeline.Checkpoint{tl.Find("initial"), tl.Latest(0)} {
			if c != nil {
				needed[c.ID] = true
			}
		}
	}
	return slices.DeleteFunc(slices.Clone(checkpoints), func(c *timeline.Checkpoint) bool { return needed[c.ID] || len(c.Names) > 0 })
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
	return slices.DeleteFunc(slices.Clone(checkpoints), func(c *timeline.Checkpoint) bool { return age == 0 || now.Sub(c.Line.Time) <= age })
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
		if _, shown := tl.Entry(i, true); shown && tl.Rewound[i] {
			rewoundEntries++
		}
	}
	return slices.DeleteFunc(tl.Retained(), func(c *timeline.Checkpoint) bool { return !c.Rewound }), rewoundEntries
}
