package bisect

import (
	"cmp"
	"fmt"
	"strings"

	"cairn/internal/fault"
	"cairn/internal/outline"
	"cairn/internal/shell"
	"cairn/internal/store"
	"cairn/ledger"
)

// lineOfSteps returns the good end, the checkpoints that led from it to the bad end, and that end.
func lineOfSteps(t *store.Reader, r Request) ([]*outline.Step, error) {
	bad, err := t.ResolveStep(r.Bad)
	if err != nil {
		return nil, err
	}
	good := firstOfTask(bad)
	if r.Good != "" {
		if good, err = t.ResolveStep(r.Good); err != nil {
			return nil, err
		}
	}
	between, builds := outline.Between(good, bad)
	switch _, reversed := outline.Between(bad, good); {
	case good.Content == bad.Content:
		return nil, fault.Usage.Errorf("the good end (checkpoint %d) and the bad end (checkpoint %d) have the same files, so no step between them can be the cause; "+
			"run 'cairn save' if the failure is not saved yet, or name other ends with --good and --bad, which 'cairn log --all-tasks' lists", good.Number, bad.Number)
	case builds:
		return append([]*outline.Step{good}, between...), nil
	case reversed:
		return nil, fault.Usage.Errorf("the good end must be the older one; swap them: --good %s --bad %s. To find the step that mended something, negate the command: -- sh -c '! COMMAND'",
			t.NameToType(bad.Base()), t.NameToType(good.Base()))
	}
	advice := "choose another with --good"
	if common := outline.CommonStart(good, bad); common != nil {
		advice = fmt.Sprintf("both build on checkpoint %d, so try --good %s", common.Number, t.NameToType(common.Base()))
	}
	return nil, fault.Usage.Errorf("checkpoint %d does not build on checkpoint %d, so no steps lead from one to the other; %s", bad.Number, good.Number, advice)
}

// firstOfTask returns the oldest checkpoint of a step's task that the step builds on.
func firstOfTask(last *outline.Step) *outline.Step {
	first := last
	for s := last; s != nil && first.Cause != ledger.CauseInitial; s = cmp.Or(s.BuiltOn, s.From) {
		if s.Task == last.Task {
			first = s
		}
	}
	return first
}

// checkEnds makes sure that the command fails at the bad end and passes at the good one.
func (b *bisection) checkEnds() error {
	good, bad := b.line[0], b.line[len(b.line)-1]
	ended, err := b.test(len(b.line) - 1)
	switch verdict := verdictOf(ended.Status); {
	case err != nil:
		return err
	case ended.Err != nil && strings.Contains(b.request.Command[0], " "):
		return fault.NotFound.Errorf("%w. To run a line of shell, write: -- sh -c %s", ended.Err, shell.Word(b.request.Command[0]))
	case ended.Err != nil:
		return fault.NotFound.Errorf("%w", ended.Err)
	case verdict == Skipped:
		return fault.Refused.Errorf("the command skips the bad end, checkpoint %d; name one for which it fails with --bad", bad.Number)
	case verdict == Good:
		return fault.Refused.Errorf("the ends do not differ: the command passes at the bad end, checkpoint %d. Only checkpoints are tested, so run 'cairn save' if the failure is not saved yet, or name a failing checkpoint with --bad%s",
			bad.Number, b.inPlaceAdvice())
	}
	ended, err = b.test(0)
	switch verdict := verdictOf(ended.Status); {
	case err != nil:
		return err
	case ended.Err != nil:
		return fault.Refused.Errorf("the command does not start at the good end, checkpoint %d: %w. Keep a test script that old checkpoints lack outside the workspace", good.Number, ended.Err)
	case verdict == Skipped:
		return fault.Refused.Errorf("the command skips the good end, checkpoint %d; name one for which it passes with --good", good.Number)
	case verdict == Bad:
		return fault.Refused.Errorf("the ends do not differ: the command fails at the good end too, checkpoint %d (exit %d). Name a passing checkpoint with --good, and keep a test script that old checkpoints lack outside the workspace%s",
			good.Number, ended.Status, b.inPlaceAdvice())
	}
	return nil
}

func (b *bisection) inPlaceAdvice() string {
	if b.request.InPlace {
		return ""
	}
	return ". If the command works only in the workspace's own folder or needs its .git, add --in-place"
}
