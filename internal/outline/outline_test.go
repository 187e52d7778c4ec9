package outline

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/matryer/is"

	"cairn/internal/fault"
	"cairn/internal/timeline"
	"cairn/ledger"
)

const firstTask, secondTask ledger.TaskID = "t-20260912101500-aaaa", "t-20260912101600-bbbb"

func of(task ledger.TaskID) ledger.OfTask { return ledger.OfTask{Task: task} }

func idOf(number int) ledger.CheckpointID { return ledger.CheckpointID(fmt.Sprintf("c%039d", number)) }

func open(t *testing.T, files timeline.Files) *timeline.Ledger {
	l, err := timeline.Open(files)
	is.New(t).NoErr(err)
	t.Cleanup(l.Close)
	return l
}

func add(t *testing.T, l *timeline.Ledger, bodies ...ledger.Body) {
	for _, body := range bodies {
		is.New(t).NoErr(timeline.NewWriter(l).Append(ledger.Event{Time: time.Unix(1e9, 0), Episode: "s-1", Body: body}))
	}
}

// taken returns the line of a checkpoint of the first task.
func taken(number, parent int, cause ledger.Cause, message string) *ledger.Checkpoint {
	c := &ledger.Checkpoint{OfTask: of(firstTask), Number: number, ID: idOf(number), Cause: cause, Message: message}
	if number > 0 {
		c.Parent = idOf(parent)
	}
	return c
}

// begun returns a ledger whose first task has checkpoint 0, and then the given lines. The outline is read
// after each line, so that each has to go through the cache.
func begun(t *testing.T, bodies ...ledger.Body) (*timeline.Ledger, *Outline) {
	t.Helper()
	is, dir := is.New(t), t.TempDir()
	files, cache := timeline.Files{Ledger: filepath.Join(dir, "ledger.jsonl"), Cache: filepath.Join(dir, "index")}, filepath.Join(dir, "outline")
	add(t, open(t, files), &ledger.TaskStarted{OfTask: of(firstTask)}, taken(0, 0, ledger.CauseInitial, ""))
	for _, body := range bodies {
		add(t, open(t, files), body)
		_, err := Read(open(t, files), cache, nil)
		is.NoErr(err)
	}
	l := open(t, files)
	grown, err := readNotes(l, cache, nil)
	is.NoErr(err)
	is.NoErr(os.Remove(cache))
	fresh, err := readNotes(l, cache, nil)
	is.NoErr(err)
	is.Equal(grown, fresh)
	o, err := Read(l, cache, nil)
	is.NoErr(err)
	return l, o
}

// forked returns a history in which 2 was abandoned for 3, and 4 is gone.
func forked(t *testing.T) (*timeline.Ledger, *Outline) {
	return begun(t, taken(1, 0, ledger.CauseSave, ""), taken(2, 1, ledger.CauseSave, ""), taken(3, 1, ledger.CauseSave, ""),
		taken(4, 3, ledger.CauseSave, ""), taken(5, 4, ledger.CauseSave, ""),
		&ledger.CheckpointsDropped{OfTask: of(firstTask), IDs: []ledger.CheckpointID{idOf(4)}, Reason: "too old"})
}

func TestStepsBeforePassesOverAbandonedAttempts(t *testing.T) {
	is := is.New(t)
	l, _ := forked(t)
	tl, err := l.Timeline(l.Task(firstTask))
	is.NoErr(err)
	for steps, want := range []int{5, 4, 3, 1, 0} {
		c, _, err := l.StepsBefore(tl.Find("5"), tl, steps)
		is.NoErr(err)
		is.Equal(c.Number, want)
	}
	_, _, err = l.StepsBefore(tl.Find("5"), tl, 5)
	is.Equal(fault.CodeOf(err), fault.NotFound)
}

func TestStepsInACircleEnd(t *testing.T) {
	is := is.New(t)
	l, o := begun(t, taken(1, 2, ledger.CauseSave, ""), taken(2, 1, ledger.CauseSave, ""))
	tl, err := l.Timeline(l.Task(firstTask))
	is.NoErr(err)
	_, _, err = l.StepsBefore(tl.Find("2"), tl, 1<<30)
	is.Equal(fault.CodeOf(err), fault.NotFound)
	_, builds := Between(o.Step(idOf(2)), o.Step(idOf(1)))
	is.True(!builds)
}

func TestBetween(t *testing.T) {
	is := is.New(t)
	_, o := forked(t)
	for _, c := range []struct {
		from, to int
		want     []int
		builds   bool
	}{{0, 5, []int{1, 3, 5}, true}, {1, 2, []int{2}, true}, {3, 3, nil, true}, {2, 5, nil, false}, {5, 1, nil, false}} {
		steps, builds := Between(o.Step(idOf(c.from)), o.Step(idOf(c.to)))
		var numbers []int
		for _, s := range steps {
			numbers = append(numbers, s.Number)
		}
		if builds != c.builds || !slices.Equal(numbers, c.want) {
			t.Errorf("%d..%d: got %v, %t", c.from, c.to, numbers, builds)
		}
	}
	is.Equal(CommonStart(o.Step(idOf(2)), o.Step(idOf(5))).Number, 1)
	is.True(o.Step(idOf(4)) == nil && o.Step(idOf(5)).Thinned && !o.Step(idOf(3)).Thinned)
	is.Equal(o.NearestKept(idOf(4)).Number, 3)
}

func TestWhatLedToEachStep(t *testing.T) {
	type lines = []ledger.Body
	prompt := func(text string) ledger.Body {
		return &ledger.MessageAdded{OfTask: of(firstTask), Role: "user", Text: text}
	}
	reply := &ledger.MessageAdded{OfTask: of(firstTask), Role: "assistant", Text: "done"}
	ran := func(command string, before, exit int) ledger.Body {
		return &ledger.CommandRan{OfTask: of(firstTask), Command: command, Before: idOf(before), Exit: exit}
	}
	step := func(number int, cause ledger.Cause) ledger.Body { return taken(number, number-1, cause, "") }
	const save, hook, run, watch = ledger.CauseSave, ledger.CauseHook, ledger.CauseRun, ledger.CauseWatch
	for _, c := range []struct {
		why   string
		lines lines
		// want has "PROMPT/COMMAND" for each checkpoint after 0.
		want string
	}{
		{"a prompt lasts until the next", lines{step(1, save), prompt("p"), step(2, save), reply, step(3, save), prompt("q"), step(4, save)}, "/ p/ p/ q/"},
		{"an agent's turn ends with its reply", lines{prompt("p"), step(1, hook), step(2, watch), reply, step(3, hook), step(4, save)}, "p/ p/ p/ /"},
		{"what came before a prompt", lines{prompt("p"), step(1, hook), taken(2, 1, hook, timeline.MessageBeforePrompt), prompt("q"), step(3, hook)}, "p/ / q/"},
		{"what came before resuming", lines{prompt("p"), taken(1, 0, hook, timeline.MessageResumed)}, "/"},
		{"steps that no prompt wrote", lines{prompt("p"), step(1, ledger.CauseRestore), step(2, ledger.CauseRevert), step(3, ledger.CauseOutside)}, "/ / /"},
		{"a rewound prompt", lines{prompt("p"), &ledger.TaskRewound{OfTask: of(firstTask), Rewind: "r-1", Checkpoint: idOf(0)}, step(1, save)}, "/"},
		{"another task's prompt", lines{&ledger.TaskStarted{OfTask: of(secondTask)}, &ledger.MessageAdded{OfTask: of(secondTask), Role: "user", Text: "p"}, step(1, save)}, "/"},
		{"a command", lines{prompt("p"), taken(1, 0, run, timeline.MessageBeforeRun+"c"), ran("c", 1, 0), step(2, run), step(3, save)}, "p/ p/c p/"},
		{"a command that changed nothing", lines{ran("c", 0, 0), step(1, save), ran("d", 1, 0), taken(2, 1, run, timeline.MessageBeforeRun+"e")}, "/ /"},
		{"a watcher during a command", lines{step(1, save), step(2, watch), ran("c", 1, 0), step(3, run)}, "/ /c /c"},
		{"a command within another", lines{step(1, watch), ran("inner", 1, 0), step(2, run), ran("outer", 0, 0), step(3, run)}, "/outer /inner /outer"},
		{"a rollback", lines{ran("c", 0, 1), step(1, ledger.CauseSafety), &ledger.RestoreFinished{Restore: ledger.Restore{OfTask: of(firstTask), Action: ledger.ActionRollback, Safety: idOf(1)}}}, "/c"},
		{"a restore after a failure", lines{ran("c", 0, 1), step(1, ledger.CauseSafety)}, "/"},
		{"a restore after a success", lines{ran("c", 0, 0), step(1, ledger.CauseSafety)}, "/"},
	} {
		t.Run(c.why, func(t *testing.T) {
			is := is.New(t)
			_, o := begun(t, c.lines...)
			var got []string
			for _, s := range o.Steps[1:] {
				origin, err := o.Origin(s)
				is.NoErr(err)
				got = append(got, origin.Prompt+"/"+origin.Command)
			}
			is.Equal(strings.Join(got, " "), c.want)
		})
	}
}
