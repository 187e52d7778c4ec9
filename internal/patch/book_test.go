package patch

import (
	"strings"
	"testing"

	"github.com/matryer/is"
)

func TestTheBookHasTheSameLinesAsOnePage(t *testing.T) {
	t.Parallel()
	is := is.New(t)
	// The text is large enough for the book to move into a file.
	text := "diff --git a/f b/f\n@@ -1,9 +1,9 @@\n" + strings.Repeat(" same\n-old\n-older\n+new\n", 10_000) + strings.Repeat("+more\n", 1000)
	whole, err := ReadPage(strings.NewReader(text), "f", "f", Window{Lines: 1 << 20, Width: 80})
	is.NoErr(err)
	book, err := ReadBook(strings.NewReader(text), "f", "f", Window{Lines: 50, Width: 80}, t.TempDir())
	is.NoErr(err)
	defer book.Close()

	var all []Line
	for i, contents := range book.Contents {
		lines, err := book.Page(i)
		is.NoErr(err)
		is.True(len(lines) == contents.Lines && len(lines) <= 100)
		is.True(i == 0 || lines[0].Kind == Same || lines[0].Text == "more") // No replacement is torn apart.
		all = append(all, lines...)
	}
	is.Equal(all, whole.Lines)
	last := book.Contents[len(book.Contents)-1]
	is.Equal([]int{last.Old, last.New}, []int{30_000, 21_000})
	beyond, err := book.Page(len(book.Contents))
	is.NoErr(err)
	is.Equal(len(beyond), 0)
}
