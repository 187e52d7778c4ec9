package web

import (
	"cmp"
	"context"
	"io"
	"net/http"
	"strconv"

	"cairn/internal/checkpoint"
	"cairn/internal/fault"
	"cairn/internal/patch"
	"cairn/shadow"
)

// The limits of one answer, which keep a generated file from stalling the page.
const (
	pageLines = 500
	// A page has the first lineBytes of each line. A request for one whole line gets up to wholeLineBytes.
	lineBytes      = 1000
	wholeLineBytes = 256 << 10
)

// pathsOf returns a file's old and new path, which are the same unless it was renamed.
func pathsOf(f checkpoint.File) []string {
	return []string{cmp.Or(f.OldPath, f.Path.Path), f.Path.Path}
}

// lines answers with a page of one file's patch. The query's "from" is the number of lines to pass over.
// With "whole", the page has just one line, which is cut off much later.
func (s *Server) lines(w http.ResponseWriter, r *http.Request) {
	query := r.URL.Query()
	from, err := strconv.Atoi(cmp.Or(query.Get("from"), "0"))
	if err != nil || from < 0 {
		writeError(w, fault.Usage.Errorf("from cannot be %q; give a whole number", query.Get("from")))
		return
	}
	window := patch.Window{From: from, Lines: pageLines, Width: lineBytes}
	if query.Has("whole") {
		window.Lines, window.Width = 1, wholeLineBytes
	}
	var result patch.Page
	err = s.diffs.use(query, func(d *checkpoint.Diff, f checkpoint.File) (err error) {
		result, err = pageOf(r.Context(), d, pathsOf(f), window)
		return err
	})
	answer(w, result, err)
}

// pageOf reads one page of the patch between a file's old and new path. It stops git once the page is full.
func pageOf(ctx context.Context, d *checkpoint.Diff, paths []string, window patch.Window) (patch.Page, error) {
	ctx, cancel := context.WithCancel(ctx)
	text, sink := io.Pipe()
	done := make(chan struct{})
	go func() {
		defer close(done)
		_ = sink.CloseWithError(d.Patch(ctx, sink, shadow.PatchOptions{Paths: paths}))
	}()
	result, err := patch.ReadPage(text, paths[0], paths[1], window)
	cancel()
	_ = text.Close()
	<-done
	return result, err
}

// patch streams one file's whole patch, as a download.
func (s *Server) patch(w http.ResponseWriter, r *http.Request) {
	err := s.diffs.use(r.URL.Query(), func(d *checkpoint.Diff, f checkpoint.File) error {
		w.Header().Set("Content-Type", "text/plain; charset=utf-8")
		w.Header().Set("Content-Disposition", `attachment; filename="cairn.patch"`)
		if err := d.Patch(r.Context(), w, shadow.PatchOptions{Binary: true, Paths: pathsOf(f)}); err != nil {
			panic(http.ErrAbortHandler) // break the connection, so that the browser does not keep half a patch
		}
		return nil
	})
	if err != nil {
		writeError(w, err)
	}
}
