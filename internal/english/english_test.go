package english_test

import (
	"testing"

	"github.com/matryer/is"

	"cairn/internal/english"
)

func TestCount(t *testing.T) {
	is := is.New(t)
	is.Equal(english.Count(0, "file"), "0 files")
	is.Equal(english.Count(1, "file"), "1 file")
	is.Equal(english.Count(1200, "entry"), "1,200 entries")
}

func TestFirstFewCountsTheRest(t *testing.T) {
	is := is.New(t)
	paths := []string{"a", "b\n", "c"}
	is.Equal(english.FirstFew(paths, 3), `"a", "b\n", "c"`)
	is.Equal(english.FirstFew(paths, 1), `"a" and 2 more`)
}

func TestJoinTakesAnyStringType(t *testing.T) {
	type color string
	is.New(t).Equal(english.Join([]color{"red", "blue"}, " or "), "red or blue")
}
