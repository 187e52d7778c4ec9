package store

import (
	"fmt"
	"strings"
	"time"

	"cairn/internal/english"
	"cairn/internal/fault"
	"cairn/internal/outline"
	"cairn/internal/shell"
	"cairn/internal/timeline"
	"cairn/internal/usertext"
	"cairn/internal/when"
	"cairn/ledger"
)

// Resolve returns the checkpoint that someone names, with the timeline that it belongs to. Numbers and
// names are those of the shown task. Ids, times and "@" can lead to any task. It fails for a checkpoint that is gone.
func (r *Reader) Resolve(ref string) (*timeline.Checkpoint, *timeline.Timeline, error) {
	shown, err := r.ShownTimeline()
	if err != nil {
		return nil, nil, err
	} else if ref == "" {
		return nil, nil, timeline.ErrEmptyName
	}
	c, tl, err := r.lookup(shown, ref)
	if err == nil && c.Dropped != "" {
		return nil, nil, fault.NotFound.Errorf("checkpoint %d is gone (%s); 'cairn log' lists those that remain", c.Number, c.Dropped)
	}
	return c, tl, err
}

// ResolveOrCurrent is [Reader.Resolve] for a name that may be left out. "" means the current checkpoint, even if someone has named another one "@".
func (r *Reader) ResolveOrCurrent(ref string) (*timeline.Checkpoint, *timeline.Timeline, error) {
	if ref != "" {
		return r.Resolve(ref)
	}
	shown, err := r.ShownTimeline()
	if err != nil {
		return nil, nil, err
	}
	base, err := r.CurrentBase()
	if err != nil {
		return nil, nil, err
	}
	return r.checkpointOf(base, shown)
}

// lookup tries each form of name in turn. A name that someone gave comes first, so it wins over the others.
func (r *Reader) lookup(shown *timeline.Timeline, ref string) (*timeline.Checkpoint, *timeline.Timeline, error) {
	if c, tl, err := r.Ledger.Lookup(shown, ref); c != nil || err != nil {
		return c, tl, err
	}
	if start, steps, ok := timeline.CutSteps(ref); ok {
		c, tl, err := r.lookup(shown, start)
		if err != nil {
			return nil, nil, err
		}
		return r.Ledger.StepsBefore(c, tl, steps)
	}
	var base ledger.Base
	var err error
	if text, ok := timeline.CutTime(ref); ok {
		base, err = r.baseAt(text, shown.Task.ID)
	} else if ref == timeline.Current {
		base, err = r.CurrentBase()
	} else {
		err = r.errNoCheckpoint(shown.Task, ref)
	}
	if err != nil {
		return nil, nil, err
	}
	return r.checkpointOf(base, shown)
}

// checkpointOf returns a checkpoint whose task is known, with that task's timeline. It reads the timeline unless near is that one.
func (r *Reader) checkpointOf(base ledger.Base, near *timeline.Timeline) (_ *timeline.Checkpoint, _ *timeline.Timeline, err error) {
	if task := r.Ledger.Task(base.Task); task != nil && task != near.Task {
		if near, err = r.Ledger.Timeline(task); err != nil {
			return nil, nil, err
		}
	}
	if c := near.ByID[base.ID]; c != nil {
		return c, near, nil
	}
	return nil, nil, errGone(base)
}

func errGone(base ledger.Base) error {
	return fault.NotFound.Errorf("checkpoint %d of task %s is gone; 'cairn log --all-tasks' lists those that remain", base.Number, base.Task)
}

// CurrentBase returns the checkpoint that was last saved or restored to, which people call "@".
// With --task it looks only at that task, and otherwise at all of them.
func (r *Reader) CurrentBase() (ledger.Base, error) {
	task, err := r.ShownTask()
	switch {
	case err != nil:
		return ledger.Base{}, err
	case r.Options.Task == "" && r.Ledger.Base.ID != "":
		return r.Ledger.Base, nil
	case task.Base.ID != "":
		return task.Base, nil
	}
	c, _, err := r.Resolve("latest")
	if err != nil {
		return ledger.Base{}, err
	}
	return c.Base(), nil
}

// ChosenTask returns the id of the task that --task names, or "" if a question covers every task.
func (r *Reader) ChosenTask() (ledger.TaskID, error) {
	if r.Options.Task == "" {
		return "", nil
	}
	task, err := r.FindTask(r.Options.Task)
	if err != nil {
		return "", err
	}
	return task.ID, nil
}

// Outline returns the checkpoints of all tasks. It is read once, so it lacks those that the operation takes later.
func (r *Reader) Outline() (_ *outline.Outline, err error) {
	switch {
	case r.outline != nil:
	case r.Options.Timelines != nil:
		r.outline, err = r.Options.Timelines.Outline(r.Ledger, r.OutlineCache())
	default:
		r.outline, err = outline.Read(r.Ledger, r.OutlineCache(), nil)
	}
	return r.outline, err
}

// baseAt returns the newest checkpoint at or before a time, and tells people which one that is.
func (r *Reader) baseAt(text string, shown ledger.TaskID) (ledger.Base, error) {
	at, ok := when.Parse(text, time.Now())
	if !ok {
		return ledger.Base{}, fault.Usage.Errorf("%q is not a time that cairn can read; between the braces, write one such as %s", text, when.Examples)
	}
	only, err := r.ChosenTask()
	if err != nil {
		return ledger.Base{}, err
	}
	o, err := r.Outline()
	if err != nil {
		return ledger.Base{}, err
	}
	if s := o.At(at, only); s != nil {
		r.Note(fmt.Sprintf("@{%s} is %s, taken at %s", text, timeline.Label(s.Base(), shown), s.Time().Local().Format(time.DateTime)))
		return s.Base(), nil
	}
	advice := "'cairn save' takes one"
	for _, s := range o.Steps {
		if only == "" || s.Task == only {
			advice = fmt.Sprintf("the oldest was taken at %s, and you can name it as %s", s.Time().Local().Format(time.DateTime), r.NameToType(s.Base()))
			break
		}
	}
	return ledger.Base{}, fault.NotFound.Errorf("no checkpoint was taken at or before %s; %s", at.Local().Format(time.DateTime), advice)
}

// errNoCheckpoint reports a name that the task does not have. If another task has it, the error names that task.
func (r *Reader) errNoCheckpoint(shown *timeline.Task, ref string) error {
	var elsewhere []*outline.Step
	if o, err := r.Outline(); err == nil && !timeline.CountsSaves(ref) {
		elsewhere = o.Named(ref)
	}
	if len(elsewhere) == 0 {
		return fault.NotFound.Errorf("no checkpoint %q in task %s; %s", ref, shown.ID, adviceOnName(ref))
	}
	newest, others := elsewhere[len(elsewhere)-1], ""
	if len(elsewhere) > 1 {
		others = fmt.Sprintf(", like %s", english.Count(len(elsewhere)-1, "older task"))
	}
	return fault.NotFound.Errorf("no checkpoint %q in task %s, but task %s (%q) has one%s; add --task %s, or name it by its id, %s",
		ref, shown.ID, newest.Task, usertext.Headline(r.Ledger.Task(newest.Task).Title, 60), others, newest.Task, timeline.ShortID(newest.ID))
}

// adviceOnName guesses what someone meant by a name that no checkpoint has.
func adviceOnName(ref string) string {
	_, isTime := when.Parse(ref, time.Now())
	switch _, _, isRange := timeline.CutRange(ref); {
	case isTime:
		return "for a time, write " + shell.Word("@{"+ref+"}")
	case strings.HasPrefix(ref, "@{"):
		return "close the brace, and put quotes around a time that has spaces, as in '@{2 hours ago}'"
	case isRange && !Exists(ref):
		return "only revert and format-patch take a range, so name one checkpoint here, or compare two with 'cairn diff A B'"
	}
	return "'cairn log' lists its numbers, names and ids"
}

// ResolveStep is [Reader.ResolveOrCurrent] for a caller that needs the checkpoint's place in the [outline.Outline].
func (r *Reader) ResolveStep(ref string) (*outline.Step, error) {
	c, _, err := r.ResolveOrCurrent(ref)
	if err != nil {
		return nil, err
	}
	return r.StepOf(c.Base())
}

// StepOf returns a checkpoint's place in the [outline.Outline].
func (r *Reader) StepOf(base ledger.Base) (*outline.Step, error) {
	o, err := r.Outline()
	if err != nil {
		return nil, err
	}
	if s := o.Step(base.ID); s != nil {
		return s, nil
	}
	return nil, errGone(base)
}
