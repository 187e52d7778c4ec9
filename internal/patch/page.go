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
	// Note is git's remark on the line before, which has no newline.
	Note LineKind = "note"
)

// Line is one line of a patch, with its numbers in the old and the new file.
type Line struct {
	Kind LineKind `json:"kind"`
	Old  int      `json:"old,omitempty"`
	New  int      `json:"new,omitempty"`
	Text string   `json:"text"`
	// Cut counts the bytes that Text lacks.
	Cut int `json:"cut,omitempty"`
}

// Window picks up to Lines lines of a file's patch, starting after the first From, and at most Width bytes of each.
type Window struct{ From, Lines, Width int }

// Page is the lines in a window. More is set if further lines follow.
type Page struct {
	Lines []Line `json:"lines"`
	More  bool   `json:"more"`
}

// ReadPage reads the lines of one file from a patch. The patch may have others
// too: git takes a path to mean a folder of that name as well.
func ReadPage(patch io.Reader, oldPath, newPath string, part Window) (Page, error) {
	out, in := Page{Lines: []Line{}}, bufio.NewReaderSize(patch, max(part.Width+1+utf8.UTFMax, 64<<10))
	var ours, inHunk bool
	var oldAt, newAt, count int
	for {
		text, size, err := readLine(in)
		if errors.Is(err, io.EOF) {
			return out, nil
		} else if err != nil {
			return out, err
		}
		if names, ok := strings.CutPrefix(text, "diff --git "); ok {
			ours, inHunk = namesAre(names, oldPath, newPath), false
			continue
		}
		inHunk = inHunk || strings.HasPrefix(text, "@@ ")
		if !ours || !inHunk || text == "" {
			continue
		}
		var l Line
		switch text[0] {
		case '@':
			l.Kind = Hunk
			oldAt, newAt = numberAfter(text, " -"), numberAfter(text, " +")
		case '+':
			l.Kind, l.New, newAt = Added, newAt, newAt+1
		case '-':
			l.Kind, l.Old, oldAt = Removed, oldAt, oldAt+1
		case '\\':
			l.Kind = Note
		default:
			l.Kind, l.Old, l.New, oldAt, newAt = Same, oldAt, newAt, oldAt+1, newAt+1
		}
		if count++; count <= part.From {
			continue
		}
		if out.More = len(out.Lines) == part.Lines; out.More {
			return out, nil
		}
		if l.Kind != Hunk {
			text, size = text[1:], size-1
		}
		l.Text, l.Cut = clip(text, size, part.Width)
		out.Lines = append(out.Lines, l)
	}
}

// readLine returns as much of a line as the reader's buffer holds, and the size of all of it.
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

// namesAre reports whether a patch's heading has these paths, each of which git may have quoted.
func namesAre(names, oldPath, newPath string) bool {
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

func numberAfter(heading, mark string) (n int) {
	_, rest, _ := strings.Cut(heading, mark)
	_, _ = fmt.Sscanf(rest, "%d", &n)
	return n
}

// clip returns the whole characters within width, and how many of size bytes remain.
// JSON cannot carry a byte that is not UTF-8, so it is spelt out.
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
