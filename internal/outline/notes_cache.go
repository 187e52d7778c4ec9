package outline

import (
	"slices"

	"cairn/internal/cachefile"
	"cairn/internal/timeline"
	"cairn/ledger"
)

// notesFormat names the layout of the cache of notes. Raise its number whenever a field changes, or the way in which one is filled.
const notesFormat = "notes 5"

// coverage says which lines of a ledger a notebook has taken in.
type coverage struct {
	// stamp is the ledger's stamp at the time. While that is unchanged, the notebook is complete.
	stamp string
	// size counts the bytes of those lines, and sum is their CRC-32.
	size int64
	sum  uint32
}

// readNotes returns the notes of the whole ledger. It decodes only the lines that the cache lacks,
// unless the ledger was rewritten, and then updates the cache. That needs no lock.
func readNotes(l *timeline.Ledger, cache string, held Held) ([]note, error) {
	if !l.Exists() {
		return nil, nil
	}
	book, covered := loadNotebook(cache, held)
	if covered.stamp == l.Stamp() {
		return book.notes, nil
	}
	if l.Checksum(0, 0, covered.size) != covered.sum {
		book, covered = &notebook{tasks: map[ledger.TaskID]*taskState{}, held: held}, coverage{}
	} else if covered.size > l.Size() { // The cache already has lines that were appended after this ledger was opened.
		return notesBefore(l.End, book.notes), nil
	}
	start := covered.size
	for line, err := range l.Skim(l.From(start), "") {
		if err != nil {
			return nil, err
		}
		book.add(line)
		covered.size = line.End
	}
	covered.stamp, covered.sum = l.Stamp(), l.Checksum(covered.sum, start, covered.size)
	book.save(cache, covered)
	return book.notes, nil
}

// notesBefore takes out of the notes whatever comes from the lines at or after an offset.
func notesBefore(end int64, notes []note) []note {
	notes = slices.DeleteFunc(notes, func(n note) bool { return n.at >= end })
	for i := range notes {
		if notes[i].command >= end {
			notes[i].command = 0
		}
	}
	return notes
}

func (n *notebook) save(path string, covered coverage) {
	w := cachefile.Create(path, notesFormat)
	w.Text(covered.stamp)
	w.Int(covered.size)
	w.Int(int64(covered.sum))
	w.Text(string(n.base))
	w.Bool(n.bisecting)
	w.Int(int64(len(n.tasks)))
	for id, state := range n.tasks {
		w.Text(string(id))
		w.Bool(state.byAgent)
		w.Int(state.prompt)
		w.Bool(state.replied)
		w.Int(state.command)
		w.Int(state.lastCommand)
		w.Int(int64(state.settled))
	}
	w.Int(int64(len(n.notes)))
	last := &timeline.Core{}
	for i := range n.notes {
		c := &n.notes[i]
		for _, number := range [...]int64{int64(c.kind), c.at, c.time, int64(c.Number), c.TakenNano, c.prompt, c.command} {
			w.Int(number)
		}
		for _, text := range [...]string{string(c.ID), c.GivenName, c.Content} {
			w.Text(text)
		}
		w.LikelyText(string(c.Task), string(last.Task))
		w.LikelyText(string(c.Cause), string(last.Cause))
		w.LikelyText(string(c.Parent), string(last.ID))
		w.LikelyText(string(c.before), string(c.Parent))
		for _, flag := range [...]bool{c.HasMessage, c.FollowsTool, c.EndsTurn, c.HappenedHere, c.detour} {
			w.Bool(flag)
		}
		if c.kind == noteDropped {
			writeDropped(w, c.dropped)
		}
		last = c.Core
	}
	w.Close()
}

// loadNotebook is the reverse of [notebook.save]. Without a usable cache, the notebook is empty and covers nothing.
func loadNotebook(path string, held Held) (*notebook, coverage) {
	r := cachefile.Load(path, notesFormat)
	covered := coverage{stamp: r.Text(), size: r.Int(), sum: uint32(r.Int())}
	n := &notebook{base: ledger.CheckpointID(clone(r.Text())), bisecting: r.Bool(), tasks: map[ledger.TaskID]*taskState{}, held: held}
	for range r.Int() {
		id := ledger.TaskID(r.Text())
		n.tasks[id] = &taskState{byAgent: r.Bool(), prompt: r.Int(), replied: r.Bool(), command: r.Int(), lastCommand: r.Int(), settled: int(r.Int())}
	}
	const room = 256 // The notes of some new lines must fit without a copy of all the others.
	count := r.Int()
	n.notes = make([]note, count, count+room)
	last := &timeline.Core{}
	for i := range n.notes {
		var c timeline.Core
		to := &n.notes[i]
		to.kind, to.at, to.time, c.Number, c.TakenNano, to.prompt, to.command = noteKind(r.Int()), r.Int(), r.Int(), int(r.Int()), r.Int(), r.Int(), r.Int()
		c.ID, c.GivenName, c.Content = ledger.CheckpointID(r.Text()), r.Text(), r.Text()
		c.Task = ledger.TaskID(r.LikelyText(string(last.Task)))
		c.Cause = ledger.Cause(r.LikelyText(string(last.Cause)))
		c.Parent = ledger.CheckpointID(r.LikelyText(string(last.ID)))
		before := ledger.CheckpointID(r.LikelyText(string(c.Parent)))
		c.HasMessage, c.FollowsTool, c.EndsTurn, c.HappenedHere, to.detour = r.Bool(), r.Bool(), r.Bool(), r.Bool(), r.Bool()
		last = held.keep(c, last)
		if to.Core, to.before = last, last.Parent; before != last.Parent {
			to.before = clone(before)
		}
		if to.kind == noteDropped {
			to.dropped = readDropped(&r, last.OfTask)
		}
	}
	return n, covered
}

func writeDropped(w *cachefile.Writer, dropped *ledger.CheckpointsDropped) {
	w.Text(dropped.Reason)
	w.Int(int64(len(dropped.IDs)))
	for _, id := range dropped.IDs {
		w.Text(string(id))
	}
}

func readDropped(r *cachefile.Reader, of ledger.OfTask) *ledger.CheckpointsDropped {
	dropped := &ledger.CheckpointsDropped{OfTask: of, Reason: clone(r.Text())}
	dropped.IDs = make([]ledger.CheckpointID, r.Int())
	for i := range dropped.IDs {
		dropped.IDs[i] = ledger.CheckpointID(clone(r.Text()))
	}
	return dropped
}
