package upkeep

import (
	"slices"
	"time"

	"cairn/internal/timeline"
	"cairn/internal/workspace"
)

// This file has the keep rules, which mean what those of restic's "forget" do. Nothing in it reads or writes anything.

// wanted says which checkpoints the keep rules and the rule of age leave. Any one rule is enough
// to keep a checkpoint, and without any rule all stay. Periods are those of now's time zone.
//
// all are the checkpoints by time. ownLine are those that are neither rewound nor imported, in the order in
// which they were taken. The keep rules count through both lists, so that neither an abandoned
// attempt nor a time from a wrong clock takes the place of a checkpoint that the work went through.
func wanted(all, ownLine []*timeline.Checkpoint, rules workspace.Settings, now time.Time) reasons {
	why := reasons{}
	for _, list := range [][]*timeline.Checkpoint{all, ownLine} {
		applyKeep(why, list, rules.Keep, now.Location())
	}
	switch {
	case rules.OlderThan > 0:
		old := len(olderThan(all, rules.OlderThan, now))
		for _, c := range all[old:] {
			why.add(c.ID, KeptRecent)
		}
	case rules.Keep == workspace.Keep{}:
		for _, c := range all {
			why.add(c.ID, KeptFits)
		}
	}
	return why
}

// period names an hour, a day or a week.
type period struct{ year, dayOrWeek, hour int }

func hourOf(t time.Time) period { return period{t.Year(), t.YearDay(), t.Hour()} }

func dayOf(t time.Time) period { return period{t.Year(), t.YearDay(), 0} }

// weekOf returns the ISO week, which runs from Monday to Sunday.
func weekOf(t time.Time) period {
	year, week := t.ISOWeek()
	return period{year, week, 0}
}

// applyKeep adds the reasons that the keep rules give to checkpoints, which are oldest first.
// A period without a checkpoint does not count, so a pause in the work deletes nothing.
func applyKeep(why reasons, checkpoints []*timeline.Checkpoint, keep workspace.Keep, zone *time.Location) {
	for _, c := range checkpoints[max(len(checkpoints)-keep.Last, 0):] {
		why.add(c.ID, KeptLast)
	}
	for _, rule := range []struct {
		count    int
		periodOf func(time.Time) period
		reason   Reason
	}{{keep.Hourly, hourOf, KeptHourly}, {keep.Daily, dayOf, KeptDaily}, {keep.Weekly, weekOf, KeptWeekly}} {
		served := map[period]bool{}
		for i, c := range slices.Backward(checkpoints) {
			if len(served) == rule.count {
				break
			}
			if p := rule.periodOf(c.Time().In(zone)); !served[p] {
				served[p] = true
				why.add(c.ID, rule.reason)
			} else if i == 0 {
				why.add(c.ID, KeptOldest)
			}
		}
	}
}
