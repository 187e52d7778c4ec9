package web

import (
	"strconv"

	"cairn/derive"
	"cairn/internal/fault"
	"cairn/internal/task"
	"cairn/ledger"
)

type restoreInput struct {
	Checkpoint string `json:"checkpoint"`
	DryRun     bool   `json:"dry_run"`
	Rewind     bool   `json:"rewind"`
	// Confirmed is the number of entries that the dry run of a rewind listed.
	Confirmed *int `json:"confirmed"`
}

// restored adds the words that name the target.
type restored struct {
	task.Restored
	Target string `json:"label"`
}

func restore(c call, in restoreInput) (restored, error) {
	if in.Checkpoint == "" {
		return restored{}, fault.Usage.Errorf(`a restore needs a checkpoint; give it as "checkpoint"`)
	}
	if in.Rewind && !in.DryRun && in.Confirmed == nil {
		return restored{}, fault.Refused.Errorf(`a rewind must be confirmed; send the number of entries that its dry run lists as "confirmed"`)
	}
	r, err := c.Restore(c.ctx, task.RestoreRequest{Checkpoint: in.Checkpoint, DryRun: in.DryRun, Rewind: in.Rewind, Confirmed: in.Confirmed})
	return restored{r, r.Label}, err
}

type undoInput struct {
	// Safety, if set, picks out the restore that the person means to take back.
	Safety ledger.CheckpointID `json:"safety"`
}

func undo(c call, in undoInput) (restored, error) {
	r, err := c.Undo(c.ctx, task.UndoRequest{Safety: in.Safety})
	return restored{r, r.Label}, err
}

type enabledInput struct {
	Enabled *bool `json:"enabled"`
}

// setEnabled answers with the settings in force, where the environment may have the last word.
func setEnabled(c call, in enabledInput) (settings, error) {
	if in.Enabled == nil {
		return settings{}, fault.Usage.Errorf(`the setting needs a value; give "enabled" as true or false`)
	}
	if err := c.Workspace().Create(); err != nil {
		return settings{}, err
	}
	if err := c.Workspace().Settings().Set("enabled", strconv.FormatBool(*in.Enabled)); err != nil {
		return settings{}, err
	}
	err := c.Reload()
	return c.settings(), err
}

type promoteInput struct {
	ID       string       `json:"id"`
	Class    derive.Class `json:"class"`
	Evidence string       `json:"evidence"`
}

func promote(c call, in promoteInput) (derive.Reviewed, error) {
	return c.Promote(c.ctx, in.ID, in.Class, in.Evidence)
}

type rejectInput struct {
	ID     string `json:"id"`
	Reason string `json:"reason"`
	By     string `json:"by"`
}

func reject(c call, in rejectInput) (derive.Reviewed, error) {
	return c.Reject(c.ctx, in.ID, in.Reason, in.By)
}
