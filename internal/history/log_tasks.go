package history

import (
	"cmp"
	"slices"
	"sort"
	"strings"
	"time"

	"cairn/internal/steps"
	"cairn/internal/timeline"
)

// placed stands for an entry, and has its place in a log of several tasks. The entry
// itself is made only when it is due, so that a long log is never in memory as a whole.
type placed struct {
	timeline *timeline.Timeline
	line     int
	// time is the entry's own in Unix microseconds, but never earlier than that of the task's entry before it.
	time int64
}

func comparePlaces(a, b placed) int {
	return cmp.Or(cmp.Compare(a.time, b.time), cmp.Compare(a.timeline.Lines[a.line].Start, b.timeline.Lines[b.line].Start))
}

// logTimelines delivers the entries of one task, or those of all tasks in the order of time.
func (l *logger) logTimelines(shown *timeline.Task) error {
	tasks := []*timeline.Task{shown}
	if l.head.AllTasks {
		tasks = l.Ledger.Tasks()
	}
	if l.request.Limit != nil {
		return l.logNewest(tasks)
	}
	l.to.Head(l.head)
	// An entry is due as soon as every task that began before it has been read.
	slices.SortStableFunc(tasks, func(a, b *timeline.Task) int { return a.Started.Compare(b.Started) })
	var waiting []placed
	for i, task := range tasks {
		var err error
		if waiting, err = l.addEntries(waiting, task); err != nil {
			return err
		}
		due := len(waiting)
		if i < len(tasks)-1 {
			due = sort.Search(due, func(j int) bool { return waiting[j].time >= tasks[i+1].Started.UnixMicro() })
		}
		if err := l.deliverPlaced(waiting[:due]); err != nil {
			return err
		}
		waiting = waiting[due:]
	}
	return nil
}

// logNewest delivers only the last entries. It begins with the task that was active last, and does not read those that are too old to matter.
func (l *logger) logNewest(tasks []*timeline.Task) error {
	slices.SortStableFunc(tasks, func(a, b *timeline.Task) int { return b.Updated.Compare(a.Updated) })
	var all []placed
	for _, task := range tasks {
		if cut := len(all) - *l.request.Limit; cut > 0 && all[cut-1].time > task.Updated.UnixMicro() {
			l.head.MoreIsMinimum = true
			break
		}
		var err error
		if all, err = l.addEntries(all, task); err != nil {
			return err
		}
	}
	return l.deliverPlaced(newest(l, all))
}

// addEntries adds a task's entries to a list, leaving out those that the request filters out. It returns the list sorted.
func (l *logger) addEntries(list []placed, task *timeline.Task) ([]placed, error) {
	r := l.request
	if task.Updated.Before(r.Since) {
		return list, nil
	}
	if mentions, err := l.Ledger.MayMention(task, r.Grep); err != nil || !mentions {
		return list, err
	}
	tl, err := l.Ledger.Timeline(task)
	if err != nil {
		return nil, err
	}
	list = slices.Grow(list, len(tl.Lines))
	var latest time.Time
	for i, line := range tl.Lines {
		if !tl.HasEntry(i, r.All) || !r.keepsTime(line.Time()) {
			continue
		}
		if r.Grep != "" {
			if e, err := l.Ledger.EntryWithText(tl, i); err != nil {
				return nil, err
			} else if !r.keepsText(textsOf(e)...) {
				continue
			}
		}
		if l.hides(tl.Rewound[i]) {
			continue
		}
		if line.Time().After(latest) {
			latest = line.Time()
		}
		list = append(list, placed{timeline: tl, line: i, time: latest.UnixMicro()})
	}
	slices.SortStableFunc(list, comparePlaces)
	return list, nil
}

// textsOf returns what people wrote in an entry, or ran.
func textsOf(e timeline.Entry) []string {
	if e.Kind == timeline.KindRestore {
		return []string{""} // cairn words these itself.
	}
	texts := []string{e.Text, e.Why, e.Asked}
	if e.Verify != nil {
		texts = append(texts, e.Verify.Command)
	}
	if e.CheckpointEntry != nil {
		texts = append(texts, strings.Join(e.Names, "\n"))
	}
	return texts
}

// deliverPlaced makes entries and delivers them. It corrects the counts of many checkpoints at once, since that may take a run of git.
func (l *logger) deliverPlaced(list []placed) error {
	const entriesAtOnce = 4 * stepsAtOnce
	for part := range slices.Chunk(list, entriesAtOnce) {
		entries, counts := make([]timeline.Entry, len(part)), make([]*timeline.CheckpointEntry, len(part))
		for i, p := range part {
			if p.timeline.CheckpointAt(p.line) != nil {
				var err error
				if entries[i], err = l.Ledger.Entry(p.timeline, p.line); err != nil {
					return err
				}
				counts[i] = entries[i].CheckpointEntry
			}
		}
		steps.Recount(l.Reader, counts)
		for i, p := range part {
			if err := l.deliverEntry(p, entries[i]); err != nil {
				return err
			}
		}
	}
	return nil
}

// deliverEntry delivers an entry with its patch. Unless it is given a checkpoint's entry, it reads
// the entry only now, so that no more than one long text is in memory.
func (l *logger) deliverEntry(p placed, checkpoint timeline.Entry) (err error) {
	e := Entry{Entry: checkpoint}
	if e.CheckpointEntry == nil {
		if e.Entry, err = l.Ledger.EntryWithText(p.timeline, p.line); err != nil {
			return err
		}
	}
	if l.head.AllTasks {
		e.Task, e.TaskTitle = p.timeline.Task.ID, p.timeline.Task.Title
	}
	if l.request.Patches && e.CheckpointEntry != nil {
		outline, err := l.Outline()
		if err != nil {
			return err
		}
		// The very first checkpoint gets no patch, because that would bury the log under every file of the workspace.
		if s := outline.Step(e.ID); s != nil && s.From != nil {
			from := s.From
			if !l.head.AllTasks {
				from = cmp.Or(s.BuiltOn, from)
			}
			e.WritePatch = l.patchWriter(from, s, nil)
		}
	}
	return l.deliver(e)
}
