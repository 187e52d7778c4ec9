package restore

import (
	"context"

	"cairn/internal/checkpoint"
	"cairn/internal/fault"
	"cairn/internal/store"
	"cairn/internal/timeline"
	"cairn/ledger"
	"cairn/shadow"
)

// rewindAlone makes or takes back an operation's rewinds, and leaves every file as it is.
func rewindAlone(t *store.Tx, op operation) (Result, error) {
	digest, err := checkShown(op, func() string { return "" })
	if err != nil {
		return Result{}, err
	}
	state, err := checkpoint.Scan(t, shadow.ScanOptions{})
	if err != nil {
		return Result{}, err
	}
	out := Result{
		Digest: digest, Target: op.target.Base(),
		Action: op.action, Restored: op.target.ID, Task: op.task.ID, Changes: checkpoint.ChangesOf(nil),
		NotRestored: []checkpoint.Skipped{}, DryRun: op.dryRun, Label: op.label(),
	}
	if out.Kept, err = differingFrom(t, op.target, state); err != nil {
		return out, err
	}
	if op.dryRun {
		err = previewRewinds(t, op, &out)
		return out, err
	}
	safety, err := takeSafety(t, op, state)
	if err != nil {
		return out, err
	}
	started := startAlone(op, safety.ID, t.Ledger.Interrupted)
	out.Safety, out.SafetyLabel, out.State = safety.ID, timeline.Label(safety.Base, op.task.ID), state
	if err := t.Append(started); err != nil {
		return out, err
	}
	t.Ctx = context.WithoutCancel(t.Ctx) // The transcript is about to change, so the ledger must say so even after Ctrl-C.
	finished := &ledger.RestoreFinished{Restore: started.Restore, Base: op.target.Base()}
	differs := string(state.Content()) != op.target.Content
	if differs && op.action == ledger.ActionUndo {
		finished.Base = safety.Base
	}
	if err := finish(t, op, finished, &out); err != nil {
		return out, fault.Failed.Errorf("%w\nNothing is lost, and no file has changed: 'cairn undo' takes this back", t.Explain(err))
	}
	if differs && op.action == ledger.ActionRewind {
		// The steps that led to these files have left the timeline. One step takes their
		// place, so that the next save shows only what has changed after the rewind.
		_, err = checkpoint.Take(t, t.Ledger.Task(op.task.ID), checkpoint.Options{
			Cause: ledger.CauseRestore, State: state, Request: checkpoint.Request{Message: "Files kept by the rewind to " + out.Label},
		})
	}
	return out, err
}

// startAlone returns the line that starts an operation that changes no file.
func startAlone(op operation, safety ledger.CheckpointID, interrupted *ledger.Restore) *ledger.RestoreStarted {
	started := &ledger.RestoreStarted{Restore: ledger.Restore{
		OfTask: ledger.OfTask{Task: op.task.ID}, Action: op.action, Target: op.target.ID, Safety: safety, KeepFiles: true,
		Partial: op.action == ledger.ActionUndo, // No restore of the whole workspace may be offered to finish it.
	}}
	if len(op.rewinds) > 0 {
		started.Rewind, started.FurtherRewinds = &op.rewinds[0], op.rewinds[1:]
	}
	started.Resumes = interrupted != nil && op.action == ledger.ActionRewind && interrupted.Action == op.action && interrupted.Target == op.target.ID
	return started
}

// differingFrom lists the paths in which the workspace differs from a checkpoint.
func differingFrom(t *store.Tx, c *timeline.Checkpoint, state *shadow.State) ([]checkpoint.Skipped, error) {
	d, err := state.Diff(t.Ctx, store.SnapshotOf(c.Base()), nil)
	if err != nil {
		return nil, err
	}
	defer d.Close()
	kept := []checkpoint.Skipped{}
	for _, path := range d.Paths() {
		kept = append(kept, checkpoint.Skipped{Path: checkpoint.PathOf(path), Reason: "as it is now, by --keep-files"})
	}
	return kept, nil
}
