package derive

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/matryer/is"

	"cairn/ledger"
)

const (
	testEpisode ledger.EpisodeID = "s-20260912101500-ab12"
	testTask    ledger.TaskID    = "t-20260912101500-ab12"
)

func inTask() ledger.OfTask { return ledger.OfTask{Task: testTask} }

func decision(text string) ledger.Body {
	return &ledger.DecisionRecorded{OfTask: inTask(), Decision: text}
}

func events(bodies ...ledger.Body) []ledger.Event {
	var out []ledger.Event
	for _, b := range bodies {
		out = append(out, ledger.Event{Time: time.Date(2026, 9, 12, 23, 20, 0, 0, time.UTC), Episode: testEpisode, Body: b})
	}
	return out
}

func request(bodies ...ledger.Body) Request {
	return Request{Episode: testEpisode, Events: events(bodies...)}
}

// fixture is a store in an empty workspace.
type fixture struct {
	Store
	t  *testing.T
	is *is.I
}

func newFixture(t *testing.T) (fixture, *is.I) {
	f := fixture{Open(t.TempDir()), t, is.New(t)}
	return f, f.is
}

func (f fixture) derive(req Request) []Outcome {
	f.is.Helper()
	outcomes, err := f.Derive(req)
	f.is.NoErr(err)
	return outcomes
}

// one derives a request that gives a single record.
func (f fixture) one(req Request) Outcome {
	f.is.Helper()
	outcomes := f.derive(req)
	f.is.Equal(len(outcomes), 1)
	return outcomes[0]
}

func (f fixture) text(rel string) string {
	f.is.Helper()
	data, err := os.ReadFile(f.abs(rel))
	f.is.NoErr(err)
	return string(data)
}

func (f fixture) save(rel, text string) {
	f.is.Helper()
	f.is.NoErr(os.MkdirAll(filepath.Dir(f.abs(rel)), 0o755))
	f.is.NoErr(os.WriteFile(f.abs(rel), []byte(text), 0o644))
}

func (f fixture) edit(rel, old, replacement string) {
	f.is.Helper()
	text := f.text(rel)
	f.is.True(strings.Contains(text, old))
	f.save(rel, strings.Replace(text, old, replacement, 1))
}

func (f fixture) exists(rel string) bool {
	_, err := os.Lstat(f.abs(rel))
	return !errors.Is(err, fs.ErrNotExist)
}

func (f fixture) sound(want int) {
	f.is.Helper()
	records, problems, err := f.Check()
	f.is.NoErr(err)
	f.is.Equal(problems, []Problem{})
	f.is.Equal(records, want)
}

// untouched fails if act adds, removes, replaces or modifies any file or folder.
func (f fixture) untouched(act func()) {
	f.is.Helper()
	past := time.Date(2020, 1, 1, 0, 0, 0, 0, time.UTC)
	before := map[string]fs.FileInfo{}
	f.is.NoErr(filepath.Walk(f.workspace, func(name string, info fs.FileInfo, err error) error {
		before[name] = info
		return errors.Join(err, os.Chtimes(name, past, past))
	}))
	act()
	for name, old := range before {
		now, err := os.Lstat(name)
		f.is.NoErr(err)
		f.is.True(os.SameFile(old, now))     // same inode
		f.is.True(now.ModTime().Equal(past)) // a new name would show in its folder's mtime
	}
}

// asOnWindows is text with a byte-order mark and CRLF.
func asOnWindows(text string) string { return "\ufeff" + strings.ReplaceAll(text, "\n", "\r\n") }
