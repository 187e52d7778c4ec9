// Package timeline reads a workspace's ledger as tasks, episodes and checkpoints,
// and works out what the name of a checkpoint means. It never runs git.
//
// A [Ledger] is the open file together with its [Index], which sums up all lines
// so that a command need not read them. A [Timeline] has the lines of one task.
// Only a [Writer] changes the file.
package timeline

import (
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"io/fs"
	"iter"
	"os"
	"slices"

	"cairn/internal/fault"
	"cairn/ledger"
)

// Files are the places of a ledger and of the cache that holds its index.
type Files struct{ Ledger, Cache string }

// Ledger is an open ledger with its index. The caller closes it.
type Ledger struct {
	Index
	// Cache, if set, answers for [Ledger.Timeline].
	Cache Cache
	files Files
	// file is nil while there is no ledger. Reading through it keeps offsets valid when gc replaces the ledger.
	file *os.File
	size int64
	// stamp identifies the state of the file that the index describes, and cachedStamp the one that the cache describes.
	stamp, cachedStamp string
}

// Cache keeps timelines from one opening of a ledger to the next.
type Cache interface {
	Timeline(*Ledger, *Task) (*Timeline, error)
}

// Open opens a ledger and loads its index. If the cache of that is missing, or the ledger has changed other than
// by new lines, it reads every line instead. A ledger that does not exist is empty. Open writes nothing.
func Open(files Files) (*Ledger, error) { return OpenWithCache(files, nil) }

// OpenWithCache is like [Open], but sets [Ledger.Cache], which may be nil.
func OpenWithCache(files Files, cache Cache) (*Ledger, error) {
	var l *Ledger
	// A second try is for when another process has just saved the index of a longer ledger.
	for try := 0; try == 0 || try == 1 && !l.IsCurrent(); try++ {
		l.Close()
		var err error
		if l, err = OpenWithoutIndex(files); err != nil {
			return nil, err
		}
		if l.Cache = cache; !l.Exists() || l.loadIndex(l.stamp) || l.catchUp() {
			return l, nil
		}
	}
	if err := l.RebuildIndex(); err != nil {
		l.Close()
		return nil, err
	}
	return l, nil
}

// OpenWithoutIndex is Open for a ledger that may have broken lines. Its index is
// empty until [Ledger.RebuildIndex] is called.
func OpenWithoutIndex(files Files) (*Ledger, error) {
	l := &Ledger{files: files}
	if err := l.reopen(); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("cannot read the ledger: %w", err)
	}
	l.cachedStamp = l.stamp // This keeps the empty index from being saved.
	return l, nil
}

func (l *Ledger) reopen() (err error) {
	l.Close()
	if l.file, err = os.Open(l.files.Ledger); err != nil {
		return err
	}
	info, err := l.file.Stat()
	if err == nil {
		l.size, l.stamp = info.Size(), stampOf(info)
	}
	return err
}

// Close closes the file. l may be nil.
func (l *Ledger) Close() {
	if l != nil && l.file != nil {
		_ = l.file.Close() // Nothing was written through it.
		l.file = nil
	}
}

// Exists reports whether the ledger has a file.
func (l *Ledger) Exists() bool { return l.file != nil }

// Size returns the number of bytes that the ledger had when it was last opened or written.
func (l *Ledger) Size() int64 { return l.size }

// Stamp returns a text that changes whenever the ledger does.
func (l *Ledger) Stamp() string { return l.stamp }

// IsCurrent reports whether no other process has written to the ledger since it was opened.
func (l *Ledger) IsCurrent() bool {
	info, err := os.Stat(l.files.Ledger)
	return err == nil && stampOf(info) == l.stamp
}

// LostCheckpoints reports whether another process has deleted any checkpoint since the ledger was opened.
// It is false if that cannot be told.
func (l *Ledger) LostCheckpoints() bool {
	if l.IsCurrent() {
		return false
	}
	now, err := Open(l.files)
	if err != nil {
		return false
	}
	defer now.Close()
	gone := func(t *Task) int { return t.NextCheckpoint - t.Retained }
	return slices.ContainsFunc(l.TasksWithDeleted(), func(before *Task) bool {
		after := now.Task(before.ID)
		return after == nil || gone(after) != gone(before)
	})
}

// RebuildIndex works the index out from every line. It changes only what is in memory.
func (l *Ledger) RebuildIndex() error {
	l.Index = Index{}
	l.cachedStamp = l.stamp // If a line turns out to be broken, this keeps the incomplete index from being saved.
	for line, err := range l.Lines() {
		if err != nil {
			return err
		}
		l.apply(line)
	}
	if err := l.updateOutcomes(); err != nil {
		return err
	}
	l.cachedStamp = ""
	return nil
}

// updateOutcomes works out again whether each task that was rewound is finished.
// The index cannot tell from one line, because a rewind may take the task's end out of its timeline.
func (l *Ledger) updateOutcomes() error {
	slices.Sort(l.rewoundTasks)
	for _, id := range slices.Compact(l.rewoundTasks) {
		task := l.Task(id)
		tl, err := l.Timeline(task)
		if err != nil {
			return err
		}
		task.Outcome = tl.outcome()
		task.Title, task.LastPrompt = tl.title(), ""
		if prompt, err := l.LastPromptOf(tl); err != nil {
			return err
		} else if prompt != nil {
			task.LastPrompt = MessageDigest(prompt)
		}
		if task.Outcome != "" {
			l.deactivate(task)
		}
	}
	l.rewoundTasks = nil
	return nil
}

// Bytes returns a reader of the file from an offset to its end.
func (l *Ledger) Bytes(from int64) io.Reader { return io.NewSectionReader(l.file, from, l.size-from) }

// Lines yields every line. A broken line comes with an error that says how to mend it.
func (l *Ledger) Lines() iter.Seq2[ledger.Line, error] {
	return func(yield func(ledger.Line, error) bool) {
		if l.file == nil {
			return
		}
		for line, err := range ledger.Scan(l.Bytes(0)) {
			if _, unreadable := errors.AsType[*fs.PathError](err); unreadable {
				err = fault.Failed.Errorf("cannot read the ledger (%w); check that file and its disk", err)
			} else if err != nil {
				err = fault.Failed.Errorf("the ledger %s: %w; mend that line, or run 'cairn doctor --repair' to take it out", l.files.Ledger, err)
			}
			if !yield(line, err) {
				return
			}
		}
	}
}

// Text returns the ledger's whole lines, without blank lines or a torn last one.
func (l *Ledger) Text() ([]byte, error) {
	var text []byte
	for line, err := range l.Lines() {
		if err != nil {
			return nil, err
		}
		text = append(append(text, line.Raw...), '\n')
	}
	return text, nil
}

// From returns the span from an offset to the end of the ledger.
func (l *Ledger) From(offset int64) Spans { return Spans{{offset, l.size}} }

// errChanged reports a line that is not what the index says, although the ledger's stamp is.
func (l *Ledger) errChanged() error {
	return fault.Failed.Errorf("the ledger %s changed under cairn; run 'cairn doctor'", l.files.Ledger)
}

// NoEpisode is the episode of the lines that an import or a repair adds.
const NoEpisode ledger.EpisodeID = ""

// HappenedHere reports whether a command in this workspace wrote the event as it took place.
func HappenedHere(e ledger.Event) bool { return e.Episode != NoEpisode }

// Checksum continues a CRC-32 over a part of the ledger's file, even beyond the size that it had when it was opened.
// If that cannot be read, the result is simply wrong.
func (l *Ledger) Checksum(sum uint32, from, to int64) uint32 {
	part, buffer := io.NewSectionReader(l.file, from, to-from), make([]byte, min(max(to-from, 1), 256<<10))
	for {
		n, err := part.Read(buffer)
		sum = crc32.Update(sum, crc32.IEEETable, buffer[:n])
		if err != nil {
			return sum
		}
	}
}
