package task

import (
	"context"
	"crypto/rand"
	"slices"
	"strings"

	"cairn/internal/fault"
	"cairn/ledger"
	"cairn/shadow"
)

// RestoreRequest asks for a restore.
type RestoreRequest struct {
	Checkpoint string
	// Paths are relative to the workspace.
	Paths  []string
	DryRun bool
	// Rewind also takes what came after the checkpoint out of the timeline.
	Rewind bool
	// Confirmed, if set, is the number of entries that someone agreed to rewind.
	Confirmed *int
}

// Restored is the outcome of a restore, rewind, revert or undo.
type Restored struct {
	Action ledger.Action `json:"action"`
	// Restored is the checkpoint that files came from; for a revert, the checkpoint of its result.
	Restored ledger.CheckpointID `json:"restored"`
	// Safety is the checkpoint that an undo returns to. A dry run has none.
	Safety ledger.CheckpointID `json:"safety"`
	Task   ledger.TaskID       `json:"task"`
	Changes
	// Kept lists what stays although the checkpoint does not have it.
	Kept []Skipped `json:"kept"`
	// NotRestored lists what is not as it was when the checkpoint was taken, although the operation covers it.
	NotRestored []Skipped `json:"not_restored"`
	// LaterSaves are the checkpoints whose work an undo takes out of the workspace too.
	LaterSaves []ledger.CheckpointID `json:"later_saves,omitempty"`
	// Deletions are given where the operation may have been meant to bring their files back, and has not.
	Deletions []Deletion `json:"deletions,omitempty"`
	// Warnings are about the project's repository, which the operation does not change.
	Warnings []string `json:"warnings,omitempty"`
	// Rewound has the entries that a rewind takes out of the timeline.
	Rewound []Entry `json:"rewound,omitempty"`
	// Notes say what else happened, and what to do about it.
	Notes  []string `json:"notes,omitempty"`
	DryRun bool     `json:"dry_run"`

	// Label and SafetyLabel name the target and the safety checkpoint for people.
	Label       string `json:"-"`
	SafetyLabel string `json:"-"`

	// state is the workspace afterwards.
	state *shadow.State
}

// Restore makes files as a checkpoint has them.
func (s *Service) Restore(ctx context.Context, r RestoreRequest) (out Restored, err error) {
	if r.Rewind && len(r.Paths) > 0 {
		return out, fault.Usage.Errorf("--rewind takes the whole task back, so it takes no paths; leave out one or the other")
	}
	if slices.Contains(r.Paths, "") {
		r.Paths = nil
	}
	err = s.write(ctx, usesGit, func(t *txn) error {
		target, tl, err := t.resolve(r.Checkpoint)
		if err != nil {
			return err
		}
		op := operation{action: ledger.ActionRestore, target: target, from: tl, paths: r.Paths, partial: len(r.Paths) > 0, dryRun: r.DryRun}
		var leaving []Entry
		if r.Rewind {
			if leaving, err = t.prepareRewind(&op, r.Confirmed); err != nil {
				return err
			}
		}
		if out, err = t.change(op); fault.CodeOf(err) == fault.NotFound {
			return t.withDeletions(err)
		}
		if out.Rewound = leaving; err == nil && target == tl.latest(0) {
			out.Deletions = t.recentDeletions()
		}
		return err
	})
	return out, err
}

func (t *txn) prepareRewind(op *operation, confirmed *int) ([]Entry, error) {
	target, tl := op.target, op.from
	if target.rewound {
		return nil, fault.Refused.Errorf("checkpoint %d is already rewound; restore its files without --rewind, or take the rewind back with 'cairn undo'", target.Number)
	}
	var leaving []Entry
	for i := target.at + 1; i < len(tl.lines); i++ {
		if e, ok := tl.entry(i, false); ok && !e.Rewound {
			leaving = append(leaving, e)
		}
	}
	if confirmed != nil && *confirmed != len(leaving) {
		return nil, fault.Refused.Errorf("the timeline changed after the rewind was shown. Nothing was changed; ask for it again")
	}
	op.action, op.in = ledger.ActionRewind, tl.task
	op.rewinds = []ledger.Rewind{{ID: ledger.RewindID("r-" + strings.ToLower(rand.Text()[:12])), Task: tl.task.ID, Checkpoint: target.ID}}
	if last := t.book.Interrupted; last != nil && last.Action == ledger.ActionRewind && last.Target == target.ID {
		op.rewinds = rewindsOf(*last)
	}
	return leaving, nil
}

// Revert takes one step out of the workspace and keeps later edits.
func (s *Service) Revert(ctx context.Context, ref string, dryRun bool) (out Restored, err error) {
	err = s.write(ctx, usesGit, func(t *txn) error {
		step, tl, err := t.resolve(ref)
		if err != nil {
			return err
		}
		if step.Cause == ledger.CauseInitial {
			return fault.Refused.Errorf("checkpoint %d is the initial one, which has no step to take out; 'cairn restore initial' goes back to it", step.Number)
		}
		before, exact, err := t.parentOf(step, tl)
		if err != nil {
			return err
		} else if !exact {
			return fault.Refused.Errorf("the checkpoint that %d builds on is gone, so its step is not known; restore the files that you need by path", step.Number)
		}
		out, err = t.change(operation{action: ledger.ActionRevert, target: step, from: tl, before: before, partial: true, dryRun: dryRun})
		return err
	})
	return out, err
}
