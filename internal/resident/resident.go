// Package resident keeps timelines in memory between operations, for a process that runs many of them.
// An operation in a long task then decodes only the lines that were added since the last one.
package resident

import (
	"slices"
	"sync"

	"cairn/internal/timeline"
	"cairn/ledger"
)

// maxLines is how many lines are kept in all. The task that was used last stays, however long it is.
const maxLines = 120_000

// Timelines is a [timeline.Cache] for one ledger. The zero value is ready, and is safe for concurrent use.
type Timelines struct {
	mu sync.Mutex
	// stamp, size and sum describe the ledger as it was last seen.
	stamp string
	size  int64
	sum   uint32
	// tasks has the most recently used one last.
	tasks []*task
}

// task is the timeline of the lines that end at or before an offset of the ledger.
type task struct {
	id       ledger.TaskID
	upTo     int64
	timeline *timeline.Timeline
}

// Timeline returns what [timeline.Ledger.Timeline] would read from the file. The caller must not change it.
func (c *Timelines) Timeline(l *timeline.Ledger, of *timeline.Task) (*timeline.Timeline, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.follow(l)
	kept := c.use(of)
	if rest := of.Spans.From(kept.upTo); len(rest) > 0 {
		lines := kept.timeline.Lines // Earlier callers do not see what is appended, because their slices end before it.
		for line, err := range l.Skim(rest, string(of.ID)) {
			if err != nil {
				return nil, err
			} else if line.Task() == of.ID {
				lines = append(lines, compact(line, lines))
			}
		}
		kept.timeline, kept.upTo = timeline.New(of, lines), rest[len(rest)-1][1]
		c.trim()
	}
	tl := *kept.timeline
	tl.Task, tl.Lines = of, slices.Clip(tl.Lines)
	return &tl, nil
}

// follow forgets everything unless the ledger still begins with the bytes that it had last time.
func (c *Timelines) follow(l *timeline.Ledger) {
	if l.Stamp() == c.stamp && l.Size() == c.size {
		return
	}
	if l.Size() < c.size || l.Checksum(0, 0, c.size) != c.sum {
		c.tasks, c.size, c.sum = nil, 0, 0
	}
	c.stamp, c.size, c.sum = l.Stamp(), l.Size(), l.Checksum(c.sum, c.size, l.Size())
}

// use returns what is kept of a task, which may be no line yet, and marks it as the most recently used.
func (c *Timelines) use(of *timeline.Task) *task {
	kept := &task{id: of.ID, timeline: timeline.New(of, nil)}
	if i := slices.IndexFunc(c.tasks, func(t *task) bool { return t.id == of.ID }); i >= 0 {
		kept = c.tasks[i]
		c.tasks = slices.Delete(c.tasks, i, i+1)
	}
	c.tasks = append(c.tasks, kept)
	return kept
}

// trim forgets the least recently used tasks until the rest fit.
func (c *Timelines) trim() {
	total := 0
	for i, t := range slices.Backward(c.tasks) {
		if total += len(t.timeline.Lines); total > maxLines && i < len(c.tasks)-1 {
			c.tasks = slices.Delete(c.tasks, 0, i+1)
			return
		}
	}
}

// compact returns a line that shares its leading values with the line before it, since those seldom change.
func compact(line ledger.Line, earlier []ledger.Line) ledger.Line {
	line.Raw = nil
	if n := len(earlier); n > 0 {
		if last := earlier[n-1]; last.Head == line.Head && last.Branch == line.Branch && last.By == line.By && last.Episode == line.Episode {
			line.Head, line.Branch, line.By, line.Episode = last.Head, last.Branch, last.By, last.Episode
		}
	}
	return line
}
