package task

import (
	"context"
	"slices"

	"cairn/internal/fault"
	"cairn/internal/store"
	"cairn/internal/timeline"
	"cairn/internal/usertext"
	"cairn/ledger"
)

// AddQuestion opens a question in the active task, or outside any task if none is active.
func AddQuestion(ctx context.Context, s *store.Store, text string) (Noted, error) {
	noted := Noted{Kind: timeline.KindQuestion}
	if err := usertext.Require("question", text, usertext.Max); err != nil {
		return noted, err
	}
	err := s.Update(ctx, store.Create, func(t *store.Tx) error {
		task, err := taskOrNone(t)
		if err != nil {
			return err
		}
		noted.Number = nextQuestion(t.Reader, task)
		return appendEntry(t, &noted, task.ID, &ledger.QuestionOpened{OfTask: ledger.OfTask{Task: task.ID}, Question: text, Number: noted.Number})
	})
	return noted, err
}

// nextQuestion returns a number that no question has in any list that will show
// the new one. A question outside any task is in the list of every task.
func nextQuestion(t *store.Reader, task *timeline.Task) int {
	last := max(task.LastQuestion, outsideAnyTask(t).LastQuestion)
	if task.ID == ledger.NoTask {
		for _, other := range t.Ledger.Tasks() {
			last = max(last, other.LastQuestion)
		}
	}
	return last + 1
}

// QuestionList has the questions asked outside any task, then those of the
// task. Unless a task was chosen, the open ones of all other tasks follow.
type QuestionList struct {
	Questions []timeline.Question `json:"questions"`
	// Task is the chosen or active task, if there is one.
	Task ledger.TaskID `json:"task,omitempty"`
}

// openElsewhere returns the open questions that [readQuestions] leaves out. There are none if a task was chosen.
func openElsewhere(t *store.Reader) ([]timeline.Question, error) {
	if t.Options.Task != "" {
		return nil, nil
	}
	open, err := t.Ledger.OpenQuestions()
	return slices.DeleteFunc(open, func(q timeline.Question) bool { return q.Task == ledger.NoTask || q.Task == t.Ledger.Active }), err
}

// readQuestions returns the questions asked outside any task, then those of the
// chosen or active task. With "--task none" it returns only the first kind.
func readQuestions(t *store.Reader) ([]timeline.Question, error) {
	owners := []*timeline.Task{outsideAnyTask(t)}
	if t.Options.Task != string(ledger.NoTask) {
		task, err := t.ActiveTask()
		if err != nil {
			return nil, err
		} else if task != nil {
			owners = append(owners, task)
		}
	}
	list := []timeline.Question{}
	for _, task := range owners {
		tl, err := t.Ledger.Timeline(task)
		if err != nil {
			return nil, err
		}
		own, err := t.Ledger.Questions(tl)
		if err != nil {
			return nil, err
		}
		list = append(list, own...)
	}
	return list, nil
}

// Questions lists the questions, and warns of a number that two open ones share.
func Questions(ctx context.Context, s *store.Store) (list QuestionList, err error) {
	var others []timeline.Question
	err = s.View(ctx, 0, func(t *store.Reader) (err error) {
		if list.Questions, err = readQuestions(t); err != nil {
			return err
		}
		if task, _ := t.ActiveTask(); task != nil { // Only "--task none" can fail here, and it names no task.
			list.Task = task.ID
		}
		others, err = openElsewhere(t)
		return err
	})
	open := map[int]timeline.Question{}
	for _, q := range unresolved(list.Questions) {
		if other, taken := open[q.Number]; taken && other.Task != q.Task {
			s.Warn(errSharedNumber(other, q).Error())
		}
		open[q.Number] = q
	}
	list.Questions = append(list.Questions, others...)
	return list, err
}

func unresolved(list []timeline.Question) []timeline.Question {
	return slices.DeleteFunc(slices.Clone(list), func(q timeline.Question) bool { return q.Resolved })
}

func errSharedNumber(outside, inTask timeline.Question) error {
	return fault.Usage.Errorf("two open questions have the number %d; answer %q with '--task %s', and %q with '--task %s'",
		outside.Number, usertext.Headline(outside.Question, 60), outside.Task, usertext.Headline(inTask.Question, 60), inTask.Task)
}

// ResolveQuestion answers a question.
func ResolveQuestion(ctx context.Context, s *store.Store, number int, answer string) (Noted, error) {
	noted := Noted{Kind: timeline.KindAnswer, Number: number}
	if err := usertext.Require("answer", answer, usertext.Max); err != nil {
		return noted, err
	}
	if !s.Workspace().Known() {
		return noted, errNoQuestion(number)
	}
	err := s.Update(ctx, 0, func(t *store.Tx) error {
		q, err := questionToAnswer(t, number)
		if err != nil {
			return err
		}
		return appendEntry(t, &noted, q.Task, &ledger.QuestionResolved{OfTask: ledger.OfTask{Task: q.Task}, Question: q.Question, Answer: answer, Number: number})
	})
	return noted, err
}

func errNoQuestion(number int) error {
	return fault.NotFound.Errorf("there is no question %d; 'cairn question list' shows the questions, and --task picks another task's", number)
}

// questionToAnswer returns the open question with a number. Several questions can share a number after
// an import, or in a ledger that an older cairn wrote. It then either warns which one it picked, or refuses.
func questionToAnswer(t *store.Tx, number int) (timeline.Question, error) {
	list, err := readQuestions(t.Reader)
	if err != nil {
		return timeline.Question{}, err
	}
	list = slices.DeleteFunc(list, func(q timeline.Question) bool { return q.Number != number })
	if len(list) == 0 { // Another task's question is meant only if this task has none with the number.
		if list, err = openElsewhere(t.Reader); err != nil {
			return timeline.Question{}, err
		}
		list = slices.DeleteFunc(list, func(q timeline.Question) bool { return q.Number != number })
	}
	if len(list) == 0 {
		return timeline.Question{}, errNoQuestion(number)
	}
	open, shared := unresolved(list), len(list) > 1
	if t.Options.Task != "" {
		// The chosen task's own questions, which end the list, win over those outside any task.
		owner := list[len(list)-1].Task
		if own := slices.DeleteFunc(slices.Clone(open), func(q timeline.Question) bool { return q.Task != owner }); len(own) > 0 {
			open = own
		}
	}
	switch {
	case len(open) == 0:
		return timeline.Question{}, fault.Refused.Errorf("question %d is already resolved; to change the answer, ask it again with 'cairn question add'", number)
	case open[0].Task != open[len(open)-1].Task:
		return timeline.Question{}, errSharedNumber(open[0], open[len(open)-1])
	case shared:
		t.Warnf("more than one question has the number %d; this answers %q", number, usertext.Headline(open[0].Question, 60))
	}
	return open[0], nil
}
