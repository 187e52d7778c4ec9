// Package patch reads one file's lines out of a git patch, a page at a time and in bounded memory.
package patch

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"iter"
	"strconv"
	"strings"
	"unicode/utf8"

	"cairn/internal/usertext"
)

// LineKind says what a line of a patch is.
type LineKind string

// The kinds of line.
const (
	Hunk    LineKind = "hunk"
	Same    LineKind = "same"
	Added   LineKind = "added"
	Removed LineKind = "removed"
	// Note is git's remark that the line before it does not end in a newline.
	Note LineKind = "note"
)

// Line is one line of a patch, with its numbers in the old and the new file.
type Line struct {
	Kind LineKind `json:"kind"`
	Old  int      `json:"old,omitempty"`
	New  int      `json:"new,omitempty"`
	Text string   `json:"text"`
	// Cut is the number of bytes that were cut off the end of Text.
	Cut int `json:"cut,omitempty"`
}

// Window picks up to Lines lines of a file's patch, starting after the first From, and at most Width bytes of each.
type Window struct{ From, Lines, Width int }

// Page is the lines in a window. More is set if further lines follow.
type Page struct {
	Lines []Line `json:"lines"`
	More  bool   `json:"more"`
}

// ReadPage returns the lines of one file that fall in the window, and stops reading once it has them. It
// passes over other files. A patch for one path can hold some, because git also takes the path to mean a
// folder of that name.
func ReadPage(patch io.Reader, oldPath, newPath string, window Window) (Page, error) {
	out, count := Page{Lines: []Line{}}, 0
	for l, err := range linesOf(patch, oldPath, newPath, window.Width) {
		if count++; err != nil {
			return out, err
		} else if count <= window.From {
			continue
		}
		if out.More = len(out.Lines) == window.Lines; out.More {
			break
		}
		out.Lines = append(out.Lines, l)
	}
	return out, nil
}

// ReadHunks is [ReadPage] for hunks that have no file's heading before them.
func ReadHunks(text string, window Window) (Page, error) {
	return ReadPage(strings.NewReader("diff --git a/ b/\n"+text), "", "", window)
}

// linesOf yields the lines of one file, each cut to width bytes. An error ends the sequence.
func linesOf(patch io.Reader, oldPath, newPath string, width int) iter.Seq2[Line, error] {
	return func(yield func(Line, error) bool) {
		// The buffer holds a line's leading sign, width bytes, and the rest of a character that crosses that limit.
		in := bufio.NewReaderSize(patch, max(width+1+utf8.UTFMax, 64<<10))
		var inFile, inHunk bool
		var next numbers
		for {
			text, size, err := readLine(in)
			if err != nil {
				if !errors.Is(err, io.EOF) {
					yield(Line{}, err)
				}
				return
			}
			if names, ok := strings.CutPrefix(text, "diff --git "); ok {
				inFile, inHunk = headingNames(names, oldPath, newPath), false
				continue
			}
			inHunk = inHunk || strings.HasPrefix(text, "@@ ")
			if !inFile || !inHunk || text == "" {
				continue
			}
			l := next.give(text)
			if l.Kind != Hunk {
				text, size = text[1:], size-1
			}
			if l.Text, l.Cut = Clip(text, size, width); !yield(l, nil) {
				return
			}
		}
	}
}

// numbers are those that the next line has in the old and the new file.
type numbers struct{ old, new int }

// give returns the kind and the numbers of a line of a hunk, and counts that line.
func (n *numbers) give(text string) (l Line) {
	switch text[0] {
	case '@':
		l.Kind = Hunk
		n.old, n.new = numberAfter(text, " -"), numberAfter(text, " +")
	case '+':
		l = Line{Kind: Added, New: n.new}
		n.new++
	case '-':
		l = Line{Kind: Removed, Old: n.old}
		n.old++
	case '\\':
		l.Kind = Note
	default:
		l = Line{Kind: Same, Old: n.old, New: n.new}
		n.old++
		n.new++
	}
	return l
}

// readLine consumes one line. It returns as much of it as the reader's buffer holds, and the size of the
// whole line.
func readLine(in *bufio.Reader) (text string, size int, err error) {
	for first := true; ; first = false {
		piece, err := in.ReadSlice('\n')
		piece = bytes.TrimSuffix(piece, []byte("\n"))
		size += len(piece)
		if first {
			text = string(piece)
		}
		if !errors.Is(err, bufio.ErrBufferFull) {
			return text, size, err
		}
	}
}

// headingNames reports whether the text after "diff --git " names these two paths. git may have quoted
// either.
func headingNames(names, oldPath, newPath string) bool {
	for _, want := range []string{"a/" + oldPath, "b/" + newPath} {
		written := want
		if quoted, err := strconv.QuotedPrefix(names); err == nil {
			if name, _ := strconv.Unquote(quoted); name != want {
				return false
			}
			written = quoted
		}
		rest, ok := strings.CutPrefix(names+" ", written+" ")
		if !ok {
			return false
		}
		names = strings.TrimSuffix(rest, " ")
	}
	return names == ""
}

// numberAfter returns the line number that follows the mark in a hunk's heading, such as "@@ -3,2 +4,2 @@".
func numberAfter(heading, mark string) (n int) {
	_, rest, _ := strings.Cut(heading, mark)
	_, _ = fmt.Sscanf(rest, "%d", &n)
	return n
}

// Clip returns the whole characters that fit in width bytes, and how many of the line's size bytes that
// leaves out. JSON cannot carry a byte that is not UTF-8, so such a byte is written as \xNN.
func Clip(text string, size, width int) (shown string, cut int) {
	var out strings.Builder
	text = usertext.Start(text, width)
	for at := 0; at < len(text); {
		r, n := utf8.DecodeRuneInString(text[at:])
		if r == utf8.RuneError && n == 1 {
			fmt.Fprintf(&out, `\x%02X`, text[at])
		} else {
			out.WriteRune(r)
		}
		at += n
	}
	return out.String(), size - len(text)
}
