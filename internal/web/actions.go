package web

import (
	"strconv"

	"cairn/derive"
	"cairn/internal/fault"
	"cairn/internal/knowledge"
	"cairn/internal/restore"
	"cairn/ledger"
)

type restoreInput struct {
	Checkpoint string `json:"checkpoint"`
	DryRun     bool   `json:"dry_run"`
	Rewind     bool   `json:"rewind"`
	// Confirmed is the number of entries that the dry run of a rewind listed.
	Confirmed *int `json:"confirmed"`
}

// restored is the result of a restore or an undo, together with the label of its target, which the result's
// own JSON leaves out.
type restored struct {
	restore.Result
	Target string `json:"label"`
}

func restoreCheckpoint(c call, in restoreInput) (restored, error) {
	if in.Checkpoint == "" { // A missing field is a malformed call, as a missing argument is on the command line.
		return restored{}, fault.Usage.Errorf(`a restore needs a checkpoint; give it as "checkpoint"`)
	}
	r, err := restore.Restore(c.ctx, c.Store, restore.Request{Checkpoint: in.Checkpoint, DryRun: in.DryRun, Rewind: in.Rewind, Confirmed: in.Confirmed})
	return restored{r, r.Label}, err
}

type undoInput struct {
	// Safety, if set, picks out the restore that the person means to take back.
	Safety ledger.CheckpointID `json:"safety"`
}

func undo(c call, in undoInput) (restored, error) {
	r, err := restore.Undo(c.ctx, c.Store, restore.UndoRequest{Safety: in.Safety})
	return restored{r, r.Label}, err
}

type enabledInput struct {
	Enabled *bool `json:"enabled"`
}

// setEnabled turns automatic checkpoints on or off for the workspace. It answers with the settings in
// force, which differ from the request if an environment variable overrides it.
func setEnabled(c call, in enabledInput) (settings, error) {
	if in.Enabled == nil {
		return settings{}, fault.Usage.Errorf(`the setting needs a value; give "enabled" as true or false`)
	}
	if err := c.Workspace().Set("enabled", strconv.FormatBool(*in.Enabled)); err != nil {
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
	return knowledge.Promote(c.ctx, c.Store, knowledge.Subject{ID: in.ID}, in.Class, in.Evidence)
}

type rejectInput struct {
	ID     string `json:"id"`
	Reason string `json:"reason"`
	By     string `json:"by"`
}

func reject(c call, in rejectInput) (derive.Reviewed, error) {
	return knowledge.Reject(c.ctx, c.Store, knowledge.Subject{ID: in.ID}, in.Reason, in.By)
}
