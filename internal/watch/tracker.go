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

	"cairn/internal/scan"
	"cairn/internal/workspace"
	"cairn/shadow"
)

var errOutOfWatches = errors.New("the system has run out of file watches")

// event is something that happened at an absolute path.
type event struct {
	kind eventKind
	path string
}

type eventKind uint8

const (
	edited eventKind = iota
	appeared
	movedAway
	removed
	lost // anything may have happened, anywhere
)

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
	// id begins each token. A new one voids those that were given out.
	id     string
	events *source
	root   os.FileInfo
	// touched maps each watched folder to the clock at its last event.
	touched map[string]uint64
	clock   uint64
	digest  uint64
	// broken is set once events may have been missed, and remote if a folder can change without any.
	broken, remote bool
	// fleeting holds the new names that were gone before they could be looked at.
	fleeting map[string]bool
}

func newTracker(ws workspace.Workspace) *tracker {
	return &tracker{ws: ws, stirred: make(chan struct{}, 1)}
}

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

// doubt makes the next save look at every file.
func (t *tracker) doubt() {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.current != nil {
		t.current.id = rand.Text()
	}
}

func (t *tracker) close() {
	t.mu.Lock()
	old := t.current
	t.current = nil
	t.mu.Unlock()
	if old != nil {
		old.events.close()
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
	if err != nil {
		return nil, err
	}
	e := &epoch{id: rand.Text(), root: root, touched: map[string]uint64{}, fleeting: map[string]bool{}}
	if e.events, err = newSource(func(event event) { t.note(e, event) }); err != nil {
		return nil, err
	}
	t.mu.Lock()
	t.current = e
	t.mu.Unlock()
	if project, ok := t.ws.Project(); ok {
		_ = e.events.add(filepath.Join(project.Common, "info")) // for its exclude file, which it may not have
	}
	return e, nil
}

func (t *tracker) add(e *epoch, folder string) error {
	path := filepath.Join(t.ws.Root, filepath.FromSlash(folder))
	t.mu.Lock()
	e.touch(folder) // from here on, an event for the folder itself is recognised
	t.mu.Unlock()
	err := e.events.add(path)
	info, statErr := os.Lstat(path)
	local := reportsEveryChange(path)
	t.mu.Lock()
	defer t.mu.Unlock()
	outOfReach := errors.Is(err, fs.ErrNotExist) || errors.Is(err, fs.ErrPermission) || errors.Is(err, syscall.ENOTDIR)
	replaced := err == nil && (statErr != nil || !info.IsDir())
	if outOfReach || replaced {
		e.broken = true // it changed since the scan
		return nil
	}
	e.touch(folder)
	e.digest, e.remote = e.digest+scan.FolderDigest(folder), e.remote || !local
	return err
}

func (t *tracker) note(e *epoch, event event) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if event.kind == lost {
		e.broken = true
		t.stir()
		return
	}
	path, inside := t.ws.Relative(event.path)
	if inside && e.watches(path) {
		e.touch(path)
		e.broken = e.broken || event.kind != edited
	}
	if parent := scan.Parent(path); inside && e.watches(parent) {
		e.touch(parent)
		if e.mayBeLink(event) {
			e.id = rand.Text()
		}
	}
	if !t.isLeftOut(path) || event.kind == appeared {
		t.stir()
	}
}

// isLeftOut also holds for a path in a left-out folder, which is watched if an included file may appear in it.
func (t *tracker) isLeftOut(path string) bool {
	return path != "" && (t.leftOut[path] || t.isLeftOut(scan.Parent(path)))
}

// mayBeLink reports whether the event may be that of a second name for a file.
// A write by that name raises no event in the folder of the first.
func (e *epoch) mayBeLink(event event) bool {
	if event.kind == edited {
		return false
	}
	unseen := e.fleeting[event.path]
	if event.kind != appeared {
		delete(e.fleeting, event.path)
		return unseen && event.kind == removed // one that moved is looked at where it appears
	}
	info, err := os.Lstat(event.path)
	if err != nil {
		e.fleeting[event.path] = true
		return false
	}
	return hasOtherNames(info)
}

// Since implements [shadow.Watcher].
func (t *tracker) Since(ctx context.Context, token string) (shadow.Activity, bool) {
	t.mu.Lock()
	e := t.current
	t.mu.Unlock()
	caughtUp := e != nil && e.events.catchUp(ctx)
	t.mu.Lock()
	defer t.mu.Unlock()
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
