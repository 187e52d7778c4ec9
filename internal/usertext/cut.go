package usertext

import (
	"unicode/utf8"

	"github.com/rivo/uniseg"
)

// Start returns as much of a text's start as fits in limit bytes. It does not cut through what people
// see as one character, such as a flag or a letter with its accent, unless that alone is too long.
func Start(text string, limit int) string {
	if len(text) <= limit {
		return text
	}
	// No real character is nearly this long, so the rest of a long text need not be read.
	const lookBack = 256
	end := runeStart(text, max(limit-lookBack, 0))
	for rest, state := text[end:min(limit+utf8.UTFMax, len(text))], -1; ; {
		var character string
		character, rest, _, state = uniseg.FirstGraphemeClusterInString(rest, state)
		if end+len(character) > limit {
			break
		}
		end += len(character)
	}
	if end == 0 {
		end = runeStart(text, limit)
	}
	return text[:end]
}

// Around returns about width bytes of a text, beginning a little before an offset. An ellipsis marks each end that was cut.
func Around(text string, offset, width int) string {
	before := Start(text, max(offset-width/4, 0))
	part := Start(text[len(before):], width)
	if len(before)+len(part) < len(text) {
		part += "…"
	}
	if before != "" {
		part = "…" + part
	}
	return part
}

// runeStart returns where the rune at an offset begins. A byte that is not UTF-8 counts as a rune of its own.
func runeStart(text string, at int) int {
	for start := at; start >= 0 && start > at-utf8.UTFMax; start-- {
		if utf8.RuneStart(text[start]) {
			return start
		}
	}
	return at
}
