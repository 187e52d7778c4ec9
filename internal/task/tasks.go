// Package task starts, switches, finishes and deletes tasks, and adds to their timelines:
// messages, decisions, questions and the events of coding agents. It also lists them.
package task

import (
	"cmp"
	"context"
	"errors"
	"io"
	"os/exec"
	"slices"
	"time"

	"cairn/internal/checkpoint"
	"cairn/internal/english"
	"cairn/internal/fault"
	"cairn/internal/knowledge"
	"cairn/internal/mask"
	"cairn/internal/process"
	"cairn/internal/store"
	"cairn/internal/timeline"
	"cairn/internal/transcript"
	"cairn/internal/usertext"
	"cairn/ledger"
)

// Task describes a task.
type Task struct {
	ID    ledger.TaskID `json:"id"`
	Title string        `json:"title"`
	// Status is "open", or the outcome of a finished task.
	Status      string    `json:"status"`
	Active      bool      `json:"active"`
	Checkpoints int       `json:"checkpoints"`
	Started     time.Time `json:"started"`
	Updated     time.Time `json:"updated"`
	Agent       string    `json:"agent,omitempty"`
	Transcript  string    `json:"transcript,omitempty"`
}

// Describe sums a task up.
func Describe(t *store.Reader, task *timeline.Task) Task {
	return Task{
		ID: task.ID, Title: task.Title, Status: cmp.Or(string(task.Outcome), "open"), Active: task.ID == t.Ledger.Active,
		Checkpoints: task.Retained, Started: task.Started, Updated: task.Updated, Agent: task.Conversation.Agent, Transcript: task.Transcript,
	}
}

// List has the tasks that are not deleted, oldest first.
type List struct {
	Tasks []Task `json:"tasks"`
}

// ListTasks lists the tasks.
func ListTasks(ctx context.Context, s *store.Store) (List, error) {
	list := List{Tasks: []Task{}}
	err := s.View(ctx, 0, func(t *store.Reader) error {
		for _, task := range t.Ledger.Tasks() {
			list.Tasks = append(list.Tasks, Describe(t, task))
		}
		return nil
	})
	return list, err
}

// Change is a task that was started, switched to or finished, with the checkpoint that this took.
type Change struct {
	Task       ledger.TaskID        `json:"task"`
	Title      string               `json:"title"`
	Outcome    ledger.Outcome       `json:"outcome,omitempty"`
	Verify     *ledger.Verification `json:"verify,omitempty"`
	Checkpoint *checkpoint.Saved    `json:"checkpoint,omitempty"`
	// Related are the records that match the title of a task that was started.
	Related []knowledge.Listed `json:"related,omitempty"`
}

// Start begins a task with its initial checkpoint. transcriptPath may be "".
func Start(ctx context.Context, s *store.Store, title, transcriptPath string) (change Change, err error) {
	if err := usertext.Require("title", title, usertext.MaxTitle); err != nil {
		return change, err
	}
	if transcriptPath != "" {
		transcriptPath, err = transcript.Check(s, transcriptPath)
		if err != nil {
			return change, err
		}
	}
	err = s.Update(ctx, store.Create|store.UseGit, func(t *store.Tx) error {
		saved, err := checkpoint.StartTask(t, ledger.TaskStarted{Title: title}, transcriptPath, checkpoint.Options{Announce: true})
		change = Change{Task: saved.Task, Title: mask.Text(title), Checkpoint: &saved}
		return err
	})
	if err == nil {
		change.Related, _ = knowledge.Related(ctx, s, title) // The task has started, so records that cannot be read must not fail it.
	}
	return change, err
}

// Switch makes a task the active one. It changes no file.
func Switch(ctx context.Context, s *store.Store, id string) (change Change, err error) {
	err = s.Update(ctx, store.UseGit, func(t *store.Tx) error {
		task, err := t.FindTask(id)
		if err != nil {
			return err
		} else if task.Outcome != "" {
			return store.ErrFinished(task)
		}
		change = Change{Task: task.ID, Title: task.Title}
		if task.ID == t.Ledger.Active {
			return nil
		}
		saved, err := checkpoint.Take(t, task, checkpoint.Options{Cause: ledger.CauseOutside})
		if err != nil {
			return err
		}
		change.Checkpoint = &saved
		return t.Append(&ledger.TaskSwitched{OfTask: ledger.OfTask{Task: task.ID}})
	})
	return change, err
}

// FinishRequest ends a task.
type FinishRequest struct {
	Outcome ledger.Outcome
	Reason  string
	// Verify is a shell command that must succeed. Its output goes to Output.
	Verify string
	Output io.Writer
}

// Outcomes lists the ways in which a task can end.
func Outcomes() []ledger.Outcome {
	return []ledger.Outcome{ledger.Completed, ledger.Partial, ledger.Blocked, ledger.Failed, ledger.NoMatch}
}

func (r FinishRequest) validate() error {
	if !slices.Contains(Outcomes(), r.Outcome) {
		return fault.Usage.Errorf("the outcome cannot be %q; use one of %s", r.Outcome, english.Join(Outcomes(), ", "))
	}
	return cmp.Or(usertext.Check("reason", r.Reason, usertext.Max), usertext.Check("verification command", r.Verify, usertext.Max))
}

// Finish takes a last checkpoint and ends the task. If the verification fails,
// the task stays open and the result has no outcome.
func Finish(ctx context.Context, s *store.Store, r FinishRequest) (change Change, err error) {
	if err := r.validate(); err != nil {
		return change, err
	}
	err = s.View(ctx, 0, func(t *store.Reader) error {
		task, err := t.OpenTask()
		if err != nil {
			return err
		}
		if task == nil {
			return fault.NotFound.Errorf("no task is active; 'cairn task list' shows the tasks, and --task picks one")
		}
		change = Change{Task: task.ID, Title: task.Title}
		return nil
	})
	if err != nil {
		return change, err
	}
	if r.Verify != "" {
		if unwritable := s.Workspace().Unwritable(); unwritable != nil { // The result could not be stored, so nothing is run.
			return change, &fault.Error{Code: fault.Failed, Err: unwritable}
		}
		// The command runs without the lock, because it may itself call cairn.
		change.Verify, err = verify(ctx, s, r)
		if err != nil || change.Verify.Exit != 0 {
			return change, err
		}
	}
	// The task is chosen by its id, because another one may have become active meanwhile.
	err = s.In(string(change.Task)).Update(ctx, store.UseGit, func(t *store.Tx) error {
		task, err := t.OpenTask()
		if err != nil {
			return err
		}
		saved, err := checkpoint.Take(t, task, checkpoint.Options{Cause: ledger.CauseSave})
		if err != nil {
			return err
		}
		change.Outcome, change.Checkpoint = r.Outcome, &saved
		return t.Append(&ledger.TaskFinished{OfTask: ledger.OfTask{Task: task.ID}, Outcome: r.Outcome, Reason: r.Reason, Verify: change.Verify})
	})
	return change, err
}

// verify runs the verification command. A command that runs and fails is a result, not an error.
func verify(ctx context.Context, s *store.Store, r FinishRequest) (*ledger.Verification, error) {
	cmd := process.Shell(ctx, r.Verify)
	cmd.Dir, cmd.Stdout, cmd.Stderr = s.Options().Dir, r.Output, r.Output
	began := time.Now()
	err := cmd.Run()
	if _, ran := errors.AsType[*exec.ExitError](err); ctx.Err() != nil || err != nil && !ran {
		return nil, cmp.Or(context.Cause(ctx), err)
	}
	return &ledger.Verification{Command: r.Verify, Exit: cmd.ProcessState.ExitCode(), Seconds: process.Seconds(time.Since(began))}, nil
}

// Delete takes a task out of sight. The next gc purges its files and messages.
// With dryRun it only describes the task.
func Delete(ctx context.Context, s *store.Store, id string, dryRun bool) (deleted Task, err error) {
	err = s.Update(ctx, 0, func(t *store.Tx) error {
		task, err := t.FindTask(id)
		if err != nil {
			return err
		}
		deleted = Describe(t.Reader, task)
		if dryRun {
			return nil
		}
		tl, err := t.Ledger.Timeline(task)
		if err != nil {
			return err
		}
		// This line belongs to no task, so that it stays when gc purges the task's own lines.
		// Other tasks' lines may name these checkpoints, and must still learn that they are gone.
		gone := &ledger.CheckpointsDropped{OfTask: ledger.OfTask{Task: ledger.NoTask}, IDs: idsOf(tl.Checkpoints), Reason: "its task was deleted"}
		return t.AppendUpkeep(gone, &ledger.TaskDeleted{OfTask: ledger.OfTask{Task: task.ID}})
	})
	return deleted, err
}

func idsOf(checkpoints []*timeline.Checkpoint) []ledger.CheckpointID {
	ids := make([]ledger.CheckpointID, len(checkpoints))
	for i, c := range checkpoints {
		ids[i] = c.ID
	}
	return ids
}

// ShownID returns the whole id of the task whose id contains part. If part is "", it returns the id of the shown task.
func ShownID(ctx context.Context, s *store.Store, part string) (id ledger.TaskID, err error) {
	if part != "" {
		s = s.In(part)
	}
	err = s.View(ctx, 0, func(t *store.Reader) error {
		task, err := t.ShownTask()
		if err == nil {
			id = task.ID
		}
		return err
	})
	return id, err
}
