// Package english words the parts of messages that depend on a number or on a list.
package english

import (
	"fmt"
	"strings"

	"github.com/dustin/go-humanize"
	plural "github.com/dustin/go-humanize/english"
)

// Count returns a number with its noun, as in "1 file" or "1,200 files".
func Count(n int, noun string) string {
	return humanize.Comma(int64(n)) + " " + plural.PluralWord(n, noun, "")
}

// QuoteAll lists texts for a message, each in quotes.
func QuoteAll(texts []string) string {
	quoted := make([]string, len(texts))
	for i, text := range texts {
		quoted[i] = fmt.Sprintf("%q", text)
	}
	return strings.Join(quoted, ", ")
}

// FirstFew quotes up to limit paths, and counts the rest.
func FirstFew(paths []string, limit int) string {
	if len(paths) <= limit {
		return QuoteAll(paths)
	}
	return fmt.Sprintf("%s and %d more", QuoteAll(paths[:limit]), len(paths)-limit)
}

// Join is [strings.Join] for any type of string.
func Join[T ~string](items []T, separator string) string {
	texts := make([]string, len(items))
	for i, item := range items {
		texts[i] = string(item)
	}
	return strings.Join(texts, separator)
}
