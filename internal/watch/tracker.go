package watch

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"syscall"

	"github.com/fsnotify/fsnotify"

	"cairn/internal/scan"
	"cairn/internal/workspace"
	"cairn/shadow"
)

var errOutOfWatches = errors.New("the system has run out of file watches")

// tracker knows in which folders something happened, and when it cannot know.
//
// Its watches only ever grow. When a watched folder goes or moves, or events are
// lost, it trusts none of them and starts a new epoch from nothing: mending a
// set of watches while folders move has races that this has not.
type tracker struct {
	ws workspace.Workspace
	// stirred signals a change that may need a checkpoint.
	stirred chan struct{}

	mu      sync.Mutex
	current *epoch
	leftOut map[string]bool
}

// epoch is one set of watches. The tracker's lock guards its fields.
type epoch struct {
	id     string
	events *fsnotify.Watcher
	root   os.FileInfo
	// touched maps each watched folder to the clock at its last event.
	touched map[string]uint64
	clock   uint64
	digest  uint64
	// broken is set once events may have been missed, and remote if a folder can change without any.
	broken, remote bool
	cookies        map[string]chan struct{}
}

func newTracker(ws workspace.Workspace) *tracker {
	return &tracker{ws: ws, stirred: make(chan struct{}, 1)}
}

func (t *tracker) cookieDir() string { return t.ws.Path("watch") }

func (t *tracker) stir() {
	select {
	case t.stirred <- struct{}{}:
	default:
	}
}

func (t *tracker) remote() bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.current != nil && t.current.remote
}

func (t *tracker) close() {
	t.mu.Lock()
	old := t.current
	t.current = nil
	t.mu.Unlock()
	if old != nil {
		_ = old.events.Close()
	}
}

// follow makes the watches those of the folders, which come parents first.
func (t *tracker) follow(folders, leftOut []string) error {
	t.mu.Lock()
	t.leftOut = map[string]bool{}
	for _, path := range leftOut {
		t.leftOut[path] = true
	}
	e, known := t.current, 0
	var fresh []string
	for _, folder := range folders {
		if e.watches(folder) {
			known++
		} else {
			fresh = append(fresh, folder)
		}
	}
	usable := e != nil && !e.broken && known == len(e.touched) && t.sameRoot(e)
	t.mu.Unlock()
	if !usable {
		var err error
		if e, err = t.begin(); err != nil {
			return outOfWatches(err)
		}
		fresh = folders
	}
	for _, folder := range fresh {
		if err := t.add(e, folder); err != nil {
			return outOfWatches(err)
		}
	}
	if len(fresh) > 0 {
		t.stir() // something may have happened there before the watch stood
	}
	return nil
}

func outOfWatches(err error) error {
	if errors.Is(err, syscall.ENOSPC) || errors.Is(err, syscall.EMFILE) || errors.Is(err, syscall.ENFILE) {
		return errOutOfWatches
	}
	return fmt.Errorf("cannot watch the workspace (%w)", err)
}

func (e *epoch) watches(folder string) bool {
	if e == nil {
		return false
	}
	_, ok := e.touched[folder]
	return ok
}

func (e *epoch) touch(folder string) {
	e.clock++
	e.touched[folder] = e.clock
}

// sameRoot notices that a folder above the workspace was replaced, which raises no event.
func (t *tracker) sameRoot(e *epoch) bool {
	now, err := os.Stat(t.ws.Root)
	return err == nil && os.SameFile(now, e.root)
}

func (t *tracker) begin() (*epoch, error) {
	t.close()
	root, err := os.Stat(t.ws.Root)
	if err = errors.Join(err, os.MkdirAll(t.cookieDir(), 0o700)); err != nil {
		return nil, err
	}
	events, err := fsnotify.NewWatcher()
	if err != nil {
		return nil, err
	}
	e := &epoch{id: rand.Text(), events: events, root: root, touched: map[string]uint64{}, cookies: map[string]chan struct{}{}}
	t.mu.Lock()
	t.current = e
	t.mu.Unlock()
	go t.listen(e)
	if project, ok := t.ws.Project(); ok {
		_ = events.Add(filepath.Join(project.Common, "info")) // for its exclude file, which it may not have
	}
	return e, events.Add(t.cookieDir())
}

func (t *tracker) add(e *epoch, folder string) error {
	path := filepath.Join(t.ws.Root, filepath.FromSlash(folder))
	t.mu.Lock()
	e.touch(folder) // from here on, an event for the folder itself is recognised
	t.mu.Unlock()
	err := e.events.Add(path)
	info, statErr := os.Lstat(path)
	local := reportsEveryChange(path)
	t.mu.Lock()
	defer t.mu.Unlock()
	if errors.Is(err, fs.ErrNotExist) || errors.Is(err, fs.ErrPermission) || errors.Is(err, syscall.ENOTDIR) || err == nil && (statErr != nil || !info.IsDir()) {
		e.broken = true // it changed since the scan
		return nil
	}
	e.touch(folder)
	e.digest, e.remote = e.digest+shadow.FolderDigest(folder), e.remote || !local
	return err
}

func (t *tracker) listen(e *epoch) {
	for {
		select {
		case event, ok := <-e.events.Events:
			if !ok {
				return
			}
			t.note(e, event)
		case _, ok := <-e.events.Errors:
			if !ok {
				return
			}
			t.mu.Lock()
			e.broken = true
			t.mu.Unlock()
			t.stir()
		}
	}
}

func (t *tracker) note(e *epoch, event fsnotify.Event) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if filepath.Dir(event.Name) == t.cookieDir() {
		if seen, ok := e.cookies[event.Name]; ok {
			close(seen)
			delete(e.cookies, event.Name)
		}
		return
	}
	path, inside := t.ws.Relative(event.Name)
	if inside && e.watches(path) {
		e.touch(path)
		e.broken = e.broken || event.Has(fsnotify.Remove|fsnotify.Rename|fsnotify.Create)
	}
	if parent := scan.Parent(path); inside && e.watches(parent) {
		e.touch(parent)
	}
	if !t.leftOut[path] || event.Has(fsnotify.Create) {
		t.stir()
	}
}

// Since implements [shadow.Watcher]. It first makes a file of its own and waits
// for that event: the queue keeps its order, so every earlier one has been seen by then.
func (t *tracker) Since(ctx context.Context, token string) (shadow.Activity, bool) {
	cookie, seen := filepath.Join(t.cookieDir(), rand.Text()), make(chan struct{})
	t.mu.Lock()
	e := t.current
	if e != nil {
		e.cookies[cookie] = seen
	}
	t.mu.Unlock()
	caughtUp := e != nil && os.WriteFile(cookie, nil, 0o600) == nil
	if caughtUp {
		select {
		case <-seen:
		case <-ctx.Done():
			caughtUp = false
		}
	}
	_ = os.Remove(cookie)
	t.mu.Lock()
	defer t.mu.Unlock()
	if e != nil {
		delete(e.cookies, cookie)
	}
	if !caughtUp || e != t.current || e.broken || e.remote || !t.sameRoot(e) {
		return shadow.Activity{}, false
	}
	a := shadow.Activity{Token: fmt.Sprint(e.id, " ", e.clock), Watched: e.digest}
	digits, ours := strings.CutPrefix(token, e.id+" ")
	since, err := strconv.ParseUint(digits, 10, 64)
	for folder, clock := range e.touched {
		if clock > since {
			a.Dirty = append(a.Dirty, folder)
		}
	}
	return a, ours && err == nil && since <= e.clock
}
