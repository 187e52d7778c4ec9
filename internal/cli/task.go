package cli

import (
	"fmt"

	"cairn/internal/english"
	"cairn/internal/render"
	"cairn/internal/task"
	"cairn/ledger"
)

type taskCmd struct {
	Start  taskStartCmd  `cmd:"" help:"Start a task with its initial checkpoint."`
	Finish taskFinishCmd `cmd:"" help:"End the task with an outcome."`
	List   taskListCmd   `cmd:"" help:"List the tasks."`
	Switch taskSwitchCmd `cmd:"" help:"Make another task the active one."`
	Delete taskDeleteCmd `cmd:"" help:"Delete a task with its checkpoints and messages."`
	Export taskExportCmd `cmd:"" help:"Write a task to one file."`
	Import taskImportCmd `cmd:"" help:"Add a task from an exported file."`
}

func (a *app) reportTaskChange(verb string, change task.Change, err error) error {
	if err != nil {
		return err
	}
	if change.Checkpoint != nil {
		a.warnSkipped(change.Checkpoint.Skipped)
		a.warnLeftOut(change.Checkpoint.News)
	}
	return report(a, change, string(change.Task), func(p render.Printer, t task.Change) { p.TaskChanged(verb, t) })
}

type taskStartCmd struct {
	Title      string `arg:"" help:"What the task is about."`
	Transcript string `placeholder:"FILE" help:"An append-only conversation file, which a rewind cuts back." predictor:"file"`
}

func (*taskStartCmd) Help() string {
	return "The new task becomes the active one, and the earlier one stays open."
}

func (*taskStartCmd) Examples() []string {
	return []string{`cairn task start "Move to the new parser"`}
}

func (c *taskStartCmd) Run(a *app) error {
	s, err := a.open()
	if err != nil {
		return err
	}
	change, err := task.Start(a.ctx, s, c.Title, c.Transcript)
	return a.reportTaskChange("Started task", change, err)
}

type taskFinishCmd struct {
	Outcome ledger.Outcome `required:"" enum:"${outcomes}" placeholder:"OUTCOME" help:"One of completed, partial, blocked, failed or no_match."`
	Reason  string         `placeholder:"TEXT" help:"Why it ended so."`
	Verify  string         `placeholder:"CMD" help:"A shell command that must succeed; otherwise the task stays open (exit 1)."`
}

func (*taskFinishCmd) Help() string { return "Unsaved changes go into a last checkpoint." }

func (*taskFinishCmd) Examples() []string {
	return []string{`cairn task finish --outcome completed --verify "make test"`, `cairn task finish --outcome blocked --reason "needs the v2 API"`}
}

func (c *taskFinishCmd) Run(a *app) error {
	s, err := a.open()
	if err != nil {
		return err
	}
	change, err := task.Finish(a.ctx, s, task.FinishRequest{Outcome: c.Outcome, Reason: c.Reason, Verify: c.Verify, Output: a.Err})
	if err != nil || change.Outcome != "" {
		return a.reportTaskChange("Finished task", change, err)
	}
	a.notify.fail(fmt.Sprintf("the verification failed (exit %d), so task %s stays open; mend that and finish it again", change.Verify.Exit, change.Task))
	if err := show(a, change, func(render.Printer, task.Change) {}); err != nil {
		return err
	}
	return errNo
}

type taskListCmd struct{}

func (*taskListCmd) Examples() []string { return []string{"cairn task list"} }

func (*taskListCmd) Run(a *app) error {
	s, err := a.open()
	if err != nil {
		return err
	}
	list, err := task.ListTasks(a.ctx, s)
	if err != nil {
		return err
	}
	return show(a, list, render.Printer.Tasks)
}

type taskSwitchCmd struct {
	ID string `arg:"" name:"task" help:"The task's id, or a unique part of it." predictor:"task"`
}

func (*taskSwitchCmd) Help() string {
	return "No file changes. What happened in the meantime becomes a checkpoint that is marked as outside the task."
}

func (*taskSwitchCmd) Examples() []string { return []string{"cairn task switch ab12"} }

func (c *taskSwitchCmd) Run(a *app) error {
	s, err := a.open()
	if err != nil {
		return err
	}
	change, err := task.Switch(a.ctx, s, c.ID)
	return a.reportTaskChange("Switched to task", change, err)
}

type taskDeleteCmd struct {
	ID  string `arg:"" name:"task" help:"The task's id, or a unique part of it." predictor:"task"`
	Yes bool   `short:"y" help:"Delete without asking."`
}

func (*taskDeleteCmd) Help() string {
	return "This cannot be undone. No file of the workspace changes. The next 'cairn gc' purges the task from the disk."
}

func (*taskDeleteCmd) Examples() []string {
	return []string{"cairn task delete ab12 --yes && cairn gc"}
}

func (c *taskDeleteCmd) Run(a *app) error {
	s, err := a.open()
	if err != nil {
		return err
	}
	doomed, err := task.Delete(a.ctx, s, c.ID, true)
	if err == nil && !c.Yes {
		err = a.confirm("deleting a task cannot be undone", "Delete this task for good?", func(p render.Printer) { p.Tasks(task.List{Tasks: []task.Task{doomed}}) })
	}
	if err == nil {
		doomed, err = task.Delete(a.ctx, s, string(doomed.ID), false)
	}
	if err != nil {
		return err
	}
	return report(a, doomed, "", func(p render.Printer, t task.Task) {
		p.Linef("Deleted task %s with %s. 'cairn gc' purges it from the disk.", t.ID, english.Count(t.Checkpoints, "checkpoint"))
	})
}
