package watch

import (
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/matryer/is"

	"cairn/internal/scan"
	"cairn/internal/store/storetest"
)

// These tests never wait, because Since handles every queued event before it answers.

// tracked is a workspace whose folders "", "a" and "b" are watched, and in which debug.log is left out.
type tracked struct {
	*storetest.Fixture
	t       *testing.T
	is      *is.I
	tracker *tracker
	token   string
}

func track(t *testing.T) *tracked {
	t.Helper()
	f := storetest.New(t)
	if !reportsEveryChange(f.Root) {
		t.Skip("the tracker gives no answers on the file system of the temporary folder")
	}
	for _, path := range []string{"a/file", "b/file", "debug.log"} {
		f.Write(path, "text")
	}
	w := &tracked{Fixture: f, t: t, is: is.New(t), tracker: newTracker(f.Store.Workspace())}
	t.Cleanup(w.tracker.close)
	w.follow("", "a", "b")
	_, sure := w.ask()
	w.is.True(!sure) // the first question has no token
	return w
}

func (w *tracked) follow(folders ...string) {
	w.is.NoErr(w.tracker.follow(folders, []string{"debug.log"}))
}

// ask returns the folders that changed since the previous question, sorted.
func (w *tracked) ask() (dirty []string, sure bool) {
	a, sure := w.tracker.Since(w.t.Context(), w.token)
	w.token = a.Token
	return slices.Sorted(slices.Values(a.Dirty)), sure
}

func (w *tracked) wantDirty(want ...string) {
	w.is.Helper()
	dirty, sure := w.ask()
	w.is.True(sure)
	w.is.Equal(dirty, want)
}

// takeSignal reports whether a change was signalled since the previous call.
func (w *tracked) takeSignal() bool {
	w.ask()
	select {
	case <-w.tracker.changed:
		return true
	default:
		return false
	}
}

func TestTheTrackerNamesTheFoldersThatChanged(t *testing.T) {
	w := track(t)
	w.wantDirty()
	w.Write("a/file", "edited")
	w.wantDirty("a")
	w.wantDirty()
	w.is.NoErr(os.Rename(w.Path("a/file"), w.Path("b/moved")))
	w.wantDirty("a", "b")
	w.Remove("b/moved")
	w.wantDirty("b")
}

func TestANewFolderIsWatchedWithoutInvalidatingTokens(t *testing.T) {
	w := track(t)
	w.Write("a/new/file", "text")
	w.wantDirty("a")
	w.follow("", "a", "a/new", "b")
	w.wantDirty("a/new")
	w.Write("a/new/file", "edited")
	w.wantDirty("a/new")
}

func TestTheTrackerAdmitsWhenItCannotTell(t *testing.T) {
	for name, change := range map[string]func(*tracked){
		"a watched folder is moved":    func(w *tracked) { w.is.NoErr(os.Rename(w.Path("a"), w.Path("c"))) },
		"a watched folder is removed":  func(w *tracked) { w.Remove("a") },
		"a file gets a second name":    func(w *tracked) { w.is.NoErr(os.Link(w.Path("a/file"), w.Path("b/link"))) },
		"events are lost":              func(w *tracked) { w.tracker.handleEvent(w.tracker.current, event{kind: lost}) },
		"fewer folders are watched":    func(w *tracked) { w.follow("", "a") },
		"a listed folder is gone":      func(w *tracked) { w.follow("", "a", "b", "gone") },
		"tokens are invalidated":       func(w *tracked) { w.tracker.invalidateTokens() },
		"the token is from the future": func(w *tracked) { w.token += "000" },
		"the tracker is closed":        func(w *tracked) { w.tracker.close() },
	} {
		t.Run(name, func(t *testing.T) {
			w := track(t)
			change(w)
			_, sure := w.ask()
			w.is.True(!sure)
		})
	}
}

func TestANameThatWasGoneTooSoonMayHaveBeenALink(t *testing.T) {
	for last, wantSure := range map[eventKind]bool{removed: false, movedAway: true} {
		w := track(t)
		for _, kind := range []eventKind{appeared, last} {
			w.tracker.handleEvent(w.tracker.current, event{kind, filepath.Join(w.Root, "a", "gone")})
		}
		_, sure := w.ask()
		w.is.Equal(sure, wantSure)
	}
}

func TestTheTrackerRecoversAfterAFolderMoves(t *testing.T) {
	w := track(t)
	w.is.NoErr(os.Rename(w.Path("a"), w.Path("c")))
	w.follow("", "b", "c")
	_, sure := w.ask()
	w.is.True(!sure)
	w.Write("c/file", "edited")
	w.wantDirty("c")
}

func TestEditingALeftOutFileAsksForNoSave(t *testing.T) {
	w := track(t)
	w.is.True(w.takeSignal()) // something may have changed before the watches were in place
	w.Write("debug.log", "more")
	w.is.True(!w.takeSignal())
	w.Write("a/file", "edited")
	w.is.True(w.takeSignal())
}

func TestTheAnswerCarriesTheDigestOfTheWatchedFolders(t *testing.T) {
	w := track(t)
	a, sure := w.tracker.Since(t.Context(), w.token)
	w.is.True(sure)
	w.is.Equal(a.Watched, scan.FolderDigest("")+scan.FolderDigest("a")+scan.FolderDigest("b"))
}
