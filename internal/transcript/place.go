package transcript

import (
	"slices"
	"strings"
	"time"

	"cairn/internal/timeline"
	"cairn/ledger"
)

// This file decides where to cut. Nothing in it reads or writes anything.

// placeFor returns where to cut so that the conversation agrees with a checkpoint's files. That can be
// after the marked place, because an agent writes a tool's result only when its hook has returned, and
// may write its reply late. message is the checkpoint's. midTool is set if the files hold work whose result cannot be kept.
func placeFor(steps []step, marked int, at *timeline.Checkpoint, message string, tl *timeline.Timeline) (place int, midTool bool) {
	switch {
	case at.FollowsTool:
		tool, _, _ := strings.Cut(message, " ")
		result, found := resultOf(steps, marked, strings.TrimSuffix(tool, ":"), at.Taken())
		// Gemini CLI writes the results of several tools in one line, which then also tells of later checkpoints' work.
		if next := nextAfterTool(tl, at); found && (next == nil || !result.time.After(next.Taken())) {
			return result.end, false
		}
		return marked, found || hasOpenCall(steps, marked)
	case at.Cause == ledger.CauseHook && at.EndsTurn:
		return afterReply(steps, marked, at.Taken()), false
	}
	return marked, at.Cause == ledger.CauseWatch && hasOpenCall(steps, marked)
}

// withoutLaterCalls moves a cut back to before the first line that notes the start of a call
// made after the checkpoint. kept has the other lines up to the old place, which must stay.
func withoutLaterCalls(text []byte, steps []step, marked, place int, taken time.Time) (cutAt int, kept []byte) {
	cutAt, start := place, 0
	for _, s := range steps {
		switch {
		case s.end <= marked || s.end > place:
		case s.startsCall && s.time.After(taken):
			cutAt = min(cutAt, start)
		case cutAt < place:
			kept = append(kept, text[start:s.end]...)
		}
		start = s.end
	}
	return cutAt, kept
}

// resultOf finds the line with the result of the tool that had just finished when a checkpoint was taken.
// Lines reach the file with a delay, so the call too may follow the marked place, as may earlier results.
func resultOf(steps []step, marked int, tool string, taken time.Time) (result step, found bool) {
	open := map[string]bool{}
	for _, s := range steps {
		for _, c := range s.calls {
			if c.tool == tool && (s.end <= marked || !s.time.After(taken)) {
				open[c.id] = true
			}
		}
		answered := slices.ContainsFunc(s.answers, func(id string) bool { return open[id] })
		if s.isReply && answered && s.end > marked {
			continue // Gemini CLI repeats the call with its result, and the line that answers it comes next.
		}
		for _, id := range s.answers {
			delete(open, id)
		}
		switch {
		case !answered || s.end <= marked:
		case !s.time.Before(taken.Truncate(time.Millisecond)):
			return s, true
		case !found:
			result, found = s, true
		}
	}
	return result, found
}

// hasOpenCall reports whether the model's last calls before a place lack a result there.
func hasOpenCall(steps []step, place int) bool {
	answered := map[string]bool{}
	for _, s := range slices.Backward(steps) {
		if s.end > place {
			continue
		}
		for _, id := range s.answers {
			answered[id] = true
		}
		if s.isReply {
			return slices.ContainsFunc(s.calls, func(c call) bool { return !answered[c.id] })
		}
	}
	return false
}

func nextAfterTool(tl *timeline.Timeline, at *timeline.Checkpoint) *timeline.Checkpoint {
	for _, c := range tl.Checkpoints {
		if c.At > at.At && c.FollowsTool {
			return c
		}
	}
	return nil
}

// afterReply returns the place after the first reply that ends a turn, if the model gave it before
// a checkpoint was taken and it reached the file only afterwards. Otherwise it returns marked.
func afterReply(steps []step, marked int, taken time.Time) int {
	place := marked
	for _, s := range steps {
		switch {
		case s.end <= marked || s.time.IsZero() || s.startsCall:
		case s.time.After(taken) || !s.isReply && len(s.answers) == 0:
			return place
		case s.isReply:
			place = s.end
		}
	}
	return place
}

// placeByTime returns the place before the first line that is newer than a checkpoint. It is not
// found unless the conversation was in this file already.
func placeByTime(steps []step, taken time.Time) (place int, found bool) {
	for _, s := range steps {
		if s.time.After(taken) {
			break
		}
		place, found = s.end, found || s.isReply && !s.time.IsZero()
	}
	return place, found
}
