package store_test

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/gofrs/flock"
	"github.com/matryer/is"

	"cairn/internal/fault"
	"cairn/internal/store"
	"cairn/internal/store/storetest"
	"cairn/internal/workspace"
	"cairn/ledger"
)

const (
	firstTask  ledger.TaskID = "t-20260912101500-aaaa"
	secondTask ledger.TaskID = "t-20260912101600-bbbb"
)

type fixture struct {
	*storetest.Fixture
	*is.I
	t *testing.T
}

func newFixture(t *testing.T) fixture { return fixture{storetest.New(t), is.New(t), t} }

// withTask returns a fixture whose store exists, and has one task.
func withTask(t *testing.T) fixture {
	f := newFixture(t)
	f.add(&ledger.TaskStarted{OfTask: ledger.OfTask{Task: firstTask}})
	return f
}

func (f fixture) add(bodies ...ledger.Body) {
	f.NoErr(f.Store.Update(f.t.Context(), store.Create, func(t *store.Tx) error { return t.Append(bodies...) }))
}

// view runs a function on a reader of the given store.
func (f fixture) view(s *store.Store, look func(*store.Reader)) {
	f.NoErr(s.View(f.t.Context(), 0, func(r *store.Reader) error {
		look(r)
		return nil
	}))
}

// open opens the store as a new command would, with options that change may adjust.
func (f fixture) open(change func(*store.Options)) *store.Store {
	options := f.Store.Options()
	change(&options)
	s, err := store.Open(f.t.Context(), options)
	f.NoErr(err)
	return s
}

// holdLock takes the workspace's lock as another process would.
func (f fixture) holdLock() (release func()) {
	lock := flock.New(f.Store.Workspace().Path("lock"))
	f.NoErr(lock.Lock())
	release = func() { f.NoErr(lock.Unlock()) }
	f.t.Cleanup(release)
	return release
}

// contents returns every path in the store, with the bytes of each file.
func (f fixture) contents() map[string]string {
	found := map[string]string{}
	f.NoErr(filepath.WalkDir(f.Store.Workspace().Store, func(path string, e fs.DirEntry, err error) error {
		var data []byte
		if err == nil && !e.IsDir() {
			data, err = os.ReadFile(path)
		}
		found[path] = string(data)
		return err
	}))
	return found
}

func (f fixture) mustNotRun(*store.Tx) error {
	f.t.Error("the operation ran")
	return nil
}

func TestOnlyAnUpdateWithCreateMakesTheStore(t *testing.T) {
	f := newFixture(t)
	f.view(f.Store, func(r *store.Reader) { f.Equal(len(r.Ledger.Tasks()), 0) })
	f.Equal(fault.CodeOf(f.Store.View(t.Context(), store.UseGit, func(*store.Reader) error { return nil })), fault.NotFound)
	f.Equal(fault.CodeOf(f.Store.Update(t.Context(), 0, f.mustNotRun)), fault.NotFound)
	f.True(!store.Exists(string(f.Store.Workspace().Home)))

	f.add(&ledger.TaskStarted{OfTask: ledger.OfTask{Task: firstTask}})
	f.view(f.Store, func(r *store.Reader) {
		f.Equal(r.Ledger.Active, firstTask)
		f.True(r.Ledger.EpisodeByID(r.Ledger.Episode).Open()) // Append opened an episode.
	})
}

func TestViewNeverWrites(t *testing.T) {
	f := withTask(t)
	// Leave all that an update would tidy: a hook's failure, and a missing cache.
	release := f.holdLock()
	f.NoErr(f.Store.HookFailed(t.Context(), ledger.HookFailed{Reason: "broken"}))
	release()
	f.NoErr(os.Remove(f.Store.Workspace().Path("cache", "ledger")))

	before := f.contents()
	f.NoErr(f.Store.View(t.Context(), store.UseGit, func(r *store.Reader) error {
		f.Equal(r.Ledger.Active, firstTask)
		return nil
	}))
	f.Equal(f.contents(), before)
}

func TestWhileTheLockIsBusy(t *testing.T) {
	f := withTask(t)
	release := f.holdLock()

	f.view(f.Store, func(r *store.Reader) { f.Equal(r.Ledger.Active, firstTask) }) // View does not wait.
	f.NoErr(f.Store.Update(t.Context(), store.IfIdle, f.mustNotRun))

	impatient := f.open(func(o *store.Options) { o.Flags = map[workspace.Key]string{"lock-timeout": "1ms"} })
	f.Equal(fault.CodeOf(impatient.Update(t.Context(), 0, f.mustNotRun)), fault.Locked)

	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	f.True(errors.Is(f.Store.Update(ctx, 0, f.mustNotRun), context.Canceled))

	// The two waits that were given up do not keep the lock once it is free.
	release()
	f.add(&ledger.TaskStarted{OfTask: ledger.OfTask{Task: secondTask}})
}

func TestUpdatesExcludeEachOther(t *testing.T) {
	f := withTask(t)
	const writers = 8
	done := make(chan error)
	for range writers {
		go func() {
			done <- f.Store.Update(t.Context(), 0, func(t *store.Tx) error {
				next := t.Ledger.Task(firstTask).LastQuestion + 1
				return t.Append(&ledger.QuestionOpened{OfTask: ledger.OfTask{Task: firstTask}, Number: next})
			})
		}()
	}
	for range writers {
		f.NoErr(<-done)
	}
	f.view(f.Store, func(r *store.Reader) { f.Equal(r.Ledger.Task(firstTask).LastQuestion, writers) })
}

func TestAFailedUpdateKeepsWhatItAppendedAndReleasesTheLock(t *testing.T) {
	f := withTask(t)
	failure := errors.New("it went wrong")
	f.Equal(f.Store.Update(t.Context(), 0, func(t *store.Tx) error {
		f.NoErr(t.Append(&ledger.TaskStarted{OfTask: ledger.OfTask{Task: secondTask}}))
		return failure
	}), failure)

	var active ledger.TaskID
	f.NoErr(f.Store.Update(t.Context(), store.IfIdle, func(t *store.Tx) error {
		active = t.Ledger.Active
		return nil
	}))
	f.Equal(active, secondTask)
}

func TestAHooksFailureWaitsForTheNextCommand(t *testing.T) {
	f := withTask(t)
	release := f.holdLock()
	f.NoErr(f.Store.HookFailed(t.Context(), ledger.HookFailed{Reason: "it broke;\ntry this"}))
	f.view(f.Store, func(r *store.Reader) { f.Equal(r.Ledger.Failures, 0) })
	release()

	f.view(f.open(func(*store.Options) {}), func(r *store.Reader) {
		f.Equal(r.Ledger.Failures, 1)
		f.Equal(r.Ledger.Recent[0].Reason, "it broke; try this")
	})
}

func TestARestoreCountsAsInterruptedOnlyIfNobodyHoldsTheLock(t *testing.T) {
	f := withTask(t)
	f.add(&ledger.RestoreStarted{Restore: ledger.Restore{OfTask: ledger.OfTask{Task: firstTask}, Action: ledger.ActionRestore, Target: "abcdef0"}})
	release := f.holdLock()
	f.view(f.Store, func(*store.Reader) {})
	release()
	f.NoErr(f.Store.Update(t.Context(), store.MendRestore, func(*store.Tx) error { return nil }))
	f.Equal(len(f.Warnings()), 0)

	for range 2 { // The warning is given only once.
		f.view(f.Store, func(*store.Reader) {})
		f.Equal(f.Warnings(), []string{"a restore was interrupted; 'cairn restore abcdef0' finishes it, and 'cairn undo' takes it back"})
	}
}

func TestChoosingATask(t *testing.T) {
	f := withTask(t)
	f.add(&ledger.TaskFinished{OfTask: ledger.OfTask{Task: firstTask}, Outcome: ledger.Completed}, &ledger.TaskStarted{OfTask: ledger.OfTask{Task: secondTask}})
	for _, chosen := range []string{"", string(secondTask), "bbbb"} {
		f.view(f.Store.In(chosen), func(r *store.Reader) {
			task, err := r.OpenTask()
			f.NoErr(err)
			f.Equal(task.ID, secondTask)
		})
	}
	for chosen, want := range map[string]fault.Code{
		"aaaa": fault.Refused,  // It is finished.
		"2026": fault.Usage,    // Both ids have it.
		"bbb":  fault.NotFound, // It is too short.
	} {
		f.view(f.Store.In(chosen), func(r *store.Reader) {
			_, err := r.OpenTask()
			f.Equal(fault.CodeOf(err), want)
		})
	}
}

func TestRefNames(t *testing.T) {
	is := is.New(t)
	ref := store.RefOf(firstTask, 3)
	is.Equal(ref, "refs/tasks/t-20260912101500-aaaa/3")
	task, number, ok := store.ParseRef(ref)
	is.True(ok && task == firstTask && number == 3)
	for _, foreign := range []string{"refs/heads/3", strings.TrimSuffix(ref, "3") + "x"} {
		_, _, ok := store.ParseRef(foreign)
		is.True(!ok)
	}
}

func TestAHooksFailureIsRefusedIfTheLedgerIsBroken(t *testing.T) {
	is := is.New(t)
	f := storetest.New(t)
	is.NoErr(f.Store.Workspace().Create())
	is.NoErr(os.WriteFile(f.Store.Workspace().Path("ledger.jsonl"), []byte("not an event\n"), 0o600))
	is.True(f.Store.HookFailed(t.Context(), ledger.HookFailed{Reason: "broken"}) != nil)
}
