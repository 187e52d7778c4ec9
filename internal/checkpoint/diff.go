package checkpoint

import (
	"cmp"
	"context"
	"errors"
	"io"

	"cairn/internal/fault"
	"cairn/internal/steps"
	"cairn/internal/store"
	"cairn/internal/timeline"
	"cairn/ledger"
	"cairn/shadow"
)

// DiffRequest picks what to compare.
type DiffRequest struct {
	// From defaults to the last save or restore, and To to the workspace.
	From, To string
	// Step compares the checkpoint To with the one that it builds on.
	Step bool
	// OlderFirst swaps two checkpoints if To was taken before From.
	OlderFirst bool
	// Paths are relative to the workspace.
	Paths []string
	// ListOnly says that no patch is needed, which is quicker where large files have changed.
	ListOnly bool
}

// Diff is an open comparison. It holds no lock. The caller closes it.
type Diff struct {
	// Old is zero for the empty start of a task. New is zero for the workspace.
	Old, New ledger.Base
	// Step is the checkpoint whose step this is, if it is one.
	Step        *timeline.Entry
	Skipped     []Skipped
	Unprotected Unprotected
	// Deletions are given if the workspace does not differ from the last save or restore.
	Deletions []Deletion
	// Workspace is the [Survey.Content] that was compared, if that was the workspace.
	Workspace shadow.Content
	*shadow.Diff
}

// DiffResult lists a diff's changes.
type DiffResult struct {
	From ledger.CheckpointID `json:"from"`
	To   ledger.CheckpointID `json:"to"`
	Changes
	Step      *timeline.Entry `json:"checkpoint,omitempty"`
	Deletions []Deletion      `json:"deletions,omitempty"`
}

// Result lists what differs.
func (d *Diff) Result(ctx context.Context) (DiffResult, error) {
	changes, err := d.Changes(ctx)
	return DiffResult{From: d.Old.ID, To: d.New.ID, Changes: ChangesOf(changes), Step: d.Step, Deletions: d.Deletions}, err
}

// BeyondPatch lists the changes that a patch cannot carry.
func (d *Diff) BeyondPatch() Changes { return ChangesOf(d.Beyond()) }

// validate refuses a request that could be read in two ways.
func (r DiffRequest) validate() error {
	valid := r.To == "" || r.From != ""
	if r.Step {
		valid = r.To != "" && r.From == ""
	}
	if !valid {
		return fault.Usage.Errorf(`"to" needs either "from" or "step", and "step" needs "to"`)
	}
	return nil
}

// Compare compares two checkpoints, or one with the workspace. It takes no checkpoint.
func Compare(ctx context.Context, s *store.Store, r DiffRequest) (d *Diff, err error) {
	if err := r.validate(); err != nil {
		return nil, err
	}
	if r.To != "" {
		err = s.View(ctx, store.UseGit, func(t *store.Reader) error {
			d, err = diffCheckpoints(t, r)
			return err
		})
		return d, err
	}
	// A scan needs the lock, because it keeps the store's caches up to date.
	err = s.Update(ctx, store.UseGit, func(t *store.Tx) error {
		d, err = diffWorkspace(t, r)
		return err
	})
	return d, err
}

func diffCheckpoints(t *store.Reader, r DiffRequest) (*Diff, error) {
	to, tl, err := t.Resolve(r.To)
	if err != nil {
		return nil, err
	}
	d := &Diff{New: to.Base()}
	var from ledger.Base
	exact := true
	if r.Step {
		var entry timeline.Entry
		if entry, err = t.Ledger.Entry(tl, to.At); err != nil {
			return nil, err
		}
		d.Step = &entry
		steps.Recount(t, []*timeline.CheckpointEntry{entry.CheckpointEntry})
		from, exact, err = t.Ledger.StepStart(to, tl)
	} else {
		var other *timeline.Checkpoint
		if other, _, err = t.Resolve(r.From); err == nil {
			if r.OlderFirst && isOlder(to, other) {
				other, d.New = to, other.Base()
			}
			from = other.Base()
		}
	}
	if err != nil {
		return nil, err
	}
	if !exact {
		t.Warnf("the checkpoint before %d is gone, so this shows more than one step", to.Number)
		if from, err = steps.StartAcrossGap(t, to.ID); err != nil {
			return nil, err
		}
	}
	d.Old = from
	d.Diff, err = t.Repo.Diff(t.Ctx, store.SnapshotOf(from), store.SnapshotOf(d.New), r.Paths)
	return d, err
}

// isOlder reports whether a was taken before b. Within a task it goes by the numbers, since a clock can be set back.
func isOlder(a, b *timeline.Checkpoint) bool {
	if a.Task == b.Task {
		return a.Number < b.Number
	}
	return a.Taken().Before(b.Taken())
}

// baseNamed returns the checkpoint that someone named, or for "" the last save or restore.
func baseNamed(t *store.Reader, ref string) (ledger.Base, error) {
	if ref == "" {
		return t.CurrentBase()
	}
	c, _, err := t.Resolve(ref)
	if err != nil {
		return ledger.Base{}, err
	}
	return c.Base(), nil
}

func diffWorkspace(t *store.Tx, r DiffRequest) (*Diff, error) {
	base, err := baseNamed(t.Reader, r.From)
	if err != nil {
		return nil, err
	}
	state, err := Scan(t, shadow.ScanOptions{})
	if err != nil {
		return nil, err
	}
	from := store.SnapshotOf(base)
	// If nothing has changed, this updates the stat cache, so the next scan need not read files that were only touched.
	if _, err := state.Reuse(t.Ctx, from); err != nil {
		return nil, err
	}
	if Matches(state, base) {
		from.Content = state.Content() // What a restore had to leave behind does not count as a change.
	}
	d := &Diff{Old: base, Workspace: state.Content()}
	compare := state.Diff
	if r.ListOnly {
		compare = state.DiffForListing
	}
	if d.Diff, err = compare(t.Ctx, from, r.Paths); err != nil {
		return nil, err
	}
	if d.Empty() && base.ID == t.Ledger.Base.ID {
		d.Deletions = RecentDeletions(t.Reader)
	}
	d.Skipped, d.Unprotected = SkippedOf(state), unprotectedOf(state.Gaps())
	return d, nil
}

// Cat streams one file as a checkpoint has it, and returns the checkpoint's id.
func Cat(ctx context.Context, s *store.Store, w io.Writer, ref, path string) (id ledger.CheckpointID, err error) {
	err = s.View(ctx, store.UseGit, func(t *store.Reader) error {
		c, _, err := t.Resolve(ref)
		if err != nil {
			return err
		}
		id, err = c.ID, t.Repo.Cat(ctx, w, store.SnapshotOf(c.Base()), path)
		if _, missing := errors.AsType[*shadow.NotFoundError](err); missing {
			if advice, found := steps.WhereElse(t, c.Base(), path, "cairn show %s %s"); found {
				return fault.NotFound.Errorf("checkpoint %d has no file %q; %s", c.Number, path, advice)
			}
			if !store.Exists(t.OnDisk(path)) && !steps.EverHeld(t, path) {
				return fault.NotFound.Errorf("checkpoint %d has no file %q, and no other does; %s", c.Number, path, steps.NeverSaved(t, path))
			}
			return fault.NotFound.Errorf("checkpoint %d has no file %q; name a file and not a folder, or ask 'cairn excludes check' whether a rule leaves it out", c.Number, cmp.Or(path, "."))
		}
		return err
	})
	return id, err
}
