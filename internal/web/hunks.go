package web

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

type lineKind string

const (
	hunkLine    lineKind = "hunk"
	sameLine    lineKind = "same"
	addedLine   lineKind = "added"
	removedLine lineKind = "removed"
	// noteLine is git's remark on the line before, which has no newline.
	noteLine lineKind = "note"
)

// line is one line of a patch, with its numbers in the old and the new file.
type line struct {
	Kind lineKind `json:"kind"`
	Old  int      `json:"old,omitempty"`
	New  int      `json:"new,omitempty"`
	Text string   `json:"text"`
	// Cut counts the bytes that Text lacks.
	Cut int `json:"cut,omitempty"`
}

// window picks some lines of a patch, and at most width bytes of each.
type window struct{ from, lines, width int }

type page struct {
	Lines []line `json:"lines"`
	More  bool   `json:"more"`
}

// readPage reads the lines of one file from a patch. The patch may have others
// too: git takes a path to mean a folder of that name as well.
func readPage(patch io.Reader, oldPath, newPath string, part window) (page, error) {
	out, in := page{Lines: []line{}}, bufio.NewReaderSize(patch, max(part.width+1+utf8.UTFMax, 64<<10))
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
		var l line
		switch text[0] {
		case '@':
			l.Kind = hunkLine
			oldAt, newAt = numberAfter(text, " -"), numberAfter(text, " +")
		case '+':
			l.Kind, l.New, newAt = addedLine, newAt, newAt+1
		case '-':
			l.Kind, l.Old, oldAt = removedLine, oldAt, oldAt+1
		case '\\':
			l.Kind = noteLine
		default:
			l.Kind, l.Old, l.New, oldAt, newAt = sameLine, oldAt, newAt, oldAt+1, newAt+1
		}
		if count++; count <= part.from {
			continue
		}
		if out.More = len(out.Lines) == part.lines; out.More {
			return out, nil
		}
		if l.Kind != hunkLine {
			text, size = text[1:], size-1
		}
		l.Text, l.Cut = clip(text, size, part.width)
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
