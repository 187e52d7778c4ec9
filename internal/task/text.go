package task

import (
	"path/filepath"
	"strings"
	"unicode/utf8"

	"cairn/internal/fault"
)

// MaxText is the limit, in bytes, of a message, decision, question, answer or reason.
const MaxText = 16 << 20

const maxTitle = 1000

// checkText refuses text that the ledger could not give back unchanged.
func checkText(what, text string, limit int) error {
	switch {
	case len(text) > limit && limit == MaxText:
		return fault.Refused.Errorf("the %s is larger than the limit of %d MiB; shorten it, or keep it in a file and mention that", what, MaxText>>20)
	case len(text) > limit:
		return fault.Refused.Errorf("the %s is longer than the limit of %d bytes; shorten it", what, limit)
	case !utf8.ValidString(text):
		return fault.Usage.Errorf("the %s is not valid UTF-8; convert it first, with iconv for example", what)
	}
	return nil
}

// requireText is checkText for text that must say something.
func requireText(what, text string, limit int) error {
	if strings.TrimSpace(text) == "" {
		return fault.Usage.Errorf("the %s is empty; give some text", what)
	}
	return checkText(what, text, limit)
}

// headline returns the start of a text's first line.
func headline(text string, limit int) string {
	line, _, _ := strings.Cut(strings.TrimSpace(strings.ToValidUTF8(text, "\ufffd")), "\n")
	if line = strings.TrimSpace(strings.ReplaceAll(line, "\x00", "")); utf8.RuneCountInString(line) > limit {
		return string([]rune(line)[:limit-1]) + "…"
	}
	return line
}

// shellWord quotes a word, where it needs that, for a command that people may paste.
func shellWord(word string) string {
	plain := func(r rune) bool {
		return 'a' <= r && r <= 'z' || 'A' <= r && r <= 'Z' || '0' <= r && r <= '9' || strings.ContainsRune("_-./=:,+@%", r)
	}
	if word != "" && !strings.ContainsFunc(word, func(r rune) bool { return !plain(r) }) {
		return word
	}
	return "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
}

func shellLine(words []string) string {
	quoted := make([]string, len(words))
	for i, word := range words {
		quoted[i] = shellWord(word)
	}
	return strings.Join(quoted, " ")
}

func sameName(a, b string) bool { return filepath.Base(a) == filepath.Base(b) }
