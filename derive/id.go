package derive

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"strings"

	"cairn/ledger"
)

// maxStem keeps a record's name well inside every file system's limit.
const maxStem = 120

// recordID names the record that an episode derives from these fields.
func recordID(episode ledger.EpisodeID, fields []string) string {
	return stem(episode) + "-" + digest(fields...)
}

// digest hashes fields that are joined by LF, and so may not hold one.
func digest(fields ...string) string {
	var text []byte
	for i, field := range fields {
		if i > 0 {
			text = append(text, '\n')
		}
		text = append(text, strings.Map(func(r rune) rune {
			if r == '\t' || r == '\r' || r == '\n' {
				return ' '
			}
			return r
		}, field)...)
	}
	sum := sha256.Sum256(text)
	return hex.EncodeToString(sum[:6])
}

// stem spells an episode's id as the start of a file name that works on every
// system. Another program's ids can be any text; different ones stay different.
func stem(episode ledger.EpisodeID) string {
	var b strings.Builder
	for i, c := range []byte(episode) {
		switch {
		case isLetter(c), isDigit(c), c == '_',
			c == '-' && i > 0,
			c == '.' && i > 0 && !isDevice(string(episode[:i])):
			b.WriteByte(c)
		default:
			fmt.Fprintf(&b, "%%%02X", c)
		}
	}
	name := b.String()
	if len(name) <= maxStem {
		return name
	}
	tail := "~" + digest(name)
	return name[:maxStem-len(tail)] + tail
}

// isDevice reports whether Windows reserves the name, whatever extension follows.
func isDevice(name string) bool {
	if len(name) > len("COM1") {
		return false
	}
	name = strings.ToUpper(name)
	if len(name) == len("COM1") && isDigit(name[3]) {
		return name[:3] == "COM" || name[:3] == "LPT"
	}
	return name == "CON" || name == "PRN" || name == "AUX" || name == "NUL"
}

func isLetter(c byte) bool { return 'a' <= c && c <= 'z' || 'A' <= c && c <= 'Z' }
func isDigit(c byte) bool  { return '0' <= c && c <= '9' }
