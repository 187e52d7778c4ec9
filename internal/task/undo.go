package task

import (
	"context"
	"fmt"
	"slices"

	"cairn/internal/english"
	"cairn/internal/fault"
	"cairn/ledger"
)

// UndoRequest asks for an undo.
type UndoRequest struct {
	// Steps, if set, is how many restores, rewinds, reverts and rollbacks to go back. Undos
	// do not count. Without it, the last operation is taken back even if that is an undo.
	Steps  *int
	DryRun bool
	// Safety, if set, must be the safety checkpoint of the last operation. It keeps an
	// undo that was offered a while ago from taking back a later restore.
	Safety ledger.CheckpointID
}

// pastOperation is an operation on the workspace's files that an undo can take back.
type pastOperation struct {
	ledger.Restore
	// changed lists the paths that it changed, unless it restored the whole workspace.
	changed []string
	// result is the checkpoint that it ended at. It is zero if the operation was interrupted.
	result ledger.Base
	// at is where its first line starts in the ledger.
	at int64
}

// isPartial reports whether an operation left most of the workspace as it was.
func isPartial(r ledger.Restore) bool {
	return r.Partial || r.Action == ledger.ActionRevert || len(r.Paths) > 0
}

// rewindsOf lists an operation's effects on timelines, in the order in which they were made.
func rewindsOf(r ledger.Restore) []ledger.Rewind {
	if r.Rewind == nil {
		return nil
	}
	return append([]ledger.Rewind{*r.Rewind}, r.FurtherRewinds...)
}

// Undo returns to before the last operations on the workspace's files. It is such
// an operation itself, so a second undo redoes.
func (s *Service) Undo(ctx context.Context, r UndoRequest) (out Restored, err error) {
	if r.Steps != nil && *r.Steps < 1 {
		return out, fault.Usage.Errorf("--steps cannot be %d; give the number of restores to go back, such as 1 or 2", *r.Steps)
	}
	err = s.write(ctx, usesGit|mendsRestore, func(t *txn) error {
		undone, err := t.operationsToUndo(r)
		if err != nil {
			return err
		}
		op, err := t.reverse(undone)
		if err != nil {
			return err
		}
		op.dryRun = r.DryRun
		later, err := t.savesSince(undone[0], op)
		if err != nil {
			return err
		}
		if out, err = t.change(op); err != nil {
			return err
		}
		if out.Len() > 0 {
			t.noteLaterSaves(later, &out)
		}
		out.Deletions = t.recentDeletions()
		return nil
	})
	return out, err
}

// operationsToUndo returns the operations that the request takes back, oldest first.
func (t *txn) operationsToUndo(r UndoRequest) ([]pastOperation, error) {
	last := t.book.Undo
	if last == nil {
		return nil, t.withDeletions(fault.NotFound.Errorf("there is no restore, rewind or revert to undo; to go back to a checkpoint, use 'cairn restore'"))
	}
	if r.Safety != "" && r.Safety != last.Safety {
		return nil, fault.Refused.Errorf("another restore has happened since, so nothing was changed; to go back further, restore checkpoint %s", short(r.Safety))
	}
	if r.Steps == nil {
		return t.pastOperations(t.book.UndoAt)
	}
	all, err := t.pastOperations(t.book.UndoFrom)
	if err != nil {
		return nil, err
	}
	return lastSteps(all, *r.Steps)
}

// lastSteps returns the operations from the nth last one that is no undo.
func lastSteps(all []pastOperation, n int) ([]pastOperation, error) {
	steps := 0
	for i, op := range slices.Backward(all) {
		if op.Action != ledger.ActionUndo {
			if steps++; steps == n {
				return all[i:], nil
			}
		}
	}
	return nil, fault.NotFound.Errorf("--steps %d goes too far: this workspace has %s to undo. To go back to a checkpoint, use 'cairn restore'",
		n, english.Count(steps, "step"))
}

// pastOperations reads the workspace's operations from a place in the ledger on.
func (t *txn) pastOperations(from int64) ([]pastOperation, error) {
	lines, err := t.book.within(spans{{from, t.book.size}}, `"restore.`)
	var all []pastOperation
	for _, line := range lines {
		switch b := line.Body.(type) {
		case *ledger.RestoreStarted:
			op := pastOperation{Restore: b.Restore, changed: splitPaths(b.Changed), at: line.Start}
			if n := len(all); b.Resumes && n > 0 { // The two are one operation.
				op.changed, op.at = append(op.changed, all[n-1].changed...), all[n-1].at
				if !isPartial(all[n-1].Restore) {
					op.Partial, op.Paths = false, nil
				}
				all = all[:n-1]
			}
			all = append(all, op)
		case *ledger.RestoreFinished:
			if imported := line.Episode == ""; !imported && len(all) > 0 {
				all[len(all)-1].result = b.Base
			}
		}
	}
	if err == nil && len(all) == 0 {
		all = []pastOperation{{Restore: *t.book.Undo, at: t.book.size}} // A repair took its first line out.
	}
	return all, err
}

// reverse returns the operation that goes back to before the first of the given ones.
func (t *txn) reverse(undone []pastOperation) (operation, error) {
	target, tl, err := t.resolve(string(undone[0].Safety))
	if err != nil {
		return operation{}, err
	}
	op := operation{action: ledger.ActionUndo, target: target, from: tl}
	for _, rewind := range reversedRewinds(undone) {
		if info := t.book.task(rewind.Task); info != nil && !info.Deleted {
			op.rewinds, op.in = append(op.rewinds, rewind), info
		}
	}
	if slices.ContainsFunc(undone, func(past pastOperation) bool { return !isPartial(past.Restore) }) {
		return op, nil
	}
	for _, past := range undone {
		changed, known, err := t.changedBy(past)
		if err != nil || !known {
			op.only = nil
			return op, err
		}
		op.only = append(op.only, changed...)
	}
	op.partial = true
	return op, nil
}

// changedBy returns the paths that a partial operation changed. Earlier versions did not record
// them, so for their operations it compares the checkpoints before and after, if both remain.
func (t *txn) changedBy(past pastOperation) (paths []string, known bool, err error) {
	if past.Partial {
		return past.changed, true, nil
	}
	before, _, beforeErr := t.resolve(string(past.Safety))
	after, _, afterErr := t.resolve(string(past.result.ID))
	if beforeErr != nil || afterErr != nil {
		return nil, false, nil // The undo then restores the whole workspace, as those versions did.
	}
	d, err := t.repo.Diff(t.ctx, before.snapshot(), after.snapshot(), nil)
	if err != nil {
		return nil, false, err
	}
	defer d.Close()
	return d.Paths(), true, nil
}

// reversedRewinds returns the changes to timelines that undo those of the operations, in the order to make them.
func reversedRewinds(undone []pastOperation) []ledger.Rewind {
	var made []ledger.Rewind
	for _, op := range undone {
		for _, rewind := range rewindsOf(op.Restore) {
			// A rewind and its own undo cancel out.
			if i := slices.IndexFunc(made, func(r ledger.Rewind) bool { return r.ID == rewind.ID }); i < 0 {
				made = append(made, rewind)
			} else if made[i].Undone != rewind.Undone {
				made = slices.Delete(made, i, i+1)
			}
		}
	}
	slices.Reverse(made)
	for i := range made {
		made[i].Undone = !made[i].Undone
	}
	return made
}

// savesSince lists the checkpoints after an operation whose work the undo takes out of the workspace.
func (t *txn) savesSince(past pastOperation, undo operation) ([]*ledger.Checkpoint, error) {
	lines, err := t.book.within(spans{{past.at, t.book.size}}, `"task.checkpoint"`)
	if err != nil {
		return nil, err
	}
	var later []*ledger.Checkpoint
	previous := past.result
	for _, line := range lines {
		c, ok := line.Body.(*ledger.Checkpoint)
		if !ok || line.Episode == "" || t.book.task(c.Task).Deleted {
			continue
		}
		isWork := !incidental(c.Cause) && c.Cause != ledger.CauseRevert && c.Content != previous.Content
		if isWork && (!undo.partial || t.differsAt(previous, baseOf(c), undo.only)) {
			later = append(later, c)
		}
		previous = baseOf(c)
	}
	return later, nil
}

// differsAt reports whether two checkpoints differ at one of the paths. One that is gone counts as no difference.
func (t *txn) differsAt(a, b ledger.Base, paths []string) bool {
	d, err := t.repo.Diff(t.ctx, snapshotOf(a), snapshotOf(b), nil)
	if err != nil {
		return false
	}
	defer d.Close()
	differing := d.Paths()
	slices.Sort(differing)
	return slices.ContainsFunc(paths, func(path string) bool {
		_, found := slices.BinarySearch(differing, path)
		return found
	})
}

func (t *txn) noteLaterSaves(later []*ledger.Checkpoint, out *Restored) {
	if len(later) == 0 {
		return
	}
	for _, c := range later {
		out.LaterSaves = append(out.LaterSaves, c.ID)
	}
	newest, went := baseOf(later[len(later)-1]), "went"
	if out.DryRun {
		went = "would go"
	}
	out.Notes = append(out.Notes, fmt.Sprintf("The work of %s %s too, up to %s. It stays in the history, and 'cairn restore %s' brings it back.",
		english.Count(len(later), "later save"), went, label(newest, out.Task), t.nameToType(newest)))
}
