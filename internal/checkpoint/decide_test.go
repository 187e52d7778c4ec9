package checkpoint

import (
	"testing"

	"github.com/matryer/is"

	"cairn/internal/timeline"
	"cairn/ledger"
	"cairn/shadow"
)

// The checkpoints that the tables combine. The task that saves is always "mine".
var (
	none       = ledger.Base{}
	own        = ledger.Base{Task: "mine", ID: "own", Content: "a"}
	rewound    = ledger.Base{Task: "mine", ID: "own", Content: "a", Rewound: true}
	incidental = ledger.Base{Task: "mine", ID: "own", Content: "a", Incidental: true}
	leftover   = ledger.Base{Task: "mine", ID: "own", Content: "a", Leftover: "a and more"}
	other      = ledger.Base{Task: "theirs", ID: "other", Content: "b"}
	otherAlike = ledger.Base{Task: "theirs", ID: "other", Content: "a"}
)

func because(cause ledger.Cause) Options { return Options{Cause: cause} }

func saving(r Request) Options { return Options{Request: r, Cause: ledger.CauseSave} }

func TestMatches(t *testing.T) {
	is := is.New(t)
	is.True(matches("a", own))
	is.True(matches("a and more", leftover))
	is.True(!matches("b", leftover))
	is.True(!matches("", none)) // Nothing matches before the first checkpoint.
}

func TestReusable(t *testing.T) {
	type bases = []ledger.Base
	for _, c := range []struct {
		why        string
		base, last ledger.Base
		content    shadow.Content
		options    Options
		want       bases
	}{
		{"nothing has changed", own, own, "a", because(ledger.CauseSave), bases{own}},
		{"something has changed", own, own, "b", because(ledger.CauseSave), nil},
		{"the task has no checkpoint", none, none, "a", because(ledger.CauseSave), nil},
		{"an empty checkpoint is asked for", own, own, "a", saving(Request{AllowEmpty: true}), nil},
		{"a save cannot use another task's checkpoint", other, other, "b", because(ledger.CauseSave), nil},
		{"a save cannot use a rewound checkpoint", rewound, rewound, "a", because(ledger.CauseSave), nil},
		{"a hook can use another task's checkpoint", other, other, "b", because(ledger.CauseHook), bases{other}},
		{"a hook can use a rewound checkpoint", rewound, rewound, "a", because(ledger.CauseHook), bases{rewound}},
		{"a hook looks only at its task's base", own, other, "b", because(ledger.CauseHook), nil},
		{"a safety checkpoint also looks at the last one", own, other, "b", because(ledger.CauseSafety), bases{other}},
		{"a safety checkpoint prefers its task's base", own, otherAlike, "a", because(ledger.CauseSafety), bases{own, otherAlike}},
		{"a restore's leftover is close enough for the watcher", leftover, leftover, "a and more", because(ledger.CauseWatch), bases{leftover}},
		{"a restore's leftover is not enough for a save", leftover, leftover, "a and more", because(ledger.CauseSave), nil},
		{"a restore's leftover is not enough for a safety checkpoint", leftover, leftover, "a and more", because(ledger.CauseSafety), nil},
	} {
		t.Run(c.why, func(t *testing.T) {
			is.New(t).Equal(reusable(&timeline.Task{ID: "mine", Base: c.base}, c.last, c.content, c.options), c.want)
		})
	}
}

func TestStepStart(t *testing.T) {
	for _, c := range []struct {
		why       string
		next      int
		last      ledger.Base
		content   shadow.Content
		cause     ledger.Cause
		want      ledger.Base
		wantCause ledger.Cause
	}{
		{"a task's first checkpoint starts from nothing", 0, other, "c", ledger.CauseSave, none, ledger.CauseInitial},
		{"a step starts from the task's last checkpoint", 1, own, "c", ledger.CauseSave, own, ledger.CauseSave},
		{"a step leaves out what another task saved", 1, other, "c", ledger.CauseSave, other, ledger.CauseSave},
		{"outside changes start from the task's base", 1, other, "c", ledger.CauseOutside, own, ledger.CauseOutside},
		{"the last checkpoint is gone", 1, none, "c", ledger.CauseSave, own, ledger.CauseSave},
		{"the workspace is back at the task's base", 1, other, "a", ledger.CauseSave, own, ledger.CauseSave},
		{"another task has saved all that changed", 1, other, "b", ledger.CauseSave, own, ledger.CauseOutside},
		{"a safety checkpoint keeps its cause even then", 1, other, "b", ledger.CauseSafety, other, ledger.CauseSafety},
	} {
		t.Run(c.why, func(t *testing.T) {
			is := is.New(t)
			start, cause := stepStart(&timeline.Task{ID: "mine", Base: own, NextCheckpoint: c.next}, c.last, c.content, c.cause)
			is.Equal(start, c.want)
			is.Equal(cause, c.wantCause)
		})
	}
}

func TestLinesForReuse(t *testing.T) {
	type lines = []ledger.Body
	mine := ledger.OfTask{Task: "mine"}
	marked := func(name string) ledger.Body { return &ledger.CheckpointMarked{OfTask: mine, ID: "own", Name: name} }
	resaved := func(text string) ledger.Body {
		return &ledger.CheckpointResaved{OfTask: mine, ID: "own", Message: text}
	}
	for _, c := range []struct {
		why          string
		latest       ledger.CheckpointID
		last, reused ledger.Base
		options      Options
		want         lines
		logged       bool
	}{
		{"a save that adds nothing", "own", own, own, saving(Request{}), nil, false},
		{"the same message again", "own", own, own, saving(Request{Message: "old"}), nil, false},
		{"a new message", "own", own, own, saving(Request{Message: "new"}), lines{resaved("new")}, true},
		{"a name", "own", own, own, saving(Request{Name: "good"}), lines{marked("good")}, false},
		{"a name and a message", "own", own, own, saving(Request{Name: "good", Message: "new"}), lines{marked("good"), resaved("new")}, true},
		{"a restored checkpoint becomes the latest", "newer", own, own, saving(Request{}), lines{resaved("")}, false},
		{"a save adopts a safety checkpoint", "older", incidental, incidental, saving(Request{}), lines{marked(""), resaved("")}, false},
		{"a hook does not adopt a safety checkpoint", "older", other, incidental, because(ledger.CauseHook), nil, false},
		{"another task saved last", "own", other, own, because(ledger.CauseHook), lines{marked("")}, false},
		{"a hook's message is not logged", "newer", own, own, Options{Request: Request{Message: "new"}, Cause: ledger.CauseHook}, nil, false},
	} {
		t.Run(c.why, func(t *testing.T) {
			is := is.New(t)
			task := &timeline.Task{ID: "mine", Latest: c.latest, LatestMessage: timeline.TextDigest("old")}
			got, logged := linesForReuse(task, c.last, c.reused, c.options)
			is.Equal(got, c.want)
			is.Equal(logged, c.logged)
		})
	}
}

func TestLineForSkipped(t *testing.T) {
	skipped := []Skipped{{Path: PathOf("big")}, {Path: PathOf("locked")}}
	line := &ledger.CheckpointSkipped{OfTask: ledger.OfTask{Task: "theirs"}, ID: "other", Paths: []byte("big\x00locked\x00")}
	for _, c := range []struct {
		why     string
		owner   *timeline.Task
		skipped []Skipped
		want    *ledger.CheckpointSkipped
	}{
		{"the line goes to the checkpoint's own task", &timeline.Task{}, skipped, line},
		{"nothing was skipped", &timeline.Task{}, nil, nil},
		{"the task is gone", nil, skipped, nil},
		{"the task has that line already", &timeline.Task{LastSkipped: timeline.SkippedDigest(line)}, skipped, nil},
	} {
		t.Run(c.why, func(t *testing.T) { is.New(t).Equal(lineForSkipped(c.owner, other, c.skipped), c.want) })
	}
}
