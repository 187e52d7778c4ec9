package shadow

import (
	"maps"
	"path"
	"slices"
	"strings"
	"testing"

	"github.com/matryer/is"
)

func staysInside(p string) bool {
	return p == path.Clean(p) && p != "." && !path.IsAbs(p) && !slices.Contains(strings.Split(p, "/"), "..")
}

func FuzzHeldFile(f *testing.F) {
	for _, seed := range []string{"", "- data\x00", "0a1b a b/\xe9\n\x00- c\x00cut", "- ../up\x00- /etc\x00- \x00"} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, text []byte) {
		is := is.New(t)
		h := decodeHolds(text)
		for p := range h.rules {
			is.True(staysInside(p))
		}
		is.True(maps.Equal(decodeHolds(h.encode()).rules, h.rules))
		// No damage before it hides a whole record.
		is.Equal(decodeHolds(slices.Concat(text, []byte("\x00- a b/c\x00"))).rules["a b/c"], anyRules)
	})
}
