// Package bisect finds the first checkpoint for which a command fails.
//
// The command normally runs in a copy of the workspace, which is brought from one checkpoint to the next
// by its differences alone. It can also run in the workspace itself. No lock is held while it runs.
package bisect

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"math/bits"
	"slices"
	"time"

	"cairn/internal/checkpoint"
	"cairn/internal/english"
	"cairn/internal/fault"
	"cairn/internal/outline"
	"cairn/internal/process"
	"cairn/internal/steps"
	"cairn/internal/store"
	"cairn/internal/timeline"
	"cairn/ledger"
)

// Request asks for a bisect.
type Request struct {
	// Good and Bad name the two ends. Bad defaults to the current checkpoint, and Good to the first of Bad's task.
	Good, Bad string
	Command   []string
	// InPlace runs the command in the workspace, and not in a copy.
	InPlace bool
	// Without are left-out paths that the copy does not need. They are relative to the workspace.
	Without []string
	// Output takes what the command prints on either stream. If it is nil, that is discarded.
	Output io.Writer
}

func (r Request) validate() error {
	if len(r.Command) == 0 {
		return fault.Usage.Errorf("there is no command to run; give it after --, as in 'cairn bisect -- make test'")
	}
	if r.InPlace && len(r.Without) > 0 {
		return fault.Usage.Errorf("--without limits the copy, and --in-place makes none; leave out one or the other")
	}
	return nil
}

// Result is the outcome of a bisect.
type Result struct {
	// FirstBad is the first checkpoint for which the command fails. It is "" if skipped checkpoints
	// leave that open. Suspects then lists the ones that it could be, oldest first.
	FirstBad ledger.CheckpointID   `json:"first_bad"`
	Suspects []ledger.CheckpointID `json:"suspects,omitempty"`
	LastGood ledger.CheckpointID   `json:"last_good"`
	// Runs counts the runs of the command, and Tested has each.
	Runs   int      `json:"runs"`
	Tested []Tested `json:"tested"`

	// The next fields describe the oldest checkpoint that is known to be bad, and all that changed since LastGood.
	Task ledger.TaskID  `json:"task"`
	Step timeline.Entry `json:"checkpoint"`
	outline.Origin
	checkpoint.Changes
	// Show and Revert are the commands that show those changes and take them out.
	Show   string `json:"show"`
	Revert string `json:"revert"`

	// NotRestored lists what a bisect in place could not bring back to how it was at the start.
	NotRestored []checkpoint.Skipped `json:"not_restored,omitempty"`
	// Label names Step for people. Thinned is set if checkpoints just before it are gone.
	Label   string `json:"-"`
	Thinned bool   `json:"thinned,omitempty"`
}

// Tested is one run of the command.
type Tested struct {
	ID      ledger.CheckpointID `json:"id"`
	Number  int                 `json:"number"`
	Exit    int                 `json:"exit"`
	Verdict Verdict             `json:"verdict"`
}

// place is where the command runs.
type place interface {
	// checkOut gives the place a checkpoint's files.
	checkOut(ctx context.Context, s *outline.Step) error
	// command returns how to run the user's command there.
	command(argv []string) process.Command
	// leave cleans up, even if ctx is cancelled, and adds to the result what people must know.
	leave(ctx context.Context, out *Result) error
}

// Run tests both ends, and then halves the steps between them until it has the first for which the command fails.
func Run(ctx context.Context, s *store.Store, r Request) (out Result, err error) {
	if err := r.validate(); err != nil {
		return out, err
	}
	defer s.HoldOffAutoGC()()
	var leaveErr error
	err = s.View(ctx, store.UseGit, func(t *store.Reader) (err error) {
		b := &bisection{Reader: t, request: r, out: &out, relay: process.NewRelay()}
		defer b.relay.Close()
		if b.line, err = lineOfSteps(t, r); err != nil {
			return err
		}
		if r.InPlace {
			b.place, err = newInPlace(t, s, b.line)
		} else {
			b.place, err = newCopy(t, s, r)
		}
		if err != nil {
			return err
		}
		if err = b.search(); err != nil {
			err = cmp.Or(errIfDeleted(ctx, s, b.line), err)
		}
		leaveErr = b.place.leave(ctx, &out)
		return err
	})
	return out, cmp.Or(s.Explain(leaveErr), err) // The state of the workspace matters more than why the search ended.
}

// errIfDeleted returns an error if gc has deleted one of the checkpoints since the bisect began. That would otherwise look like damage.
func errIfDeleted(ctx context.Context, s *store.Store, line []*outline.Step) (deleted error) {
	_ = s.View(ctx, store.MendRestore, func(t *store.Reader) error { // If this fails, the caller's own error stands.
		o, err := t.Outline()
		if i := slices.IndexFunc(line, func(s *outline.Step) bool { return err == nil && o.Step(s.ID) == nil }); i >= 0 {
			deleted = fault.NotFound.Errorf("checkpoint %d was deleted while the bisect ran, probably by gc; run the bisect again", line[i].Number)
		}
		return nil
	})
	return deleted
}

type bisection struct {
	*store.Reader
	request Request
	relay   process.Relay
	place   place
	// line has the checkpoints from the good end to the bad one, and verdicts what is known of each.
	line     []*outline.Step
	verdicts []Verdict
	out      *Result
}

func (b *bisection) search() error {
	b.verdicts = make([]Verdict, len(b.line))
	if err := b.checkEnds(); err != nil {
		return err
	}
	for i, more := next(b.verdicts); more; i, more = next(b.verdicts) {
		if _, err := b.test(i); err != nil {
			return err
		}
	}
	return b.describe()
}

// test runs the command for one checkpoint. The verdict goes to every neighbour that has the same files.
func (b *bisection) test(i int) (process.Ended, error) {
	s := b.line[i]
	if err := b.place.checkOut(b.Ctx, s); err != nil {
		return process.Ended{}, err
	}
	time.Sleep(fileClockTick) // Whatever the command writes now gets a later time than the files that it starts with.
	if err := b.interruption(b.relay.Interrupted()); err != nil {
		return process.Ended{}, err
	}
	b.Note("testing " + b.label(s))
	command := b.place.command(b.request.Command)
	command.Env, command.Output = append(command.Env, "CAIRN_BISECT_CHECKPOINT="+string(s.ID)), cmp.Or[io.Writer](b.request.Output, io.Discard)
	ended := b.relay.Run(command)
	if err := b.interruption(ended.Interrupted || ended.CtrlC); err != nil {
		return ended, err
	}
	verdict := verdictOf(ended.Status)
	if ended.Err != nil {
		verdict = Skipped // A command that never started says nothing about the checkpoint.
	}
	for _, direction := range []int{-1, 1} {
		for j := i; j >= 0 && j < len(b.line) && b.line[j].Content == s.Content; j += direction {
			b.verdicts[j] = verdict
		}
	}
	b.out.Tested = append(b.out.Tested, Tested{ID: s.ID, Number: s.Number, Exit: ended.Status, Verdict: verdict})
	b.out.Runs++
	b.report(s, verdict, ended)
	return ended, nil
}

// interruption returns the error for a request to stop, if there was one.
func (b *bisection) interruption(signalled bool) error {
	if signalled {
		// The same signal cancels the context, but perhaps a moment later. Only the context knows the exit status for it.
		select {
		case <-b.Ctx.Done():
		case <-time.After(time.Second):
			return errors.New("the bisect was interrupted")
		}
	}
	return context.Cause(b.Ctx)
}

func (b *bisection) label(s *outline.Step) string {
	return timeline.Label(s.Base(), b.line[len(b.line)-1].Task)
}

func (b *bisection) report(s *outline.Step, verdict Verdict, ended process.Ended) {
	outcome := map[Verdict]string{Good: "passes", Skipped: "is skipped", Bad: fmt.Sprintf("fails (exit %d)", ended.Status)}[verdict]
	if ended.Err != nil {
		outcome += ", because the command does not start there"
	}
	text := b.label(s) + " " + outcome
	if good, bad := bounds(b.verdicts); b.verdicts[0] == Good && bad-good > 1 {
		if _, more := next(b.verdicts); more {
			text += fmt.Sprintf("; %s left, about %s", english.Count(bad-good, "step"), english.Count(bits.Len(uint(bad-good-1)), "more run"))
		}
	}
	b.Note(text)
}

// describe fills in the result once the search is over.
func (b *bisection) describe() error {
	lastGood, firstBad := bounds(b.verdicts)
	good, bad, out := b.line[lastGood], b.line[firstBad], b.out
	out.LastGood, out.Task, out.Label = good.ID, bad.Task, b.label(bad)
	if firstBad == lastGood+1 {
		out.FirstBad = bad.ID
	} else {
		for _, s := range b.line[lastGood+1 : firstBad+1] {
			out.Suspects = append(out.Suspects, s.ID)
		}
	}
	from, to := b.NameToType(good.Base()), b.NameToType(bad.Base())
	out.Show, out.Revert = "cairn show "+to, "cairn revert "+to
	if bad.Parent != good.ID {
		out.Show, out.Revert = "cairn diff "+from+" "+to, "cairn revert "+from+".."+to
		out.Thinned = out.FirstBad != "" && bad.Thinned
	}
	o, err := b.Outline()
	if err != nil {
		return err
	}
	if out.Step, err = o.Entry(bad); err != nil {
		return err
	}
	steps.Recount(b.Reader, []*timeline.CheckpointEntry{out.Step.CheckpointEntry})
	if out.Origin, err = o.Origin(bad); err != nil {
		return err
	}
	d, err := b.Repo.Diff(b.Ctx, store.SnapshotOf(good.Base()), store.SnapshotOf(bad.Base()), nil)
	if err != nil {
		return err
	}
	defer d.Close()
	changes, err := d.Changes(b.Ctx)
	out.Changes = checkpoint.ChangesOf(changes)
	return err
}
