package timeline

import (
	"os"
	"time"

	"cairn/ledger"
)

// CheckpointTimelines is like [Ledger.Timelines], but its timelines have only the lines about checkpoints,
// and the rest of those lines cannot be read through them. It reads the cache of the [Outline], so it is quick however many
// messages there are. A task without such lines has no timeline here.
//
// If there was no such cache it leaves none, because gc must not add to the store that it measures.
func (l *Ledger) CheckpointTimelines() ([]*Timeline, error) {
	if _, err := os.Stat(l.files.Notes); err != nil {
		defer func() { _ = os.Remove(l.files.Notes) }()
	}
	notes, err := l.readNotes(nil)
	if err != nil {
		return nil, err
	}
	byTask := timelinesOf(notes, l.Task)
	var all []*Timeline
	for _, task := range l.TasksWithDeleted() {
		if tl := byTask[task.ID]; tl != nil {
			all = append(all, tl)
		}
	}
	return all, nil
}

// timelinesOf makes a timeline of each task's notes. That way, the same code decides
// about names, rewinds and dropped checkpoints in an outline as in a whole timeline.
func timelinesOf(notes []note, taskOf func(ledger.TaskID) *Task) map[ledger.TaskID]*Timeline {
	counts, lines := map[ledger.TaskID]int{}, map[ledger.TaskID][]Line{}
	for i := range notes {
		counts[notes[i].Task]++
	}
	for id, count := range counts {
		lines[id] = make([]Line, 0, count)
	}
	for i := range notes {
		n := &notes[i]
		lines[n.Task] = append(lines[n.Task], Line{Start: n.at, End: n.at, Gist: n.gist(), unixMicro: time.Unix(n.time, 0).UnixMicro()})
	}
	timelines := make(map[ledger.TaskID]*Timeline, len(lines))
	for id, own := range lines {
		if task := taskOf(id); task != nil {
			timelines[id] = FromShort(task, own)
		}
	}
	return timelines
}

// gist returns the [Line.Gist] of the note's line.
func (n *note) gist() ledger.Body {
	switch n.kind {
	case noteCheckpoint:
		return n.Core
	case noteMarked:
		return &ledger.CheckpointMarked{OfTask: n.OfTask, ID: n.ID, Name: n.name}
	case noteResaved:
		resaved := &ledger.CheckpointResaved{OfTask: n.OfTask, ID: n.ID}
		if n.hasMessage {
			resaved.Message = anyMessage
		}
		return resaved
	case noteDropped:
		return n.dropped
	case noteRewound:
		return &ledger.TaskRewound{OfTask: n.OfTask, Rewind: ledger.RewindID(n.name), Checkpoint: n.ID}
	default:
		return &ledger.TaskUnwound{OfTask: n.OfTask, Rewind: ledger.RewindID(n.name)}
	}
}
