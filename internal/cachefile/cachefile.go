// Package cachefile writes and reads caches that are made of numbers and texts, and that must load quickly.
//
// A cache needs no lock. It is replaced in one rename, and it is never synced, because a
// checksum exposes whatever a crash leaves. A cache that is missing or damaged reads as empty.
package cachefile

import (
	"encoding/binary"
	"errors"
	"hash/crc32"
	"io"
	"os"
	"path/filepath"
	"strings"
	"time"

	"cairn/internal/durable"
)

// Writer takes the values of a cache. The zero value collects them in memory.
type Writer struct {
	data []byte
	// file is nil unless the values go to a file. It gets them a part at a time, so that a large cache is never in memory.
	file *tempFile
}

// partSize is how many bytes go to a file at once.
const partSize = 64 << 10

// Int appends a number.
func (w *Writer) Int(n int64) {
	if w.file != nil && len(w.data) >= partSize {
		w.file.write(w.data)
		w.data = w.data[:0]
	}
	w.data = binary.AppendVarint(w.data, n)
}

// Bool appends a truth value.
func (w *Writer) Bool(b bool) {
	if b {
		w.Int(1)
	} else {
		w.Int(0)
	}
}

// Text appends a text, which may hold any bytes.
func (w *Writer) Text(text string) {
	w.Int(int64(len(text)))
	w.data = append(w.data, text...)
}

// LikelyText appends a text that often equals one which the reader will already have. It then takes only one byte.
func (w *Writer) LikelyText(text, likely string) {
	if w.Bool(text == likely); text != likely {
		w.Text(text)
	}
}

// String returns the values that were collected in memory, in the form that [Of] reads.
func (w *Writer) String() string { return string(w.data) }

// Create returns a writer whose [Writer.Close] replaces the cache at path. Only a [Load] that gives the same format will
// read it. A failure is not reported, since it only costs the next reader time. Create never makes the cache's folder.
func Create(path, format string) *Writer {
	removeAbandoned(filepath.Dir(path))
	f, err := os.CreateTemp(filepath.Dir(path), durable.TempPrefix)
	return &Writer{file: &tempFile{File: f, err: err, target: path, sum: crc32.ChecksumIEEE([]byte(format))}}
}

// Close puts the cache that [Create] began in its place. Do not defer it, or a panic would leave half a cache that passes for whole.
func (w *Writer) Close() {
	f := w.file
	if f.File == nil {
		return
	}
	f.write(w.data)
	f.write(binary.BigEndian.AppendUint32(nil, f.sum))
	if errors.Join(f.err, f.Close()) == nil {
		_ = os.Remove(f.target) // Renaming over an existing file makes ext4 flush the data, which is slow and needless for a cache.
		if os.Rename(f.Name(), f.target) == nil {
			return
		}
	}
	_ = os.Remove(f.Name())
}

// tempFile is a cache that is being written. After its first error, it takes nothing more.
type tempFile struct {
	*os.File
	err    error
	target string
	// sum is the checksum of the format's name and of what has been written.
	sum uint32
}

func (f *tempFile) write(data []byte) {
	if f.err == nil {
		f.sum = crc32.Update(f.sum, crc32.IEEETable, data)
		_, f.err = f.Write(data)
	}
}

// removeAbandoned deletes the temporary files that killed writers have left in a folder.
func removeAbandoned(folder string) {
	entries, _ := os.ReadDir(folder)
	for _, e := range entries {
		if temporary, _ := filepath.Match(durable.TempPrefix+"*", e.Name()); !temporary {
			continue
		}
		if info, err := e.Info(); err == nil && time.Since(info.ModTime()) > time.Hour {
			_ = os.Remove(filepath.Join(folder, e.Name()))
		}
	}
}

// Reader returns values in the order in which they were written. Past the end, it returns zero values.
type Reader struct{ rest string }

// Load opens the cache at path. The reader is empty unless the cache is whole and has this format.
func Load(path, format string) Reader {
	f, err := os.Open(path)
	if err != nil {
		return Reader{}
	}
	defer func() { _ = f.Close() }()
	info, err := f.Stat()
	if err != nil || info.Size() < crc32.Size {
		return Reader{}
	}
	// The values go straight into a string, since a copy would double the memory that a large cache takes.
	var values strings.Builder
	values.Grow(int(info.Size()))
	sum, stored := crc32.NewIEEE(), make([]byte, crc32.Size)
	_, _ = io.WriteString(sum, format)
	if _, err := io.CopyN(io.MultiWriter(&values, sum), f, info.Size()-crc32.Size); err != nil {
		return Reader{}
	}
	if _, err := io.ReadFull(f, stored); err != nil || binary.BigEndian.Uint32(stored) != sum.Sum32() {
		return Reader{}
	}
	return Of(values.String())
}

// Of returns a reader of what [Writer.String] returned.
func Of(values string) Reader { return Reader{values} }

// More reports whether any value remains.
func (r *Reader) More() bool { return r.rest != "" }

// Int reads a number.
func (r *Reader) Int() int64 {
	n, size := binary.Varint([]byte(r.rest[:min(len(r.rest), binary.MaxVarintLen64)]))
	if size <= 0 {
		size = len(r.rest)
	}
	r.rest = r.rest[size:]
	return n
}

// Bool reads a truth value.
func (r *Reader) Bool() bool { return r.Int() != 0 }

// Text reads a text without copying it.
func (r *Reader) Text() string {
	size := max(r.Int(), 0)
	text := r.rest[:min(size, int64(len(r.rest)))]
	r.rest = r.rest[len(text):]
	return text
}

// LikelyText reads what [Writer.LikelyText] wrote, given the same likely text.
func (r *Reader) LikelyText(likely string) string {
	if r.Bool() {
		return likely
	}
	return r.Text()
}
