package task

import (
	"os"
	"path/filepath"

	"cairn/derive"
	"cairn/gitexec"
	"cairn/ledger"
)

// recordDrops notes in the ledger, and in the timelines, that checkpoints are gone.
func (t *txn) recordDrops(timelines []*timeline, doomed map[*checkpoint]string) error {
	var lines []ledger.Body
	for _, tl := range timelines {
		byReason := map[string]*ledger.CheckpointsDropped{}
		for _, cp := range tl.retained() {
			if cp.dropped = doomed[cp]; cp.dropped == "" || tl.task.Deleted {
				continue
			}
			if byReason[cp.dropped] == nil {
				byReason[cp.dropped] = &ledger.CheckpointsDropped{OfTask: cp.OfTask, Reason: cp.dropped}
				lines = append(lines, byReason[cp.dropped])
			}
			byReason[cp.dropped].IDs = append(byReason[cp.dropped].IDs, cp.ID)
		}
	}
	if len(lines) == 0 {
		return nil
	}
	return t.note(lines...)
}

// deleteRefs deletes the refs of dropped checkpoints and deleted tasks. A ref that
// the ledger does not know stays: its line may be what was lost.
func (t *txn) deleteRefs(timelines []*timeline) error {
	refs, err := t.repo.Refs(t.ctx)
	if err != nil {
		return err
	}
	tasks := map[ledger.TaskID]*timeline{}
	for _, tl := range timelines {
		tasks[tl.task.ID] = tl
	}
	var doomed []gitexec.Ref
	for _, ref := range refs {
		if task, _, ok := parseRef(ref.Name); ok && tasks[task] != nil {
			if cp := tasks[task].byID[ledger.CheckpointID(ref.ID.String())]; tasks[task].task.Deleted || cp != nil && cp.dropped != "" {
				doomed = append(doomed, gitexec.Ref{Name: ref.Name})
			}
		}
	}
	return t.repo.SetRefs(t.ctx, doomed)
}

// purge takes the text of deleted tasks, and on request that of rewound entries, out of the store.
func (c *collection) purge() error {
	gone := map[int64]bool{}
	var purged, extra []ledger.Event
	for _, tl := range c.timelines {
		before := len(purged)
		for i, line := range tl.lines {
			marked, _ := line.Body.(*ledger.CheckpointMarked)
			rewound := tl.rewound[i] || marked != nil && tl.byID[marked.ID] != nil && tl.byID[marked.ID].rewound
			if tl.task.Deleted || c.PurgeRewound && rewound {
				gone[line.Start], purged = true, append(purged, line.Event)
			}
		}
		if len(purged) > before && !tl.task.Deleted {
			extra = append(extra, c.event(c.book.Episode, &ledger.TaskPurged{
				OfTask: ledger.OfTask{Task: tl.task.ID}, NextCheckpoint: tl.task.Next, NextQuestion: tl.task.Questions + 1, Retained: tl.task.Retained,
			}))
		}
		if tl.task.Deleted || c.PurgeRewound {
			if err := os.RemoveAll(filepath.Dir(c.tailPath(tl.task.ID, "any"))); err != nil {
				return err
			}
		}
	}
	if len(purged) == 0 {
		return nil
	}
	c.noteCopies(purged)
	// If the last restore's own lines go, an undo must not fall back on the one before it.
	undo := c.book.Undo != nil && !c.book.task(c.book.Undo.Task).Deleted
	extra = append(extra, c.event(c.book.Episode, &ledger.StorePurged{Active: c.book.Active, Undo: undo}))
	return c.book.rewrite(func(line ledger.Line, err error) (bool, error) { return !gone[line.Start], err }, extra...)
}

// noteCopies names the places that gc does not clear and that may hold purged text.
func (c *collection) noteCopies(purged []ledger.Event) {
	records, _ := derive.Open(c.ws.Root).Holding(purged) // this is only advice
	for _, path := range []string{c.ws.Path("damaged"), c.ws.Ledger() + ".torn"} {
		if _, err := os.Lstat(path); err == nil {
			records = append(records, path)
		}
	}
	for _, path := range records {
		c.out.Notes = append(c.out.Notes, path+" may still hold purged text; delete it by hand if that matters.")
	}
}
