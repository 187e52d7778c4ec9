package usertext_test

import (
	"strings"
	"testing"

	"github.com/matryer/is"

	"cairn/internal/usertext"
)

const family = "👨\u200d👩\u200d👧"

func TestACutKeepsEachCharacterWhole(t *testing.T) {
	is := is.New(t)
	for _, character := range []string{"a", "é", "e\u0301", "🇸🇪", family} {
		for _, lead := range []string{"x", strings.Repeat("x", 1000)} {
			text := lead + strings.Repeat(character, 3)
			for room := range 3*len(character) + 1 {
				is.Equal(usertext.Start(text, len(lead)+room), lead+strings.Repeat(character, room/len(character)))
			}
		}
	}
	is.Equal(usertext.Start(family, 5), "👨") // Something must be shown, even if one character is too long.
	is.Equal(usertext.Headline("ab"+family+"cd", 5), "ab…")
}

func TestAnExcerptMarksWhereItWasCut(t *testing.T) {
	is := is.New(t)
	is.Equal(usertext.Around("0123456789abcdef", 8, 8), "…6789abcd…")
	is.Equal(usertext.Around("0123456789", 1, 8), "01234567…")
	is.Equal(usertext.Around("0123", 3, 40), "0123")
}
