// Package resident keeps timelines and the outline in memory between operations, for a process that runs many of them.
// An operation in a long task then decodes only the lines that were added since the last one.
package resident

import (
	"slices"
	"sort"
	"sync"

	"cairn/internal/outline"
	"cairn/internal/timeline"
	"cairn/ledger"
)

// maxBytes is the memory for all timelines together. The task that was used last stays, however long it is.
const maxBytes = 48 << 20

// These are roughly how many bytes a timeline takes for each line, and in addition for each checkpoint.
const lineBytes, checkpointBytes = 72, 340

// An outline shares checkpoints only with the timelines that were in memory when it was read.
// Once later timelines take more than worthSharing bytes, it is read again to share theirs too.
const worthSharing = 4 << 20

// Timelines is a [timeline.Cache] for one ledger. The zero value is ready, and is safe for concurrent use.
type Timelines struct {
	mu sync.Mutex
	// stamp, size and sum describe the longest ledger that was seen since it was last rewritten.
	stamp string
	size  int64
	sum   uint32
	// tasks has the most recently used one last.
	tasks []*task
	// outline is that of the same ledger, or nil. unshared counts the bytes of the timelines that were read after it.
	outline  *outline.Outline
	unshared int
}

// task has those of a task's lines that end at or before an offset of the ledger.
type task struct {
	id        ledger.TaskID
	upTo      int64
	lines     []timeline.Line
	shortener timeline.Shortener
	// bytes estimates the memory that the lines and their timeline take.
	bytes int
	// timeline is that of all the lines, or nil if it has to be made again.
	timeline *timeline.Timeline
}

// Timeline returns what [timeline.Ledger.Timeline] would read from the file. The caller must not change it.
func (c *Timelines) Timeline(l *timeline.Ledger, of *timeline.Task) (*timeline.Timeline, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.follow(l)
	kept := c.use(of.ID)
	if err := c.readNewLines(l, of, kept); err != nil {
		return nil, err
	}
	// An operation that opened the ledger a while ago must not see the lines that were appended since.
	if count := sort.Search(len(kept.lines), func(i int) bool { return kept.lines[i].End > l.Size() }); count < len(kept.lines) {
		return timeline.FromShort(of, kept.lines[:count:count]), nil
	}
	if kept.timeline == nil {
		kept.timeline = timeline.FromShort(of, slices.Clip(kept.lines))
	}
	tl := *kept.timeline
	tl.Task = of
	return &tl, nil
}

// follow forgets what no longer holds for a ledger. The timelines stay if its file still begins with the bytes that it had last time.
func (c *Timelines) follow(l *timeline.Ledger) {
	if c.describes(l) {
		return
	}
	if l.Checksum(0, 0, c.size) != c.sum {
		c.tasks, c.size, c.sum = nil, 0, 0
	}
	if l.Size() >= c.size {
		c.stamp, c.size, c.sum = l.Stamp(), l.Size(), l.Checksum(c.sum, c.size, l.Size())
		c.outline = nil
	}
}

func (c *Timelines) describes(l *timeline.Ledger) bool {
	return l.Stamp() == c.stamp && l.Size() == c.size
}

// use returns what is kept of a task, which may be no line yet, and marks it as the most recently used.
func (c *Timelines) use(id ledger.TaskID) *task {
	kept := &task{id: id}
	if i := slices.IndexFunc(c.tasks, func(t *task) bool { return t.id == id }); i >= 0 {
		kept = c.tasks[i]
		c.tasks = slices.Delete(c.tasks, i, i+1)
	}
	c.tasks = append(c.tasks, kept)
	return kept
}

// readNewLines adds the lines that a task lacks. It forgets the least recently used tasks as soon as their memory is needed.
func (c *Timelines) readNewLines(l *timeline.Ledger, of *timeline.Task, kept *task) error {
	total := 0
	for _, t := range c.tasks {
		total += t.bytes
	}
	for line, err := range l.Skim(of.Spans.From(kept.upTo), string(of.ID)) {
		if err != nil {
			return err
		}
		if kept.upTo = line.End; line.Task() != of.ID {
			continue
		}
		bytes := lineBytes
		if _, ok := line.Body.(*ledger.Checkpoint); ok {
			bytes += checkpointBytes
		}
		// Earlier callers do not see what is appended, because their slices end before it.
		kept.lines, kept.bytes, kept.timeline = append(kept.lines, kept.shortener.Shorten(line)), kept.bytes+bytes, nil
		for total += bytes; total > maxBytes && len(c.tasks) > 1; c.tasks = slices.Delete(c.tasks, 0, 1) {
			total -= c.tasks[0].bytes
		}
		if c.unshared += bytes; c.unshared > worthSharing {
			c.outline = nil
		}
	}
	return nil
}

// Outline returns what [outline.Read] would. Operations that run side by side share it, and must not change it.
func (c *Timelines) Outline(l *timeline.Ledger, cache string) (*outline.Outline, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.follow(l)
	if c.outline != nil && c.describes(l) {
		return c.outline.On(l), nil
	}
	held := outline.Held{}
	for _, t := range c.tasks {
		held[t.id] = t.timeline
	}
	read, err := outline.Read(l, cache, held)
	if c.describes(l) {
		c.outline, c.unshared = read, 0
	}
	return read, err
}
