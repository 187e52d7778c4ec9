package integration

import (
	"fmt"
	"net/http"
	"os"
	"strings"
	"testing"
)

func TestUIAnswersOnlyItsOwnPage(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.sh(uiStory)
	s := w.serveUI("--no-open")
	token, history := s.url.Query().Get("token"), w.ok("history", "--json")
	spoilers := []func(*http.Request){
		func(r *http.Request) { r.URL.RawQuery = "" },
		func(r *http.Request) { r.URL.RawQuery = "token=" + token[:len(token)-1] },
		func(r *http.Request) { r.URL.RawQuery = "token=" + strings.Repeat("A", len(token)) },
		func(r *http.Request) { r.Host = "example.test:" + s.url.Port() },
		func(r *http.Request) { r.Host = "127.0.0.1" },
		func(r *http.Request) { r.Header.Set("Origin", "http://example.test") },
		func(r *http.Request) { r.Header.Set("Origin", "http://127.0.0.1") },
		func(r *http.Request) { r.Header.Set("Origin", "null") },
	}
	actions := []string{"/api/diff", "/api/restore", "/api/undo", "/api/enabled", "/api/promote", "/api/reject"}
	for _, spoil := range spoilers {
		for _, path := range []string{"/", "/api/pulse", "/api/overview", "/api/log", "/api/candidates", "/api/diff/lines", "/api/diff/patch", "/assets/../api/log"} {
			s.failed(s.send(http.MethodGet, path, "", spoil), http.StatusForbidden, "refused")
		}
		for _, path := range actions {
			s.failed(s.send(http.MethodPost, path, `{"checkpoint":"0"}`, spoil), http.StatusForbidden, "refused")
		}
	}
	for _, path := range actions {
		s.failed(s.send(http.MethodGet, path+"?checkpoint=0", `{"checkpoint":"0"}`), http.StatusMethodNotAllowed, "usage")
	}
	w.is.Equal(w.ok("history", "--json"), history)
	w.is.Equal(w.read("a.txt"), "same\nthree\n")

	own := s.send(http.MethodGet, "/api/log", "", func(r *http.Request) { r.Header.Set("Origin", "http://"+s.url.Host) })
	w.is.Equal(own.status, http.StatusOK)
	for _, path := range []string{"/", "/assets/main.js", "/api/log", "/missing"} {
		h := s.send(http.MethodGet, path, "").header
		w.contains(h.Get("Content-Security-Policy"), "default-src 'none'", "frame-ancestors 'none'")
		w.lacks(h.Get("Content-Security-Policy"), "unsafe", "*")
		w.is.Equal([]string{h.Get("Referrer-Policy"), h.Get("X-Content-Type-Options"), h.Get("Cache-Control")}, []string{"no-referrer", "nosniff", "no-store"})
	}
}

func TestUIListensOnLoopbackAtTheGivenPort(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	s := w.serveUI("--no-open")
	var port int
	_, err := fmt.Sscan(s.url.Port(), &port)
	w.is.NoErr(err)
	w.contains(w.read("/proc/net/tcp"), fmt.Sprintf(" 0100007F:%04X 00000000:0000 0A ", port))
	w.contains(w.exits(4, "ui", "--no-open", "--port", s.url.Port()).stderr, "port "+s.url.Port(), "--port")
	w.contains(w.exits(2, "ui", "--no-open", "--port", "70000").stderr, "65535")
	w.exits(3, "ui", "--no-open", "--task", "missing")
	w.is.True(w.serveUI("--no-open").url.RawQuery != s.url.RawQuery) // each run has its own token

	w.contains(s.get("/api/overview"), `"tasks":[]`)
	s.failed(s.send(http.MethodGet, "/api/log", ""), http.StatusNotFound, "not_found")
	w.is.True(!w.exists(w.cairnHome + "/workspaces")) // looking makes no store
}

func TestUIOpensTheBrowserWithoutItsOutput(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	opener := w.base + "/bin/xdg-open"
	w.sh(`mkdir ../bin; printf '#!/bin/sh\necho noise\necho "$1" > "$0.new"; mv "$0.new" "$0.url"\n' > ` + opener + `; chmod +x ` + opener)
	s := w.with("PATH=" + w.base + "/bin:" + os.Getenv("PATH")).serveUI()
	w.eventually("the browser is opened", func() bool { return w.exists(opener + ".url") })
	w.is.Equal(w.read(opener+".url"), s.url.String()+"\n")
	s.stop()
}
