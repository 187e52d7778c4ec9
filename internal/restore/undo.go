package restore

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"cairn/internal/checkpoint"
	"cairn/internal/english"
	"cairn/internal/fault"
	"cairn/internal/store"
	"cairn/internal/timeline"
	"cairn/ledger"
)

// UndoRequest asks for an undo.
type UndoRequest struct {
	// Steps, if set, is how many restores, rewinds, reverts and rollbacks to go back. Undos
	// do not count. Without it, the last operation is taken back even if that is an undo.
	Steps  *int
	DryRun bool
	// Safety, if set, must be the safety checkpoint of the last operation. It keeps an
	// undo that was offered a while ago from taking back a later restore.
	Safety ledger.CheckpointID
	// At, if set, must be the [timeline.Index.UndoAt] of that operation, since two can have the same safety checkpoint.
	At int64
	// Shown, if set, is the digest of the dry run that someone has agreed to.
	Shown Digest
}

// Undo returns to before the last operations on the workspace's files. It is such
// an operation itself, so a second undo redoes.
func Undo(ctx context.Context, s *store.Store, r UndoRequest) (out Result, err error) {
	if r.Steps != nil && *r.Steps < 1 {
		return out, fault.Usage.Errorf("--steps cannot be %d; give the number of restores to go back, such as 1 or 2", *r.Steps)
	}
	err = s.Update(ctx, store.UseGit|store.MendRestore, func(t *store.Tx) error {
		undone, err := operationsToUndo(t, r)
		if err != nil {
			return err
		}
		op, err := reverse(t, undone)
		if err != nil {
			return err
		}
		later, err := savesSince(t, undone[0], op)
		if err != nil {
			return err
		}
		op.dryRun, op.shown, op.besides = r.DryRun, r.Shown, fmt.Sprint(undone[0].At, len(later.ids))
		if out, err = carryOut(t, op); err != nil {
			return err
		}
		if out.Len() > 0 {
			noteLaterSaves(t, later, &out)
		}
		if !op.keepFiles {
			out.Deletions = checkpoint.RecentDeletions(t.Reader)
		}
		return nil
	})
	return out, err
}

// operationsToUndo returns the operations that the request takes back, oldest first.
func operationsToUndo(t *store.Tx, r UndoRequest) ([]timeline.Operation, error) {
	last := t.Ledger.Undo
	if last == nil {
		return nil, checkpoint.WithDeletions(t.Reader, fault.NotFound.Errorf("there is no restore, rewind or revert to undo; to go back to a checkpoint, use 'cairn restore'"))
	}
	if r.Safety != "" && r.Safety != last.Safety || r.At != 0 && r.At != t.Ledger.UndoAt {
		return nil, fault.Refused.Errorf("another restore has happened since, so nothing was changed; to go back further, restore checkpoint %s", timeline.ShortID(cmp.Or(r.Safety, last.Safety)))
	}
	if r.Steps == nil {
		return t.Ledger.Operations(t.Ledger.UndoAt)
	}
	all, err := t.Ledger.Operations(t.Ledger.UndoFrom)
	if err != nil {
		return nil, err
	}
	return timeline.LastSteps(all, *r.Steps)
}

// reverse returns the operation that goes back to before the first of the given ones.
func reverse(t *store.Tx, undone []timeline.Operation) (operation, error) {
	target, tl, err := t.Resolve(string(undone[0].Safety))
	if err != nil {
		return operation{}, err
	}
	op := operation{action: ledger.ActionUndo, target: target, timeline: tl}
	// A bisect that never returned may have left files behind that the rules leave out. They are its own, so they go.
	if last := undone[len(undone)-1]; last.Action == ledger.ActionBisect && t.Ledger.Interrupted != nil {
		op.claimed = last.Changed
	}
	for _, rewind := range timeline.ReversedRewinds(undone) {
		if task := t.Ledger.Task(rewind.Task); task != nil && !task.Deleted {
			op.rewinds, op.task = append(op.rewinds, rewind), task
		}
	}
	undone = slices.DeleteFunc(slices.Clone(undone), func(past timeline.Operation) bool { return past.KeepFiles })
	if len(undone) == 0 {
		op.keepFiles = true
		return op, nil
	}
	// The undo is limited to some paths only if every operation that it takes back was.
	if slices.ContainsFunc(undone, func(past timeline.Operation) bool { return !timeline.IsPartial(past.Restore) }) {
		return op, nil
	}
	for _, past := range undone {
		changed, known, err := changedBy(t, past)
		if err != nil || !known {
			op.undoPaths = nil
			return op, err
		}
		op.undoPaths = append(op.undoPaths, changed...)
	}
	op.partial = true
	return op, nil
}

// changedBy returns the paths that a partial operation changed. Earlier versions did not record
// them, so for their operations it compares the checkpoints before and after, if both remain.
func changedBy(t *store.Tx, past timeline.Operation) (paths []string, known bool, err error) {
	if past.Partial {
		return past.Changed, true, nil
	}
	before, _, beforeErr := t.Resolve(string(past.Safety))
	after, _, afterErr := t.Resolve(string(past.Result.ID))
	if beforeErr != nil || afterErr != nil {
		return nil, false, nil // The undo then restores the whole workspace, as those versions did.
	}
	d, err := t.Repo.Diff(t.Ctx, store.SnapshotOf(before.Base()), store.SnapshotOf(after.Base()), nil)
	if err != nil {
		return nil, false, err
	}
	defer d.Close()
	return d.Paths(), true, nil
}

// laterSaves are checkpoints, oldest first. newest is the last of them.
type laterSaves struct {
	ids    []ledger.CheckpointID
	newest ledger.Base
}

// savesSince lists the checkpoints after an operation whose work the undo takes out of the workspace.
func savesSince(t *store.Tx, past timeline.Operation, undo operation) (later laterSaves, err error) {
	if undo.keepFiles {
		return later, nil
	}
	previous := past.Result
	for line, err := range t.Ledger.Skim(t.Ledger.From(past.At), `"task.checkpoint"`) {
		if err != nil {
			return later, err
		}
		c, ok := line.Body.(*ledger.Checkpoint)
		if !ok || !timeline.HappenedHere(line.Event) || t.Ledger.Task(c.Task).Deleted {
			continue
		}
		isWork := !timeline.Incidental(c.Cause) && c.Cause != ledger.CauseRevert && c.Content != previous.Content
		if isWork && (!undo.partial || differsAt(t, previous, timeline.BaseOf(c), undo.undoPaths)) {
			later.ids, later.newest = append(later.ids, c.ID), timeline.BaseOf(c)
		}
		previous = timeline.BaseOf(c)
	}
	return later, nil
}

// differsAt reports whether two checkpoints differ at one of the paths. One that is gone counts as no difference.
func differsAt(t *store.Tx, a, b ledger.Base, paths []string) bool {
	d, err := t.Repo.Diff(t.Ctx, store.SnapshotOf(a), store.SnapshotOf(b), nil)
	if err != nil {
		return false
	}
	defer d.Close()
	differing := d.Paths()
	slices.Sort(differing)
	return slices.ContainsFunc(paths, func(path string) bool {
		_, found := slices.BinarySearch(differing, path)
		return found
	})
}

// noteLaterSaves tells people that the undo also takes out work that was saved later, and how to get that back.
func noteLaterSaves(t *store.Tx, later laterSaves, out *Result) {
	if len(later.ids) == 0 {
		return
	}
	out.LaterSaves = later.ids
	newest, went := later.newest, "went"
	if out.DryRun {
		went = "would go"
	}
	out.LaterSavesNote = fmt.Sprintf("The work of %s %s too, up to %s. It stays in the history, and 'cairn restore %s' brings it back.",
		english.Count(len(later.ids), "later save"), went, timeline.Label(newest, out.Task), t.NameToType(newest))
	out.Notes = append(out.Notes, out.LaterSavesNote)
}
