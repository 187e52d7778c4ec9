package upkeep

import (
	"os"

	"cairn/derive"
	"cairn/gitexec"
	"cairn/internal/store"
	"cairn/internal/timeline"
	"cairn/internal/transcript"
	"cairn/ledger"
)

// markDropped marks the doomed checkpoints as dropped in the timelines, and appends lines that
// say so. A deleted task needs none, because its deletion has listed its checkpoints.
func markDropped(t *store.Tx, timelines []*timeline.Timeline, doomed map[*timeline.Checkpoint]string) error {
	var lines []ledger.Body
	for _, tl := range timelines {
		byReason := map[string]*ledger.CheckpointsDropped{}
		for _, cp := range tl.Retained() {
			cp.Dropped = doomed[cp]
			if cp.Dropped == "" || tl.Task.Deleted {
				continue
			}
			if byReason[cp.Dropped] == nil {
				byReason[cp.Dropped] = &ledger.CheckpointsDropped{OfTask: cp.OfTask, Reason: cp.Dropped}
				lines = append(lines, byReason[cp.Dropped])
			}
			byReason[cp.Dropped].IDs = append(byReason[cp.Dropped].IDs, cp.ID)
		}
	}
	if len(lines) == 0 {
		return nil
	}
	return t.AppendUpkeep(lines...)
}

// deleteRefs deletes the refs of dropped checkpoints and deleted tasks. A ref that
// the ledger does not know stays, because its line may have been lost, and a repair can bring that back.
func deleteRefs(t *store.Tx, timelines []*timeline.Timeline) error {
	refs, err := t.Repo.RepairAndListRefs(t.Ctx)
	if err != nil {
		return err
	}
	return t.Repo.SetRefs(t.Ctx, refDeletions(refs, timelines))
}

// refDeletions returns an update that deletes each of the refs that [deleteRefs] is to delete.
func refDeletions(refs []gitexec.Ref, timelines []*timeline.Timeline) []gitexec.Ref {
	tasks := map[ledger.TaskID]*timeline.Timeline{}
	for _, tl := range timelines {
		tasks[tl.Task.ID] = tl
	}
	var doomed []gitexec.Ref
	for _, ref := range refs {
		task, _, ok := store.ParseRef(ref.Name)
		tl := tasks[task]
		if !ok || tl == nil {
			continue
		}
		cp := tl.ByID[ledger.CheckpointID(ref.ID.String())]
		if tl.Task.Deleted || cp != nil && cp.Dropped != "" {
			doomed = append(doomed, gitexec.Ref{Name: ref.Name}) // A ref without an id is deleted.
		}
	}
	return doomed
}

// purge takes the text of deleted tasks, and on request that of rewound entries, out of the store.
func (c *collection) purge() error {
	gone := map[int64]bool{}
	var purged, extra []ledger.Event
	for _, tl := range c.timelines {
		before := len(purged)
		for i, line := range tl.Lines {
			marked, _ := line.Gist.(*ledger.CheckpointMarked)
			rewound := tl.Rewound[i] || marked != nil && tl.ByID[marked.ID] != nil && tl.ByID[marked.ID].Rewound
			if tl.Task.Deleted || c.PurgeRewound && rewound {
				e, err := c.Ledger.Skimmed(line)
				if err != nil {
					return err
				}
				gone[line.Start], purged = true, append(purged, e)
			}
		}
		if len(purged) > before && !tl.Task.Deleted {
			// This line keeps the values that the purged lines determined, such as the next checkpoint number.
			extra = append(extra, c.NewEvent(c.Ledger.Episode, &ledger.TaskPurged{
				OfTask: ledger.OfTask{Task: tl.Task.ID}, NextCheckpoint: tl.Task.NextCheckpoint, NextQuestion: tl.Task.LastQuestion + 1, Retained: tl.Task.Retained,
			}))
		}
		if tl.Task.Deleted || c.PurgeRewound {
			if err := os.RemoveAll(transcript.CutEnds(c.Workspace, tl.Task.ID)); err != nil {
				return err
			}
		}
	}
	if len(purged) == 0 {
		return nil
	}
	c.noteCopies(purged)
	// If the last restore's own lines go, an undo must not fall back on the one before it.
	undo := c.Ledger.Undo != nil && !c.Ledger.Task(c.Ledger.Undo.Task).Deleted
	extra = append(extra, c.NewEvent(c.Ledger.Episode, &ledger.StorePurged{Active: c.Ledger.Active, Undo: undo}))
	return c.Writer().Rewrite(func(line ledger.Line, err error) (bool, error) { return !gone[line.Start], err }, extra...)
}

// noteCopies names the places that gc does not clear and that may hold purged text.
func (c *collection) noteCopies(purged []ledger.Event) {
	places, _ := derive.Open(c.Workspace.Root).Holding(purged) // This is only advice, so a failure stops nothing.
	for _, path := range []string{c.Workspace.Path("damaged"), c.Workspace.Ledger() + ".torn"} {
		if store.Exists(path) {
			places = append(places, path)
		}
	}
	for _, path := range places {
		c.out.Notes = append(c.out.Notes, path+" may still hold purged text; delete it by hand if that matters.")
	}
}
