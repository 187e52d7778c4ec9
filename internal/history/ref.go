package history

import (
	"cairn/internal/store"
	"cairn/ledger"
)

// Ref names a checkpoint well enough for someone who is looking at any task.
type Ref struct {
	ID        ledger.CheckpointID `json:"id"`
	Number    int                 `json:"number"`
	Task      ledger.TaskID       `json:"task"`
	TaskTitle string              `json:"task_title"`
	// TaskGone is set if its task has been deleted.
	TaskGone bool `json:"task_gone,omitempty"`
}

// RefOf returns the name of a checkpoint, or nil for the zero base.
func RefOf(r *store.Reader, base ledger.Base) *Ref {
	if base.ID == "" {
		return nil
	}
	ref := &Ref{ID: base.ID, Number: base.Number, Task: base.Task, TaskGone: true}
	if task := r.Ledger.Task(base.Task); task != nil {
		ref.TaskTitle, ref.TaskGone = task.Title, task.Deleted
	}
	return ref
}
