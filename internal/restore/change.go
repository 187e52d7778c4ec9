package restore

import (
	"context"
	"errors"
	"fmt"
	"time"

	"cairn/internal/agent"
	"cairn/internal/checkpoint"
	"cairn/internal/dotgit"
	"cairn/internal/fault"
	"cairn/internal/shell"
	"cairn/internal/store"
	"cairn/internal/timeline"
	"cairn/internal/turn"
	"cairn/internal/usertext"
	"cairn/ledger"
	"cairn/shadow"
)

// operation is a change to the workspace's files.
type operation struct {
	action ledger.Action
	// target is the checkpoint to restore, or the one whose step to revert.
	target *timeline.Checkpoint
	// timeline is the one that target belongs to.
	timeline *timeline.Timeline
	// stepStart is what the steps to revert start from. Only a revert has it, and isRange says whether those are several.
	stepStart *timeline.Checkpoint
	isRange   bool
	// turn is set for the revert of an agent's turn. It takes out only some parts of those steps.
	turn *turn.Work
	// prompt is the start of that turn's prompt.
	prompt string
	// partial is set unless the whole workspace is restored.
	partial bool
	// paths are the files and folders that someone named for a partial restore.
	paths []string
	// picking is set if someone chooses the changes hunk by hunk, and picked has their choice once it is made.
	picking bool
	picked  []shadow.Offer
	// excursion is set for a stage of a bisect.
	excursion *Excursion
	// claimed are the files that a bisect may write. They count as saved even if a rule leaves them out.
	claimed []string
	// undoPaths are the exact paths that a partial undo is limited to.
	undoPaths []string
	// rewinds are the changes to make to timelines once the files are in place.
	rewinds []ledger.Rewind
	// keepFiles is set if the rewinds are all that the operation does.
	keepFiles bool
	// task gets the operation's ledger lines and its safety checkpoint. It defaults to the shown task.
	task   *timeline.Task
	dryRun bool
	// shown, if set, is the digest of a dry run that the operation must match. besides is
	// what that digest covers apart from the changes to files, such as the entries that leave.
	shown   Digest
	besides string
}

// foreign reports whether the target was taken in another workspace.
func (op operation) foreign() bool {
	return op.timeline.Task.Imported && !op.target.HappenedHere
}

// label names the operation's target for people.
func (op operation) label() string {
	if op.turn != nil {
		return fmt.Sprintf("turn %d (%q)", op.turn.Number, op.prompt)
	}
	label := timeline.Label(op.target.Base(), op.task.ID)
	if op.isRange {
		return fmt.Sprintf("the steps after %s up to %s", timeline.Label(op.stepStart.Base(), op.task.ID), label)
	}
	return label
}

// carryOut plans an operation and follows the plan. If another program changes
// files in between, it plans again, and gives up after the third attempt.
func carryOut(t *store.Tx, op operation) (out Result, err error) {
	if op, err = withTask(t, op); err != nil {
		return out, err
	}
	if op.keepFiles {
		return rewindAlone(t, op)
	}
	var reread []string
	for range 3 {
		var plan *shadow.Plan
		plan, err = makePlan(t, op, reread)
		if err == nil {
			out, err = followPlan(t, op, plan)
		}
		if changed, ok := errors.AsType[*shadow.ChangedError](err); ok {
			reread = changed.Paths
		} else if !errors.Is(err, shadow.ErrChanged) {
			break
		}
	}
	return out, err
}

// withTask gives the operation the shown task, unless it has one.
func withTask(t *store.Tx, op operation) (_ operation, err error) {
	if op.task == nil {
		op.task, err = t.ShownTask()
	}
	return op, err
}

// followPlan applies a plan, unless the operation is a dry run, and describes the outcome.
func followPlan(t *store.Tx, op operation, plan *shadow.Plan) (Result, error) {
	warnings, err := projectWarnings(t, op, plan)
	if err != nil {
		return Result{}, err
	}
	digest, err := checkShown(op, func() string { return fmt.Sprint(plan.Digest(), plan.Kept, plan.NotRestored, warnings) })
	if err != nil {
		return Result{}, err
	}
	out := Result{
		Digest: digest, Target: op.target.Base(), Unsaved: !checkpoint.Matches(plan.State, t.Ledger.Base),
		Action: op.action, Restored: op.target.ID, Task: op.task.ID, Changes: checkpoint.ChangesOf(plan.Changes()), Kept: []checkpoint.Skipped{},
		Warnings: warnings, DryRun: op.dryRun, Label: op.label(),
	}
	for _, warning := range out.Warnings {
		t.Warn(warning)
	}
	for _, k := range plan.Kept {
		out.Kept = append(out.Kept, checkpoint.Skipped{Path: checkpoint.PathOf(k.Path), Reason: k.Reason})
	}
	unrecoverable, err := unrecoverableBy(op, plan)
	if err == nil && op.dryRun {
		err = previewRewinds(t, op, &out)
	} else if err == nil {
		err = apply(t, op, plan, &out)
	}
	out.NotRestored = []checkpoint.Skipped{}
	named := map[string]bool{}
	for _, s := range plan.NotRestored {
		if !named[s.Path] {
			named[s.Path] = true
			out.NotRestored = append(out.NotRestored, checkpoint.Skipped{Path: checkpoint.PathOf(s.Path), Reason: s.Reason})
		}
	}
	for _, lost := range unrecoverable {
		if !named[lost.Path] {
			named[lost.Path] = true
			out.NotRestored = append(out.NotRestored, checkpoint.SkippedGap(lost.Path, lost.Reason, lost.Kind))
		}
	}
	out.Changes = out.Without(named)
	if op.turn != nil {
		describeTurn(t, *op.turn, &out)
	}
	return out, err
}

// unrecoverableBy lists the paths that people would expect the operation to bring back,
// but that it cannot because its target never held them.
func unrecoverableBy(op operation, plan *shadow.Plan) ([]shadow.Lost, error) {
	switch {
	case op.action != ledger.ActionRestore && op.action != ledger.ActionRewind || op.picking:
		return nil, nil // The others take back only changes to saved files, and a rollback makes its own list.
	case op.foreign():
		return plan.Unrecoverable(time.Time{}) // The time of another workspace's checkpoint says nothing about these files.
	}
	return plan.Unrecoverable(op.target.Taken())
}

// projectWarnings says where the restored files will not fit the state of a git repository.
func projectWarnings(t *store.Tx, op operation, plan *shadow.Plan) (warnings []string, err error) {
	target, err := t.Ledger.Details(op.target)
	if err != nil {
		return nil, err
	}
	head, branch := t.ProjectHead()
	bothCommitted := head != ledger.NoHead && target.Line.Head != ledger.NoHead
	if bothCommitted && target.Line.Branch != branch && op.action != ledger.ActionUndo && op.excursion == nil {
		warnings = append(warnings, fmt.Sprintf("checkpoint %d was taken on branch %s, and the project is now on %s", op.target.Number, target.Line.Branch, branch))
	}
	check := func(repo dotgit.Repo, found bool) {
		if !found {
			return
		}
		if command := repo.Underway(); command != "" {
			warnings = append(warnings, fmt.Sprintf("a git %s is in progress in %s, and stays so because cairn changes only files; 'git status' there shows how to finish or abort it", command, repo.Top))
		}
	}
	check(t.Workspace.Project())
	for _, folder := range plan.Repositories() {
		check(dotgit.At(t.OnDisk(folder)))
	}
	return warnings, nil
}

// apply takes the safety checkpoint and changes the files. The line that starts the operation
// is appended before the first file is touched, so a crash always leaves something to undo.
func apply(t *store.Tx, op operation, plan *shadow.Plan, out *Result) error {
	interrupted := t.Ledger.Interrupted
	safety, err := takeSafety(t, op, plan.State)
	if err != nil {
		return err
	}
	started := &ledger.RestoreStarted{Restore: ledger.Restore{
		OfTask: ledger.OfTask{Task: op.task.ID}, Action: op.action, Target: op.target.ID, Safety: safety.ID, Paths: op.paths, Partial: op.partial,
		Picked: op.picking,
	}}
	if op.turn != nil {
		started.Turn = op.turn.Number
	}
	if op.isRange {
		started.From = op.stepStart.ID
	}
	if op.partial {
		started.Changed = timeline.JoinPaths(plan.Paths())
	}
	out.SafetyLabel, out.SavedAs = timeline.Label(safety.Base, op.task.ID), safety.Base
	if op.excursion != nil {
		op.excursion.start(t, plan, started)
	} else if interrupted != nil && interrupted.Target == op.target.ID && op.action != ledger.ActionUndo && !op.picking && interrupted.Action != ledger.ActionBisect {
		// This finishes an interrupted operation, so an undo returns to before that began.
		started.Safety, started.Resumes, out.SafetyLabel = interrupted.Safety, true, "checkpoint "+timeline.ShortID(interrupted.Safety)
		if interrupted.Action == ledger.ActionUndo && len(op.rewinds) == 0 {
			op.rewinds = timeline.RewindsOf(*interrupted)
		}
	}
	if len(op.rewinds) > 0 {
		started.Rewind, started.FurtherRewinds = &op.rewinds[0], op.rewinds[1:]
	}
	out.Safety = started.Safety
	checkHooks := agent.GuardHooks(t.Workspace.Root)
	begun := false
	outcome, err := plan.Apply(t.Ctx, func() error {
		err := t.Append(started)
		begun = err == nil
		return err
	})
	if err == nil {
		t.Ctx = context.WithoutCancel(t.Ctx) // The files are in place, so the ledger must say so even after Ctrl-C.
		out.State = outcome.State
		err = conclude(t, op, started.Restore, safety, outcome, out)
	}
	if err != nil && begun {
		return fault.Failed.Errorf("%w\nNothing is lost: %s", t.Explain(err), timeline.InterruptedAdvice(&started.Restore))
	}
	for _, warning := range checkHooks() {
		t.Warn(warning)
	}
	return err
}

func takeSafety(t *store.Tx, op operation, state *shadow.State) (checkpoint.Saved, error) {
	if op.excursion != nil {
		return op.excursion.secure(t, op.task, state)
	}
	return checkpoint.Take(t, op.task, checkpoint.Options{Cause: ledger.CauseSafety, State: state})
}

// conclude finishes an operation whose files are in place. It chooses the checkpoint that
// the next step starts from, makes the rewinds, and appends the closing lines.
func conclude(t *store.Tx, op operation, restore ledger.Restore, safety checkpoint.Saved, outcome shadow.Outcome, out *Result) (err error) {
	finished := &ledger.RestoreFinished{Restore: restore, Files: out.Len(), Base: op.target.Base()}
	content := string(outcome.State.Content())
	switch backAtTarget := op.action == ledger.ActionUndo && content == finished.Base.Content; {
	case op.partial && !backAtTarget:
		// No earlier checkpoint holds the result, so it is saved for the next step to build on.
		// If no file changed, the safety checkpoint already holds it.
		result := safety
		if out.Len() > 0 {
			if result, err = checkpoint.Take(t, op.task, resultOf(op, out.Label, outcome.State)); err != nil {
				return err
			}
		}
		finished.Base = result.Base
		if op.action == ledger.ActionRevert {
			out.Restored = result.ID
		}
	case outcome.Complete && content != finished.Base.Content:
		// Only paths that the restore had to keep differ, so this content counts as matching the target.
		finished.Base.Leftover = content
	}
	if op.excursion != nil {
		op.excursion.describe(finished)
	}
	return finish(t, op, finished, out)
}

// resultOf describes the checkpoint to take after a partial operation.
func resultOf(op operation, target string, state *shadow.State) checkpoint.Options {
	r := checkpoint.Options{Cause: ledger.CauseRestore, State: state}
	switch op.action {
	case ledger.ActionRevert:
		r.Cause, r.Message = ledger.CauseRevert, "Reverted "+target
	case ledger.ActionUndo:
		r.Message = "Undo: some paths are back as in " + target
	default:
		r.Message = "Restored from " + target
	}
	if op.picking {
		r.Message += ": chosen hunks"
	} else if len(op.paths) > 0 {
		r.Message = usertext.Headline(r.Message+": "+shell.Line(op.paths), 200)
	}
	return r
}
