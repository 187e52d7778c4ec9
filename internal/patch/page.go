// Package patch reads one file's lines out of a git patch, a page at a time and in bounded memory.
package patch

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"
	"unicode/utf8"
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
	out := Page{Lines: []Line{}}
	// The buffer holds a line's leading sign, Width bytes, and the rest of a character that crosses that limit.
	in := bufio.NewReaderSize(patch, max(window.Width+1+utf8.UTFMax, 64<<10))
	var inFile, inHunk bool
	var oldNumber, newNumber, count int
	for {
		text, size, err := readLine(in)
		if errors.Is(err, io.EOF) {
			return out, nil
		} else if err != nil {
			return out, err
		}
		if names, ok := strings.CutPrefix(text, "diff --git "); ok {
			inFile, inHunk = headingNames(names, oldPath, newPath), false
			continue
		}
		inHunk = inHunk || strings.HasPrefix(text, "@@ ")
		if !inFile || !inHunk || text == "" {
			continue
		}
		var l Line
		switch text[0] {
		case '@':
			l.Kind = Hunk
			oldNumber, newNumber = numberAfter(text, " -"), numberAfter(text, " +")
		case '+':
			l = Line{Kind: Added, New: newNumber}
			newNumber++
		case '-':
			l = Line{Kind: Removed, Old: oldNumber}
			oldNumber++
		case '\\':
			l.Kind = Note
		default:
			l = Line{Kind: Same, Old: oldNumber, New: newNumber}
			oldNumber++
			newNumber++
		}
		count++
		if count <= window.From {
			continue
		}
		if len(out.Lines) == window.Lines {
			out.More = true
			return out, nil
		}
		if l.Kind != Hunk {
			text, size = text[1:], size-1
		}
		l.Text, l.Cut = clip(text, size, window.Width)
		out.Lines = append(out.Lines, l)
	}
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

// clip returns the whole characters that fit in width bytes, and how many of the line's size bytes that
// leaves out. JSON cannot carry a byte that is not UTF-8, so such a byte is written as \xNN.
func clip(text string, size, width int) (shown string, cut int) {
	var out strings.Builder
	at := 0
	for at < len(text) {
		r, n := utf8.DecodeRuneInString(text[at:])
		if at+n > width {
			break
		}
		if r == utf8.RuneError && n == 1 {
			fmt.Fprintf(&out, `\x%02X`, text[at])
		} else {
			out.WriteRune(r)
		}
		at += n
	}
	return out.String(), size - at
}
