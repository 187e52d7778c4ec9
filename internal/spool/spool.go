// Package spool holds output that must be complete before any of it is passed on, without keeping it all in memory.
package spool

import (
	"bytes"
	"io"
	"os"

	"cairn/internal/durable"
)

// inMemory is how much a buffer holds before it turns to a file.
const inMemory = 1 << 20

// Buffer collects bytes. A write never fails: if no file can take them, as on a full disk, they stay in memory.
type Buffer struct {
	// folders are the places that have yet to be tried for the file.
	folders []string
	// The content is the first size bytes of the file, followed by rest.
	file *os.File
	size int64
	rest bytes.Buffer
	// stuck is set once the file has refused a write, and named if it still has to be deleted.
	stuck, named bool
}

// New returns an empty buffer, whose file goes into the folder, or else into the system's temporary folder. The caller closes it.
func New(folder string) *Buffer { return &Buffer{folders: []string{folder, os.TempDir()}} }

func (b *Buffer) Write(p []byte) (int, error) {
	if b.rest.Len()+len(p) > inMemory && b.store(b.rest.Bytes()) {
		if b.rest.Reset(); b.store(p) {
			return len(p), nil
		}
	}
	return b.rest.Write(p)
}

// store adds bytes to the file, and reports whether it took them all.
func (b *Buffer) store(p []byte) bool {
	for ; b.file == nil && len(b.folders) > 0; b.folders = b.folders[1:] {
		if f, err := os.CreateTemp(b.folders[0], durable.TempPrefix); err == nil {
			// A file without a name is gone even if the process is killed. Windows cannot delete one that is open.
			b.file, b.named = f, os.Remove(f.Name()) != nil
		}
	}
	if b.file == nil || b.stuck {
		return false
	}
	_, err := b.file.Write(p)
	if b.stuck = err != nil; !b.stuck {
		b.size += int64(len(p))
	}
	return !b.stuck
}

// Reader returns a reader of all that was written, and its size.
func (b *Buffer) Reader() (io.Reader, int64) {
	size := b.size + int64(b.rest.Len())
	return b.Section(0, size), size
}

// Section returns a reader of what was written from one offset up to another.
func (b *Buffer) Section(from, to int64) io.Reader {
	rest := bytes.NewReader(b.rest.Bytes()[max(from-b.size, 0):max(to-b.size, 0)])
	if from >= b.size {
		return rest
	}
	return io.MultiReader(io.NewSectionReader(b.file, from, min(to, b.size)-from), rest)
}

// Close deletes the file.
func (b *Buffer) Close() {
	if b.file != nil {
		_ = b.file.Close() // Its content is no longer needed.
	}
	if b.named {
		_ = os.Remove(b.file.Name())
	}
}
