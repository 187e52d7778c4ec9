package task

import (
	"context"
	"slices"
	"time"

	"cairn/internal/fault"
	"cairn/ledger"
)

// AddQuestion opens a question, outside any task if none is active.
func (s *Service) AddQuestion(ctx context.Context, text string) (Noted, error) {
	noted := Noted{Kind: KindQuestion}
	if err := requireText("question", text, MaxText); err != nil {
		return noted, err
	}
	err := s.write(ctx, creates, func(t *txn) error {
		info, err := t.taskOrNone()
		if err != nil {
			return err
		}
		noted.Number = t.nextQuestion(info)
		return t.add(&noted, info.ID, &ledger.QuestionOpened{OfTask: ledger.OfTask{Task: info.ID}, Question: text, Number: noted.Number})
	})
	return noted, err
}

// nextQuestion returns a number that no question has in any list that will show
// the new one. A question outside any task is in the list of every task.
func (t *txn) nextQuestion(info *taskInfo) int {
	last := max(info.Questions, t.noTask().Questions)
	if info.ID == ledger.NoTask {
		for _, other := range t.book.allTasks() {
			last = max(last, other.Questions)
		}
	}
	return last + 1
}

// Question is a question with its answer, if it has one.
type Question struct {
	Number   int           `json:"number"`
	Task     ledger.TaskID `json:"task"`
	Time     time.Time     `json:"time"`
	Question string        `json:"question"`
	Resolved bool          `json:"resolved"`
	Answer   string        `json:"answer"`
}

// QuestionList has the questions asked outside any task, then those of the task.
type QuestionList struct {
	Questions []Question `json:"questions"`
}

// questions returns those outside any task, then those of the chosen or active
// task. The task "none" chooses the former alone.
func (t *txn) questions() ([]Question, error) {
	owners := []*taskInfo{t.noTask()}
	if t.options.Task != string(ledger.NoTask) {
		info, err := t.activeTask()
		if err != nil {
			return nil, err
		} else if info != nil {
			owners = append(owners, info)
		}
	}
	list := []Question{}
	for _, info := range owners {
		tl, err := t.book.timeline(info)
		if err != nil {
			return nil, err
		}
		list = append(list, tl.questions()...)
	}
	return list, nil
}

func (tl *timeline) questions() (list []Question) {
	for i, line := range tl.lines {
		if tl.rewound[i] {
			continue
		}
		switch b := line.Body.(type) {
		case *ledger.QuestionOpened:
			list = append(list, Question{Number: b.Number, Task: tl.task.ID, Time: line.Time, Question: b.Question})
		case *ledger.QuestionResolved:
			// The text tells apart two questions that joined histories gave one number.
			if at := slices.IndexFunc(list, func(q Question) bool { return q.Number == b.Number && q.Question == b.Question && !q.Resolved }); at >= 0 {
				list[at].Resolved, list[at].Answer = true, b.Answer
			}
		}
	}
	return list
}

// Questions lists the questions, and warns of a number that two open ones share.
func (s *Service) Questions(ctx context.Context) (list QuestionList, err error) {
	err = s.read(ctx, func(t *txn) (err error) {
		list.Questions, err = t.questions()
		return err
	})
	open := map[int]Question{}
	for _, q := range unresolved(list.Questions) {
		if other, taken := open[q.Number]; taken && other.Task != q.Task {
			s.warn(errSharedNumber(other, q).Error())
		}
		open[q.Number] = q
	}
	return list, err
}

func unresolved(list []Question) []Question {
	return slices.DeleteFunc(slices.Clone(list), func(q Question) bool { return q.Resolved })
}

func errSharedNumber(outside, inTask Question) error {
	return fault.Usage.Errorf("two open questions have the number %d; answer %q with '--task %s', and %q with '--task %s'",
		outside.Number, headline(outside.Question, 60), outside.Task, headline(inTask.Question, 60), inTask.Task)
}

// Resolve answers a question.
func (s *Service) Resolve(ctx context.Context, number int, answer string) (Noted, error) {
	noted := Noted{Kind: KindAnswer, Number: number}
	if err := requireText("answer", answer, MaxText); err != nil {
		return noted, err
	}
	if !s.ws.Known() {
		return noted, errNoQuestion(number)
	}
	err := s.write(ctx, 0, func(t *txn) error {
		q, err := t.questionToAnswer(number)
		if err != nil {
			return err
		}
		return t.add(&noted, q.Task, &ledger.QuestionResolved{OfTask: ledger.OfTask{Task: q.Task}, Question: q.Question, Answer: answer, Number: number})
	})
	return noted, err
}

func errNoQuestion(number int) error {
	return fault.NotFound.Errorf("there is no question %d; 'cairn question list' shows the questions, and --task picks another task's", number)
}

// questionToAnswer returns the open question with a number. Several can have one
// number after an import, or in a ledger of cairn 0.1.0. It never picks among them silently.
func (t *txn) questionToAnswer(number int) (Question, error) {
	list, err := t.questions()
	if err != nil {
		return Question{}, err
	}
	list = slices.DeleteFunc(list, func(q Question) bool { return q.Number != number })
	if len(list) == 0 {
		return Question{}, errNoQuestion(number)
	}
	open, shared := unresolved(list), len(list) > 1
	if owner := list[len(list)-1].Task; t.options.Task != "" { // A chosen task's own question comes first.
		if own := slices.DeleteFunc(slices.Clone(open), func(q Question) bool { return q.Task != owner }); len(own) > 0 {
			open = own
		}
	}
	switch {
	case len(open) == 0:
		return Question{}, fault.Refused.Errorf("question %d is already resolved; to change the answer, ask it again with 'cairn question add'", number)
	case open[0].Task != open[len(open)-1].Task:
		return Question{}, errSharedNumber(open[0], open[len(open)-1])
	case shared:
		t.warnf("more than one question has the number %d; this answers %q", number, headline(open[0].Question, 60))
	}
	return open[0], nil
}
