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
	// Number is the question's number, if the entry is a question or an answer.
	Number int `json:"number,omitempty"`
}

// AddMessage adds a message to the active task. If no task is active, it starts one.
func AddMessage(ctx context.Context, s *store.Store, role ledger.Role, text string) (noted Noted, err error) {
	if err := cmp.Or(usertext.Require("role", string(role), 64), usertext.Require("message", text, usertext.Max)); err != nil {
		return noted, err
	}
	err = s.Update(ctx, store.Create|store.UseGit, func(t *store.Tx) error {
		task, err := t.OpenTask()
		if err != nil {
			return err
		}
		noted.Kind = timeline.KindMessage
		if task == nil {
			saved, err := checkpoint.StartTask(t, ledger.TaskStarted{}, "", checkpoint.Options{})
			if err != nil {
				return err
			}
			task = t.Ledger.Task(saved.Task)
		}
		return appendEntry(t, &noted, task.ID, &ledger.MessageAdded{OfTask: ledger.OfTask{Task: task.ID}, Role: role, Text: text})
	})
	return noted, err
}

// appendEntry appends an entry of a task, and fills in where it went.
func appendEntry(t *store.Tx, noted *Noted, id ledger.TaskID, body ledger.Body) error {
	err := t.Append(body)
	noted.Task, noted.Episode = id, t.CurrentEpisode()
	return err
}

// taskOrNone returns the chosen or active task, or [outsideAnyTask] if there is neither.
func taskOrNone(t *store.Tx) (*timeline.Task, error) {
	task, err := t.OpenTask()
	if task == nil && err == nil {
		return outsideAnyTask(t.Reader), nil
	}
	return task, err
}

// outsideAnyTask returns the stand-in task that holds the entries made while no task was active.
func outsideAnyTask(t *store.Reader) *timeline.Task {
	return cmp.Or(t.Ledger.Task(ledger.NoTask), &timeline.Task{ID: ledger.NoTask})
}

// AddDecision adds a decision to the active task, or outside any task if none is active.
func AddDecision(ctx context.Context, s *store.Store, text, why string) (Noted, error) {
	noted := Noted{Kind: timeline.KindDecision}
	if err := cmp.Or(usertext.Require("decision", text, usertext.Max), usertext.Check("reason", why, usertext.Max)); err != nil {
		return noted, err
	}
	err := s.Update(ctx, store.Create, func(t *store.Tx) error {
		task, err := taskOrNone(t)
		if err != nil {
			return err
		}
		return appendEntry(t, &noted, task.ID, &ledger.DecisionRecorded{OfTask: ledger.OfTask{Task: task.ID}, Decision: text, Why: why})
	})
	return noted, err
}
