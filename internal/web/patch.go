package web

import (
	"cmp"
	"context"
	"errors"
	"io"
	"net/http"

	"cairn/internal/checkpoint"
	"cairn/internal/fault"
	"cairn/internal/patch"
	"cairn/shadow"
)

// The limits of one answer, which keep a generated file from stalling the page.
const (
	pageLines = 500
	// bookLines is the usual length of a page of a [patch.Book]. The page draws and highlights one at a time.
	bookLines = 100
	// A page has the first lineBytes of each line. A request for one whole line gets up to wholeLineBytes.
	lineBytes      = 1000
	wholeLineBytes = 256 << 10
)

// pathsOf returns a file's old and new path, which are the same unless it was renamed.
func pathsOf(f checkpoint.File) []string {
	return []string{cmp.Or(f.OldPath, f.Path.Path), f.Path.Path}
}

// ofFile turns a function into a handler for the file that the query's "diff" and "file" name.
func (s *Server) ofFile(do func(http.ResponseWriter, *http.Request, *query, diffFile) error) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		q := queryOf(r)
		if err := s.diffs.use(q.Values, func(f diffFile) error { return do(w, r, q, f) }); err != nil {
			writeError(w, err)
		}
	}
}

// lines answers with some lines of one file's patch. The query's "from" is the number of lines to pass over.
// With "whole", the answer has just one line, which is cut off much later.
func lines(w http.ResponseWriter, r *http.Request, q *query, f diffFile) error {
	window := patch.Window{From: q.number("from", 0), Lines: pageLines, Width: lineBytes}
	if q.err != nil {
		return q.err
	} else if q.Has("whole") {
		window.Lines, window.Width = 1, wholeLineBytes
	}
	page, err := readPatch(r.Context(), f, func(text io.Reader, oldPath, newPath string) (patch.Page, error) {
		return patch.ReadPage(text, oldPath, newPath, window)
	})
	if err == nil {
		writeJSON(w, http.StatusOK, page)
	}
	return err
}

// bookPage is one page of a file's patch. The first comes with the contents of all.
type bookPage struct {
	Lines    []patch.Line     `json:"lines"`
	Contents []patch.Contents `json:"contents,omitzero"`
}

// page answers with the page of one file's patch that has the number "page". git is asked only once for a long patch.
func (s *Server) page(w http.ResponseWriter, r *http.Request, q *query, f diffFile) error {
	number := q.number("page", 0)
	if q.err != nil {
		return q.err
	}
	open := func() (*patch.Book, error) {
		return readPatch(r.Context(), f, func(text io.Reader, oldPath, newPath string) (*patch.Book, error) {
			return patch.ReadBook(text, oldPath, newPath, patch.Window{Lines: bookLines, Width: lineBytes}, s.ws.Path("cache"))
		})
	}
	var out bookPage
	err := s.books.read(bookKey{f.diff.id, f.place}, open, func(book *patch.Book) (err error) {
		if number == 0 {
			out.Contents = book.Contents
		}
		out.Lines, err = book.Page(number)
		return err
	})
	if err == nil {
		writeJSON(w, http.StatusOK, out)
	}
	return err
}

// readPatch gives a file's patch to read, and stops git once that has returned.
func readPatch[T any](ctx context.Context, f diffFile, read func(text io.Reader, oldPath, newPath string) (T, error)) (T, error) {
	ctx, cancel := context.WithCancel(ctx)
	paths := pathsOf(f.File)
	text, sink := io.Pipe()
	done := make(chan struct{})
	go func() {
		defer close(done)
		_ = sink.CloseWithError(f.diff.Patch(ctx, sink, shadow.PatchOptions{Paths: paths}))
	}()
	result, err := read(text, paths[0], paths[1])
	cancel()
	_ = text.Close()
	<-done
	return result, err
}

// download streams one file's whole patch.
func download(w http.ResponseWriter, r *http.Request, _ *query, f diffFile) error {
	w.Header().Set("Content-Type", "text/plain; charset=utf-8")
	w.Header().Set("Content-Disposition", `attachment; filename="cairn.patch"`)
	if err := f.diff.Patch(r.Context(), w, shadow.PatchOptions{Binary: true, Paths: pathsOf(f.File)}); err != nil {
		panic(http.ErrAbortHandler) // break the connection, so that the browser does not keep half a patch
	}
	return nil
}

// side streams the new content of one file, or with "old" the old one.
func side(w http.ResponseWriter, r *http.Request, q *query, f diffFile) error {
	which, path := shadow.NewSide, f.Path.Path
	if q.flag("old") {
		which, path = shadow.OldSide, pathsOf(f.File)[0]
	}
	if q.err != nil {
		return q.err
	}
	describeContent(w.Header(), path)
	err := f.diff.Copy(r.Context(), w, which, path)
	if _, missing := errors.AsType[*shadow.NotFoundError](err); missing {
		return fault.NotFound.Errorf("that side of the diff has no file %q; ask for the other side", path)
	} else if err != nil {
		panic(http.ErrAbortHandler) // break the connection, so that the browser does not keep half a file
	}
	return nil
}
