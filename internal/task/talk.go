package task

import (
	"cmp"
	"context"

	"cairn/internal/checkpoint"
	"cairn/internal/store"
	"cairn/internal/timeline"
	"cairn/internal/usertext"
	"cairn/ledger"
)

// Noted is an entry that was added to a timeline.
type Noted struct {
	Kind    timeline.Kind    `json:"kind"`
	Task    ledger.TaskID    `json:"task"`
	Episode ledger.EpisodeID `json:"episode"`
	// Number is a question's.
	Number int `json:"number,omitempty"`
}

// AddMessage adds a message to the task, which it starts if none is active.
func AddMessage(ctx context.Context, s *store.Store, role ledger.Role, text string) (noted Noted, err error) {
	if err := cmp.Or(usertext.Require("role", string(role), 64), usertext.Require("message", text, usertext.Max)); err != nil {
		return noted, err
	}
	err = s.Update(ctx, store.Create|store.UseGit, func(t *store.Tx) error {
		info, err := t.OpenTask()
		if err != nil {
			return err
		}
		noted.Kind = timeline.KindMessage
		if info == nil {
			saved, err := checkpoint.StartTask(t, ledger.TaskStarted{}, "", checkpoint.Options{})
			if err != nil {
				return err
			}
			info = t.Ledger.Task(saved.Task)
		}
		return add(t, &noted, info.ID, &ledger.MessageAdded{OfTask: ledger.OfTask{Task: info.ID}, Role: role, Text: text})
	})
	return noted, err
}

func add(t *store.Tx, noted *Noted, task ledger.TaskID, body ledger.Body) error {
	err := t.Append(body)
	noted.Task, noted.Episode = task, t.CurrentEpisode()
	return err
}

// taskOrNone returns the open task, or the stand-in for entries outside any.
func taskOrNone(t *store.Tx) (*timeline.Task, error) {
	info, err := t.OpenTask()
	if info == nil && err == nil {
		return noTask(t.Reader), nil
	}
	return info, err
}

func noTask(t *store.Reader) *timeline.Task {
	return cmp.Or(t.Ledger.Task(ledger.NoTask), &timeline.Task{ID: ledger.NoTask})
}

// AddDecision records a decision, outside any task if none is active.
func AddDecision(ctx context.Context, s *store.Store, text, why string) (Noted, error) {
	noted := Noted{Kind: timeline.KindDecision}
	if err := cmp.Or(usertext.Require("decision", text, usertext.Max), usertext.Check("reason", why, usertext.Max)); err != nil {
		return noted, err
	}
	err := s.Update(ctx, store.Create, func(t *store.Tx) error {
		info, err := taskOrNone(t)
		if err != nil {
			return err
		}
		return add(t, &noted, info.ID, &ledger.DecisionRecorded{OfTask: ledger.OfTask{Task: info.ID}, Decision: text, Why: why})
	})
	return noted, err
}
