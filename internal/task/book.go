package task

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"io/fs"
	"iter"
	"os"
	"path/filepath"
	"slices"

	"cairn/internal/durable"
	"cairn/internal/fault"
	"cairn/internal/workspace"
	"cairn/ledger"
)

// book is the open ledger with its index.
type book struct {
	index
	ws workspace.Workspace
	// file is nil while there is no ledger. Reading through it keeps offsets valid when gc replaces the ledger.
	file *os.File
	size int64
	// stamp is the ledger's size and time that the index stands for, and saved that of the cache on disk.
	stamp, saved string
}

func openBook(ws workspace.Workspace) (*book, error) {
	b := &book{ws: ws}
	if err := b.reopen(); errors.Is(err, fs.ErrNotExist) {
		return b, nil
	} else if err != nil {
		return nil, fmt.Errorf("cannot read the ledger: %w", err)
	}
	if b.loadIndex() {
		return b, nil
	}
	return b, b.rebuild()
}

func (b *book) reopen() (err error) {
	b.close()
	if b.file, err = os.Open(b.ws.Ledger()); err != nil {
		return err
	}
	info, err := b.file.Stat()
	if err == nil {
		b.size, b.stamp = info.Size(), fmt.Sprint("index 2 ", info.Size(), info.ModTime().UnixNano())
	}
	return err
}

func (b *book) close() {
	if b != nil && b.file != nil {
		_ = b.file.Close()
		b.file = nil
	}
}

func (b *book) rebuild() error {
	b.index, b.saved = index{}, ""
	for line, err := range b.lines() {
		if err != nil {
			return err
		}
		b.apply(line)
	}
	return b.settle()
}

// lines yields every line. A broken one comes with the way to mend it.
func (b *book) lines() iter.Seq2[ledger.Line, error] {
	return func(yield func(ledger.Line, error) bool) {
		if b.file == nil {
			return
		}
		for line, err := range ledger.Scan(io.NewSectionReader(b.file, 0, b.size)) {
			if err != nil {
				err = fault.Failed.Errorf("the ledger %s: %w; mend that line, or run 'cairn doctor --repair' to set it aside", b.ws.Ledger(), err)
			}
			if !yield(line, err) {
				return
			}
		}
	}
}

// settle works out anew whether the tasks that were rewound are finished.
func (b *book) settle() error {
	slices.Sort(b.reopened)
	for _, id := range slices.Compact(b.reopened) {
		info := b.task(id)
		tl, err := b.timeline(info)
		if err != nil {
			return err
		}
		if info.Outcome = tl.outcome(); info.Outcome != "" {
			b.leave(info)
		}
	}
	b.reopened = nil
	return nil
}

func (b *book) append(events ...ledger.Event) error {
	lines, err := ledger.Append(b.ws.Ledger(), events...)
	if err == nil {
		err = b.reopen()
	}
	if err != nil {
		b.stamp = b.saved // the index must not be saved for a ledger that it may not match
		return fmt.Errorf("cannot add to the ledger: %w", err)
	}
	for _, line := range lines {
		b.apply(line)
	}
	return b.settle()
}

// rewrite replaces the ledger with the lines that keep accepts and then the extra events, in one step.
func (b *book) rewrite(keep func(ledger.Line, error) (bool, error), extra ...ledger.Event) error {
	if err := durable.Remove(b.cachePath()); err != nil {
		return err
	}
	err := durable.Write(b.ws.Ledger(), 0o600, func(w io.Writer) error {
		var text bytes.Buffer
		for line, err := range b.lines() {
			if ok, err := keep(line, err); err != nil {
				return err
			} else if ok {
				text.Write(line.Raw)
				text.WriteByte('\n')
			}
		}
		for _, e := range extra {
			raw, err := ledger.Encode(e)
			if err != nil {
				return err
			}
			text.Write(raw)
		}
		b.close() // Windows replaces no file that is open
		_, err := text.WriteTo(w)
		return err
	})
	if err = errors.Join(err, b.reopen()); err != nil {
		b.stamp = b.saved
		return err
	}
	return b.rebuild()
}

// within returns the lines inside the spans that contain the text.
func (b *book) within(parts spans, text string) ([]ledger.Line, error) {
	var found []ledger.Line
	for _, part := range parts {
		data := make([]byte, part[1]-part[0])
		if _, err := b.file.ReadAt(data, part[0]); err != nil {
			return nil, fmt.Errorf("cannot read the ledger: %w", err)
		}
		var starts []int64
		chosen, at := data[:0], part[0]
		for line := range bytes.Lines(data) {
			if bytes.Contains(line, []byte(text)) {
				chosen, starts = append(chosen, line...), append(starts, at)
			}
			at += int64(len(line))
		}
		for line, err := range ledger.Scan(bytes.NewReader(chosen)) {
			if err != nil {
				return nil, fault.Failed.Errorf("the ledger %s changed under cairn; run 'cairn doctor'", b.ws.Ledger())
			}
			line.Start, line.Raw = starts[line.Number-1], nil
			found = append(found, line)
		}
	}
	return found, nil
}

// The index's cache is a line with a CRC-32 of the rest, a line with the stamp,
// the index as JSON, and its records.
func (b *book) cachePath() string { return b.ws.Path("cache", "ledger") }

func checksum(data []byte) []byte { return fmt.Appendf(nil, "%08x\n", crc32.ChecksumIEEE(data)) }

func (b *book) loadIndex() bool {
	data, _ := os.ReadFile(b.cachePath()) // what is missing fails the checksum
	sum, body, _ := bytes.Cut(data, []byte{'\n'})
	rest, current := bytes.CutPrefix(body, []byte(b.stamp+"\n"))
	head, _, _ := bytes.Cut(rest, []byte{'\n'})
	if !current || !bytes.Equal(sum, checksum(body)[:8]) || json.Unmarshal(head, &b.index) != nil {
		return false
	}
	b.records.raw, b.saved = rest[len(head):], b.stamp
	return true
}

// saveIndex may fail: the next command then reads the whole ledger. The caller holds the lock.
func (b *book) saveIndex() {
	if b.stamp == b.saved {
		return
	}
	head, err := json.Marshal(&b.index)
	if err != nil {
		return
	}
	body, err := b.records.appendTo(append([]byte(b.stamp+"\n"), head...))
	path := b.cachePath()
	if err == nil && os.MkdirAll(filepath.Dir(path), 0o700) == nil && os.WriteFile(path+".new", append(checksum(body), body...), 0o600) == nil {
		_ = os.Remove(path) // a rename over a file makes ext4 write it out at once
		_ = os.Rename(path+".new", path)
		b.saved = b.stamp
	}
}
