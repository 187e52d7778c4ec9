package task

import (
	"context"
	"errors"
	"os"
	"slices"
	"strings"
	"time"

	"cairn/gitexec"
	"cairn/internal/durable"
	"cairn/internal/fault"
	"cairn/ledger"
)

// GCRequest asks for upkeep. Its rules of age and size are settings.
type GCRequest struct {
	PurgeRewound bool
	// Confirmed, if set, is the dry run that someone agreed to. Nothing beyond it is deleted.
	Confirmed *Collected
	DryRun    bool
}

// Collected is what gc did, or would do.
type Collected struct {
	// Dropped are the checkpoints that a rule of age or size deletes.
	Dropped []Dropped `json:"dropped"`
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

// collection is one gc under way.
type collection struct {
	*txn
	GCRequest
	timelines []*timeline
	// doomed are the checkpoints to delete, with the reason.
	doomed map[*checkpoint]string
	out    Collected
}

// GC packs the store, purges deleted tasks, and deletes what the rules name.
//
// It writes in this order, and each step can be repeated after a crash: the
// ledger says what goes, the refs go, the ledger loses the text, the objects go.
func (s *Service) GC(ctx context.Context, r GCRequest) (out Collected, err error) {
	err = s.write(ctx, usesGit, func(t *txn) error {
		c := &collection{txn: t, GCRequest: r, doomed: map[*checkpoint]string{}}
		c.out = Collected{Dropped: []Dropped{}, Before: s.ws.Size(), DryRun: r.DryRun}
		err := c.run()
		out = c.out
		return err
	})
	return out, err
}

func (c *collection) run() error {
	var err error
	if c.timelines, err = c.book.timelines(); err != nil {
		return err
	}
	for _, tl := range c.timelines {
		c.choosePurges(tl)
	}
	if c.Confirmed != nil && c.out.Rewound > c.Confirmed.Rewound {
		return fault.Refused.Errorf("more was rewound after the purge was shown. Nothing was changed; run gc again")
	}
	if age := c.Config().OlderThan; age > 0 {
		for _, cp := range c.agreed(c.expendable()) {
			if time.Since(cp.event.Time) > age {
				c.drop(cp, "deleted by gc for its age")
			}
		}
	}
	if !c.DryRun {
		if err := c.carryOut(true); err != nil {
			return err
		}
	}
	// Sizes are judged after packing, which may be all that it takes.
	size, err := c.fitSize()
	c.out.After, c.out.Freed = size, max(c.out.Before-size, 0)
	return err
}

func (c *collection) choosePurges(tl *timeline) {
	if tl.task.Deleted {
		c.out.Tasks++
	}
	for i := range tl.lines {
		if _, shown := tl.entry(i, true); shown && c.PurgeRewound && tl.rewound[i] && !tl.task.Deleted {
			c.out.Rewound++
		}
	}
	for _, cp := range tl.retained() {
		if tl.task.Deleted || c.PurgeRewound && cp.rewound {
			c.doomed[cp] = "purged by gc"
		}
	}
}

func (c *collection) drop(cp *checkpoint, reason string) {
	c.doomed[cp] = reason
	c.out.Dropped = append(c.out.Dropped, Dropped{cp.ID, cp.Number, cp.Task, cp.event.Time})
}

// remaining returns the checkpoints that are to stay, oldest first.
func (c *collection) remaining() []*checkpoint {
	var all []*checkpoint
	for _, tl := range c.timelines {
		all = append(all, slices.DeleteFunc(tl.retained(), func(cp *checkpoint) bool { return c.doomed[cp] != "" })...)
	}
	slices.SortStableFunc(all, func(a, b *checkpoint) int { return a.event.Time.Compare(b.event.Time) })
	return all
}

// expendable returns those of the remaining checkpoints that retention may take.
func (c *collection) expendable() []*checkpoint {
	needed := map[ledger.CheckpointID]bool{c.book.Base.ID: true}
	if undo := c.book.Undo; undo != nil {
		needed[undo.Safety], needed[undo.Target] = true, true
	}
	for _, run := range c.liveRuns() {
		needed[run.Before] = true
	}
	for _, tl := range c.timelines {
		if tl.task.ID == c.book.Active {
			needed[tl.task.Base.ID] = true
			for _, cp := range []*checkpoint{tl.find("initial"), tl.latest(0)} {
				if cp != nil {
					needed[cp.ID] = true
				}
			}
		}
	}
	return slices.DeleteFunc(c.remaining(), func(cp *checkpoint) bool { return needed[cp.ID] || len(cp.names) > 0 })
}

// agreed narrows checkpoints to those that were shown, if someone was asked.
func (c *collection) agreed(checkpoints []*checkpoint) []*checkpoint {
	if c.Confirmed == nil {
		return checkpoints
	}
	shown := map[ledger.CheckpointID]bool{}
	for _, d := range c.Confirmed.Dropped {
		shown[d.ID] = true
	}
	return slices.DeleteFunc(slices.Clone(checkpoints), func(cp *checkpoint) bool { return !shown[cp.ID] })
}

// fitSize deletes the oldest checkpoints until the store is within its limit, and returns its size.
func (c *collection) fitSize() (int64, error) {
	limit := c.Config().MaxSize
	for {
		size, expendable := c.ws.Size(), c.expendable()
		candidates, overhead := c.agreed(expendable), size-c.repo.PackedBytes()
		var failure error
		sizeWithout := func(n int) int64 {
			going := map[*checkpoint]bool{}
			for _, cp := range candidates[:n] {
				going[cp] = true
			}
			usage, err := c.repo.Usage(c.ctx, objectIDs(slices.DeleteFunc(c.remaining(), func(cp *checkpoint) bool { return going[cp] })))
			failure = errors.Join(failure, err)
			return overhead + usage
		}
		if c.DryRun && len(c.doomed) > 0 {
			size = sizeWithout(0)
		}
		if limit == 0 || size <= limit || failure != nil {
			return size, failure
		}
		if len(candidates) == 0 {
			why := "what remains is named, or needed by the active task or by undo."
			if len(expendable) > 0 {
				why = "more must go than was shown, so run gc again."
			}
			c.out.Notes = append(c.out.Notes, "The store is still over max-size: "+why)
			return size, nil
		}
		low, high := 1, len(candidates)
		for low < high {
			if mid := (low + high) / 2; sizeWithout(mid) <= limit {
				high = mid
			} else {
				low = mid + 1
			}
		}
		if failure != nil {
			return size, failure
		}
		for _, cp := range candidates[:low] {
			c.drop(cp, "deleted by gc to fit max-size")
		}
		if !c.DryRun {
			if err := c.carryOut(false); err != nil {
				return size, err
			}
		}
	}
}

func objectIDs(checkpoints []*checkpoint) []gitexec.ID {
	ids := make([]gitexec.ID, len(checkpoints))
	for i, cp := range checkpoints {
		ids[i] = objectID(cp.ID)
	}
	return ids
}

func (c *collection) carryOut(purge bool) error {
	if err := c.recordDrops(c.timelines, c.doomed); err != nil {
		return err
	}
	if err := c.deleteRefs(c.timelines); err != nil {
		return err
	}
	if err := c.secureRefs(); err != nil {
		return err
	}
	if purge && (c.out.Tasks > 0 || c.PurgeRewound) {
		if err := c.purge(); err != nil {
			return err
		}
	}
	abandoned, _ := os.ReadDir(c.ws.Store)
	for _, e := range abandoned {
		if strings.HasPrefix(e.Name(), durable.TempPrefix) {
			_ = os.Remove(c.ws.Path(e.Name())) // the next gc tries again
		}
	}
	err := c.repo.Collect(c.ctx)
	c.book.saveIndex()
	return err
}

// secureRefs gives a ref to each remaining checkpoint that lost its own, before git deletes what has none.
func (c *collection) secureRefs() error {
	refs, err := c.repo.Refs(c.ctx)
	if err != nil {
		return err
	}
	return c.repo.SetRefs(c.ctx, missingRefs(refs, c.remaining()))
}

func missingRefs(refs []gitexec.Ref, checkpoints []*checkpoint) []gitexec.Ref {
	kept := map[gitexec.ID]bool{}
	for _, ref := range refs {
		kept[ref.ID] = true
	}
	var missing []gitexec.Ref
	for _, cp := range checkpoints {
		if id := objectID(cp.ID); !kept[id] {
			missing = append(missing, gitexec.Ref{Name: refOf(cp.Task, cp.Number), ID: id})
		}
	}
	return missing
}
