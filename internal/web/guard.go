package web

import (
	"crypto/subtle"
	"io/fs"
	"net/http"
	"strconv"
	"strings"
	"sync"

	"cairn/internal/fault"
)

// policy is the Content-Security-Policy. It allows only the page's own files and API, and its Trusted Types
// rules make it an error to turn a string into markup.
const policy = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; " +
	"base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'; trusted-types 'none'"

// guard sets the security headers on every response, and answers 403 to a request that admit refuses.
// Someone who opens such an address in a browser gets a page that explains.
func (s *Server) guard(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		h := w.Header()
		h.Set("Content-Security-Policy", policy)
		h.Set("Referrer-Policy", "no-referrer")
		h.Set("X-Content-Type-Options", "nosniff")
		h.Set("Cache-Control", "no-store")
		h.Set("Cross-Origin-Opener-Policy", "same-origin")
		h.Set("Cross-Origin-Resource-Policy", "same-origin")
		switch err := s.admit(r); {
		case err == nil:
			next.ServeHTTP(w, r)
		case r.URL.Path == "/" && strings.Contains(r.Header.Get("Accept"), "text/html"):
			serveAsset(w, http.StatusForbidden, "refused.html")
		default:
			writeFailure(w, http.StatusForbidden, err)
		}
	})
}

// admit returns an error unless the request has this server's Host, no foreign Origin, and the token.
func (s *Server) admit(r *http.Request) error {
	// Any other host name may belong to a web site whose DNS points at this address (DNS rebinding).
	name, port, hasPort := strings.Cut(r.Host, ":")
	if !hasPort {
		port = "80"
	}
	if name != "127.0.0.1" && name != "localhost" || port != strconv.Itoa(s.port) {
		return fault.Refused.Errorf("cairn does not answer as %q; open the address that 'cairn ui' printed", r.Host)
	}
	if origin := r.Header.Get("Origin"); origin != "" && origin != "http://"+r.Host {
		return fault.Refused.Errorf("cairn does not answer pages from %q; open the address that 'cairn ui' printed", origin)
	}
	// Assets need no token. A script's import cannot carry one, and these files are the same for everyone.
	if file, ok := strings.CutPrefix(r.URL.Path, assetsPath); ok && fs.ValidPath(file) {
		return nil
	}
	if subtle.ConstantTimeCompare([]byte(r.URL.Query().Get("token")), []byte(s.token)) != 1 {
		return fault.Refused.Errorf("the token is missing or out of date; open the whole address that 'cairn ui' printed")
	}
	return nil
}

// requests lets the server wait for its running handlers when it stops. Waiting for connections would not
// do, because a browser keeps idle ones open.
type requests struct{ running sync.RWMutex }

// track makes wait cover the handler. Once wait has been called, new requests are answered with 503.
func (q *requests) track(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if q.running.TryRLock() {
			defer q.running.RUnlock()
			next.ServeHTTP(w, r)
		} else {
			writeFailure(w, http.StatusServiceUnavailable, fault.Failed.Errorf("cairn ui is stopping; start it again"))
		}
	})
}

// wait returns once no handler runs, and lets none start afterwards.
func (q *requests) wait() { q.running.Lock() }
