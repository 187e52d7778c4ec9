package outline

import (
	"os"
	"time"

	"cairn/internal/timeline"
	"cairn/ledger"
)

// CheckpointTimelines is like [timeline.Ledger.Timelines], but its timelines have only the lines about checkpoints,
// and the rest of those lines cannot be read through them. It reads the cache of the [Outline], so it is quick however many
// messages there are. A task without such lines has no timeline here.
//
// If there was no such cache it leaves none, because gc must not add to the store that it measures.
func CheckpointTimelines(l *timeline.Ledger, cache string) ([]*timeline.Timeline, error) {
	if _, err := os.Stat(cache); err != nil {
		defer func() { _ = os.Remove(cache) }()
	}
	notes, err := readNotes(l, cache, nil)
	if err != nil {
		return nil, err
	}
	byTask := timelinesOf(notes, l.Task)
	var all []*timeline.Timeline
	for _, task := range l.TasksWithDeleted() {
		if tl := byTask[task.ID]; tl != nil {
			all = append(all, tl)
		}
	}
	return all, nil
}

// timelinesOf makes a timeline of each task's notes. That way, the same code decides
// about names, rewinds and dropped checkpoints in an outline as in a whole timeline.
func timelinesOf(notes []note, taskOf func(ledger.TaskID) *timeline.Task) map[ledger.TaskID]*timeline.Timeline {
	counts, lines := map[ledger.TaskID]int{}, map[ledger.TaskID][]timeline.Line{}
	for i := range notes {
		counts[notes[i].Task]++
	}
	for id, count := range counts {
		lines[id] = make([]timeline.Line, 0, count)
	}
	for i := range notes {
		n := &notes[i]
		lines[n.Task] = append(lines[n.Task], timeline.LineFromGist(n.at, time.Unix(n.time, 0), n.gist()))
	}
	timelines := make(map[ledger.TaskID]*timeline.Timeline, len(lines))
	for id, own := range lines {
		if task := taskOf(id); task != nil {
			timelines[id] = timeline.FromShort(task, own)
		}
	}
	return timelines
}

// gist returns the [timeline.Line.Gist] of the note's line.
func (n *note) gist() ledger.Body {
	switch n.kind {
	case noteCheckpoint:
		return n.Core
	case noteMarked:
		return &ledger.CheckpointMarked{OfTask: n.OfTask, ID: n.ID, Name: n.GivenName}
	case noteResaved:
		resaved := &ledger.CheckpointResaved{OfTask: n.OfTask, ID: n.ID}
		if n.HasMessage {
			resaved.Message = timeline.AnyMessage
		}
		return resaved
	case noteDropped:
		return n.dropped
	case noteRewound:
		return &ledger.TaskRewound{OfTask: n.OfTask, Rewind: ledger.RewindID(n.GivenName), Checkpoint: n.ID}
	default:
		return &ledger.TaskUnwound{OfTask: n.OfTask, Rewind: ledger.RewindID(n.GivenName)}
	}
}
