// Package usertext checks and shortens the texts that people and agents give to cairn.
package usertext

import (
	"strings"
	"unicode/utf8"

	"cairn/internal/fault"
	"cairn/internal/mask"
)

// Max is the limit, in bytes, of a message, decision, question, answer or reason.
const Max = 16 << 20

// MaxTitle is the limit, in bytes, of a task's title.
const MaxTitle = 1000

// Check refuses text that is longer than limit bytes, or that is not UTF-8 and so would not
// come back unchanged from the ledger. what names the text in the error.
func Check(what, text string, limit int) error {
	switch {
	case len(text) > limit && limit == Max:
		return fault.Refused.Errorf("the %s is larger than the limit of %d MiB; shorten it, or keep it in a file and mention that", what, Max>>20)
	case len(text) > limit:
		return fault.Refused.Errorf("the %s is longer than the limit of %d bytes; shorten it", what, limit)
	case !utf8.ValidString(text):
		return fault.Usage.Errorf("the %s is not valid UTF-8; convert it first, with iconv for example", what)
	}
	return nil
}

// Require is [Check] for text that must say something.
func Require(what, text string, limit int) error {
	if strings.TrimSpace(text) == "" {
		return fault.Usage.Errorf("the %s is empty; give some text", what)
	}
	return Check(what, text, limit)
}

// Headline returns a text's first line as valid UTF-8, cut to at most limit characters. A cut line ends in an ellipsis.
// Credentials are masked first, because the part of one that survives a cut may no longer be recognised.
func Headline(text string, limit int) string {
	line, _, _ := strings.Cut(strings.TrimSpace(strings.ToValidUTF8(text, "\ufffd")), "\n")
	if line = mask.Text(strings.TrimSpace(strings.ReplaceAll(line, "\x00", ""))); utf8.RuneCountInString(line) > limit {
		return Start(line, len(string([]rune(line)[:limit-1]))) + "…"
	}
	return line
}
