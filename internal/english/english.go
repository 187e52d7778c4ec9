// Package english words the parts of messages that depend on a number.
package english

import (
	"strings"

	"github.com/dustin/go-humanize"
)

// Count returns a number with its noun.
func Count(n int, noun string) string {
	if n != 1 {
		noun += "s"
		if stem, ok := strings.CutSuffix(noun, "ys"); ok {
			noun = stem + "ies"
		}
	}
	return humanize.Comma(int64(n)) + " " + noun
}
