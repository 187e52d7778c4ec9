package steps

import (
	"cmp"
	"context"
	"runtime"
	"slices"
	"sync/atomic"

	"golang.org/x/sync/errgroup"

	"cairn/gitexec"
	"cairn/internal/outline"
	"cairn/internal/store"
	"cairn/ledger"
	"cairn/shadow"
)

// stepsPerRun is how many steps one run of git compares. It bounds the memory for git's answer.
const stepsPerRun = 500

// PairOf returns the two commits between which a step lies.
func PairOf(s *outline.Step) gitexec.Pair {
	k := keyOf(s)
	return gitexec.Pair{From: store.ObjectID(k.from), To: store.ObjectID(k.to)}
}

// comparison is what git says about one step.
type comparison struct {
	step    *outline.Step
	changes []Change
	// beyondGit is set if permission bits or empty folders may have changed, which git's answer does not show.
	beyondGit  bool
	unreadable bool
}

// compare works out the changes of these steps on all cores, and returns those that cannot be read.
func (h *History) compare(r *store.Reader, list []*outline.Step) (unreadable map[*outline.Step]bool, err error) {
	snapshots := r.Snapshots()
	group, ctx := errgroup.WithContext(r.Ctx)
	group.SetLimit(runtime.GOMAXPROCS(0))
	var done atomic.Int64
	// unfinished has, for each run, the comparisons that need more than git's answer. Every answer is encoded at once, which takes far less memory.
	unfinished := make([][]comparison, (len(list)+stepsPerRun-1)/stepsPerRun)
	for run := range unfinished {
		group.Go(func() error {
			var part []comparison
			for _, s := range list[run*stepsPerRun : min((run+1)*stepsPerRun, len(list))] {
				part = append(part, comparison{step: s})
			}
			var ends []gitexec.ID
			for _, c := range part {
				ends = append(ends, PairOf(c.step).From, PairOf(c.step).To)
			}
			// If this fails, the damage shows again below, where it is traced to its step.
			layouts, layoutErr := snapshots.LayoutIDs(ctx, ends)
			for i := range part {
				part[i].beyondGit = layoutErr != nil || layouts[2*i] != layouts[2*i+1]
			}
			compareFiles(ctx, snapshots.Repo(), part)
			for _, c := range part {
				if h.changes[c.step.Order] = encode(c.changes); c.unreadable || c.beyondGit {
					unfinished[run] = append(unfinished[run], comparison{step: c.step, unreadable: c.unreadable})
				}
			}
			r.Options.Notify.Progress("Reading history", int(done.Add(int64(len(part)))), len(list))
			return context.Cause(ctx)
		})
	}
	if err := group.Wait(); err != nil {
		return nil, err
	}
	unreadable = map[*outline.Step]bool{}
	for _, c := range slices.Concat(unfinished...) {
		c.changes = slices.Collect(h.Changes(c.step))
		if c.unreadable || c.addLayoutChanges(r) != nil {
			unreadable[c.step] = true
		}
		h.changes[c.step.Order] = encode(c.changes)
	}
	return unreadable, context.Cause(r.Ctx)
}

// compareFiles asks git about the steps. git stops at the first damage, so after a failure each half is tried by itself.
func compareFiles(ctx context.Context, git gitexec.Repo, list []comparison) {
	pairs := make([]gitexec.Pair, len(list))
	for i, c := range list {
		pairs[i] = PairOf(c.step)
	}
	answers, err := git.DiffPairs(ctx, pairs, nil, false)
	switch {
	case ctx.Err() != nil:
	case err != nil && len(list) == 1:
		list[0].unreadable = true
	case err != nil:
		compareFiles(ctx, git, list[:len(list)/2])
		compareFiles(ctx, git, list[len(list)/2:])
	}
	for i, files := range answers {
		for _, f := range files {
			list[i].changes = append(list[i].changes, Change{Change: shadow.Change{Status: statusOf(f), Path: f.Path, OldPath: f.OldPath}, Mode: f.Mode, ID: f.ID})
			list[i].beyondGit = list[i].beyondGit || f.Status == 'M' && f.OldMode != f.Mode
		}
	}
}

func statusOf(f gitexec.FileDiff) shadow.Status {
	switch f.Status {
	case 'A':
		return shadow.Added
	case 'D':
		return shadow.Deleted
	case 'R':
		return shadow.Renamed
	}
	return shadow.Modified
}

// addLayoutChanges adds the changes to permission bits and to empty folders.
func (c *comparison) addLayoutChanges(r *store.Reader) error {
	var from ledger.Base
	if c.step.From != nil {
		from = c.step.From.Base()
	}
	d, err := r.Repo.Diff(r.Ctx, store.SnapshotOf(from), store.SnapshotOf(c.step.Base()), nil)
	if err != nil {
		return err
	}
	defer d.Close()
	place := make(map[string]int, len(c.changes))
	for i, known := range c.changes {
		place[known.Path] = i
	}
	for _, change := range d.PlainChanges() {
		if i, known := place[change.Path]; known && !change.Folder {
			c.changes[i].Bits = change.Bits
		} else if change.Folder || change.Bits != nil {
			c.changes = append(c.changes, Change{Change: change})
		}
	}
	slices.SortStableFunc(c.changes, func(a, b Change) int { return cmp.Compare(a.Path, b.Path) })
	return nil
}
