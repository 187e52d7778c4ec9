package task

import (
	"cmp"
	"context"
	"slices"
	"time"

	"cairn/internal/fault"
	"cairn/ledger"
)

// Noted is an entry that was added to a timeline.
type Noted struct {
	Kind    Kind             `json:"kind"`
	Task    ledger.TaskID    `json:"task"`
	Episode ledger.EpisodeID `json:"episode"`
	// Number is a question's.
	Number int `json:"number,omitempty"`
}

// AddMessage adds a message to the task, which it starts if none is active.
func (s *Service) AddMessage(ctx context.Context, role ledger.Role, text string) (noted Noted, err error) {
	if err := cmp.Or(requireText("role", string(role), 64), requireText("message", text, MaxText)); err != nil {
		return noted, err
	}
	err = s.write(ctx, creates|usesGit, func(t *txn) error {
		info, err := t.openTask()
		if err != nil {
			return err
		}
		noted.Kind = KindMessage
		if info == nil {
			saved, err := t.checkpoint(nil, request{})
			if err != nil {
				return err
			}
			info = t.book.task(saved.Task)
		}
		return t.add(&noted, info.ID, &ledger.MessageAdded{OfTask: ledger.OfTask{Task: info.ID}, Role: role, Text: text})
	})
	return noted, err
}

func (t *txn) add(noted *Noted, task ledger.TaskID, body ledger.Body) error {
	err := t.record(body)
	noted.Task, noted.Episode = task, t.currentEpisode()
	return err
}

// taskOrNone returns the open task, or the stand-in for entries outside any.
func (t *txn) taskOrNone() (*taskInfo, error) {
	info, err := t.openTask()
	if info == nil && err == nil {
		return t.noTask(), nil
	}
	return info, err
}

func (t *txn) noTask() *taskInfo {
	return cmp.Or(t.book.task(ledger.NoTask), &taskInfo{ID: ledger.NoTask})
}

// AddDecision records a decision, outside any task if none is active.
func (s *Service) AddDecision(ctx context.Context, text, why string) (Noted, error) {
	noted := Noted{Kind: KindDecision}
	if err := cmp.Or(requireText("decision", text, MaxText), checkText("reason", why, MaxText)); err != nil {
		return noted, err
	}
	err := s.write(ctx, creates, func(t *txn) error {
		info, err := t.taskOrNone()
		if err != nil {
			return err
		}
		return t.add(&noted, info.ID, &ledger.DecisionRecorded{OfTask: ledger.OfTask{Task: info.ID}, Decision: text, Why: why})
	})
	return noted, err
}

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
		// The list shows questions outside tasks too, so their numbers are passed over.
		noted.Number = max(info.Questions, t.noTask().Questions) + 1
		return t.add(&noted, info.ID, &ledger.QuestionOpened{OfTask: ledger.OfTask{Task: info.ID}, Question: text, Number: noted.Number})
	})
	return noted, err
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

func (t *txn) questions() ([]Question, error) {
	info, err := t.activeTask()
	list := []Question{}
	for _, info := range []*taskInfo{t.noTask(), info} {
		if info == nil || err != nil {
			break
		}
		var tl *timeline
		if tl, err = t.book.timeline(info); err != nil {
			break
		}
		at := map[int]int{}
		for i, line := range tl.lines {
			if b, ok := line.Body.(*ledger.QuestionOpened); ok && !tl.rewound[i] {
				at[b.Number], list = len(list), append(list, Question{Number: b.Number, Task: info.ID, Time: line.Time, Question: b.Question})
			} else if b, ok := line.Body.(*ledger.QuestionResolved); ok && !tl.rewound[i] {
				if j, asked := at[b.Number]; asked {
					list[j].Resolved, list[j].Answer = true, b.Answer
				}
			}
		}
	}
	return list, err
}

// Questions lists the questions.
func (s *Service) Questions(ctx context.Context) (list QuestionList, err error) {
	err = s.read(ctx, func(t *txn) (err error) {
		list.Questions, err = t.questions()
		return err
	})
	return list, err
}

// Resolve answers a question.
func (s *Service) Resolve(ctx context.Context, number int, answer string) (Noted, error) {
	noted := Noted{Kind: KindAnswer, Number: number}
	if err := requireText("answer", answer, MaxText); err != nil {
		return noted, err
	}
	missing := fault.NotFound.Errorf("there is no question %d; 'cairn question list' shows the questions, and --task picks another task's", number)
	if !s.ws.Known() {
		return noted, missing
	}
	err := s.write(ctx, 0, func(t *txn) error {
		list, err := t.questions()
		if err != nil {
			return err
		}
		for _, q := range slices.Backward(list) {
			if q.Number == number && !q.Resolved {
				return t.add(&noted, q.Task, &ledger.QuestionResolved{OfTask: ledger.OfTask{Task: q.Task}, Question: q.Question, Answer: answer, Number: number})
			} else if q.Number == number {
				missing = fault.Refused.Errorf("question %d is already resolved; to change the answer, ask it again with 'cairn question add'", number)
			}
		}
		return missing
	})
	return noted, err
}
