package agent

import (
	"encoding/hex"
	"errors"
	"fmt"
	"strconv"
	"strings"
)

// maxMemo, in bytes of text, keeps the command line short.
const maxMemo = 512

// memo lets Uninstall give back a file that removing our entries would not: one
// that was "{}" rather than missing, had an empty list that we filled, or lacked
// Cursor's version. It reads FROM-TO-HEX: the bytes to put in place of a range
// of the residue. It travels at the end of one command line, where the shell
// ignores it, so no second file is needed. Most installs have none.
type memo string

// newMemo is the memo for a file that exists. It is empty where none is needed or possible.
func newMemo(n Name, original string) memo {
	left, err := residueOf(n, original)
	if err != nil || left == original && left != "" {
		return ""
	}
	from, to, end := 0, len(left), len(original)
	for from < to && from < end && left[from] == original[from] {
		from++
	}
	for from < to && from < end && left[to-1] == original[end-1] {
		to, end = to-1, end-1
	}
	if end-from > maxMemo {
		return ""
	}
	return memo(fmt.Sprintf("%d-%d-%x", from, to, original[from:end]))
}

func (m memo) decode() (from, to int, text string, ok bool) {
	parts := strings.Split(string(m), "-")
	if len(parts) != 3 {
		return 0, 0, "", false
	}
	from, fromErr := strconv.Atoi(parts[0])
	to, toErr := strconv.Atoi(parts[1])
	data, textErr := hex.DecodeString(parts[2])
	return from, to, string(data), fromErr == nil && toErr == nil && textErr == nil && from <= to
}

func (m memo) valid() bool {
	_, _, _, ok := m.decode()
	return ok
}

// restore returns the original text. It holds only if that text has the same
// residue, so a memo that is stale or was edited never changes a setting.
func (m memo) restore(n Name, left string) (original string, ok bool) {
	from, to, text, ok := m.decode()
	if !ok || to > len(left) {
		return "", false
	}
	original = left[:from] + text + left[to:]
	again, err := residueOf(n, original)
	return original, err == nil && again == left
}

// residueOf is what remains of content once our entries were added and removed.
func residueOf(n Name, content string) (string, error) {
	s, err := parseSettings(n, content)
	if err != nil {
		return "", err
	}
	if len(s.handlers()) > 0 {
		return "", errors.New("our entries are there already")
	}
	if err := s.register(nativeDialect(), "cairn", ""); err != nil {
		return "", err
	}
	s.unregister()
	return s.residue(), nil
}

// residue is the content, or empty if it says nothing.
func (s *settings) residue() string {
	if s.bare() {
		return ""
	}
	return s.content()
}
