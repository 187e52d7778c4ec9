package gitexec

import (
	"bytes"
	"crypto/sha1"
	"encoding/hex"
	"errors"
	"fmt"
	"hash"
	"strconv"
)

// ID is the SHA-1 name of a git object. The zero ID names none.
type ID [sha1.Size]byte

// ParseID reads 40 hex digits.
func ParseID(text string) (ID, error) {
	var id ID
	if len(text) == hex.EncodedLen(len(id)) {
		if _, err := hex.Decode(id[:], []byte(text)); err == nil {
			return id, nil
		}
	}
	return ID{}, fmt.Errorf("%q is not an object id", text)
}

func (id ID) String() string { return hex.EncodeToString(id[:]) }

// IsZero reports whether id names no object.
func (id ID) IsZero() bool { return id == ID{} }

// Type is the kind of a git object.
type Type string

// The kinds of object.
const (
	Blob   Type = "blob"
	Tree   Type = "tree"
	Commit Type = "commit"
)

// NewHash returns a hash whose sum, after size bytes, is the id of the object with these bytes.
func NewHash(t Type, size int64) hash.Hash {
	h := sha1.New()
	h.Write(append(strconv.AppendInt([]byte(t+" "), size, 10), 0))
	return h
}

// Hash returns the id of the object with these bytes.
func Hash(t Type, data []byte) ID {
	h := NewHash(t, int64(len(data)))
	h.Write(data)
	return ID(h.Sum(nil))
}

// Mode is the mode of a tree entry.
type Mode uint32

// The modes of tree entries.
const (
	ModeFile       Mode = 0o100644
	ModeExecutable Mode = 0o100755
	ModeLink       Mode = 0o120000
	ModeTree       Mode = 0o040000
)

// TreeEntry is one name in a tree object.
type TreeEntry struct {
	Name string
	Mode Mode
	ID   ID
}

// AppendTo appends the entry as a tree object holds it.
func (e TreeEntry) AppendTo(tree []byte) []byte {
	tree = append(strconv.AppendUint(tree, uint64(e.Mode), 8), ' ')
	return append(append(append(tree, e.Name...), 0), e.ID[:]...)
}

// ParseTree reads the bytes of a tree object.
func ParseTree(data []byte) ([]TreeEntry, error) {
	var entries []TreeEntry
	for len(data) > 0 {
		head, rest, _ := bytes.Cut(data, []byte{0})
		digits, name, named := bytes.Cut(head, []byte{' '})
		mode, err := strconv.ParseUint(string(digits), 8, 32)
		if err != nil || !named || len(rest) < sha1.Size {
			return nil, errors.New("malformed tree object")
		}
		entries = append(entries, TreeEntry{Name: string(name), Mode: Mode(mode), ID: ID(rest[:sha1.Size])})
		data = rest[sha1.Size:]
	}
	return entries, nil
}
