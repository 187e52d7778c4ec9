// Package restore changes the workspace's files: restore, rewind, revert, rollback, undo, and the visits of a bisect.
//
// Each of these describes an operation and hands it to carryOut in change.go. That
// makes a plan, takes the safety checkpoint, applies the plan, and appends the outcome to the ledger.
// [Into] is the exception: it writes a checkpoint into another folder, so it needs none of that.
// A rewind that keeps the files needs no plan, and takes the shorter way in rewind_alone.go.
package restore

import (
	"context"
	"fmt"
	"slices"

	"cairn/internal/checkpoint"
	"cairn/internal/fault"
	"cairn/internal/store"
	"cairn/internal/timeline"
	"cairn/ledger"
	"cairn/shadow"
)

// Request asks for a restore.
type Request struct {
	// Checkpoint may be "" only with Choose, and then means the current one.
	Checkpoint string
	// Paths are relative to the workspace.
	Paths  []string
	DryRun bool
	// Rewind also takes what came after the checkpoint out of the timeline.
	Rewind bool
	// KeepFiles limits a rewind to the timeline and the conversation.
	KeepFiles bool
	// Shown, if set, is the digest of the dry run that someone has agreed to.
	Shown Digest
	// A rewind must be confirmed, by Shown or in one of two other ways. Confirmed is the number of
	// entries that its dry run showed to someone. Yes goes ahead whatever leaves the timeline.
	Confirmed *int
	// ShortTexts saves memory for a caller that prints a report. The messages in [Result.Rewound]
	// then have only the start of their texts, and none unless it is a dry run.
	ShortTexts bool
	// CountOnly leaves [Result.Rewound] empty, for a caller that reads those entries piece by piece.
	CountOnly bool
	Yes       bool
	// Choose, if set, lets someone pick the changes hunk by hunk.
	Choose Chooser
}

// NeedsConfirmation reports whether the request will be refused unless someone confirms it first.
func (r Request) NeedsConfirmation() bool {
	return r.Rewind && !r.DryRun && !r.Yes && r.Confirmed == nil && r.Shown == "" && r.Choose == nil
}

func (r Request) validate() error {
	if r.KeepFiles && !r.Rewind {
		return fault.Usage.Errorf("--keep-files rewinds the timeline and the conversation alone, so it needs --rewind; add that, or leave out --keep-files to restore the files")
	}
	if r.Rewind && len(r.Paths) > 0 {
		return fault.Usage.Errorf("--rewind takes the whole task back, so it takes no paths; leave out one or the other")
	}
	if r.Rewind && r.Choose != nil {
		return fault.Usage.Errorf("--rewind takes the whole task back, so there are no hunks to choose; leave out --rewind or -p")
	}
	if r.NeedsConfirmation() {
		return fault.Refused.Errorf(`a rewind must be confirmed; send the number of entries that its dry run lists as "confirmed"`)
	}
	return nil
}

// Result is the outcome of a restore, rewind, revert or undo.
type Result struct {
	Action ledger.Action `json:"action"`
	// Restored is the checkpoint that the files came from. For a revert, it is the checkpoint of the result.
	Restored ledger.CheckpointID `json:"restored"`
	// Safety is the checkpoint that an undo returns to. A dry run has none.
	Safety ledger.CheckpointID `json:"safety"`
	Task   ledger.TaskID       `json:"task"`
	checkpoint.Changes
	// Kept lists what stays although the checkpoint does not have it, or does not have it like that.
	Kept []checkpoint.Skipped `json:"kept"`
	// NotRestored lists what is not as it was when the checkpoint was taken, although the operation covers it.
	NotRestored []checkpoint.Skipped `json:"not_restored"`
	// Uncertain lists the files of a reverted turn whose changes may not have been the agent's.
	Uncertain []checkpoint.Path `json:"uncertain,omitempty"`
	// LaterSaves are the checkpoints whose work an undo takes out of the workspace too.
	LaterSaves []ledger.CheckpointID `json:"later_saves,omitempty"`
	// Deletions lists files that are still missing, if the operation was probably meant to bring them back.
	Deletions []checkpoint.Deletion `json:"deletions,omitempty"`
	// Warnings are about what the operation does not change: the project's repository, and what a model remembers.
	Warnings []string `json:"warnings,omitempty"`
	// Rewound has the entries that a rewind takes out of the timeline.
	Rewound []timeline.Entry `json:"rewound,omitempty"`
	// Notes say what else happened, and what to do about it.
	Notes  []string `json:"notes,omitempty"`
	DryRun bool     `json:"dry_run"`
	// To is the folder that the checkpoint was written into, if that is not the workspace.
	To string `json:"to,omitempty"`

	// NoneOffered and NoneChosen say why a choice of hunks has changed nothing. There is no safety checkpoint then.
	NoneOffered bool `json:"-"`
	NoneChosen  bool `json:"-"`
	// LaterSavesNote is the one of Notes that is about LaterSaves.
	LaterSavesNote string `json:"-"`
	// Label and SafetyLabel name the target and the safety checkpoint for people.
	Label       string `json:"-"`
	SafetyLabel string `json:"-"`

	// Digest lets a later request insist on what this dry run has found.
	Digest Digest `json:"-"`
	// Target is the checkpoint that was restored, or the last one whose step was reverted.
	Target ledger.Base `json:"-"`
	// Unsaved is set if the workspace had changed since the last save or restore. SavedAs holds it as it was, unless this is a dry run.
	Unsaved bool        `json:"-"`
	SavedAs ledger.Base `json:"-"`
	// Leaving counts the entries that a rewind takes out of the timeline.
	Leaving int `json:"-"`

	// State is the workspace afterwards. A dry run has none.
	State *shadow.State `json:"-"`
}

// Restore makes the workspace, or the given paths in it, match a checkpoint.
// Unsaved work goes into a safety checkpoint first, so that [Undo] can bring it back.
func Restore(ctx context.Context, s *store.Store, r Request) (out Result, err error) {
	if err := r.validate(); err != nil {
		return out, err
	}
	if slices.Contains(r.Paths, "") {
		r.Paths = nil // "" is the workspace itself.
	}
	describe := func(t *store.Tx) (operation, error) {
		resolve := t.Resolve
		if r.Choose != nil {
			resolve = t.ResolveOrCurrent
		}
		target, tl, err := resolve(r.Checkpoint)
		return operation{action: ledger.ActionRestore, target: target, timeline: tl, paths: r.Paths, partial: len(r.Paths) > 0, keepFiles: r.KeepFiles, dryRun: r.DryRun, shown: r.Shown}, err
	}
	if r.Choose != nil {
		return pick(ctx, s, describe, r.Choose)
	}
	err = s.Update(ctx, store.UseGit, func(t *store.Tx) error {
		op, err := describe(t)
		if err != nil {
			return err
		}
		var leaving []timeline.Entry
		var count int
		if r.Rewind {
			if leaving, count, err = prepareRewind(t, &op, r); err != nil {
				return err
			}
		}
		out, err = carryOut(t, op)
		out.Rewound, out.Leaving = leaving, count
		switch {
		case fault.CodeOf(err) == fault.NotFound:
			return checkpoint.WithDeletions(t.Reader, err)
		case err == nil && !op.keepFiles && op.target == op.timeline.Latest(0):
			// The latest checkpoint may be the very one that saved an accidental deletion.
			out.Deletions = checkpoint.RecentDeletions(t.Reader)
		}
		return err
	})
	return out, err
}

// RollBack returns the workspace to the checkpoint from before a failed command, and appends that to the command's task.
func RollBack(t *store.Tx, task *timeline.Task, before ledger.CheckpointID) (Result, error) {
	target, tl, err := t.Resolve(string(before))
	if err != nil {
		return Result{}, err
	}
	out, err := carryOut(t, operation{action: ledger.ActionRollback, target: target, timeline: tl, task: task})
	if err != nil {
		return out, fmt.Errorf("the command's changes were not rolled back: %w", t.Explain(err))
	}
	return out, nil
}
