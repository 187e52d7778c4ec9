package upkeep

import (
	"cmp"
	"slices"

	"cairn/gitexec"
	"cairn/internal/english"
	"cairn/internal/store"
	"cairn/internal/timeline"
	"cairn/ledger"
)

// adopt deals with the refs that no ledger line names. It appends a line for each
// checkpoint that is whole, and deletes the refs of those that lack content.
func (d *doctor) adopt(strays []gitexec.Ref) error {
	slices.SortFunc(strays, func(a, b gitexec.Ref) int {
		taskA, numberA, _ := store.ParseRef(a.Name)
		taskB, numberB, _ := store.ParseRef(b.Name)
		return cmp.Or(cmp.Compare(taskA, taskB), cmp.Compare(numberA, numberB))
	})
	ids := make([]gitexec.ID, len(strays))
	for i, ref := range strays {
		ids[i] = ref.ID
	}
	lacking, err := d.incomplete(ids)
	if err != nil {
		return err
	}
	var events []ledger.Event
	var broken []gitexec.Ref
	for _, ref := range strays {
		if lacking[ref.ID] {
			broken = append(broken, gitexec.Ref{Name: ref.Name})
			continue
		}
		snapshot, taken, err := d.Repo.Describe(d.Ctx, ref.ID)
		if err != nil {
			return err
		}
		task, number, _ := store.ParseRef(ref.Name)
		c := &ledger.Checkpoint{
			OfTask: ledger.OfTask{Task: task}, ID: ledger.CheckpointID(ref.ID.String()), Number: number,
			Cause: ledger.CauseSave, Message: "Recovered by a repair", Content: string(snapshot.Content),
		}
		if known := d.Ledger.Task(task); number == 0 {
			c.Cause = ledger.CauseInitial
		} else if known != nil && number < known.NextCheckpoint {
			// The task has newer checkpoints. This cause keeps "latest" from naming this one, whose line comes last.
			c.Cause = ledger.CauseSafety
		}
		e := d.NewEvent(timeline.NoEpisode, c)
		e.Time, e.Head, e.Branch = taken, ledger.NoHead, ledger.NoBranch
		events = append(events, e)
	}
	if len(events) > 0 {
		d.report("store", LevelRepaired, "", "%s had no ledger line; each is back in its task's timeline", english.Count(len(events), "checkpoint"))
		if err := d.Writer().Append(events...); err != nil {
			return err
		}
	}
	return d.Repo.SetRefs(d.Ctx, broken)
}
