package web

import (
	"slices"

	"cairn/internal/fault"
	"cairn/internal/history"
	"cairn/internal/patch"
	"cairn/internal/restore"
	"cairn/internal/store"
	"cairn/internal/usertext"
	"cairn/ledger"
)

// consent is the part of a request that previews an action, or agrees to a preview.
type consent struct {
	DryRun bool `json:"dry_run"`
	// Shown is the digest of the preview. The action is refused if it would now do anything else.
	Shown restore.Digest `json:"shown"`
}

// restored is the result of a restore, revert or undo, together with what the result's own JSON leaves out.
type restored struct {
	restore.Result
	Label  string         `json:"label"`
	Digest restore.Digest `json:"digest"`
	Target *history.Ref   `json:"target"`
	// Unsaved is set if there was unsaved work. SavedAs is the checkpoint that holds it, unless this is a dry run.
	Unsaved bool         `json:"unsaved"`
	SavedAs *history.Ref `json:"saved_as"`
	Leaving int          `json:"leaving"`
	// Later describes the newest few of the result's later saves.
	Later []laterSave `json:"later"`
	// Undo is the operation that an undo would now take back.
	Undo *undoable `json:"undo"`
}

type laterSave struct {
	Checkpoint *history.Ref `json:"checkpoint"`
	Message    string       `json:"message"`
}

// report describes the outcome of an operation.
func (c call) report(r restore.Result, err error) (restored, error) {
	out := restored{Result: r, Label: r.Label, Digest: r.Digest, Unsaved: r.Unsaved, Leaving: r.Leaving, Later: []laterSave{}}
	if err != nil {
		return out, err
	}
	if c.fromPage { // The page lists the later saves itself.
		out.Notes = slices.DeleteFunc(out.Notes, func(note string) bool { return note == r.LaterSavesNote })
		for i, note := range out.Notes {
			out.Notes[i] = c.say(note)
		}
	}
	err = c.View(c.ctx, store.MendRestore, func(t *store.Reader) error {
		out.Target, out.SavedAs, out.Undo = history.RefOf(t, r.Target), history.RefOf(t, r.SavedAs), undoableOf(t)
		return out.addLater(t)
	})
	if err != nil && !r.DryRun { // The files have changed, so this must not look like a failure.
		c.Warnf("the result cannot be described in full: %v", err)
		err = nil
	}
	return out, err
}

func (r *restored) addLater(t *store.Reader) error {
	const most = 50
	for _, id := range r.LaterSaves[max(len(r.LaterSaves)-most, 0):] {
		outline, err := t.Outline()
		if err != nil {
			return err
		}
		if step := outline.Step(id); step != nil {
			entry, err := outline.Entry(step)
			if err != nil {
				return err
			}
			r.Later = append(r.Later, laterSave{history.RefOf(t, step.Base()), usertext.Headline(entry.Text, 100)})
		}
	}
	return nil
}

type restoreInput struct {
	consent
	Checkpoint string `json:"checkpoint"`
	Rewind     bool   `json:"rewind"`
	// Confirmed is the number of entries that the dry run of a rewind listed.
	Confirmed *int `json:"confirmed"`
	// Hunk, if set, limits the restore to one of the hunks that [listHunks] gave for the query's "path".
	Hunk restore.HunkID `json:"hunk"`
}

// restoreCheckpoint restores the workspace, or only the query's "path".
func restoreCheckpoint(c call, in restoreInput) (restored, error) {
	paths := c.query.paths()
	switch {
	case in.Checkpoint == "": // A missing field is a malformed call, as a missing argument is on the command line.
		return restored{}, fault.Usage.Errorf(`a restore needs a checkpoint; give it as "checkpoint"`)
	case c.query.err != nil:
		return restored{}, c.query.err
	case in.Hunk != "" && (len(paths) != 1 || in.DryRun || in.Rewind):
		return restored{}, fault.Usage.Errorf(`"hunk" needs one "path" in the address, and goes with neither "dry_run" nor "rewind"`)
	case in.Hunk != "":
		return c.report(restore.OneHunk(c.ctx, c.Store, in.Checkpoint, paths[0], in.Hunk))
	}
	return c.report(restore.Restore(c.ctx, c.Store, restore.Request{
		Checkpoint: in.Checkpoint, Paths: paths, DryRun: in.DryRun, Shown: in.Shown, Rewind: in.Rewind, Confirmed: in.Confirmed, CountOnly: c.fromPage,
	}))
}

type undoInput struct {
	consent
	// Safety and At, if set, pick out the restore that the person means to take back. See [undoable].
	Safety ledger.CheckpointID `json:"safety"`
	At     int64               `json:"at"`
}

func undo(c call, in undoInput) (restored, error) {
	return c.report(restore.Undo(c.ctx, c.Store, restore.UndoRequest{Safety: in.Safety, At: in.At, DryRun: in.DryRun, Shown: in.Shown}))
}

// reverted names what to revert: a checkpoint's step, or a turn of the query's "task".
type reverted struct {
	Step string `json:"step"`
	Turn *int   `json:"turn"`
}

type revertInput struct {
	consent
	reverted
}

func revert(c call, in revertInput) (restored, error) {
	paths := c.query.paths()
	if c.query.err != nil {
		return restored{}, c.query.err
	} else if (in.Step == "") == (in.Turn == nil) {
		return restored{}, fault.Usage.Errorf(`a revert needs either "step" or "turn"`)
	}
	return c.report(restore.Revert(c.ctx, c.Store, restore.RevertRequest{Steps: in.Step, Turn: in.Turn, Paths: paths, DryRun: in.DryRun, Shown: in.Shown}))
}

// hunksInput names a checkpoint to restore, or else what to revert.
type hunksInput struct {
	Checkpoint string `json:"checkpoint"`
	reverted
}

// someHunks are the first changes that an operation would make to a file.
type someHunks struct {
	Hunks []hunk `json:"hunks"`
	Total int    `json:"total"`
	// Obstacles say why the operation would leave the file alone.
	Obstacles []string `json:"obstacles"`
}

type hunk struct {
	ID    restore.HunkID `json:"id"`
	Title string         `json:"title"`
	patch.Page
}

// listHunks answers with "limit" of the hunks that an operation offers for the query's "path", after the first "from". It changes nothing.
func listHunks(c call, in hunksInput) (out someHunks, err error) {
	paths, list := []string{c.query.path()}, restore.HunkList{From: c.query.number("from", 0), Limit: min(c.query.number("limit", 20), 100)}
	if c.query.err != nil {
		return out, c.query.err
	}
	var result restore.Result
	if in.Checkpoint != "" {
		result, err = restore.Restore(c.ctx, c.Store, restore.Request{Checkpoint: in.Checkpoint, Paths: paths, DryRun: true, Choose: list.Choose})
	} else {
		result, err = restore.Revert(c.ctx, c.Store, restore.RevertRequest{Steps: in.Step, Turn: in.Turn, Paths: paths, DryRun: true, Choose: list.Choose})
	}
	out = someHunks{Hunks: []hunk{}, Total: list.Total, Obstacles: []string{}}
	for _, skipped := range slices.Concat(result.NotRestored, result.Kept) {
		if skipped.Path.Path == paths[0] {
			out.Obstacles = append(out.Obstacles, skipped.Reason)
		}
	}
	for _, h := range list.Hunks {
		page, err := patch.ReadHunks(h.Text, patch.Window{Lines: pageLines, Width: lineBytes})
		if err != nil {
			return out, err
		}
		out.Hunks = append(out.Hunks, hunk{h.ID, h.Title, page})
	}
	return out, err
}
