package store

import (
	"fmt"
	"strings"

	"cairn/internal/fault"
	"cairn/internal/outline"
	"cairn/internal/shell"
	"cairn/internal/timeline"
)

// Range is the steps after one checkpoint, up to another that builds on it.
type Range struct {
	From *outline.Step
	// Steps are oldest first, and never empty. Each builds on the one before it.
	Steps []*outline.Step
}

// To returns the range's last checkpoint.
func (r Range) To() *outline.Step { return r.Steps[len(r.Steps)-1] }

// IsRange reports whether someone means a range by ref, and not a checkpoint that has this name.
func (r *Reader) IsRange(ref string) (bool, error) {
	if _, _, ok := timeline.CutRange(ref); !ok {
		return false, nil
	}
	shown, err := r.ShownTimeline()
	return err == nil && shown.Find(ref) == nil, err
}

// ResolveRange returns the steps that "A..B" names. It refuses a range that is empty or
// reversed, or whose end does not build on its start.
func (r *Reader) ResolveRange(ref string) (Range, error) {
	fromRef, toRef, _ := timeline.CutRange(ref)
	if strings.HasPrefix(toRef, ".") && strings.Contains(ref, "...") {
		return Range{}, fault.Usage.Errorf("a range has two dots, as in %s", shell.Word(strings.Replace(ref, "...", "..", 1)))
	}
	from, err := r.ResolveStep(fromRef)
	if err != nil {
		return Range{}, err
	}
	_, givenEnd, _ := strings.Cut(ref, "..")
	to, err := r.ResolveStep(givenEnd)
	if err != nil {
		return Range{}, err
	}
	steps, builds := outline.Between(from, to)
	switch _, reversed := outline.Between(to, from); {
	case from == to:
		return Range{}, fault.Usage.Errorf("%s holds no step, because both ends are checkpoint %d; a range begins with the checkpoint before its first step, as in %s",
			ref, to.Number, shell.Word(fromRef+"~1.."+toRef))
	case builds:
		return Range{From: from, Steps: steps}, nil
	case reversed:
		return Range{}, fault.Usage.Errorf("the range %s is reversed; give the older checkpoint first: %s", ref, shell.Word(toRef+".."+fromRef))
	}
	advice := "'cairn diff' compares any two checkpoints"
	if common := outline.CommonStart(from, to); common != nil {
		advice = fmt.Sprintf("both build on checkpoint %d, so you may mean %s", common.Number, shell.Word(r.NameToType(common.Base())+".."+toRef))
	}
	return Range{}, fault.Usage.Errorf("checkpoint %d does not build on checkpoint %d, so no steps lead from one to the other; %s", to.Number, from.Number, advice)
}
