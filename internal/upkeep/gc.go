// Package upkeep looks after whole stores: gc and its purges, the doctor, and
// listing, moving and forgetting workspaces. What gc deletes is decided in retention.go and keep.go.
package upkeep

import (
	"cmp"
	"context"
	"errors"
	"os"
	"slices"
	"strings"
	"time"

	"cairn/gitexec"
	"cairn/internal/durable"
	"cairn/internal/fault"
	"cairn/internal/knowledge"
	"cairn/internal/outline"
	"cairn/internal/run"
	"cairn/internal/store"
	"cairn/internal/timeline"
	"cairn/internal/workspace"
	"cairn/ledger"
	"cairn/shadow"
)

// GCRequest asks for a gc. The rules of retention are not here: they come from the settings.
type GCRequest struct {
	PurgeRewound bool
	DryRun       bool
	// A gc with a rule must be confirmed in one of two ways. Confirmed is the dry run that
	// someone agreed to, and nothing beyond it is deleted. Yes deletes whatever the rules name.
	Confirmed *Collected
	Yes       bool
}

// NeedsConfirmation reports whether the request will be refused unless someone confirms it first.
func (r GCRequest) NeedsConfirmation(settings workspace.Settings) bool {
	hasRule := r.PurgeRewound || settings.HasRetentionRule()
	return hasRule && !r.DryRun && !r.Yes && r.Confirmed == nil
}

// Collected is what gc did, or would do.
type Collected struct {
	// Dropped are the checkpoints that a rule of retention deletes.
	Dropped []Dropped `json:"dropped"`
	// Kept are all the others, oldest first. Only a dry run with such a rule lists them.
	Kept []Kept `json:"kept,omitzero"`
	// Tasks counts the deleted tasks that are purged, and Rewound the rewound entries.
	Tasks   int `json:"purged_tasks"`
	Rewound int `json:"purged_rewound"`
	// In a dry run, After and Freed are estimates.
	Before int64    `json:"before_bytes"`
	After  int64    `json:"store_bytes"`
	Freed  int64    `json:"freed_bytes"`
	Notes  []string `json:"notes,omitempty"`
	DryRun bool     `json:"dry_run"`
}

// Dropped is a checkpoint that gc deletes.
type Dropped struct {
	ID     ledger.CheckpointID `json:"id"`
	Number int                 `json:"number"`
	Task   ledger.TaskID       `json:"task"`
	Time   time.Time           `json:"time"`
}

// Kept is a checkpoint that gc leaves.
type Kept struct {
	Dropped
	Reasons []Reason `json:"reasons"`
}

// collection is one gc under way.
type collection struct {
	*store.Tx
	GCRequest
	// timelines have the lines of messages only if there is something to purge.
	timelines []*timeline.Timeline
	// doomed are the checkpoints to delete, with the reason.
	doomed map[*timeline.Checkpoint]string
	// wanted says which checkpoints the keep rules and the rule of age leave.
	wanted reasons
	out    Collected
}

// newCollection reads the checkpoints. Only a purge needs every line of the ledger,
// so without one the time and memory of a gc do not grow with the messages.
func newCollection(t *store.Tx, r GCRequest, purge bool) (*collection, error) {
	c := &collection{Tx: t, GCRequest: r, doomed: map[*timeline.Checkpoint]string{}, out: Collected{Dropped: []Dropped{}, DryRun: r.DryRun}}
	var err error
	if purge {
		c.timelines, err = t.Ledger.Timelines()
	} else {
		c.timelines, err = outline.CheckpointTimelines(t.Ledger, t.OutlineCache())
	}
	return c, err
}

// GC packs the store, purges deleted tasks, and deletes what the rules name.
//
// It first appends which checkpoints are dropped, then deletes their refs, then rewrites the ledger
// without the purged lines, and last deletes the objects. After a crash, each step can be repeated.
func GC(ctx context.Context, s *store.Store, r GCRequest) (out Collected, err error) {
	if r.NeedsConfirmation(s.Config().Settings) {
		return out, fault.Refused.Errorf("gc has a rule that deletes for good, so it must be confirmed; make a dry run first")
	}
	err = s.Update(ctx, store.UseGit, func(t *store.Tx) error {
		before := s.Workspace().Size()
		hasDeleted := slices.ContainsFunc(t.Ledger.TasksWithDeleted(), func(task *timeline.Task) bool { return task.Deleted })
		c, err := newCollection(t, r, r.PurgeRewound || hasDeleted)
		if err != nil {
			return err
		}
		c.out.Before = before
		err = c.run()
		out = c.out
		return err
	})
	if err == nil && !r.DryRun {
		s.Sweep(ctx)
		err = s.ForgetAutoGC() // Whatever stopped the automatic gc has not stopped this one.
	}
	return out, err
}

func (c *collection) run() error {
	for _, tl := range c.timelines {
		purged, rewoundEntries := toPurge(tl, c.PurgeRewound)
		for _, cp := range purged {
			c.doomed[cp] = "purged by gc"
		}
		c.out.Rewound += rewoundEntries
		if tl.Task.Deleted {
			c.out.Tasks++
		}
	}
	if c.Confirmed != nil && c.out.Rewound > c.Confirmed.Rewound {
		return fault.Refused.Errorf("more was rewound after the purge was shown. Nothing was changed; run gc again")
	}
	c.thin()
	if !c.DryRun {
		if err := c.carryOut(true); err != nil {
			return err
		}
	}
	// Sizes are judged after packing, which may be all that it takes.
	size, err := c.fitSize()
	c.out.After, c.out.Freed = size, max(c.out.Before-size, 0)
	if c.DryRun && c.Settings.HasRetentionRule() {
		c.explain()
	}
	return err
}

// thin chooses the checkpoints that the keep rules and the rule of age delete.
func (c *collection) thin() {
	rules, reason := c.Settings.Settings, "deleted by gc for its age"
	if rules.Keep != (workspace.Keep{}) {
		reason = "deleted by gc, since no keep rule kept it"
	}
	c.wanted = wanted(c.remaining(), c.ownLine(), rules, time.Now())
	for _, cp := range c.wanted.without(agreed(c.expendable(), c.Confirmed)) {
		c.drop(cp, reason)
	}
}

// explain lists the remaining checkpoints in the result, each with why it stays.
func (c *collection) explain() {
	remaining := c.remaining()
	needed := spared(remaining, c.inUse())
	c.out.Kept = make([]Kept, len(remaining))
	for i, cp := range remaining {
		why := slices.Concat(needed[cp.ID], c.wanted[cp.ID])
		if len(needed[cp.ID]) > 0 { // It stays whether it fits or not.
			why = slices.DeleteFunc(why, func(r Reason) bool { return r == KeptFits })
		}
		c.out.Kept[i] = Kept{Dropped{cp.ID, cp.Number, cp.Task, cp.Time()}, why}
	}
}

// drop chooses a checkpoint for deletion by a rule, and lists it in the result. It deletes nothing yet.
func (c *collection) drop(cp *timeline.Checkpoint, reason string) {
	c.doomed[cp] = reason
	c.out.Dropped = append(c.out.Dropped, Dropped{cp.ID, cp.Number, cp.Task, cp.Time()})
}

// inLedgerOrder returns those checkpoints that are to stay and that the filter accepts, in the order of their lines.
func (c *collection) inLedgerOrder(accept func(*timeline.Timeline, *timeline.Checkpoint) bool) []*timeline.Checkpoint {
	var all []*timeline.Checkpoint
	offsets := map[*timeline.Checkpoint]int64{}
	for _, tl := range c.timelines {
		for _, cp := range tl.Retained() {
			if c.doomed[cp] == "" && !tl.Task.Deleted && accept(tl, cp) {
				all, offsets[cp] = append(all, cp), tl.Lines[cp.At].Start
			}
		}
	}
	slices.SortFunc(all, func(a, b *timeline.Checkpoint) int { return cmp.Compare(offsets[a], offsets[b]) })
	return all
}

// remaining returns the checkpoints that are to stay, oldest first.
func (c *collection) remaining() []*timeline.Checkpoint {
	all := c.inLedgerOrder(func(*timeline.Timeline, *timeline.Checkpoint) bool { return true })
	slices.SortStableFunc(all, func(a, b *timeline.Checkpoint) int { return a.Time().Compare(b.Time()) })
	return all
}

// ownLine returns the remaining checkpoints that are neither rewound nor imported, in the order in which they were taken.
func (c *collection) ownLine() []*timeline.Checkpoint {
	return c.inLedgerOrder(func(tl *timeline.Timeline, cp *timeline.Checkpoint) bool { return !cp.Rewound && !tl.Task.Imported })
}

func (c *collection) inUse() inUse {
	use := inUse{last: c.Ledger.Base.ID, undo: c.Ledger.Undo, interrupted: c.Ledger.Interrupted, runStarts: run.StartsOfLiveRuns(c.Tx)}
	for _, tl := range c.timelines {
		if tl.Task.ID == c.Ledger.Active {
			use.active = tl
		}
	}
	return use
}

// expendable returns those of the remaining checkpoints that a rule may delete.
func (c *collection) expendable() []*timeline.Checkpoint { return expendable(c.remaining(), c.inUse()) }

// sizer estimates the size of the store without some of its checkpoints. It needs no lock.
type sizer struct {
	repo *shadow.Repo
	// overhead is the size of all that is not in a pack.
	overhead int64
	// candidates are those of the remaining checkpoints that may go, oldest first.
	remaining, candidates []*timeline.Checkpoint
	// failure is set once an estimate has failed. No answer can be trusted then.
	failure error
}

// without returns the size of the store once the n oldest candidates are gone.
func (s *sizer) without(ctx context.Context, n int) int64 {
	going := make(map[*timeline.Checkpoint]bool, n)
	for _, cp := range s.candidates[:n] {
		going[cp] = true
	}
	usage, err := s.repo.Usage(ctx, objectIDs(slices.DeleteFunc(slices.Clone(s.remaining), func(cp *timeline.Checkpoint) bool { return going[cp] })))
	s.failure = cmp.Or(s.failure, err)
	return s.overhead + usage
}

const droppedForSize = "deleted by gc to fit max-size"

// fitSize deletes the oldest checkpoints until the store is within its limit, and returns its size.
func (c *collection) fitSize() (int64, error) {
	limit := c.Settings.MaxSize
	for {
		size, expendable := c.Workspace.Size(), c.expendable()
		candidates := agreed(expendable, c.Confirmed)
		estimate := &sizer{repo: c.Repo, overhead: size - c.Repo.PackedBytes(), remaining: c.remaining(), candidates: candidates}
		if c.DryRun && len(c.doomed) > 0 {
			size = estimate.without(c.Ctx, 0)
		}
		if limit == 0 || size <= limit || estimate.failure != nil {
			return size, estimate.failure
		}
		if len(candidates) == 0 {
			why := "what remains is named, or needed by the active task or by undo."
			if len(expendable) > 0 {
				why = "more must go than was shown, so run gc again."
			}
			c.out.Notes = append(c.out.Notes, "The store is still over max-size: "+why)
			return size, nil
		}
		count := fewestToFit(len(candidates), func(oldest int) bool { return estimate.without(c.Ctx, oldest) <= limit })
		if estimate.failure != nil {
			return size, estimate.failure
		}
		for _, cp := range candidates[:count] {
			c.drop(cp, droppedForSize)
		}
		if !c.DryRun {
			if err := c.carryOut(false); err != nil {
				return size, err
			}
		}
	}
}

func objectIDs(checkpoints []*timeline.Checkpoint) []gitexec.ID {
	ids := make([]gitexec.ID, len(checkpoints))
	for i, cp := range checkpoints {
		ids[i] = store.ObjectID(cp.ID)
	}
	return ids
}

// carryOut deletes the doomed checkpoints and packs the store. With purge it also rewrites the ledger.
func (c *collection) carryOut(purge bool) error {
	if err := markDropped(c.Tx, c.timelines, c.doomed); err != nil {
		return err
	}
	if err := deleteRefs(c.Tx, c.timelines); err != nil {
		return err
	}
	if err := c.restoreLostRefs(); err != nil {
		return err
	}
	if purge && (c.out.Tasks > 0 || c.PurgeRewound) {
		if err := c.purge(); err != nil {
			return err
		}
	}
	abandoned, _ := os.ReadDir(c.Workspace.Store)
	for _, e := range abandoned {
		if strings.HasPrefix(e.Name(), durable.TempPrefix) {
			_ = os.Remove(c.Workspace.Path(e.Name())) // If this fails, the next gc tries again.
		}
	}
	err := c.Repo.Collect(c.Ctx)
	if len(c.doomed) > 0 || c.out.Tasks > 0 || c.PurgeRewound {
		err = errors.Join(err, c.ForgetHistoryCaches(), knowledge.ForgetCache(c.Workspace))
	}
	c.SaveIndex()
	return err
}

// restoreLostRefs gives a ref to each remaining checkpoint that lost its own, before git deletes what has none.
func (c *collection) restoreLostRefs() error {
	refs, err := c.Repo.RepairAndListRefs(c.Ctx)
	if err != nil {
		return err
	}
	return c.Repo.SetRefs(c.Ctx, missingRefs(refs, c.remaining()))
}

// missingRefs returns a ref for each of the checkpoints that none of the refs points to.
func missingRefs(refs []gitexec.Ref, checkpoints []*timeline.Checkpoint) []gitexec.Ref {
	kept := map[gitexec.ID]bool{}
	for _, ref := range refs {
		kept[ref.ID] = true
	}
	var missing []gitexec.Ref
	for _, cp := range checkpoints {
		if id := store.ObjectID(cp.ID); !kept[id] {
			missing = append(missing, gitexec.Ref{Name: store.RefOf(cp.Task, cp.Number), ID: id})
		}
	}
	return missing
}
