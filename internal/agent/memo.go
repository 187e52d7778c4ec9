package agent

import (
	"encoding/hex"
	"errors"
	"fmt"
	"strconv"
	"strings"
)

// maxMemo is the most bytes of original text that a memo may hold. It keeps the command line short.
const maxMemo = 512

// memo lets Uninstall give back the exact file that Install found, where removing our entries is not
// enough. That is the case if the file was "{}" rather than missing, had an empty list that Install filled,
// or lacked Cursor's version. Most installs need no memo.
//
// What remains of a file after our entries are removed is called its residue. A memo has the form
// FROM-TO-HEX, and says to replace the residue's bytes from FROM to TO with the bytes in HEX. It is stored
// at the end of one command line, where the shell ignores it, so no second file is needed.
type memo string

// newMemo returns the memo for an existing file with this content. It is empty if none is needed, or none
// can be made.
func newMemo(n Name, original string) memo {
	residue, err := residueOf(n, original)
	if err != nil || residue == original && residue != "" {
		return ""
	}
	from, to, end := 0, len(residue), len(original)
	for from < to && from < end && residue[from] == original[from] {
		from++
	}
	for from < to && from < end && residue[to-1] == original[end-1] {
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

// restore applies the memo to a residue and returns the original text. It succeeds only if that text would
// leave the same residue again, so a stale or edited memo never changes a setting.
func (m memo) restore(n Name, residue string) (original string, ok bool) {
	from, to, text, ok := m.decode()
	if !ok || to > len(residue) {
		return "", false
	}
	original = residue[:from] + text + residue[to:]
	again, err := residueOf(n, original)
	return original, err == nil && again == residue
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

// residue returns the content, or "" if the file holds no settings.
func (s *settings) residue() string {
	if s.holdsNoSettings() {
		return ""
	}
	return s.content()
}
