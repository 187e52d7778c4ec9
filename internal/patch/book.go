package patch

import (
	"cmp"
	"encoding/json"
	"io"

	"cairn/internal/spool"
)

// Book is one file's patch, cut into pages so that any of them can be read at the same cost. It keeps
// a large patch in a temporary file. The caller closes it.
type Book struct {
	// Contents has one item for each page.
	Contents []Contents
	pages    *spool.Buffer
	// ends has the offset at which each page ends.
	ends []int64
}

// Contents describes a page.
type Contents struct {
	Lines int `json:"lines"`
	// Old and New are the highest line numbers so far, on this page or an earlier one.
	Old int `json:"old"`
	New int `json:"new"`
}

// ReadBook reads the lines that [ReadPage] would, but all of them. The temporary file goes into the folder.
//
// A page has about as many lines as the window says. It may have up to twice as many, so that
// lines which were removed stay on one page with those that replace them.
func ReadBook(patch io.Reader, oldPath, newPath string, window Window, folder string) (*Book, error) {
	b := &Book{Contents: []Contents{}, pages: spool.New(folder)}
	var page []Line
	var reached Contents
	endPage := func() {
		_ = json.NewEncoder(b.pages).Encode(page) // A spool takes every write.
		_, size := b.pages.Reader()
		reached.Lines = len(page)
		b.Contents, b.ends, page = append(b.Contents, reached), append(b.ends, size), page[:0]
	}
	for l, err := range linesOf(patch, oldPath, newPath, window.Width) {
		if err != nil {
			b.Close()
			return nil, err
		}
		if isBreak := l.Kind == Hunk || l.Kind == Same; isBreak && len(page) >= window.Lines || l.Kind != Note && len(page) >= 2*window.Lines {
			endPage()
		}
		page, reached.Old, reached.New = append(page, l), cmp.Or(l.Old, reached.Old), cmp.Or(l.New, reached.New)
	}
	if len(page) > 0 {
		endPage()
	}
	return b, nil
}

// Page returns the lines of a page. There are none if the book has no page of that number, which counts from 0.
func (b *Book) Page(number int) ([]Line, error) {
	lines := []Line{}
	if number < 0 || number >= len(b.ends) {
		return lines, nil
	}
	var start int64
	if number > 0 {
		start = b.ends[number-1]
	}
	err := json.NewDecoder(b.pages.Section(start, b.ends[number])).Decode(&lines)
	return lines, err
}

// Close deletes the temporary file.
func (b *Book) Close() { b.pages.Close() }
