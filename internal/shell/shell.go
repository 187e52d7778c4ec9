// Package shell writes words so that a POSIX shell reads them back unchanged.
package shell

import "strings"

// Word quotes a word, where it needs that, for a command that people may paste.
func Word(word string) string {
	plain := func(r rune) bool {
		return 'a' <= r && r <= 'z' || 'A' <= r && r <= 'Z' || '0' <= r && r <= '9' || strings.ContainsRune("_-./=:,+@%", r)
	}
	if word != "" && !strings.ContainsFunc(word, func(r rune) bool { return !plain(r) }) {
		return word
	}
	return "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
}

// Line returns a command line with each word quoted where it needs that.
func Line(words []string) string {
	quoted := make([]string, len(words))
	for i, word := range words {
		quoted[i] = Word(word)
	}
	return strings.Join(quoted, " ")
}

// QuoteForAnyShell quotes a word for a command that may be read by fish or by an agent.
// It steps out of the quotes for \ and $ as well as for ', because fish reads escapes
// inside them and Gemini CLI expands $NAME in all its settings.
func QuoteForAnyShell(word string) string {
	return "'" + strings.NewReplacer(`'`, `'\''`, `\`, `'\\'`, `$`, `'\$'`).Replace(word) + "'"
}
