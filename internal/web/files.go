package web

import (
	"cmp"
	"encoding/base64"
	"errors"
	"io"
	"mime"
	"net/http"
	"path"
	"strings"

	"cairn/internal/checkpoint"
	"cairn/internal/history"
	"cairn/internal/patch"
	"cairn/ledger"
)

// openPath answers with what the query's "checkpoint" has at "path". Without them, that is the top folder of the current checkpoint.
func openPath(c call, _ none) (history.Opened, error) {
	limit := c.query.count("limit", 200)
	if c.query.err != nil {
		return history.Opened{}, c.query.err
	}
	return history.Open(c.ctx, c.In(""), c.query.Get("checkpoint"), c.query.Get("path"), limit)
}

func listVersions(c call, _ none) (history.Versions, error) {
	request := history.VersionsRequest{
		Path: c.query.path(), At: ledger.CheckpointID(c.query.Get("checkpoint")), Name: c.query.Get("as"), Around: c.query.count("around", 50),
	}
	if c.query.err != nil {
		return history.Versions{}, c.query.err
	}
	return history.ListVersions(c.ctx, c.In(""), request)
}

// authoredLines are some lines of a file, with the steps that wrote them.
type authoredLines struct {
	// Binary is set for a file that is binary or too large, and so has no lines.
	Binary  bool           `json:"binary"`
	Total   int            `json:"total"`
	Lines   []authoredLine `json:"lines"`
	Authors []author       `json:"authors"`
}

type authoredLine struct {
	patch.Line
	// Author is a place in [authoredLines.Authors].
	Author int `json:"author"`
}

type author struct {
	*history.Author
	TaskTitle string `json:"task_title"`
}

// lastBlame keeps the file that is being read, since the page asks for it a piece at a time. [Server.inTurn] guards it.
type lastBlame struct {
	request history.BlameRequest
	// stamp is the ledger's, because gc and imports can change who wrote a line.
	stamp string
	lines []history.BlamedLine
}

// fileLines answers with "count" lines of a file of a checkpoint, after the first "from".
func (s *Server) fileLines(c call, _ none) (authoredLines, error) {
	out := authoredLines{Lines: []authoredLine{}, Authors: []author{}}
	request := history.BlameRequest{Path: c.query.path(), At: cmp.Or(c.query.Get("checkpoint"), "@")}
	from, count := c.query.number("from", 0), c.query.count("count", pageLines)
	if c.query.err != nil {
		return out, c.query.err
	}
	if stamp := stampOf(s.ws.Ledger()); s.blame.request != request || s.blame.stamp != stamp {
		s.blame = lastBlame{}
		blamed, err := history.Blame(c.ctx, c.In(""), request)
		if out.Binary = errors.Is(err, history.ErrNoLines); out.Binary {
			return out, nil
		} else if err != nil {
			return out, err
		}
		s.blame = lastBlame{request, stamp, blamed.Lines}
	}
	rest := s.blame.lines[min(from, len(s.blame.lines)):]
	out.Total = len(s.blame.lines)
	places := map[*history.Author]int{}
	for _, l := range rest[:min(count, len(rest))] {
		if _, known := places[l.Author]; !known {
			places[l.Author], out.Authors = len(out.Authors), append(out.Authors, author{l.Author, l.TaskTitle})
		}
		if exact, err := base64.StdEncoding.DecodeString(l.Base64); err == nil && l.Base64 != "" {
			l.Text = string(exact)
		}
		line := patch.Line{Kind: patch.Same, New: l.Line}
		line.Text, line.Cut = patch.Clip(l.Text, len(l.Text), lineBytes)
		out.Lines = append(out.Lines, authoredLine{line, places[l.Author]})
	}
	return out, nil
}

// writeFile streams a file as a checkpoint has it.
func writeFile(c call, h http.Header, w io.Writer) error {
	file := c.query.path()
	if c.query.err != nil {
		return c.query.err
	}
	describeContent(h, file)
	_, err := checkpoint.Cat(c.ctx, c.In(""), w, c.query.Get("checkpoint"), file)
	return err
}

// describeContent sets the headers for a user's file. An img element can show it if it is a picture. Opened
// by itself it is only ever a download, so that nothing in it can run as a part of the page.
func describeContent(h http.Header, file string) {
	pictures := map[string]string{
		".png": "image/png", ".jpg": "image/jpeg", ".jpeg": "image/jpeg", ".gif": "image/gif", ".webp": "image/webp",
		".avif": "image/avif", ".bmp": "image/bmp", ".ico": "image/x-icon", ".svg": "image/svg+xml",
	}
	h.Set("Content-Type", cmp.Or(pictures[strings.ToLower(path.Ext(file))], "application/octet-stream"))
	h.Set("Content-Disposition", cmp.Or(mime.FormatMediaType("attachment", map[string]string{"filename": path.Base(file)}), "attachment"))
}
