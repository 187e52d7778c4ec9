package web

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"net/http"

	"cairn/internal/fault"
	"cairn/internal/store"
	"cairn/internal/usertext"
)

// maxBody limits a request's body. It leaves room for the longest text that cairn accepts, even if every
// byte is escaped.
const maxBody = 8 * usertext.Max

// call is one request to an operation.
type call struct {
	*store.Store
	ctx   context.Context
	query *query
	// fromPage is set if the page made the request. See [readerHeader].
	fromPage bool
	warnings *warnings
}

// none is the input of an operation that takes none.
type none struct{}

// begin opens the store for a request. The query's "task" picks the task. The caller closes the call's warnings.
func (s *Server) begin(r *http.Request) (c call, err error) {
	c = call{
		ctx: r.Context(), query: queryOf(r), fromPage: r.Header.Get(readerHeader) == "page",
		warnings: &warnings{Notifier: s.options.Notify, waiting: &s.waiting},
	}
	if r.Method == http.MethodPost {
		c.ctx = s.lifetime // closing the tab must not leave a restore half done
	}
	o := s.options
	o.Notify, o.Timelines = c.warnings, &s.timelines
	if id := c.query.Get("task"); id != "" {
		o.Task = id
	}
	c.Store, err = store.Open(c.ctx, o)
	return c, err
}

// say words a message for whoever made the request.
func (c call) say(message string) string {
	if !c.fromPage {
		return message
	}
	return forPage(c.ctx, c.Store, message)
}

// fail answers with an error.
func (c call) fail(w http.ResponseWriter, err error) {
	writeFailure(w, statusOf(err), fault.CodeOf(err).Errorf("%s", c.say(err.Error())))
}

// operation turns a function into a handler. The handler decodes the JSON body into the function's input,
// opens the store, and answers with the result or the error.
func operation[In, Out any](s *Server, do func(call, In) (Out, error)) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		var in In
		body := json.NewDecoder(http.MaxBytesReader(w, r.Body, maxBody))
		body.DisallowUnknownFields() // a misspelt "dry_run" must not restore
		if err := body.Decode(&in); err != nil && !errors.Is(err, io.EOF) {
			writeError(w, fault.Usage.Errorf("the request cannot be read (%w); send one JSON object", err))
			return
		}
		var out Out
		c, err := s.begin(r)
		defer c.warnings.close()
		if err == nil {
			out, err = do(c, in)
		}
		c.warnings.addTo(w.Header(), c.say)
		if err != nil {
			c.fail(w, err)
		} else {
			writeJSON(w, http.StatusOK, out)
		}
	}
}

// stream turns a function into a handler for an answer that is too large to hold in memory. The function may add to the header before it writes.
func stream(s *Server, do func(call, http.Header, io.Writer) error) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		c, err := s.begin(r)
		defer c.warnings.close()
		out := &streamed{to: w, before: func() { c.warnings.addTo(w.Header(), c.say) }}
		if err == nil {
			err = do(c, w.Header(), out)
		}
		if err != nil && out.begun {
			panic(http.ErrAbortHandler) // break the connection, so that nobody keeps half an answer
		} else if err != nil {
			out.before()
			w.Header().Del("Content-Disposition")
			c.fail(w, err)
		}
	}
}

// streamed is a writer that runs a function once, just before its first write.
type streamed struct {
	to     io.Writer
	before func()
	begun  bool
}

func (s *streamed) Write(p []byte) (int, error) {
	if !s.begun {
		s.begun = true
		s.before()
	}
	return s.to.Write(p)
}

// inTurn lets only one of the handlers that it wraps run at a time. It is for those that hold the whole history in memory.
func (s *Server) inTurn(next http.HandlerFunc) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		s.turn.Lock()
		defer s.turn.Unlock()
		if r.Context().Err() == nil { // The page may have moved on while this waited.
			next(w, r)
		}
	}
}

func writeJSON[T any](w http.ResponseWriter, status int, result T) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	encoder := json.NewEncoder(w)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(result) // it fails only if nobody is listening
}

func statusOf(err error) int {
	if fault.IsStale(err) {
		return http.StatusPreconditionFailed
	}
	return map[fault.Code]int{
		fault.Usage: http.StatusBadRequest, fault.NotFound: http.StatusNotFound, fault.Refused: http.StatusConflict,
		fault.Locked: http.StatusLocked, fault.Failed: http.StatusInternalServerError,
	}[fault.CodeOf(err)]
}

func writeError(w http.ResponseWriter, err error) { writeFailure(w, statusOf(err), err) }

func writeFailure(w http.ResponseWriter, status int, err error) {
	writeJSON(w, status, fault.ResultOf(err))
}
