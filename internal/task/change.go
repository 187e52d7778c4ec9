package task

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"cairn/internal/dotgit"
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
	// partial is set unless the whole workspace is restored. paths are then those that
	// someone named, and only those that an undo is limited to.
	partial     bool
	paths, only []string
	rewinds     []ledger.Rewind
	// in is the task that records it. It defaults to the shown one.
	in     *taskInfo
	dryRun bool
}

// foreign reports whether the target was taken in another workspace.
func (op operation) foreign() bool { return op.from.task.Imported && op.target.event.Episode == "" }

func (t *txn) plan(op operation, reread []string) (*shadow.Plan, error) {
	state, err := t.repo.Scan(t.ctx, shadow.ScanOptions{Thorough: true, Reread: reread, LeaveExcess: true})
	if err != nil {
		return nil, err
	}
	options := shadow.RestoreOptions{Paths: op.paths, LeftOut: op.target.skipped, Foreign: op.foreign()}
	if op.partial && op.action == ledger.ActionUndo {
		options.Paths, options.Exact = op.only, true
	}
	if op.action == ledger.ActionRevert {
		parent, _, err := t.findByID(string(op.target.Parent), op.from)
		if err != nil {
			return nil, err
		}
		options.LeftOut = parent.skipped
		return state.PlanRevert(t.ctx, op.before, op.target.snapshot(), options)
	}
	plan, err := state.PlanRestore(t.ctx, op.target.snapshot(), options)
	if missing, ok := errors.AsType[*shadow.NotFoundError](err); ok && missing.LeftOut {
		return nil, fault.NotFound.Errorf("%q was not saved in checkpoint %d, so it cannot be brought back; 'cairn excludes check' says why, and 'cairn include' protects a path from the next save on", missing.Path, op.target.Number)
	} else if ok {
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
	var reread []string
	for range 3 {
		var plan *shadow.Plan
		if plan, err = t.plan(op, reread); err == nil {
			out, err = t.carryOut(op, plan)
		}
		if changed, ok := errors.AsType[*shadow.ChangedError](err); ok {
			reread = changed.Paths
		} else if !errors.Is(err, shadow.ErrChanged) {
			break
		}
	}
	return out, err
}

func (t *txn) carryOut(op operation, plan *shadow.Plan) (Restored, error) {
	out := Restored{
		Action: op.action, Restored: op.target.ID, Task: op.in.ID, Changes: changesOf(plan.Changes()), Kept: []Skipped{},
		Warnings: t.projectWarnings(op, plan), DryRun: op.dryRun, Label: label(op.target.base(), op.in.ID),
	}
	for _, warning := range out.Warnings {
		t.warn(warning)
	}
	for _, k := range plan.Kept {
		out.Kept = append(out.Kept, Skipped{PathOf(k.Path), k.Reason})
	}
	unrecoverable, err := unrecoverableBy(op, plan)
	if err == nil && !op.dryRun {
		err = t.apply(op, plan, &out)
	}
	out.NotRestored = []Skipped{}
	named := map[string]bool{}
	for _, s := range slices.Concat(plan.NotRestored, unrecoverable) {
		if !named[s.Path] {
			named[s.Path], out.NotRestored = true, append(out.NotRestored, Skipped{PathOf(s.Path), s.Reason})
		}
	}
	out.Changes = out.without(named)
	return out, err
}

// unrecoverableBy lists what people would expect the operation to bring back, and its target never held.
func unrecoverableBy(op operation, plan *shadow.Plan) ([]shadow.Skipped, error) {
	switch {
	case op.action != ledger.ActionRestore && op.action != ledger.ActionRewind:
		return nil, nil // A revert and an undo take back changes to saved files, and a rollback makes its own list.
	case op.foreign():
		return plan.Unrecoverable(time.Time{})
	}
	return plan.Unrecoverable(op.target.taken())
}

// projectWarnings says where the restored files will not fit the state of a git repository.
func (t *txn) projectWarnings(op operation, plan *shadow.Plan) (warnings []string) {
	head, branch := t.projectHead()
	bothCommitted := head != ledger.NoHead && op.target.event.Head != ledger.NoHead
	if bothCommitted && op.target.event.Branch != branch && op.action != ledger.ActionUndo {
		warnings = append(warnings, fmt.Sprintf("checkpoint %d was taken on branch %s, and the project is now on %s", op.target.Number, op.target.event.Branch, branch))
	}
	check := func(repo dotgit.Repo, found bool) {
		if !found {
			return
		}
		if command := repo.Underway(); command != "" {
			warnings = append(warnings, fmt.Sprintf("a git %s is in progress in %s, and stays so because cairn changes only files; 'git status' there shows how to finish or abort it", command, repo.Top))
		}
	}
	check(t.ws.Project())
	for _, folder := range plan.Repositories() {
		check(dotgit.At(t.onDisk(folder)))
	}
	return warnings
}

func (t *txn) apply(op operation, plan *shadow.Plan, out *Restored) error {
	interrupted := t.book.Interrupted
	safety, err := t.checkpoint(op.in, request{cause: ledger.CauseSafety, state: plan.State})
	if err != nil {
		return err
	}
	started := &ledger.RestoreStarted{Restore: ledger.Restore{
		OfTask: ledger.OfTask{Task: op.in.ID}, Action: op.action, Target: op.target.ID, Safety: safety.ID, Paths: op.paths, Partial: op.partial,
	}}
	if op.partial {
		started.Changed = joinPaths(plan.Paths())
	}
	out.SafetyLabel = label(safety.base, op.in.ID)
	if interrupted != nil && interrupted.Target == op.target.ID && op.action != ledger.ActionUndo {
		// This finishes an interrupted operation, so an undo returns to before that began.
		started.Safety, started.Resumes, out.SafetyLabel = interrupted.Safety, true, "checkpoint "+short(interrupted.Safety)
		if interrupted.Action == ledger.ActionUndo && len(op.rewinds) == 0 {
			op.rewinds = rewindsOf(*interrupted)
		}
	}
	if len(op.rewinds) > 0 {
		started.Rewind, started.FurtherRewinds = &op.rewinds[0], op.rewinds[1:]
	}
	out.Safety = started.Safety
	afterwards := func() []string { return nil }
	if t.options.BeforeRestore != nil {
		afterwards = t.options.BeforeRestore(t.ws.Root)
	}
	begun := false
	outcome, err := plan.Apply(t.ctx, func() error {
		err := t.record(started)
		begun = err == nil
		return err
	})
	if err == nil {
		t.ctx, out.state = context.WithoutCancel(t.ctx), outcome.State
		err = t.conclude(op, started.Restore, safety, outcome, out)
	}
	if err != nil && begun {
		return fault.Failed.Errorf("%w\nNothing is lost: %s", t.explain(err), interruptedAdvice(&started.Restore))
	}
	for _, warning := range afterwards() {
		t.warn(warning)
	}
	return err
}

// conclude records the end of an operation whose files are in place.
func (t *txn) conclude(op operation, restore ledger.Restore, safety Saved, outcome shadow.Outcome, out *Restored) (err error) {
	finished := &ledger.RestoreFinished{Restore: restore, Files: out.Len(), Base: op.target.base()}
	content := string(outcome.State.Content())
	switch backAtTarget := op.action == ledger.ActionUndo && content == finished.Base.Content; {
	case op.partial && !backAtTarget:
		// The result is no earlier checkpoint, so it becomes one for the next step to build on.
		if out.Len() > 0 {
			if safety, err = t.checkpoint(op.in, resultOf(op, out.Label, outcome.State)); err != nil {
				return err
			}
		}
		if finished.Base = safety.base; op.action == ledger.ActionRevert {
			out.Restored = safety.ID
		}
	case outcome.Complete && content != finished.Base.Content:
		finished.Base.Leftover = content
	}
	var lines []ledger.Body
	for _, rewind := range op.rewinds {
		notes, err := t.rewindTranscript(&rewind)
		if err != nil {
			return err
		}
		line, note := rewindLine(rewind, op.action)
		if lines = append(lines, line); rewind.Undone {
			finished.Base.Rewound = false
		}
		for _, note := range append([]string{note}, notes...) {
			if note != "" && !slices.Contains(out.Notes, note) {
				out.Notes = append(out.Notes, note)
			}
		}
	}
	if err := t.record(append(lines, finished)...); err != nil || len(op.rewinds) == 0 {
		return err
	}
	if info := t.book.task(op.rewinds[len(op.rewinds)-1].Task); t.book.Active == "" && info.Outcome == "" {
		return t.record(&ledger.TaskSwitched{OfTask: ledger.OfTask{Task: info.ID}}) // the rewind took its end away
	}
	return nil
}

// resultOf returns the checkpoint to take after a partial operation.
func resultOf(op operation, target string, state *shadow.State) request {
	r := request{cause: ledger.CauseRestore, state: state}
	switch op.action {
	case ledger.ActionRevert:
		r.cause, r.Message = ledger.CauseRevert, "Reverted "+target
	case ledger.ActionUndo:
		r.Message = "Undo: some paths are back as in " + target
	default:
		r.Message = headline("Restored from "+target+": "+shellLine(op.paths), 200)
	}
	return r
}

// rewindLine returns the ledger line for a change to a timeline, and what to tell people about it.
func rewindLine(rewind ledger.Rewind, action ledger.Action) (line ledger.Body, note string) {
	of := ledger.OfTask{Task: rewind.Task}
	if rewind.Undone {
		return &ledger.TaskUnwound{OfTask: of, Rewind: rewind.ID}, "The rewound entries are back in the timeline."
	}
	if action == ledger.ActionUndo {
		note = "The timeline is rewound again."
	}
	return &ledger.TaskRewound{OfTask: of, Rewind: rewind.ID, Checkpoint: rewind.Checkpoint}, note
}

func short(id ledger.CheckpointID) string { return string(id[:min(len(id), 12)]) }

func interruptedAdvice(r *ledger.Restore) string {
	if r.Action == ledger.ActionRevert {
		return fmt.Sprintf("a revert was interrupted; 'cairn undo' takes it back, and 'cairn revert %s' then does it again", short(r.Target))
	}
	if r.Action == ledger.ActionUndo && r.Partial {
		return "an undo was interrupted; 'cairn undo' takes it back, and another 'cairn undo' then does it again"
	}
	command := "cairn restore " + short(r.Target)
	if r.Action == ledger.ActionRewind {
		command += " --rewind"
	} else if len(r.Paths) > 0 {
		command += " -- " + shellLine(r.Paths)
	}
	return fmt.Sprintf("a restore was interrupted; '%s' finishes it, and 'cairn undo' takes it back", command)
}
