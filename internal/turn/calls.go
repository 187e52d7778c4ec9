package turn

import (
	"cmp"
	"math"
	"slices"
	"time"

	"cairn/internal/store"
	"cairn/internal/timeline"
	"cairn/internal/toolcall"
	"cairn/ledger"
)

// moment is a time in Unix nanoseconds, and the checkpoint that held the workspace then.
type moment struct {
	time       int64
	checkpoint ledger.CheckpointID
}

func callOf(line *ledger.ToolUsed, own bool) call {
	return call{
		began: moment{line.BeganNano, line.Before}, ended: moment{line.EndedNano, line.After},
		own: own, editor: line.Editor, paths: line.Paths, unfinished: line.Unfinished,
	}
}

// ownCalls returns the calls of a turn during which files changed.
func ownCalls(l *timeline.Ledger, tl *timeline.Timeline, turn timeline.Turn) (calls []call, err error) {
	var guessed []call
	for i := turn.From; i < turn.To; i++ {
		if tl.Rewound[i] {
			continue
		}
		switch b := tl.Lines[i].Gist.(type) {
		case *ledger.ToolUsed:
			e, err := l.Whole(tl.Lines[i])
			whole, ok := e.Body.(*ledger.ToolUsed)
			if !ok {
				return nil, err
			}
			calls = append(calls, callOf(whole, true))
		case *timeline.Core:
			// The first release noted no calls, but the checkpoint after one shows what changed meanwhile.
			if b.FollowsTool && b.Parent != "" {
				guessed = append(guessed, call{began: moment{int64(2 * i), b.Parent}, ended: moment{int64(2*i + 1), b.ID}, own: true})
			}
		}
	}
	if len(calls) == 0 {
		return guessed, nil
	}
	return calls, nil
}

// othersCalls returns the calls of other conversations that overlap the given ones in time.
func othersCalls(r *store.Reader, task *timeline.Task, own []call) (calls []call, err error) {
	if task.Imported {
		return nil, nil // Its calls were made in another workspace.
	}
	from := slices.MinFunc(own, func(a, b call) int { return cmp.Compare(a.began.time, b.began.time) }).began.time
	to := slices.MaxFunc(own, func(a, b call) int { return cmp.Compare(a.ended.time, b.ended.time) }).ended.time
	for _, other := range r.Ledger.TasksWithDeleted() {
		// A task's time has whole seconds only.
		if other.ID == task.ID || other.Conversation.Key == "" || other.Updated.Add(time.Second).UnixNano() < from || other.Started.UnixNano() > to {
			continue
		}
		for line, err := range r.Ledger.Skim(other.Spans, `"tool.used"`) {
			if err != nil {
				return nil, err
			}
			if b, ok := line.Body.(*ledger.ToolUsed); ok && b.Task == other.ID && b.EndedNano > from && b.BeganNano < to {
				calls = append(calls, callOf(b, false))
			}
		}
	}
	for _, open := range toolcall.In(r.Workspace.Store).Underway() {
		if open.Line.Task != task.ID && open.Line.BeganNano < to && r.InConversation(r.Ledger.Task(open.Line.Task)) {
			c := callOf(&open.Line, false)
			c.ended, c.unfinished = moment{time: math.MaxInt64}, true
			calls = append(calls, c)
		}
	}
	return calls, nil
}

// span is a stretch of time in which no call began or ended.
type span struct {
	from, to moment
	underway []call
}

// spansOf cuts the time of the calls wherever one begins or ends. It leaves out the spans in which none of the turn's
// own was under way. A moment of another conversation is passed over if its checkpoint is not at hand.
func spansOf(calls []call, atHand func(ledger.CheckpointID) bool) (spans []span) {
	var moments []moment
	for _, c := range calls {
		for _, m := range []moment{c.began, c.ended} {
			if c.own || atHand(m.checkpoint) {
				moments = append(moments, m)
			}
		}
	}
	slices.SortStableFunc(moments, func(a, b moment) int { return cmp.Compare(a.time, b.time) })
	for i := 1; i < len(moments); i++ {
		s := span{from: moments[i-1], to: moments[i]}
		for _, c := range calls {
			if c.began.time < s.to.time && s.from.time < c.ended.time {
				s.underway = append(s.underway, c)
			}
		}
		if s.from.checkpoint != s.to.checkpoint && slices.ContainsFunc(s.underway, func(c call) bool { return c.own }) {
			spans = append(spans, s)
		}
	}
	return spans
}
