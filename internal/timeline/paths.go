package timeline

import "strings"

// JoinPaths ends each path with a NUL, which no path can hold.
func JoinPaths(paths []string) []byte {
	text := []byte{}
	for _, path := range paths {
		text = append(append(text, path...), 0)
	}
	return text
}

// SplitPaths is the reverse of [JoinPaths].
func SplitPaths(text []byte) []string {
	return strings.FieldsFunc(string(text), func(r rune) bool { return r == 0 })
}
