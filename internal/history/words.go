package history

import (
	"regexp"
	"slices"
	"strings"

	"cairn/internal/usertext"
)

// Words are the words of a search, in lower case. A text matches if it has them all.
type Words []string

// MaxQuery is the limit, in bytes, of the text that [ParseWords] and [Jump] take.
const MaxQuery = 1000

// ParseWords splits what someone typed at its spaces.
func ParseWords(query string) (Words, error) {
	return strings.Fields(strings.ToLower(query)), usertext.Check("text to search for", query, MaxQuery)
}

// AreIn reports whether the text has every word, in any case.
func (w Words) AreIn(text string) bool {
	if len(w) == 0 {
		return true
	}
	text = strings.ToLower(text)
	return !slices.ContainsFunc(w, func(word string) bool { return !strings.Contains(text, word) })
}

// longest returns the word that is likely to be the rarest, or "" if there is none.
func (w Words) longest() (longest string) {
	for _, word := range w {
		if len(word) > len(longest) {
			longest = word
		}
	}
	return longest
}

// excerpt returns the part of a text around the longest word, as one line.
func (w Words) excerpt(text string) string {
	const width = 200
	at := 0
	// Lower case can change a text's length, so the word has to be found in the text as it is.
	if pattern, err := regexp.Compile("(?i)" + regexp.QuoteMeta(w.longest())); err == nil {
		if found := pattern.FindStringIndex(text); found != nil {
			at = found[0]
		}
	}
	return strings.Join(strings.Fields(usertext.Around(text, at, width)), " ")
}
