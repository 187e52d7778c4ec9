package task

import (
	"context"
	"errors"
	"fmt"

	"cairn/internal/fault"
	"cairn/ledger"
	"cairn/shadow"
)

// operation is a change to the workspace's files.
type operation struct {
	action ledger.Action
	// target is the checkpoint to restore, or the one whose step from before to revert. from is its timeline.
	target *checkpoint
	from   *timeline
	before shadow.Snapshot
	paths  []string
	rewind *ledger.Rewind
	// in is the task that records it. It defaults to the shown one.
	in     *taskInfo
	dryRun bool
}

func (t *txn) plan(op operation, reread []string) (*shadow.Plan, error) {
	state, err := t.repo.Scan(t.ctx, shadow.ScanOptions{Thorough: true, Reread: reread})
	if err != nil {
		return nil, err
	}
	options := shadow.RestoreOptions{Paths: op.paths, LeftOut: op.target.skipped, Foreign: op.from.task.Imported && op.target.event.Episode == ""}
	if op.action == ledger.ActionRevert {
		parent, _, err := t.findByID(string(op.target.Parent), op.from)
		if err != nil {
			return nil, err
		}
		options.LeftOut = parent.skipped
		return state.PlanRevert(t.ctx, op.before, op.target.snapshot(), options)
	}
	plan, err := state.PlanRestore(t.ctx, op.target.snapshot(), options)
	if missing, ok := errors.AsType[*shadow.NotFoundError](err); ok {
		return nil, fault.NotFound.Errorf("%q is neither in checkpoint %d nor among the files that cairn saves now; paths are literal, and relative to the current folder", missing.Path, op.target.Number)
	}
	return plan, err
}

// change plans, saves and applies, and starts again if files change in between.
func (t *txn) change(op operation) (out Restored, err error) {
	if op.in == nil {
		if op.in, err = t.shownTask(); err != nil {
			return out, err
		}
	}
	head, branch := t.projectHead()
	bothCommitted := head != ledger.NoHead && op.target.event.Head != ledger.NoHead
	if bothCommitted && op.target.event.Branch != branch && op.action != ledger.ActionUndo {
		t.warnf("checkpoint %d was taken on branch %s, and the project is now on %s", op.target.Number, op.target.event.Branch, branch)
	}
	var reread []string
	for range 3 {
		var plan *shadow.Plan
		if plan, err = t.plan(op, reread); err == nil {
			out = Restored{
				Action: op.action, Restored: op.target.ID, Task: op.in.ID, Changes: changesOf(plan.Changes()), Kept: keptOf(plan),
				DryRun: op.dryRun, Label: label(op.target.base(), op.in.ID),
			}
			if !op.dryRun {
				err = t.apply(op, plan, &out)
			}
		}
		if changed, ok := errors.AsType[*shadow.ChangedError](err); ok {
			reread = changed.Paths
		} else if !errors.Is(err, shadow.ErrChanged) {
			break
		}
	}
	return out, err
}

func keptOf(plan *shadow.Plan) []Skipped {
	kept := []Skipped{}
	for _, k := range plan.Kept {
		reason := "the checkpoint left it out"
		if k.Repository {
			reason = "a repository is never deleted"
		}
		kept = append(kept, Skipped{PathOf(k.Path), reason})
	}
	return kept
}

func (t *txn) apply(op operation, plan *shadow.Plan, out *Restored) error {
	interrupted := t.book.Interrupted
	safety, err := t.checkpoint(op.in, request{cause: ledger.CauseSafety, state: plan.State})
	if err != nil {
		return err
	}
	restore := ledger.Restore{OfTask: ledger.OfTask{Task: op.in.ID}, Action: op.action, Target: op.target.ID, Safety: safety.ID, Paths: op.paths, Rewind: op.rewind}
	out.SafetyLabel = label(safety.base, op.in.ID)
	if interrupted != nil && interrupted.Target == restore.Target && op.action != ledger.ActionUndo {
		// This finishes an interrupted operation, so an undo returns to before that began.
		restore.Safety, out.SafetyLabel = interrupted.Safety, "checkpoint "+short(interrupted.Safety)
		if interrupted.Action == ledger.ActionUndo && restore.Rewind == nil {
			restore.Rewind = interrupted.Rewind
		}
	}
	out.Safety = restore.Safety
	afterwards := func() []string { return nil }
	if t.options.BeforeRestore != nil {
		afterwards = t.options.BeforeRestore(t.ws.Root)
	}
	begun := false
	outcome, err := plan.Apply(t.ctx, func() error {
		err := t.record(&ledger.RestoreStarted{Restore: restore})
		begun = err == nil
		return err
	})
	if err == nil {
		t.ctx = context.WithoutCancel(t.ctx)
		err = t.conclude(op, restore, safety, outcome, out)
	}
	if err != nil && begun {
		return fault.Failed.Errorf("%w\nNothing is lost: %s", withAdvice(err), interruptedAdvice(&restore))
	}
	for _, warning := range afterwards() {
		t.warn(warning)
	}
	return err
}

// conclude records the end of an operation whose files are in place.
func (t *txn) conclude(op operation, restore ledger.Restore, safety Saved, outcome shadow.Outcome, out *Restored) (err error) {
	finished := &ledger.RestoreFinished{Restore: restore, Files: out.Len(), Base: op.target.base()}
	if partial := op.action == ledger.ActionRevert || len(op.paths) > 0; partial {
		// The result is no earlier checkpoint, so it becomes one for the next step to build on.
		r := request{cause: ledger.CauseRevert, state: outcome.State, SaveRequest: SaveRequest{Message: "Reverted " + out.Label}}
		if op.action != ledger.ActionRevert {
			r.cause, r.Message = ledger.CauseRestore, headline("Restored from "+out.Label+": "+shellLine(op.paths), 200)
		}
		if out.Len() > 0 {
			if safety, err = t.checkpoint(op.in, r); err != nil {
				return err
			}
		}
		if finished.Base = safety.base; op.action == ledger.ActionRevert {
			out.Restored = safety.ID
		}
	} else if content := string(outcome.State.Content()); outcome.Complete && content != finished.Base.Content {
		finished.Base.Leftover = content
	}
	rewind := restore.Rewind
	if rewind == nil {
		return t.record(finished)
	}
	if out.Notes, err = t.rewindTranscript(rewind); err != nil {
		return err
	}
	of := ledger.OfTask{Task: rewind.Task}
	lines := []ledger.Body{&ledger.TaskRewound{OfTask: of, Rewind: rewind.ID, Checkpoint: rewind.Checkpoint}, finished}
	if rewind.Undone {
		lines[0], finished.Base.Rewound = &ledger.TaskUnwound{OfTask: of, Rewind: rewind.ID}, false
		out.Notes = append([]string{"The rewound entries are back in the timeline."}, out.Notes...)
	} else if op.action == ledger.ActionUndo {
		out.Notes = append([]string{"The timeline is rewound again."}, out.Notes...)
	}
	if err := t.record(lines...); err != nil {
		return err
	}
	if info := t.book.task(rewind.Task); t.book.Active == "" && info.Outcome == "" {
		return t.record(&ledger.TaskSwitched{OfTask: of}) // the rewind took its end away
	}
	return nil
}

func short(id ledger.CheckpointID) string { return string(id[:min(len(id), 12)]) }

func interruptedAdvice(r *ledger.Restore) string {
	if r.Action == ledger.ActionRevert {
		return fmt.Sprintf("a revert was interrupted; 'cairn undo' takes it back, and 'cairn revert %s' then does it again", short(r.Target))
	}
	command := "cairn restore " + short(r.Target)
	if r.Action == ledger.ActionRewind {
		command += " --rewind"
	} else if len(r.Paths) > 0 {
		command += " -- " + shellLine(r.Paths)
	}
	return fmt.Sprintf("a restore was interrupted; '%s' finishes it, and 'cairn undo' takes it back", command)
}
