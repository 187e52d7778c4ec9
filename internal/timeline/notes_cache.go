package timeline

import (
	"hash/crc32"
	"io"

	"cairn/internal/cachefile"
	"cairn/ledger"
)

// notesFormat names the layout of the cache of notes. Raise its number whenever a field changes, or the way in which one is filled.
const notesFormat = "notes 3"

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
func (l *Ledger) readNotes() ([]note, error) {
	if !l.Exists() {
		return nil, nil
	}
	book, covered := loadNotebook(l.files.Notes)
	if covered.stamp == l.stamp {
		return book.notes, nil
	}
	if covered.size > l.size || l.Checksum(0, 0, covered.size) != covered.sum {
		book, covered = &notebook{tasks: map[ledger.TaskID]*taskState{}}, coverage{}
	}
	start := covered.size
	for line, err := range l.Skim(l.From(start), "") {
		if err != nil {
			return nil, err
		}
		book.add(line)
		covered.size = line.End
	}
	covered.stamp, covered.sum = l.stamp, l.Checksum(covered.sum, start, covered.size)
	book.save(l.files.Notes, covered)
	return book.notes, nil
}

// Checksum continues a CRC-32 over a part of the ledger. If that cannot be read, the result is simply wrong.
func (l *Ledger) Checksum(sum uint32, from, to int64) uint32 {
	part, buffer := io.NewSectionReader(l.file, from, to-from), make([]byte, 256<<10)
	for {
		n, err := part.Read(buffer)
		sum = crc32.Update(sum, crc32.IEEETable, buffer[:n])
		if err != nil {
			return sum
		}
	}
}

func (n *notebook) save(path string, covered coverage) {
	var w cachefile.Writer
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
	for _, c := range n.notes {
		for _, number := range []int64{int64(c.kind), c.at, c.time, int64(c.number), c.prompt, c.command} {
			w.Int(number)
		}
		for _, text := range []string{string(c.task), string(c.id), c.word, string(c.cause), c.content, string(c.parent), string(c.before)} {
			w.Text(text)
		}
		w.Bool(c.hasMessage)
		w.Bool(c.here)
		w.Bool(c.detour)
	}
	w.Save(path, notesFormat)
}

// loadNotebook is the reverse of [notebook.save]. Without a usable cache, the notebook is empty and covers nothing.
func loadNotebook(path string) (*notebook, coverage) {
	r := cachefile.Load(path, notesFormat)
	covered := coverage{stamp: r.Text(), size: r.Int(), sum: uint32(r.Int())}
	n := &notebook{base: ledger.CheckpointID(r.Text()), bisecting: r.Bool(), tasks: map[ledger.TaskID]*taskState{}}
	for range r.Int() {
		id := ledger.TaskID(r.Text())
		n.tasks[id] = &taskState{byAgent: r.Bool(), prompt: r.Int(), replied: r.Bool(), command: r.Int(), lastCommand: r.Int(), settled: int(r.Int())}
	}
	n.notes = make([]note, r.Int())
	for i := range n.notes {
		n.notes[i] = note{
			kind: noteKind(r.Int()), at: r.Int(), time: r.Int(), number: int(r.Int()), prompt: r.Int(), command: r.Int(),
			task: ledger.TaskID(r.Text()), id: ledger.CheckpointID(r.Text()), word: r.Text(), cause: ledger.Cause(r.Text()),
			content: r.Text(), parent: ledger.CheckpointID(r.Text()), before: ledger.CheckpointID(r.Text()),
			hasMessage: r.Bool(), here: r.Bool(), detour: r.Bool(),
		}
	}
	return n, covered
}
