package task

import (
	"cmp"
	"context"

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
