package web

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"testing"

	"github.com/matryer/is"

	"cairn/internal/checkpoint"
	"cairn/internal/fault"
	"cairn/internal/history"
	"cairn/internal/patch"
	"cairn/internal/store"
	"cairn/internal/store/storetest"
	"cairn/shadow"
)

const (
	testPort  = 7070
	testHost  = "127.0.0.1:7070"
	testToken = "secret"
)

// page is a server that listens nowhere. Tests call its handler directly.
type page struct {
	*storetest.Fixture
	t       *testing.T
	is      *is.I
	handler http.Handler
}

// terminal stands in for the terminal that runs 'cairn ui'.
type terminal struct{ warnings []string }

func (t *terminal) Warn(message string)     { t.warnings = append(t.warnings, message) }
func (*terminal) Note(string)               {}
func (*terminal) Waiting()                  {}
func (*terminal) Progress(string, int, int) {}
func (*terminal) Debug(string)              {}

func newPage(t *testing.T) *page {
	t.Helper()
	f := storetest.New(t)
	s := &Server{
		options: store.Options{Dir: f.Root, Workspace: f.Root, Version: "test", InPlace: true, Notify: &terminal{}},
		ws:      f.Store.Workspace(), port: testPort, token: testToken, lifetime: t.Context(),
	}
	t.Cleanup(s.diffs.closeAll)
	t.Cleanup(s.books.closeAll)
	return &page{Fixture: f, t: t, is: is.New(t), handler: s.guard(s.routes())}
}

// newPageWithHistory has a.txt as "one" in checkpoint 0, and as "two" in checkpoint 1 and the workspace.
func newPageWithHistory(t *testing.T) *page {
	t.Helper()
	p := newPage(t)
	for _, text := range []string{"one", "two"} {
		p.Write("a.txt", text+"\n")
		_, err := checkpoint.Save(t.Context(), p.Store, checkpoint.Request{Message: text})
		p.is.NoErr(err)
	}
	return p
}

func (p *page) serve(r *http.Request) *httptest.ResponseRecorder {
	w := httptest.NewRecorder()
	p.handler.ServeHTTP(w, r)
	return w
}

// send makes a request as the page's own scripts do, with the right host and token.
func (p *page) send(method, target, body string) *httptest.ResponseRecorder {
	r := httptest.NewRequestWithContext(p.t.Context(), method, "http://"+testHost+target, strings.NewReader(body))
	r.URL.RawQuery += "&token=" + testToken
	return p.serve(r)
}

func (p *page) get(target string) *httptest.ResponseRecorder {
	return p.send(http.MethodGet, target, "")
}

func (p *page) post(target, body string) *httptest.ResponseRecorder {
	return p.send(http.MethodPost, target, body)
}

// decode requires the status, and returns the body as a T.
func decode[T any](t *testing.T, w *httptest.ResponseRecorder, status int) (out T) {
	t.Helper()
	if w.Code != status {
		t.Fatalf("got status %d, want %d; the body is %s", w.Code, status, w.Body)
	}
	is.New(t).NoErr(json.Unmarshal(w.Body.Bytes(), &out))
	return out
}

// failure requires the status, and returns the error as "code: message".
func failure(t *testing.T, w *httptest.ResponseRecorder, status int) string {
	t.Helper()
	report := decode[fault.Result](t, w, status).Error
	return fmt.Sprintf("%s: %s", report.Code, report.Message)
}

// messages lists the texts of the log's entries.
func (p *page) messages() (texts []string) {
	for _, e := range decode[history.Log](p.t, p.get("/api/log"), http.StatusOK).Entries {
		texts = append(texts, e.Text)
	}
	return texts
}

func TestTheGuardRefusesOtherHostsOriginsAndTokens(t *testing.T) {
	p := newPageWithHistory(t)
	const (
		advice   = "; open the address that 'cairn ui' printed"
		badToken = "the token is missing or out of date; open the whole address that 'cairn ui' printed"
	)
	for name, c := range map[string]struct{ host, origin, token, want string }{
		"no token":           {testHost, "", "", badToken},
		"a wrong token":      {testHost, "", "Secret", badToken},
		"part of the token":  {testHost, "", "sec", badToken},
		"another host":       {"site.test:7070", "", testToken, `cairn does not answer as "site.test:7070"` + advice},
		"another port":       {"127.0.0.1:7071", "", testToken, `cairn does not answer as "127.0.0.1:7071"` + advice},
		"no port":            {"localhost", "", testToken, `cairn does not answer as "localhost"` + advice},
		"another site's tab": {testHost, "http://site.test", testToken, `cairn does not answer pages from "http://site.test"` + advice},
	} {
		t.Run(name, func(t *testing.T) {
			is := is.New(t)
			r := httptest.NewRequestWithContext(t.Context(), http.MethodPost, "/api/restore?token="+c.token, strings.NewReader(`{"checkpoint":"0"}`))
			r.Host = c.host
			r.Header.Set("Origin", c.origin)
			is.Equal(failure(t, p.serve(r), http.StatusForbidden), "refused: "+c.want)
			is.Equal(p.Read("a.txt"), "two\n")
		})
	}
}

func TestOnlyAssetsAreServedWithoutTheToken(t *testing.T) {
	p := newPage(t)
	for address, status := range map[string]int{
		testHost + "/?token=" + testToken:    http.StatusOK,
		"localhost:7070/?token=" + testToken: http.StatusOK,
		testHost + "/assets/main.js":         http.StatusOK,
		testHost + "/assets/missing.js":      http.StatusNotFound,
		testHost + "/":                       http.StatusForbidden,
		testHost + "/api/pulse":              http.StatusForbidden,
		testHost + "/assets/../api/log":      http.StatusForbidden,
	} {
		w := p.serve(httptest.NewRequestWithContext(t.Context(), http.MethodGet, "http://"+address, nil))
		p.is.Equal(fmt.Sprint(address, " ", w.Code), fmt.Sprint(address, " ", status))
		p.is.Equal(w.Header().Get("Content-Security-Policy"), policy)
	}
}

func TestEachRouteTakesOneMethod(t *testing.T) {
	p := newPage(t)
	for _, name := range []string{"diff", "restore", "undo", "enabled", "promote", "reject"} {
		w := p.get("/api/" + name)
		p.is.Equal(failure(t, w, http.StatusMethodNotAllowed), "usage: /api/"+name+" does not take GET; use POST")
		p.is.Equal(w.Header().Get("Allow"), http.MethodPost)
	}
	p.is.Equal(failure(t, p.post("/api/log", ""), http.StatusMethodNotAllowed), "usage: /api/log does not take POST; use GET")
}

func TestLookingAtANewWorkspaceCreatesNoStore(t *testing.T) {
	p := newPage(t)
	got := decode[summary](t, p.get("/api/overview"), http.StatusOK)
	p.is.Equal(got.Workspace, p.Root)
	p.is.Equal(len(got.Tasks), 0)
	p.is.True(!p.Store.Workspace().HasStore())
}

func TestTheLogListsTheCheckpoints(t *testing.T) {
	p := newPageWithHistory(t)
	p.is.Equal(p.messages(), []string{"one", "two"})
	p.is.Equal(failure(t, p.get("/api/log?all=maybe"), http.StatusBadRequest), `usage: all cannot be "maybe"; use true or false`)
}

func TestADiffKeepsItsLinesWhileTheWorkspaceChanges(t *testing.T) {
	p := newPageWithHistory(t)
	p.Write("a.txt", "three\n")
	list := decode[diffList](t, p.post("/api/diff", `{"from":"0"}`), http.StatusOK)
	p.is.Equal(list.Files, []checkpoint.File{{Status: shadow.Modified, Path: checkpoint.PathOf("a.txt"), Added: 1, Removed: 1}})

	p.Write("a.txt", "four\n")
	lines := decode[patch.Page](t, p.get("/api/diff/lines?file=0&diff="+list.ID), http.StatusOK)
	p.is.Equal(lines, patch.Page{Lines: []patch.Line{
		{Kind: patch.Hunk, Text: "@@ -1 +1 @@"},
		{Kind: patch.Removed, Old: 1, Text: "one"},
		{Kind: patch.Added, New: 1, Text: "three"},
	}})
	_, hunks, _ := strings.Cut(p.get("/api/diff/patch?file=0&diff="+list.ID).Body.String(), "+++ b/a.txt\n")
	p.is.Equal(hunks, "@@ -1 +1 @@\n-one\n+three\n")
	p.is.Equal(failure(t, p.get("/api/diff/lines?file=1&diff="+list.ID), http.StatusBadRequest),
		`usage: file cannot be "1"; give its place in the diff's list, from 0`)
}

func TestTheLeastRecentlyUsedDiffIsClosed(t *testing.T) {
	p := newPageWithHistory(t)
	open := func() string {
		return decode[diffList](t, p.post("/api/diff", `{"from":"0","to":"1"}`), http.StatusOK).ID
	}
	lines := func(id string) *httptest.ResponseRecorder { return p.get("/api/diff/lines?file=0&diff=" + id) }
	first, second := open(), open()
	p.is.Equal(lines(first).Code, http.StatusOK)
	for range keptDiffs - 1 {
		open()
	}
	p.is.Equal(lines(first).Code, http.StatusOK)
	p.is.Equal(failure(t, lines(second), http.StatusNotFound), "not_found: this diff is no longer open; open it again")
}

func TestARestoreIsUndoneWithItsUnsavedWork(t *testing.T) {
	p := newPageWithHistory(t)
	p.Write("a.txt", "unsaved\n")
	result := decode[restored](t, p.post("/api/restore", `{"checkpoint":"0"}`), http.StatusOK)
	p.is.Equal(result.Label, "checkpoint 0")
	p.is.Equal(p.Read("a.txt"), "one\n")

	undo := fmt.Sprintf(`{"safety":%q}`, result.Safety)
	p.is.Equal(p.post("/api/undo", undo).Code, http.StatusOK)
	p.is.Equal(p.Read("a.txt"), "unsaved\n")
	p.is.Equal(p.post("/api/undo", undo).Code, http.StatusConflict) // that restore is no longer the last operation
	p.is.Equal(p.Read("a.txt"), "unsaved\n")
}

func TestABadRestoreChangesNothing(t *testing.T) {
	p := newPageWithHistory(t)
	for body, want := range map[string]string{
		`{}`:                               `usage: a restore needs a checkpoint; give it as "checkpoint"`,
		`{"checkpoint":"0","dryrun":true}`: `usage: the request cannot be read (json: unknown field "dryrun"); send one JSON object`,
	} {
		p.is.Equal(failure(t, p.post("/api/restore", body), http.StatusBadRequest), want)
		p.is.Equal(p.Read("a.txt"), "two\n")
	}
}

func TestARewindNeedsTheCountFromItsDryRun(t *testing.T) {
	p := newPageWithHistory(t)
	rewind := func(more string) *httptest.ResponseRecorder {
		return p.post("/api/restore", `{"checkpoint":"0","rewind":true`+more+`}`)
	}
	p.is.Equal(failure(t, rewind(""), http.StatusConflict),
		`refused: a rewind must be confirmed; send the number of entries that its dry run lists as "confirmed"`)
	p.is.Equal(len(decode[restored](t, rewind(`,"dry_run":true`), http.StatusOK).Rewound), 1)
	p.is.Equal(rewind(`,"confirmed":2`).Code, http.StatusConflict)
	p.is.Equal(p.Read("a.txt"), "two\n")
	p.is.Equal(p.messages(), []string{"one", "two"})

	p.is.Equal(rewind(`,"confirmed":1`).Code, http.StatusOK)
	p.is.Equal(p.Read("a.txt"), "one\n")
	p.is.Equal(p.messages(), []string{"one"})
}

func TestTheEnvironmentOverridesTheSwitch(t *testing.T) {
	p := newPage(t)
	turnOff := func() bool {
		return decode[settings](t, p.post("/api/enabled", `{"enabled":false}`), http.StatusOK).Enabled
	}
	p.is.Equal(turnOff(), false)
	t.Setenv("CAIRN_ENABLED", "true")
	p.is.Equal(turnOff(), true)
}

func TestWarningsThatOverflowTheHeaderGoToTheTerminal(t *testing.T) {
	t.Parallel()
	is := is.New(t)
	term, header, long := &terminal{}, http.Header{}, strings.Repeat("x", 64<<10)
	collected := &warnings{Notifier: term}
	collected.Warn("two\nlines")
	collected.Warn(long)
	collected.addTo(header, func(message string) string { return message })
	is.Equal(header.Values(warningHeader), []string{"two%0Alines", url.QueryEscape("more warnings are in the terminal that runs 'cairn ui'")})
	is.Equal(term.warnings, []string{long})
}
