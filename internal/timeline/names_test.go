package timeline

import (
	"fmt"
	"strings"
	"testing"

	"github.com/matryer/is"

	"cairn/internal/fault"
	"cairn/ledger"
)

// FuzzCheckpointName holds that an accepted name never means another checkpoint.
func FuzzCheckpointName(f *testing.F) {
	for _, seed := range []string{"clean", "1", "+1", "01", "initial", "latest", "latest~", "latest~1", "latest-1", "abcdef0", "ABCDEF0", "é 1", "-x"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, name string) {
		is := is.New(t)
		tl := &Timeline{byName: map[string]*Checkpoint{}}
		for number := range 3 {
			tl.Checkpoints = append(tl.Checkpoints, &Checkpoint{Core: &Core{Number: number}})
		}
		if unnamed := tl.Find(name); name != "" && CheckName(name) == nil {
			is.True(unnamed == nil && !isIDPrefix(name))
			tl.name(tl.Checkpoints[1], name)
			is.True(tl.Find(name) == tl.Checkpoints[1])
		}
	})
}

// history returns a ledger with two tasks. In the first, checkpoint 2 is gone,
// 4 is a safety checkpoint and 5 is rewound. Each step starts from the checkpoint before.
func history(t *testing.T) *Ledger {
	t.Helper()
	first := of(firstTask)
	return newLedger(t,
		&ledger.TaskStarted{OfTask: first},
		&ledger.Checkpoint{OfTask: first, Number: 0, ID: id("a000000"), Cause: ledger.CauseInitial, Name: "moved"},
		&ledger.Checkpoint{OfTask: first, Number: 1, ID: id("0123456"), Cause: ledger.CauseSave, Parent: id("a000000"), Name: "kept"},
		&ledger.Checkpoint{OfTask: first, Number: 2, ID: id("a222222"), Cause: ledger.CauseSave, Parent: id("0123456")},
		&ledger.Checkpoint{OfTask: first, Number: 3, ID: id("ccccccc1"), Cause: ledger.CauseSave, Parent: id("a222222"), Name: "moved"},
		&ledger.Checkpoint{OfTask: first, Number: 4, ID: id("7654321"), Cause: ledger.CauseSafety, Parent: id("ccccccc1")},
		&ledger.Checkpoint{OfTask: first, Number: 5, ID: id("a555555"), Cause: ledger.CauseSave, Parent: id("7654321")},
		&ledger.TaskRewound{OfTask: first, Rewind: "r-1", Checkpoint: id("7654321")},
		&ledger.CheckpointMarked{OfTask: first, ID: id("a555555"), Name: "kept"},
		&ledger.CheckpointsDropped{OfTask: first, IDs: []ledger.CheckpointID{id("a222222")}, Reason: "too old"},
		&ledger.TaskStarted{OfTask: of(secondTask)},
		&ledger.Checkpoint{OfTask: of(secondTask), Number: 0, ID: id("ccccccc2"), Cause: ledger.CauseInitial, Name: "elsewhere"},
	)
}

func TestWhatANameMeans(t *testing.T) {
	l := history(t)
	for _, c := range []struct {
		why, ref string
		want     ledger.CheckpointID
		code     fault.Code
	}{
		{why: "a number", ref: "1", want: id("0123456")},
		{why: "a short number with a zero in front", ref: "03", want: id("ccccccc1")},
		{why: "initial is number 0", ref: "initial", want: id("a000000")},
		{why: "a rewound checkpoint keeps its number", ref: "5", want: id("a555555")},
		{why: "latest passes over safety and rewound checkpoints", ref: "latest", want: id("ccccccc1")},
		{why: "no steps back", ref: "latest~0", want: id("ccccccc1")},
		{why: "steps pass over a checkpoint that is gone", ref: "latest~1", want: id("0123456")},
		{why: "a tilde alone is one step", ref: "latest~", want: id("0123456")},
		{why: "two steps", ref: "latest~2", want: id("a000000")},
		{why: "a name moves to the newer checkpoint", ref: "moved", want: id("ccccccc1")},
		{why: "a rewound checkpoint takes no name away", ref: "kept", want: id("0123456")},
		{why: "a whole id", ref: string(id("a555555")), want: id("a555555")},
		{why: "an id in capitals", ref: "A555555", want: id("a555555")},
		{why: "seven digits that begin with zero are an id", ref: "0123456", want: id("0123456")},
		{why: "digits that are no checkpoint's number are an id", ref: "7654321", want: id("7654321")},
		{why: "an id of another task", ref: "ccccccc2", want: id("ccccccc2")},

		{why: "seven digits that begin with zero are never a number", ref: "0000001"},
		{why: "too many steps", ref: "latest~3"},
		{why: "negative steps", ref: "latest~-1"},
		{why: "an unused number", ref: "6"},
		{why: "a name of another task", ref: "elsewhere"},
		{why: "too little of an id", ref: "a55555"},
		{why: "nothing", ref: ""},
		{why: "the beginning of two ids", ref: "ccccccc", code: fault.Usage},
	} {
		t.Run(c.why, func(t *testing.T) {
			is := is.New(t)
			found, tl, err := lookup(t, l, c.ref)
			if c.code != "" {
				is.Equal(fault.CodeOf(err), c.code)
				return
			}
			is.NoErr(err)
			if c.want == "" {
				is.Equal(found, nil)
				return
			}
			is.Equal(found.ID, c.want)
			is.Equal(tl.Task.ID, found.Task)
		})
	}
}

func TestSavingAnOldCheckpointAgainMakesItTheLatest(t *testing.T) {
	is := is.New(t)
	l := history(t)
	add(t, l, &ledger.CheckpointResaved{OfTask: of(firstTask), ID: id("a000000")})
	latest, _, err := lookup(t, l, "latest")
	is.NoErr(err)
	is.Equal(latest.Number, 0)
}

func TestTheIDsOfADeletedTaskNameNothing(t *testing.T) {
	l := history(t)
	add(t, l, &ledger.TaskDeleted{OfTask: of(secondTask)})
	found, _, err := lookup(t, l, "ccccccc2")
	is.New(t).True(found == nil && err == nil)
}

func TestStepStart(t *testing.T) {
	l := history(t)
	for _, c := range []struct {
		why, ref string
		want     ledger.CheckpointID
		exact    bool
	}{
		{"the first step starts from nothing", "0", "", true},
		{"a step starts from its parent", "1", id("a000000"), true},
		{"the nearest earlier checkpoint replaces a parent that is gone", "3", id("0123456"), false},
	} {
		t.Run(c.why, func(t *testing.T) {
			is := is.New(t)
			step, tl, err := lookup(t, l, c.ref)
			is.NoErr(err)
			start, exact, err := l.StepStart(step, tl)
			is.NoErr(err)
			is.Equal(start.ID, c.want)
			is.Equal(exact, c.exact)
		})
	}
}

func TestCheckName(t *testing.T) {
	for _, name := range []string{"", "before-upgrade", "v1.2", "two words", "é", "abcdef", "latest-1"} {
		if err := CheckName(name); err != nil {
			t.Errorf("%q was refused: %v", name, err)
		}
	}
	for name, reason := range map[string]string{
		"12":           "a checkpoint's number",
		"abcdef0":      "a checkpoint's id",
		"ABCDEF0":      "a checkpoint's id",
		"initial":      "already names a checkpoint",
		"latest":       "already names a checkpoint",
		"latest~x":     "already names a checkpoint",
		"-x":           "a flag",
		"padded\u00a0": "a space at one end",
		"a\tb":         "a control character",
	} {
		if err := CheckName(name); fault.CodeOf(err) != fault.Usage || !strings.Contains(err.Error(), reason) {
			t.Errorf("%q: got %v, want a usage error with %q", name, err, reason)
		}
	}
}

// lookup finds a checkpoint as someone does who works in the first task.
func lookup(t *testing.T, l *Ledger, ref string) (*Checkpoint, *Timeline, error) {
	t.Helper()
	tl, err := l.Timeline(l.Task(firstTask))
	is.New(t).NoErr(err)
	return l.Lookup(tl, ref)
}

func TestCuttingNames(t *testing.T) {
	steps := func(ref string) (string, bool) {
		start, n, ok := CutSteps(ref)
		return fmt.Sprint(start, " ", n), ok
	}
	ends := func(ref string) (string, bool) {
		from, to, ok := CutRange(ref)
		return from + " " + to, ok
	}
	for _, c := range []struct {
		cut func(string) (string, bool)
		// want is "" for a name that does not have the form.
		ref, want string
	}{
		{steps, "3~2", "3 2"}, {steps, "@~", "@ 1"}, {steps, "a~0", "a 0"}, {steps, "a~1~2", "a~1 2"}, {steps, "a~~", "a~ 1"},
		{steps, "latest~1~1", "latest~1 1"}, {steps, "@{1h}~3", "@{1h} 3"},
		{steps, "a", ""}, {steps, "~1", ""}, {steps, "latest~2", ""}, {steps, "a~-1", ""}, {steps, "a~+1", ""}, {steps, "a~x", ""}, {steps, "a~99999999999", ""},
		{CutTime, "@{2 hours ago}", "2 hours ago"}, {CutTime, "@{1h", ""}, {CutTime, "{1h}", ""}, {CutTime, "@{1h}~1", ""}, {CutTime, "@", ""},
		{ends, "1..3", "1 3"}, {ends, "..3", "initial 3"}, {ends, "1..", "1 @"}, {ends, "@{1.5h}..@~1", "@{1.5h} @~1"}, {ends, "..", ""}, {ends, "v1.2", ""},
	} {
		if got, ok := c.cut(c.ref); ok != (c.want != "") || ok && got != c.want {
			t.Errorf("%q: got %q, %t; want %q", c.ref, got, ok, c.want)
		}
	}
}
