package patch

import (
	"errors"
	"io"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/matryer/is"
)

const twoHunks = `diff --git a/f b/f
index 1111111..2222222 100644
--- a/f
+++ b/f
@@ -1,2 +1,2 @@
 same
--- looks like a heading
+++ so does this
@@ -10 +20 @@ func main() {
-old
\ No newline at end of file
+new
`

// adding returns the patch of a file that gains one line. names is the rest of its heading.
func adding(names, line string) string {
	return "diff --git " + names + "\n@@ -0,0 +1 @@\n+" + line + "\n"
}

func TestAWindowPicksNumberedLines(t *testing.T) {
	t.Parallel()
	all := []Line{
		{Kind: Hunk, Text: "@@ -1,2 +1,2 @@"},
		{Kind: Same, Old: 1, New: 1, Text: "same"},
		{Kind: Removed, Old: 2, Text: "-- looks like a heading"},
		{Kind: Added, New: 2, Text: "++ so does this"},
		{Kind: Hunk, Text: "@@ -10 +20 @@ func main() {"},
		{Kind: Removed, Old: 10, Text: "old"},
		{Kind: Note, Text: " No newline at end of file"},
		{Kind: Added, New: 20, Text: "new"},
	}
	for name, c := range map[string]struct {
		from, lines int
		want        Page
	}{
		"everything":           {0, 100, Page{Lines: all}},
		"exactly full":         {0, 8, Page{Lines: all}},
		"one line short":       {0, 7, Page{Lines: all[:7], More: true}},
		"starts inside a hunk": {2, 2, Page{Lines: all[2:4], More: true}},
		"the last line":        {7, 2, Page{Lines: all[7:]}},
		"past the end":         {8, 2, Page{Lines: []Line{}}},
	} {
		t.Run(name, func(t *testing.T) {
			is := is.New(t)
			page, err := ReadPage(strings.NewReader(twoHunks), "f", "f", Window{From: c.from, Lines: c.lines, Width: 80})
			is.NoErr(err)
			is.Equal(page, c.want)
		})
	}
}

func TestOnlyTheNamedFileIsRead(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct{ oldPath, newPath, heading, otherHeading string }{
		"a folder of the same name": {"f", "f", "a/f b/f", "a/f/g b/f/g"},
		"a longer name":             {"f", "g", "a/f b/g", "a/f b/g h"},
		"a rename":                  {"old", "new", "a/old b/new", "a/new b/old"},
		"spaces":                    {"a b", "a b", "a/a b b/a b", "a/a b/a"},
		"quoted names":              {"é\t", "é\t", `"a/\303\251\t" "b/\303\251\t"`, `"a/\303\251" "b/\303\251"`},
		"one quoted name":           {"f", `"f"`, `a/f "b/\"f\""`, "a/f b/f"},
	} {
		t.Run(name, func(t *testing.T) {
			is := is.New(t)
			text := adding(c.otherHeading, "before") + adding(c.heading, "wanted") + adding(c.otherHeading, "after")
			page, err := ReadPage(strings.NewReader(text), c.oldPath, c.newPath, Window{Lines: 10, Width: 80})
			is.NoErr(err)
			is.Equal(page, Page{Lines: []Line{{Kind: Hunk, Text: "@@ -0,0 +1 @@"}, {Kind: Added, New: 1, Text: "wanted"}}})
		})
	}
}

func TestALongLineIsCutBetweenCharacters(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		line, want string
		cut        int
	}{
		"fits exactly":           {"abcd", "abcd", 0},
		"one byte too long":      {"abcde", "abcd", 1},
		"a character crosses":    {"ab日c", "ab", 4},
		"not UTF-8":              {"caf\xe9", `caf\xE9`, 0},
		"longer than the buffer": {strings.Repeat("x", 200_000), "xxxx", 199_996},
	} {
		t.Run(name, func(t *testing.T) {
			is := is.New(t)
			text := adding("a/f b/f", c.line) + "+next\n"
			page, err := ReadPage(strings.NewReader(text), "f", "f", Window{From: 1, Lines: 10, Width: 4})
			is.NoErr(err)
			is.Equal(page.Lines, []Line{{Kind: Added, New: 1, Text: c.want, Cut: c.cut}, {Kind: Added, New: 2, Text: "next"}})
		})
	}
}

func TestAReadErrorMattersOnlyBeforeThePageIsFull(t *testing.T) {
	t.Parallel()
	is := is.New(t)
	failure := errors.New("git stopped")
	read := func(lines int) error {
		_, err := ReadPage(io.MultiReader(strings.NewReader(twoHunks), iotest.ErrReader(failure)), "f", "f", Window{Lines: lines, Width: 80})
		return err
	}
	is.NoErr(read(2))
	is.Equal(read(100), failure)
}
