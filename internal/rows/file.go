package rows

import (
	"bytes"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"slices"

	"cairn/internal/rename"
)

// A table's file is a cache. It has a line with a CRC-32 of the rest, a line with a stamp that says what
// the table was made from, a line of the caller's own, and then the recent rows.
//
// In a large file, zero bytes then fill the front up to frontSize, and the settled rows follow. A save
// that changes a few rows overwrites only the front, however large the table is.
const (
	checksumLine = len("00000000\n")
	frontSize    = 32 << 10
)

func checksum(front, settled []byte) []byte {
	return fmt.Appendf(nil, "%08x\n", crc32.Update(crc32.ChecksumIEEE(front), crc32.IEEETable, settled))
}

// Load reads the file that [Table.Save] wrote. It reports false if that is missing,
// damaged, or has another stamp. A file that is being overwritten counts as damaged.
func Load(path, stamp string) (t Table, head []byte, ok bool) {
	data, t, err := readParts(path)
	defer runtime.KeepAlive(t.file)
	if err != nil || len(data) < checksumLine {
		return Table{}, nil, false
	}
	sum, body := data[:checksumLine], data[checksumLine:]
	rest, current := bytes.CutPrefix(body, []byte(stamp+"\n"))
	if !current || !bytes.Equal(sum, checksum(body, t.settled)) {
		return Table{}, nil, false
	}
	front, _, _ := bytes.Cut(rest, []byte{0})
	head, _, _ = bytes.Cut(front, []byte{'\n'})
	t.recent = front[len(head):]
	return t, head, true
}

// readParts returns a copy of a file's front, and a table that has only the file's settled rows.
// Those need no copy, since nothing ever changes them in place.
func readParts(path string) (front []byte, t Table, err error) {
	f, err := os.Open(path)
	if err != nil {
		return nil, Table{}, err
	}
	defer func() { _ = f.Close() }()
	info, err := f.Stat()
	if err != nil {
		return nil, Table{}, err
	}
	read := readFile
	if info.Size() > frontSize {
		read = mapFile
	}
	file, err := read(f, int(info.Size()))
	if err != nil {
		return nil, Table{}, err
	}
	defer runtime.KeepAlive(file)
	if isLarge := len(file.data) > frontSize && file.data[frontSize-1] == 0; !isLarge {
		return slices.Clone(file.data), Table{}, nil
	}
	return slices.Clone(file.data[:frontSize]), Table{settled: file.data[frontSize:], file: file}, nil
}

// StampOf returns a file's stamp, or "" if it has none. It reads only the first bytes, and does not check for damage.
func StampOf(path string) string {
	f, err := os.Open(path)
	if err != nil {
		return ""
	}
	defer func() { _ = f.Close() }()
	const longestStamp = 200
	start := make([]byte, checksumLine+longestStamp)
	size, _ := io.ReadFull(f, start) // The file may well be shorter.
	if stamp, _, whole := bytes.Cut(start[min(checksumLine, size):size], []byte{'\n'}); whole {
		return string(stamp)
	}
	return ""
}

// Save writes the table. Neither stamp nor head may hold a newline or a zero byte. Nothing is synced.
// If another process has saved the file since [Load], the result may fail its checksum, so writers take turns.
func (r *Table) Save(path, stamp string, head []byte) error {
	defer runtime.KeepAlive(r.file)
	head = append([]byte(stamp+"\n"), head...)
	recent, err := r.encode(r.recent)
	if err != nil {
		return err
	}
	if front, fits := padded(head, recent); fits && len(r.settled) > 0 && overwrite(path, front, r.settled) == nil {
		return nil
	}
	all, err := r.encode(r.recent, r.settled)
	if err != nil {
		return err
	}
	r.recent, r.settled, r.file = all, nil, nil
	front, fits := padded(head, nil)
	if fits && len(all) > frontSize {
		r.recent, r.settled = nil, all
	} else {
		front = slices.Concat(head, all)
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	if err := os.WriteFile(path+".new", slices.Concat(checksum(front, r.settled), front, r.settled), 0o600); err != nil {
		return err
	}
	_ = os.Remove(path) // Renaming over an existing file makes ext4 flush the data, which is slow and needless for a cache.
	return rename.Replace(path+".new", path)
}

// padded returns the front of a large file without its checksum, if there is room for it and at least one zero byte.
func padded(head, recent []byte) (front []byte, fits bool) {
	room := frontSize - checksumLine - len(head) - len(recent)
	if room <= 0 {
		return nil, false
	}
	return slices.Concat(head, recent, make([]byte, room)), true
}

// overwrite replaces the front of a file that ends in the settled rows.
func overwrite(path string, front, settled []byte) error {
	f, err := os.OpenFile(path, os.O_WRONLY, 0)
	if err != nil {
		return err
	}
	if info, statErr := f.Stat(); statErr != nil || info.Size() != int64(frontSize+len(settled)) {
		err = errors.New("the file is not the one that was loaded")
	} else {
		_, err = f.Write(append(checksum(front, settled), front...))
	}
	return errors.Join(err, f.Close())
}
