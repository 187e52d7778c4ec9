package ledger

// RewindID names one rewind, so that it can be taken back and made again.
type RewindID string

// TaskRewound takes the task's lines between a checkpoint and this line out of
// the timeline. A later line with the same id takes the same lines out again.
type TaskRewound struct {
	OfTask
	Rewind     RewindID     `json:"rewind"`
	Checkpoint CheckpointID `json:"checkpoint"`
}

// TaskUnwound takes a rewind back.
type TaskUnwound struct {
	OfTask
	Rewind RewindID `json:"rewind"`
}

// Rewound reports, for each event, whether a rewind has taken it out of its
// task's timeline. The events are in ledger order, and hold every line of the
// tasks that matter to the caller.
func Rewound(events []Event) []bool {
	return RewoundOf(len(events), func(i int) Body { return events[i].Body })
}

// RewoundOf is [Rewound] for a caller that does not hold the events. bodyAt gives the body of each one,
// and may be asked for it more than once. A body need only be valid until the next is asked for.
func RewoundOf(count int, bodyAt func(int) Body) []bool {
	type reach struct {
		task     TaskID
		target   CheckpointID
		from, to int
		active   bool
	}
	rewinds := map[RewindID]*reach{}
	place := map[CheckpointID]int{}
	for i := range count {
		switch b := bodyAt(i).(type) {
		case *Checkpoint:
			place[b.ID] = i
		case *TaskRewound:
			if r := rewinds[b.Rewind]; r != nil {
				r.active = true
			} else if at, ok := place[b.Checkpoint]; ok {
				rewinds[b.Rewind] = &reach{task: b.Task, target: b.Checkpoint, from: at + 1, to: i, active: true}
			}
		case *TaskUnwound:
			if r := rewinds[b.Rewind]; r != nil {
				r.active = false
			}
		}
	}
	out := make([]bool, count)
	for _, r := range rewinds {
		for i := r.from; r.active && i < r.to; i++ {
			if !out[i] {
				body := bodyAt(i)
				out[i] = Event{Body: body}.Task() == r.task && onTimeline(body, r.target)
			}
		}
	}
	return out
}

// onTimeline reports whether a rewind to target takes an event of this kind out of the
// timeline. It takes out what was said and done, but not bookkeeping, and not the events
// that describe the target itself.
func onTimeline(body Body, target CheckpointID) bool {
	switch b := body.(type) {
	case *CheckpointResaved:
		return b.ID != target
	case *Checkpoint, *MessageAdded, *DecisionRecorded, *QuestionOpened, *QuestionResolved,
		*CommandRan, *ToolUsed, *TaskTitled, *TaskFinished, *RestoreFinished:
		return true
	}
	return false
}
