// Package web serves the local page: the files in assets, and an API over the
// operations that the commands call too.
//
// Only the holder of the token in [Server.URL] gets data or can act. A GET
// changes nothing and never waits for the workspace's lock.
package web

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"net"
	"net/http"
	"sync"
	"sync/atomic"
	"time"

	"cairn/internal/fault"
	"cairn/internal/resident"
	"cairn/internal/store"
	"cairn/internal/workspace"
)

// HeapLimit is the memory that the server should stay under, apart from its own code.
const HeapLimit = 100 << 20

// Server is the page of one workspace.
type Server struct {
	options  store.Options
	ws       workspace.Workspace
	listener net.Listener
	port     int
	token    string
	diffs    openDiffs
	books    books
	// timelines spares each request from reading its task afresh.
	timelines resident.Timelines
	// turn is held by the handlers of [Server.inTurn].
	turn  sync.Mutex
	blame lastBlame
	// waiting counts the requests that another cairn is holding up.
	waiting atomic.Int32
	// lifetime ends when the server is told to stop.
	lifetime context.Context
}

// Listen binds a port on 127.0.0.1, or any free port if port is 0. Each request opens the store afresh with
// these options, so it sees the settings as they are at that moment.
func Listen(ws workspace.Workspace, o store.Options, port int) (*Server, error) {
	listener, err := net.ListenTCP("tcp4", &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1), Port: port})
	if err != nil {
		return nil, fault.Refused.Errorf("cannot listen on port %d (%w); choose another with --port, or leave that out to get a free one", port, errors.Unwrap(err))
	}
	o.Workspace = ws.Root
	return &Server{options: o, ws: ws, listener: listener, port: listener.Addr().(*net.TCPAddr).Port, token: rand.Text()}, nil
}

// URL returns the page's address, which holds the token.
func (s *Server) URL() string { return fmt.Sprintf("http://127.0.0.1:%d/?token=%s", s.port, s.token) }

// Close gives up the port.
func (s *Server) Close() { _ = s.listener.Close() }

// Serve answers requests until ctx ends. Running operations are then interrupted, as Ctrl-C interrupts a
// command, and Serve returns once they have stopped.
func (s *Server) Serve(ctx context.Context) error {
	defer s.diffs.closeAll()
	defer s.books.closeAll()
	s.lifetime = ctx
	var busy requests
	server := &http.Server{
		Handler: busy.track(s.guard(s.routes())), ReadHeaderTimeout: 30 * time.Second,
		BaseContext: func(net.Listener) context.Context { return ctx },
	}
	defer context.AfterFunc(ctx, func() { _ = server.Close() })()
	err := server.Serve(s.listener)
	busy.wait()
	if errors.Is(err, http.ErrServerClosed) {
		return nil
	}
	return err
}

func (s *Server) routes() http.Handler {
	mux := http.NewServeMux()
	mux.HandleFunc("GET /{$}", func(w http.ResponseWriter, _ *http.Request) { serveAsset(w, http.StatusOK, "index.html") })
	mux.HandleFunc("GET "+assetsPath+"{name...}", func(w http.ResponseWriter, r *http.Request) { serveAsset(w, http.StatusOK, r.PathValue("name")) })
	route := func(method, path string, h http.HandlerFunc) {
		mux.Handle(method+" /api/"+path, h)
		mux.HandleFunc("/api/"+path, func(w http.ResponseWriter, r *http.Request) {
			w.Header().Set("Allow", method)
			writeFailure(w, http.StatusMethodNotAllowed, fault.Usage.Errorf("%s does not take %s; use %s", r.URL.Path, r.Method, method))
		})
	}
	for path, h := range s.questions() {
		route(http.MethodGet, path, h)
	}
	for path, h := range s.actions() {
		route(http.MethodPost, path, h)
	}
	mux.HandleFunc("/", func(w http.ResponseWriter, r *http.Request) {
		writeError(w, fault.NotFound.Errorf("there is nothing at %q; open the address that 'cairn ui' printed", r.URL.Path))
	})
	return mux
}

// questions are the routes for GET.
func (s *Server) questions() map[string]http.HandlerFunc {
	return map[string]http.HandlerFunc{
		"pulse":          s.pulse,
		"state":          operation(s, readState),
		"tasks":          operation(s, findTasks),
		"entries":        operation(s, readEntries),
		"search/entries": operation(s, searchEntries),
		"search/paths":   s.inTurn(operation(s, searchPaths)),
		"jump":           s.inTurn(operation(s, jump)),
		"folder":         operation(s, openPath),
		"file/versions":  s.inTurn(operation(s, listVersions)),
		"file/lines":     s.inTurn(operation(s, s.fileLines)),
		"file/content":   stream(s, writeFile),
		"diff/page":      s.ofFile(s.page),
		"diff/lines":     s.ofFile(lines),
		"diff/patch":     s.ofFile(download),
		"diff/side":      s.ofFile(side),
		"records":        operation(s, listRecords),
		"briefing":       operation(s, briefing),
		"protection":     operation(s, readProtection),
		"overview":       operation(s, overview),
		"log":            stream(s, writeLog),
		"candidates":     operation(s, candidates),
	}
}

// actions are the routes for POST. The first three change nothing, but they may take the lock to scan the workspace.
func (s *Server) actions() map[string]http.HandlerFunc {
	return map[string]http.HandlerFunc{
		"diff":    operation(s, s.openDiff),
		"hunks":   operation(s, listHunks),
		"survey":  operation(s, survey),
		"restore": operation(s, restoreCheckpoint),
		"revert":  operation(s, revert),
		"undo":    operation(s, undo),
		"save":    operation(s, save),
		"include": operation(s, include),
		"enabled": operation(s, setEnabled),
		"promote": operation(s, promote),
		"reject":  operation(s, reject),
		"retire":  operation(s, retire),
	}
}
