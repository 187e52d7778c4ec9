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
	// lineBytes is how much of a line a page has, and wholeLineBytes how much a request for that one line gets.
	lineBytes      = 1000
	wholeLineBytes = 256 << 10
)

func pathsOf(f checkpoint.File) []string {
	return []string{cmp.Or(f.OldPath, f.Path.Path), f.Path.Path}
}

// lines answers with a page of one file's patch, from the line "from". With "whole" it has that line alone.
func (s *Server) lines(w http.ResponseWriter, r *http.Request) {
	query := r.URL.Query()
	from, err := strconv.Atoi(cmp.Or(query.Get("from"), "0"))
	if err != nil || from < 0 {
		writeError(w, fault.Usage.Errorf("from cannot be %q; give a whole number", query.Get("from")))
		return
	}
	part := patch.Window{From: from, Lines: pageLines, Width: lineBytes}
	if query.Has("whole") {
		part.Lines, part.Width = 1, wholeLineBytes
	}
	var result patch.Page
	err = s.diffs.use(query, func(d *checkpoint.Diff, f checkpoint.File) (err error) {
		result, err = pageOf(r.Context(), d, pathsOf(f), part)
		return err
	})
	answer(w, result, err)
}

// pageOf stops git once the page is full.
func pageOf(ctx context.Context, d *checkpoint.Diff, paths []string, part patch.Window) (patch.Page, error) {
	ctx, cancel := context.WithCancel(ctx)
	text, sink := io.Pipe()
	done := make(chan struct{})
	go func() {
		defer close(done)
		_ = sink.CloseWithError(d.Patch(ctx, sink, shadow.PatchOptions{Paths: paths}))
	}()
	result, err := patch.ReadPage(text, paths[0], paths[1], part)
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
			panic(http.ErrAbortHandler) // half a patch must not pass for the whole
		}
		return nil
	})
	if err != nil {
		writeError(w, err)
	}
}
