package web

import (
	"maps"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"

	"cairn/internal/history"
	"cairn/internal/knowledge"
	"cairn/internal/task"
)

func TestEveryRouteNeedsTheToken(t *testing.T) {
	p, s := newPageWithHistory(t), &Server{}
	for method, routes := range map[string]map[string]http.HandlerFunc{http.MethodGet: s.questions(), http.MethodPost: s.actions()} {
		for _, route := range slices.Sorted(maps.Keys(routes)) {
			for _, prefix := range []string{"/api/", "/assets/../api/", "/assets/%2e%2e/api/"} {
				r := httptest.NewRequestWithContext(t.Context(), method, "http://"+testHost+prefix+route, nil)
				r.Header.Set("Accept", "text/html")
				p.is.True(strings.HasPrefix(failure(t, p.serve(r), http.StatusForbidden), "refused: the token is missing"))
			}
		}
	}
}

func TestOnlyABrowserGetsAPageForAnOldToken(t *testing.T) {
	p := newPage(t)
	for accept, want := range map[string]string{"text/html,*/*": "text/html; charset=utf-8", "*/*": "application/json"} {
		r := httptest.NewRequestWithContext(t.Context(), http.MethodGet, "http://"+testHost+"/?token=old", nil)
		r.Header.Set("Accept", accept)
		w := p.serve(r)
		p.is.Equal(w.Code, http.StatusForbidden)
		p.is.Equal(w.Header().Get("Content-Type"), want)
	}
}

func TestOnlyThePageGetsItsOwnWording(t *testing.T) {
	p := newPage(t)
	started, err := task.Start(t.Context(), p.Store, "Count up", "")
	p.is.NoErr(err)
	for reader, want := range map[string]string{
		"":     `not_found: no checkpoint "9" in task ` + string(started.Task) + "; 'cairn log' lists its numbers, names and ids",
		"page": `not_found: no checkpoint "9" in task “Count up”; the timeline lists its numbers, names and ids`,
	} {
		r := httptest.NewRequestWithContext(t.Context(), http.MethodPost, "http://"+testHost+"/api/restore?token="+testToken, strings.NewReader(`{"checkpoint":"9"}`))
		r.Header.Set(readerHeader, reader)
		p.is.Equal(failure(t, p.serve(r), http.StatusNotFound), want)
	}
}

func TestAUsersFileIsOnlyEverAPictureOrADownload(t *testing.T) {
	p := newPageWithHistory(t)
	types := map[string]string{"b.html": "application/octet-stream", "c.js": "application/octet-stream", "d.SVG": "image/svg+xml"}
	for name := range types {
		p.Write(name, "<script>"+name)
	}
	unsaved := decode[diffList](t, p.post("/api/diff", "{}"), http.StatusOK)
	p.is.Equal(p.post("/api/save", "").Code, http.StatusOK)
	for place, name := range slices.Sorted(maps.Keys(types)) {
		side := "/api/diff/side?diff=" + unsaved.ID + "&file=" + string(rune('0'+place))
		for _, target := range []string{"/api/file/content?checkpoint=2&path=" + name, side} {
			w := p.get(target)
			p.is.Equal(w.Body.String(), "<script>"+name)
			p.is.Equal([]string{w.Header().Get("Content-Type"), w.Header().Get("Content-Disposition")}, []string{types[name], "attachment; filename=" + name})
		}
		p.is.Equal(p.get(side+"&old").Code, http.StatusNotFound)
	}
	p.is.Equal(p.get("/api/file/content?checkpoint=0&path=b.html").Code, http.StatusNotFound)
}

func TestBadQueriesAreRefusedAndChangeNothing(t *testing.T) {
	p := newPageWithHistory(t)
	for _, request := range []string{
		"GET /api/entries?after=-1", "GET /api/entries?place=x", "GET /api/tasks?q=" + strings.Repeat("x", history.MaxQuery+1) + "&limit=x", "GET /api/file/lines",
		"GET /api/file/versions?path=", "GET /api/search/paths?deleted=perhaps", `POST /api/restore?path= {"checkpoint":"0"}`,
		`POST /api/restore {"checkpoint":"0","hunk":"0:x"}`, `POST /api/restore?path=a.txt {"checkpoint":"0","hunk":"0:x","dry_run":true}`,
		`POST /api/restore?path=100%.txt {"checkpoint":"0"}`, `POST /api/restore?path=a;b {"checkpoint":"0"}`, `POST /api/revert?path=b&path= {"step":"1"}`,
		"POST /api/revert {}", `POST /api/revert {"step":"1","turn":1}`, "POST /api/include {}", "POST /api/include?path=.. {}",
	} {
		words := append(strings.Fields(request), "")
		if w := p.send(words[0], words[1], words[2]); w.Code != http.StatusBadRequest && w.Code != http.StatusConflict {
			t.Errorf("%.80s: got %d %s", request, w.Code, w.Body)
		}
	}
	_, err := task.AddMessage(t.Context(), p.Store, "user", "A prompt begins a turn.")
	p.is.NoErr(err)
	p.is.Equal(p.post("/api/revert", `{"turn":-1}`).Code, http.StatusNotFound)
	p.is.Equal(p.post("/api/revert?path=other", `{"step":"1"}`).Code, http.StatusNotFound)
	p.is.Equal(p.Read("a.txt"), "two\n")
}

func TestAReviewOfWhatHasChangedIsRefusedAsStale(t *testing.T) {
	p := newPageWithHistory(t)
	_, err := task.AddDecision(t.Context(), p.Store, "Count in words", "")
	p.is.NoErr(err)
	shown := decode[knowledge.Shelf](t, p.get("/api/records"), http.StatusOK).Records[0]
	review := `{"id":"` + shown.ID + `","shown":"` + shown.Digest + `","reason":`
	p.is.Equal(p.post("/api/reject", review+`"first"}`).Code, http.StatusOK)
	p.is.Equal(failure(t, p.post("/api/reject", review+`"second"}`), http.StatusPreconditionFailed),
		"refused: the record has changed since it was shown, and is rejected now. Nothing was changed; read it again")
}

func TestEveryQuestionAnswersBeforeTheFirstSaveAndCreatesNoStore(t *testing.T) {
	p := newPage(t)
	for _, route := range []string{"pulse", "state", "tasks", "search/entries?q=a", "search/paths?q=a", "jump?q=1", "records", "briefing", "protection"} {
		p.is.Equal(route+" "+http.StatusText(p.get("/api/"+route).Code), route+" OK")
	}
	p.is.True(!p.Store.Workspace().HasStore())
}
