package timeline

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/matryer/is"

	"cairn/ledger"
)

const (
	firstTask  ledger.TaskID = "t-20260912101500-aaaa"
	secondTask ledger.TaskID = "t-20260912101600-bbbb"
)

func of(task ledger.TaskID) ledger.OfTask { return ledger.OfTask{Task: task} }

// id returns a whole checkpoint id that begins with the prefix.
func id(prefix string) ledger.CheckpointID {
	return ledger.CheckpointID(prefix + strings.Repeat("f", 40-len(prefix)))
}

// newLedger returns an open ledger in a temporary folder, with one line for each body.
func newLedger(t *testing.T, bodies ...ledger.Body) *Ledger {
	t.Helper()
	dir := t.TempDir()
	l := open(t, Files{Ledger: filepath.Join(dir, "ledger.jsonl"), Cache: filepath.Join(dir, "cache", "ledger")})
	add(t, l, bodies...)
	return l
}

func open(t *testing.T, files Files) *Ledger {
	t.Helper()
	l, err := Open(files)
	is.New(t).NoErr(err)
	t.Cleanup(l.Close)
	return l
}

func add(t *testing.T, l *Ledger, bodies ...ledger.Body) {
	t.Helper()
	var events []ledger.Event
	for _, body := range bodies {
		events = append(events, ledger.Event{
			Time: time.Date(2026, 9, 12, 10, 20, 0, 0, time.UTC), Head: ledger.NoHead, Branch: ledger.NoBranch,
			By: "cairn/test", Episode: "s-20260912101500-cccc", Body: body,
		})
	}
	is.New(t).NoErr(NewWriter(l).Append(events...))
}

func TestTheCacheHoldsTheSameIndexAsTheLines(t *testing.T) {
	is := is.New(t)
	l := history(t)
	is.True(CacheIsStale(l.files))
	NewWriter(l).SaveIndex()
	is.True(!CacheIsStale(l.files))

	cached := open(t, l.files)
	is.True(cached.cachedStamp == cached.stamp) // The index came from the cache, since rebuilding it clears cachedStamp.
	is.Equal(cached.Active, l.Active)
	is.Equal(cached.Base, l.Base)
	is.Equal(cached.Tasks(), l.Tasks())
}

func TestACacheThatDoesNotFitIsNotUsed(t *testing.T) {
	for name, spoil := range map[string]func(*testing.T, *Ledger){
		"the ledger has grown": func(t *testing.T, l *Ledger) {
			add(t, l, &ledger.MessageAdded{OfTask: of(firstTask), Role: "user", Text: "hello"})
		},
		"a line was edited, and one added": func(t *testing.T, l *Ledger) {
			text, err := l.Text()
			is.New(t).NoErr(err)
			is.New(t).NoErr(os.WriteFile(l.files.Ledger, []byte(strings.ReplaceAll(string(text), "Right", "Other")), 0o600))
			add(t, l, &ledger.MessageAdded{OfTask: of(firstTask), Role: "user", Text: "hello"})
			is.New(t).NoErr(l.RebuildIndex())
			is.New(t).Equal(l.Task(firstTask).Title, "Other")
		},
		"the cache is damaged": func(t *testing.T, l *Ledger) {
			text, err := os.ReadFile(l.files.Cache)
			is.New(t).NoErr(err)
			is.New(t).NoErr(os.WriteFile(l.files.Cache, []byte(strings.ReplaceAll(string(text), "Right", "Wrong")), 0o600))
		},
	} {
		t.Run(name, func(t *testing.T) {
			l := newLedger(t, &ledger.TaskStarted{OfTask: of(firstTask), Title: "Right"})
			NewWriter(l).SaveIndex()
			spoil(t, l)
			is.New(t).Equal(open(t, l.files).Tasks(), l.Tasks())
		})
	}
}

func TestASavedIndexCatchesUpWithLaterLines(t *testing.T) {
	is := is.New(t)
	l := newLedger(t, &ledger.TaskStarted{OfTask: of(firstTask)}, &ledger.Checkpoint{OfTask: of(firstTask), ID: id("a0"), Cause: ledger.CauseInitial})
	NewWriter(l).SaveIndex()
	for i, body := range []ledger.Body{
		&ledger.MessageAdded{OfTask: of(firstTask), Role: "user", Text: "hello"},
		&ledger.TaskFinished{OfTask: of(firstTask), Outcome: ledger.Completed},
		&ledger.TaskStarted{OfTask: of(secondTask), Title: "Second"},
		&ledger.TaskRewound{OfTask: of(firstTask), Rewind: "r-1", Checkpoint: id("a0")},
		&ledger.Checkpoint{OfTask: of(secondTask), ID: id("b0"), Cause: ledger.CauseInitial},
		&ledger.TaskUnwound{OfTask: of(firstTask), Rewind: "r-1"},
	} {
		add(t, l, body)
		caught, rebuilt := open(t, l.files), open(t, l.files)
		is.NoErr(rebuilt.RebuildIndex())
		is.True(caught.Summed > 0 && rebuilt.Summed == 0) // Only an index from the cache has a checksum.
		is.Equal(caught.Tasks(), rebuilt.Tasks())
		is.Equal(caught.Episodes(), rebuilt.Episodes())
		is.True(caught.Active == rebuilt.Active && caught.Base == rebuilt.Base && caught.End == rebuilt.End)
		if i%2 == 1 {
			NewWriter(caught).SaveIndex()
			is.True(!CacheIsStale(l.files))
		}
	}

	f, err := os.OpenFile(l.files.Ledger, os.O_WRONLY|os.O_APPEND, 0)
	is.NoErr(err)
	_, err = f.WriteString("broken\n")
	is.NoErr(errors.Join(err, f.Close()))
	_, err = Open(l.files)
	is.True(err != nil && strings.Contains(err.Error(), "line 9 is broken"))
}

func TestTheIndexOfABrokenLedgerIsNotSaved(t *testing.T) {
	is := is.New(t)
	l := history(t)
	text, err := l.Text()
	is.NoErr(err)
	is.True(NewWriter(l).Replace(append([]byte("broken\n"), text...)) != nil)
	NewWriter(l).SaveIndex()

	_, err = Open(l.files)
	is.True(err != nil) // A cache would hide the broken line, and every task after it.
	is.True(strings.Contains(err.Error(), "cairn doctor --repair"))
}

func TestRewindingPastItsEndOpensATaskAgain(t *testing.T) {
	is := is.New(t)
	l := newLedger(t,
		&ledger.TaskStarted{OfTask: of(firstTask)},
		&ledger.Checkpoint{OfTask: of(firstTask), ID: id("a0"), Cause: ledger.CauseInitial},
		&ledger.TaskFinished{OfTask: of(firstTask), Outcome: ledger.Completed},
	)
	is.Equal(l.Task(firstTask).Outcome, ledger.Completed)
	add(t, l, &ledger.TaskRewound{OfTask: of(firstTask), Rewind: "r-1", Checkpoint: id("a0")})
	is.Equal(l.Task(firstTask).Outcome, ledger.Outcome(""))
	add(t, l, &ledger.TaskUnwound{OfTask: of(firstTask), Rewind: "r-1"})
	is.Equal(l.Task(firstTask).Outcome, ledger.Completed)
}
