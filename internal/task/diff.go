package task

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"

	"cairn/internal/fault"
	"cairn/ledger"
	"cairn/shadow"
)

// label names a checkpoint for someone who is at work in the given task.
func label(base ledger.Base, task ledger.TaskID) string {
	if base.Task != task {
		return fmt.Sprintf("checkpoint %d of task %s", base.Number, base.Task)
	}
	return fmt.Sprintf("checkpoint %d", base.Number)
}

// DiffRequest picks what to compare.
type DiffRequest struct {
	// From defaults to the last save or restore, and To to the workspace.
	From, To string
	// Step compares the checkpoint To with the one that it builds on.
	Step bool
	// Paths are relative to the workspace.
	Paths []string
}

// Diff is an open comparison. It holds no lock. The caller closes it.
type Diff struct {
	// From is "" for the empty start of a task, and To for the workspace.
	From, To ledger.CheckpointID
	// Step is the checkpoint whose step this is, if it is one.
	Step        *Entry
	Skipped     []Skipped
	Unprotected Unprotected
	// Deletions are given if the workspace does not differ from the last save or restore.
	Deletions []Deletion
	*shadow.Diff
}

// DiffResult lists a diff's changes.
type DiffResult struct {
	From ledger.CheckpointID `json:"from"`
	To   ledger.CheckpointID `json:"to"`
	Changes
	Step      *Entry     `json:"checkpoint,omitempty"`
	Deletions []Deletion `json:"deletions,omitempty"`
}

// Result lists what differs.
func (d *Diff) Result(ctx context.Context) (DiffResult, error) {
	changes, err := d.Changes(ctx)
	return DiffResult{From: d.From, To: d.To, Changes: changesOf(changes), Step: d.Step, Deletions: d.Deletions}, err
}

// BeyondPatch lists the changes that a patch cannot carry.
func (d *Diff) BeyondPatch() Changes { return changesOf(d.Beyond()) }

// Diff compares two checkpoints, or one with the workspace. It takes no checkpoint.
func (s *Service) Diff(ctx context.Context, r DiffRequest) (d *Diff, err error) {
	if r.To == "" {
		err = s.write(ctx, usesGit, func(t *txn) error {
			if d, err = t.diffWorkspace(r); err == nil && d.Empty() && d.From == t.book.Base.ID {
				d.Deletions = t.recentDeletions()
			}
			return err
		})
		return d, err
	}
	err = s.readStore(ctx, func(t *txn) error {
		to, tl, err := t.resolve(r.To)
		if err != nil {
			return err
		}
		d = &Diff{To: to.ID}
		var from shadow.Snapshot
		exact := true
		if r.Step {
			entry, _ := tl.entry(to.at, false)
			d.Step = &entry
			from, exact, err = t.parentOf(to, tl)
		} else {
			from, err = t.snapshotNamed(r.From)
		}
		if err != nil {
			return err
		}
		if !exact {
			t.warnf("the checkpoint before %d is gone, so this shows more than one step", to.Number)
		}
		if !from.ID.IsZero() {
			d.From = ledger.CheckpointID(from.ID.String())
		}
		d.Diff, err = t.repo.Diff(ctx, from, to.snapshot(), r.Paths)
		return err
	})
	return d, err
}

// readStore is read for an operation that needs git and a checkpoint.
func (s *Service) readStore(ctx context.Context, do func(*txn) error) error {
	if err := s.checkGit(ctx); err != nil {
		return err
	}
	if !s.ws.Known() {
		return s.errNothingSaved()
	}
	return s.read(ctx, do)
}

func (t *txn) snapshotNamed(ref string) (shadow.Snapshot, error) {
	c, _, err := t.resolve(ref)
	if err != nil {
		return shadow.Snapshot{}, err
	}
	return c.snapshot(), nil
}

// lastBase returns the last save or restore: in the chosen task, or else in any.
func (t *txn) lastBase() (ledger.Base, error) {
	info, err := t.shownTask()
	switch {
	case err != nil:
		return ledger.Base{}, err
	case t.options.Task == "" && t.book.Base.ID != "":
		return t.book.Base, nil
	case info.Base.ID != "":
		return info.Base, nil
	}
	c, _, err := t.resolve("latest")
	if err != nil {
		return ledger.Base{}, err
	}
	return c.base(), nil
}

func (t *txn) diffWorkspace(r DiffRequest) (*Diff, error) {
	var base ledger.Base
	var err error
	if r.From == "" {
		base, err = t.lastBase()
	} else if c, _, resolveErr := t.resolve(r.From); resolveErr == nil {
		base = c.base()
	} else {
		err = resolveErr
	}
	if err != nil {
		return nil, err
	}
	state, err := t.repo.Scan(t.ctx, shadow.ScanOptions{})
	if err != nil {
		return nil, err
	}
	from := snapshotOf(base)
	if _, err := state.SavedAs(t.ctx, from); err != nil { // this spares the next scan the touched files
		return nil, err
	}
	if matches(state, base) {
		from.Content = state.Content()
	}
	d := &Diff{From: base.ID}
	d.Diff, err = state.Diff(t.ctx, from, r.Paths)
	d.Skipped, d.Unprotected = skippedOf(state), unprotectedOf(state.Gaps())
	return d, err
}

// Cat streams one file as a checkpoint has it, and returns the checkpoint's id.
func (s *Service) Cat(ctx context.Context, w io.Writer, ref, path string) (id ledger.CheckpointID, err error) {
	err = s.readStore(ctx, func(t *txn) error {
		c, _, err := t.resolve(ref)
		if err != nil {
			return err
		}
		id, err = c.ID, t.repo.Cat(ctx, w, c.snapshot(), path)
		if _, missing := errors.AsType[*shadow.NotFoundError](err); missing {
			return fault.NotFound.Errorf("checkpoint %d has no file %q; name a file and not a folder, or ask 'cairn excludes check' whether a rule leaves it out", c.Number, cmp.Or(path, "."))
		}
		return err
	})
	return id, err
}
