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
	"time"

	"cairn/internal/fault"
	"cairn/internal/store"
	"cairn/internal/workspace"
)

// Server is the page of one workspace.
type Server struct {
	options  store.Options
	ws       workspace.Workspace
	listener net.Listener
	port     int
	token    string
	diffs    openDiffs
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
	mux.HandleFunc("GET /{$}", func(w http.ResponseWriter, _ *http.Request) { serveAsset(w, "index.html") })
	mux.HandleFunc("GET "+assetsPath+"{name}", func(w http.ResponseWriter, r *http.Request) { serveAsset(w, r.PathValue("name")) })
	route := func(method, path string, h http.HandlerFunc) {
		mux.Handle(method+" /api/"+path, h)
		mux.HandleFunc("/api/"+path, func(w http.ResponseWriter, r *http.Request) {
			w.Header().Set("Allow", method)
			writeFailure(w, http.StatusMethodNotAllowed, fault.Usage.Errorf("%s does not take %s; use %s", r.URL.Path, r.Method, method))
		})
	}
	route(http.MethodGet, "pulse", s.pulse)
	route(http.MethodGet, "overview", operation(s, overview))
	route(http.MethodGet, "log", operation(s, readLog))
	route(http.MethodGet, "candidates", operation(s, candidates))
	route(http.MethodGet, "diff/lines", s.lines)
	route(http.MethodGet, "diff/patch", s.patch)
	// A comparison with the workspace takes the lock and copies the changed files, so it cannot be a GET.
	route(http.MethodPost, "diff", operation(s, s.openDiff))
	route(http.MethodPost, "restore", operation(s, restoreCheckpoint))
	route(http.MethodPost, "undo", operation(s, undo))
	route(http.MethodPost, "enabled", operation(s, setEnabled))
	route(http.MethodPost, "promote", operation(s, promote))
	route(http.MethodPost, "reject", operation(s, reject))
	mux.HandleFunc("/", func(w http.ResponseWriter, r *http.Request) {
		writeError(w, fault.NotFound.Errorf("there is nothing at %q; open the address that 'cairn ui' printed", r.URL.Path))
	})
	return mux
}
