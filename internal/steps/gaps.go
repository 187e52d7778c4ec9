package steps

import (
	"slices"

	"cairn/internal/outline"
	"cairn/internal/store"
	"cairn/internal/timeline"
	"cairn/ledger"
	"cairn/shadow"
)

// StartAcrossGap returns where a checkpoint's step starts once its parent is gone: at the nearest
// checkpoint that it builds on and that remains. That is zero if none does.
func StartAcrossGap(r *store.Reader, id ledger.CheckpointID) (ledger.Base, error) {
	o, err := r.Outline()
	if err != nil {
		return ledger.Base{}, err
	}
	if s := o.Step(id); s != nil && s.BuiltOn != nil {
		return s.BuiltOn.Base(), nil
	}
	return ledger.Base{}, nil
}

// countAcrossGaps marks the entries whose parent is gone, and makes each count all that changed since
// [StartAcrossGap]. The counts in its line are only those of the last of the steps that it stands for.
func countAcrossGaps(r *store.Reader, entries []*timeline.CheckpointEntry) {
	entries = slices.DeleteFunc(slices.Clone(entries), func(e *timeline.CheckpointEntry) bool { return e == nil || !e.Thinned && !e.ParentElsewhere })
	if len(entries) == 0 {
		return
	}
	o, err := r.Outline()
	if err != nil {
		return
	}
	entries = slices.DeleteFunc(entries, func(e *timeline.CheckpointEntry) bool {
		return o.Step(e.ID) == nil || o.Step(e.Parent) != nil
	})
	across := make([]*outline.Step, len(entries))
	for i, e := range entries {
		s := o.Step(e.ID)
		e.Thinned, across[i] = true, &outline.Step{Core: s.Core, From: s.BuiltOn, Order: i}
	}
	if _, err := r.Git(); err != nil {
		return
	}
	h := &History{changes: make([]string, len(across))}
	unreadable, err := h.compare(r, across)
	for i, s := range across {
		if err != nil || unreadable[s] {
			continue
		}
		var changes []shadow.Change
		for c := range h.Changes(s) {
			changes = append(changes, c.Change)
		}
		entries[i].Changes, entries[i].CountedFrom, entries[i].MayHideRenames = SummaryOf(changes), keyOf(s).from, false
	}
}
