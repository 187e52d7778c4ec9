package task

import (
	"cmp"
	"context"
	"errors"
	"io"
	"os/exec"
	"time"

	"cairn/internal/fault"
	"cairn/internal/process"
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

func (t *txn) describe(info *taskInfo) Task {
	return Task{
		ID: info.ID, Title: info.Title, Status: cmp.Or(string(info.Outcome), "open"), Active: info.ID == t.book.Active,
		Checkpoints: info.Retained, Started: info.Started, Updated: info.Updated, Agent: info.Conversation.Agent, Transcript: info.Transcript,
	}
}

// List lists the tasks, oldest first.
type List struct {
	Tasks []Task `json:"tasks"`
}

// Tasks lists the tasks.
func (s *Service) Tasks(ctx context.Context) (List, error) {
	list := List{Tasks: []Task{}}
	err := s.read(ctx, func(t *txn) error {
		for _, info := range t.book.allTasks() {
			list.Tasks = append(list.Tasks, t.describe(info))
		}
		return nil
	})
	return list, err
}

// Turned is a task that was started, switched to or finished, with the checkpoint that this took.
type Turned struct {
	Task       ledger.TaskID        `json:"task"`
	Title      string               `json:"title"`
	Outcome    ledger.Outcome       `json:"outcome,omitempty"`
	Verify     *ledger.Verification `json:"verify,omitempty"`
	Checkpoint *Saved               `json:"checkpoint,omitempty"`
}

// Start begins a task with its initial checkpoint. transcript may be "".
func (s *Service) Start(ctx context.Context, title, transcript string) (turned Turned, err error) {
	if err := requireText("title", title, maxTitle); err != nil {
		return turned, err
	}
	if transcript != "" {
		if transcript, err = s.checkTranscript(transcript); err != nil {
			return turned, err
		}
	}
	err = s.write(ctx, creates|usesGit, func(t *txn) error {
		saved, err := t.checkpoint(nil, request{start: ledger.TaskStarted{Title: title}, transcript: transcript, announce: true})
		turned = Turned{Task: saved.Task, Title: title, Checkpoint: &saved}
		return err
	})
	return turned, err
}

// Switch makes a task the active one. It changes no file.
func (s *Service) Switch(ctx context.Context, id string) (turned Turned, err error) {
	err = s.write(ctx, usesGit, func(t *txn) error {
		info, err := t.findTask(id)
		if err != nil {
			return err
		} else if info.Outcome != "" {
			return errFinished(info)
		}
		turned = (Turned{Task: info.ID, Title: info.Title})
		if info.ID == t.book.Active {
			return nil
		}
		saved, err := t.checkpoint(info, request{cause: ledger.CauseOutside})
		if err != nil {
			return err
		}
		turned.Checkpoint = &saved
		return t.record(&ledger.TaskSwitched{OfTask: ledger.OfTask{Task: info.ID}})
	})
	return turned, err
}

// FinishRequest ends a task.
type FinishRequest struct {
	Outcome ledger.Outcome
	Reason  string
	// Verify is a shell command that must succeed. Its output goes to Output.
	Verify string
	Output io.Writer
}

// Finish takes a last checkpoint and ends the task. If the verification fails,
// the task stays open and the result has no outcome.
func (s *Service) Finish(ctx context.Context, r FinishRequest) (turned Turned, err error) {
	if err := cmp.Or(checkText("reason", r.Reason, MaxText), checkText("verification command", r.Verify, MaxText)); err != nil {
		return turned, err
	}
	err = s.read(ctx, func(t *txn) error {
		info, err := t.openTask()
		if err == nil && info == nil {
			return fault.NotFound.Errorf("no task is active; 'cairn task list' shows the tasks, and --task picks one")
		} else if err == nil {
			turned = Turned{Task: info.ID, Title: info.Title}
		}
		return err
	})
	if err == nil && r.Verify != "" {
		turned.Verify, err = s.verify(ctx, r) // without the lock: it may call cairn
	}
	if err != nil || turned.Verify != nil && turned.Verify.Exit != 0 {
		return turned, err
	}
	err = s.In(string(turned.Task)).write(ctx, usesGit, func(t *txn) error {
		info, err := t.openTask()
		if err != nil {
			return err
		}
		saved, err := t.checkpoint(info, request{cause: ledger.CauseSave})
		if err != nil {
			return err
		}
		turned.Outcome, turned.Checkpoint = r.Outcome, &saved
		return t.record(&ledger.TaskFinished{OfTask: ledger.OfTask{Task: info.ID}, Outcome: r.Outcome, Reason: r.Reason, Verify: turned.Verify})
	})
	return turned, err
}

func (s *Service) verify(ctx context.Context, r FinishRequest) (*ledger.Verification, error) {
	cmd := process.Shell(ctx, r.Verify)
	cmd.Dir, cmd.Stdout, cmd.Stderr = s.options.Dir, r.Output, r.Output
	began := time.Now()
	err := cmd.Run()
	if _, ran := errors.AsType[*exec.ExitError](err); ctx.Err() != nil || err != nil && !ran {
		return nil, cmp.Or(context.Cause(ctx), err)
	}
	return &ledger.Verification{Command: r.Verify, Exit: cmd.ProcessState.ExitCode(), Seconds: seconds(time.Since(began))}, nil
}

func seconds(d time.Duration) float64 { return float64(d.Milliseconds()) / 1000 }

// Delete takes a task out of sight. The next gc purges its files and messages.
// With dryRun it only describes the task.
func (s *Service) Delete(ctx context.Context, id string, dryRun bool) (task Task, err error) {
	err = s.write(ctx, 0, func(t *txn) error {
		info, err := t.findTask(id)
		if err != nil {
			return err
		}
		task = t.describe(info)
		if dryRun {
			return nil
		}
		tl, err := t.book.timeline(info)
		if err != nil {
			return err
		}
		// The list belongs to no task, so it outlasts the purge: other tasks' lines may name these ids.
		gone := &ledger.CheckpointsDropped{OfTask: ledger.OfTask{Task: ledger.NoTask}, IDs: idsOf(tl.checkpoints), Reason: "its task was deleted"}
		return t.note(gone, &ledger.TaskDeleted{OfTask: ledger.OfTask{Task: info.ID}})
	})
	return task, err
}

func idsOf(checkpoints []*checkpoint) []ledger.CheckpointID {
	ids := make([]ledger.CheckpointID, len(checkpoints))
	for i, c := range checkpoints {
		ids[i] = c.ID
	}
	return ids
}
