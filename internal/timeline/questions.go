package timeline

import (
	"slices"
	"time"

	"cairn/internal/mask"
	"cairn/ledger"
)

// Question is a question with its answer, if it has one.
type Question struct {
	Number   int           `json:"number"`
	Task     ledger.TaskID `json:"task"`
	Time     time.Time     `json:"time"`
	Question string        `json:"question"`
	Resolved bool          `json:"resolved"`
	Answer   string        `json:"answer"`
}

// Questions lists a task's questions that are not rewound, each with its answer.
func (l *Ledger) Questions(tl *Timeline) (list []Question, err error) {
	for i, short := range tl.Lines {
		_, asks := short.Gist.(*ledger.QuestionOpened)
		_, answers := short.Gist.(*ledger.QuestionResolved)
		if tl.Rewound[i] || !asks && !answers {
			continue
		}
		line, err := l.Whole(short)
		if err != nil {
			return nil, err
		}
		switch b := line.Body.(type) {
		case *ledger.QuestionOpened:
			list = append(list, Question{Number: b.Number, Task: tl.Task.ID, Time: line.Time, Question: b.Question})
		case *ledger.QuestionResolved:
			// After two histories are joined, two questions can have the same number, so the text must match too.
			// An answer repeats its question with credentials masked, even if an earlier version stored the question with them.
			asked := func(q Question) bool {
				return q.Number == b.Number && !q.Resolved && (q.Question == b.Question || mask.Text(q.Question) == b.Question)
			}
			if at := slices.IndexFunc(list, asked); at >= 0 {
				list[at].Resolved, list[at].Answer = true, b.Answer
			}
		}
	}
	return list, nil
}

// OpenQuestions returns the unanswered questions of every task, finished or not, and those outside any task, oldest first.
func (l *Ledger) OpenQuestions() ([]Question, error) {
	var open []Question
	for _, task := range append(l.Tasks(), l.Task(ledger.NoTask)) {
		if task == nil || task.LastQuestion == 0 {
			continue
		}
		tl, err := l.timelineOfQuestions(task)
		if err != nil {
			return nil, err
		}
		all, err := l.Questions(tl)
		if err != nil {
			return nil, err
		}
		open = append(open, slices.DeleteFunc(all, func(q Question) bool { return q.Resolved })...)
	}
	slices.SortStableFunc(open, func(a, b Question) int { return a.Time.Compare(b.Time) })
	return open, nil
}

// timelineOfQuestions returns a timeline that has at least a task's questions and answers.
func (l *Ledger) timelineOfQuestions(task *Task) (*Timeline, error) {
	if task.EverRewound { // Only all of its lines tell which questions are rewound.
		return l.Timeline(task)
	}
	lines, err := l.Search(task.Spans, `"question.`)
	return New(task, slices.DeleteFunc(lines, func(line ledger.Line) bool { return line.Task() != task.ID })), err
}
