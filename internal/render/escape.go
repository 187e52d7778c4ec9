package render

import (
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Escape shows control characters, and bytes that are not UTF-8, as escapes.
func Escape(text string) string { return escape(text, "") }

// EscapeLines is like Escape, but keeps newlines and tabs, and turns CRLF into a newline.
func EscapeLines(text string) string { return escape(strings.ReplaceAll(text, "\r\n", "\n"), "\n\t") }

func escape(text, keep string) string {
	unsafe := func(r rune) bool {
		// These characters reorder text or break lines. All lie above U+0600, so most text skips the lookup.
		reorders := r > 0x600 && unicode.In(r, unicode.Bidi_Control, unicode.Zl, unicode.Zp)
		return (r == utf8.RuneError || unicode.IsControl(r) || reorders) && !strings.ContainsRune(keep, r)
	}
	if !strings.ContainsFunc(text, unsafe) {
		return text
	}
	var out strings.Builder
	for len(text) > 0 {
		r, size := utf8.DecodeRuneInString(text)
		if unsafe(r) {
			quoted := strconv.Quote(text[:size])
			out.WriteString(quoted[1 : len(quoted)-1])
		} else {
			out.WriteString(text[:size])
		}
		text = text[size:]
	}
	return out.String()
}
