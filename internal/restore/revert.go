package restore

import (
	"context"
	"slices"

	"cairn/internal/fault"
	"cairn/internal/store"
	"cairn/ledger"
)

// RevertRequest asks for a revert.
type RevertRequest struct {
	// Steps names one checkpoint, whose step is meant, or a range "A..B": the steps after A up to B.
	Steps string
	// Turn, if set, asks instead for what an agent's tools did in the turn with that number. 0 is the last turn.
	Turn *int
	// Paths, if there are any, limit it to that part of the steps. They are relative to the workspace.
	Paths  []string
	DryRun bool
	// Shown, if set, is the digest of the dry run that someone has agreed to.
	Shown Digest
	// Choose, if set, lets someone pick the changes hunk by hunk. Those that conflict with later edits are not offered.
	Choose Chooser
}

// Revert takes steps out of the workspace and keeps later edits. If any part conflicts with those, it changes nothing.
func Revert(ctx context.Context, s *store.Store, r RevertRequest) (out Result, err error) {
	if slices.Contains(r.Paths, "") {
		r.Paths = nil // "" is the workspace itself.
	}
	if r.Choose != nil {
		return pick(ctx, s, r.describe, r.Choose)
	}
	err = s.Update(ctx, store.UseGit, func(t *store.Tx) error {
		op, err := r.describe(t)
		if err == nil {
			out, err = carryOut(t, op)
		}
		return err
	})
	return out, err
}

func (r RevertRequest) describe(t *store.Tx) (operation, error) {
	op := operation{action: ledger.ActionRevert, paths: r.Paths, partial: true, dryRun: r.DryRun, shown: r.Shown}
	if r.Turn != nil {
		return findTurn(t, op, *r.Turn)
	}
	isRange, err := t.IsRange(r.Steps)
	if err != nil {
		return op, err
	}
	if isRange {
		return describeRange(t, op, r.Steps)
	}
	if op.target, op.timeline, err = t.Resolve(r.Steps); err != nil {
		return op, err
	}
	if op.target.Cause == ledger.CauseInitial {
		return op, fault.Refused.Errorf("checkpoint %d is the initial one, which has no step to take out; 'cairn restore initial' goes back to it", op.target.Number)
	}
	before, exact, err := t.Ledger.StepStart(op.target, op.timeline)
	if err != nil {
		return op, err
	} else if !exact {
		return op, errThinned(t, op.target)
	}
	op.stepStart, _, err = t.Ledger.FindByID(string(before.ID), op.timeline)
	return op, err
}

// describeRange fills in the two ends of a range. Its steps are taken out as one, so that a
// line which one of them added and another removed again cannot conflict with anything.
func describeRange(t *store.Tx, op operation, ref string) (operation, error) {
	steps, err := t.ResolveRange(ref)
	if err != nil {
		return op, err
	}
	if op.target, op.timeline, err = t.Resolve(string(steps.To().ID)); err != nil {
		return op, err
	}
	op.stepStart, _, err = t.Ledger.FindByID(string(steps.From.ID), op.timeline)
	op.isRange = true
	return op, err
}
