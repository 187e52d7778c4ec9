package task

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"cairn/internal/process"
	"cairn/ledger"
	"cairn/shadow"
)

// StatusCairnFailed is the exit status of a run in which cairn itself failed or refused.
const StatusCairnFailed = 125

// RunRequest asks for a command between two checkpoints.
type RunRequest struct {
	Command []string
	Message string
	// Rollback takes the command's changes back if it fails or is interrupted.
	Rollback bool
}

// Ran is the outcome of a run.
type Ran struct {
	// Before and After are "" if automatic checkpoints are off.
	Before ledger.CheckpointID `json:"before"`
	After  ledger.CheckpointID `json:"after"`
	// Exit is the command's status, or [StatusCairnFailed] if it never got to run.
	Exit       int           `json:"exit"`
	RolledBack bool          `json:"rolled_back"`
	Task       ledger.TaskID `json:"task"`
	Skipped    []Skipped     `json:"skipped"`
	// NotRolledBack lists what the command changed and a rollback could not take back.
	NotRolledBack []Skipped `json:"not_rolled_back"`
	// Rollback has the details, if there was something to take back.
	Rollback *Restored `json:"rollback,omitempty"`

	Ended process.Ended `json:"-"`
	// News is what is left out for the first time. The caller tells people.
	News Unprotected `json:"-"`
}

// Run runs a command without holding the lock. An error is cairn's own, never the command's.
func (s *Service) Run(ctx context.Context, r RunRequest) (Ran, error) {
	ran := Ran{Exit: StatusCairnFailed, Skipped: []Skipped{}, NotRolledBack: []Skipped{}}
	if err := checkText("message", r.Message, MaxText); err != nil {
		return ran, err
	}
	saves := r.Rollback || s.Config().Enabled
	line := strings.ToValidUTF8(shellLine(r.Command), "\ufffd")
	relay := process.NewRelay()
	defer relay.Close()
	var live *liveRun
	before := runStart{baseline: baseline{began: time.Now()}}
	if saves || s.ws.Known() {
		err := s.write(ctx, accessOf(saves), func(t *txn) (err error) {
			if saves {
				if ran.Task, err = t.beforeRun(line, r.Rollback, &before); err != nil {
					return err
				}
			}
			live, err = t.announceRun(line, ran.Task, before.ID)
			return err
		})
		defer live.close()
		if err = cmp.Or(err, context.Cause(ctx)); err != nil && saves {
			return ran, fmt.Errorf("the command was not run, because the checkpoint before it failed: %w", err)
		}
	}
	if relay.Interrupted() || ctx.Err() != nil {
		return ran, errors.New("the command was not run, because cairn was interrupted")
	}
	if r.Rollback {
		before.awaitFileClock()
	}
	ran.Ended = relay.Run(s.options.Dir, r.Command, live.environment())
	ran.Before, ran.Exit = before.ID, ran.Ended.Status
	if !saves {
		return ran, nil
	}
	ctx, stop := relay.Afterwards(ctx)
	defer stop()
	err := s.write(ctx, usesGit, func(t *txn) error { return t.afterRun(r, line, before, live, &ran) })
	return ran, err
}

func accessOf(saves bool) access {
	if saves {
		return creates | usesGit
	}
	return 0
}

// runStart is the workspace before a command.
type runStart struct {
	Saved
	baseline
}

// beforeRun fills in start, and returns the task of the run.
func (t *txn) beforeRun(line string, rollback bool, start *runStart) (ledger.TaskID, error) {
	info := t.book.task(t.enclosingRun().Task)
	if info == nil || info.Deleted || t.options.Task != "" {
		var err error
		if info, err = t.openTask(); err != nil {
			return "", err
		}
	}
	// What this checkpoint missed, a rollback would take for the command's work.
	state, err := t.repo.Scan(t.ctx, shadow.ScanOptions{Thorough: rollback})
	if err != nil {
		return "", err
	}
	start.Saved, err = t.checkpoint(info, request{cause: ledger.CauseRun, state: state, SaveRequest: SaveRequest{Message: "Before " + headline(line, 100)}})
	if rollback {
		start.gaps = state.Gaps()
		start.heads = t.headsOf(start.gaps)
	}
	if info == nil {
		return start.Task, err
	}
	return info.ID, err
}

func (t *txn) afterRun(r RunRequest, line string, before runStart, live *liveRun, ran *Ran) error {
	info := t.book.task(ran.Task)
	if info == nil || info.Deleted {
		return fmt.Errorf("task %s was deleted while the command ran, so nothing was saved after it; 'cairn save' saves the workspace", ran.Task)
	}
	err := t.record(&ledger.CommandRan{OfTask: ledger.OfTask{Task: info.ID}, Command: line, Exit: ran.Exit, Seconds: seconds(ran.Ended.Took), Before: before.ID})
	if err != nil {
		return err
	}
	rollback := r.Rollback && (ran.Exit != 0 || ran.Ended.Interrupted)
	state, err := t.repo.Scan(t.ctx, shadow.ScanOptions{Thorough: rollback})
	_, tooMuch := errors.AsType[*shadow.LimitError](err)
	if err != nil && (!tooMuch || !rollback) { // A rollback leaves on disk what is too much to save.
		return err
	}
	changed := tooMuch || !matches(state, before.base)
	var refusal error
	if rollback && changed {
		if refusal = t.rollBack(info, before, live, ran); refusal == nil {
			live.finish(false)
			return nil
		} else if t.book.Interrupted != nil {
			return refusal
		}
		state = nil
	}
	after, err := t.checkpoint(info, request{cause: ledger.CauseRun, state: state, announce: !rollback, SaveRequest: SaveRequest{Message: cmp.Or(r.Message, "After "+headline(line, 100))}})
	if err == nil {
		ran.After, ran.Skipped, ran.News, ran.RolledBack = after.ID, after.Skipped, after.News, rollback && !changed
	}
	if ran.RolledBack {
		ran.NotRolledBack = t.notRolledBack(before.baseline, state, nil)
	}
	live.finish(changed)
	return errors.Join(refusal, err)
}

func (t *txn) rollBack(info *taskInfo, before runStart, live *liveRun, ran *Ran) error {
	if err := live.refuseOverlap(before.ID); err != nil {
		return err
	}
	target, tl, err := t.resolve(string(before.ID))
	if err != nil {
		return err
	}
	restored, err := t.change(operation{action: ledger.ActionRollback, target: target, from: tl, in: info})
	if err != nil {
		return fmt.Errorf("the command's changes were not rolled back: %w", t.explain(err))
	}
	ran.After, ran.RolledBack, ran.Rollback = restored.Safety, true, &restored
	ran.Skipped, ran.NotRolledBack = skippedOf(restored.state), t.notRolledBack(before.baseline, restored.state, &restored)
	return nil
}
