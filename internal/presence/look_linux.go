package presence

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"time"
)

// Supported is true on systems where a look can find that nobody is at work.
const Supported = true

const (
	// youngest is how many of the latest process ids are looked at again, because a
	// process that has just started may not have reached its folder or its program yet.
	youngest = 16
	// mostNewcomers bounds a look at the newcomers after this process was suspended for long.
	mostNewcomers = 4096
	// fresh is about the time that git needs to start. A look that took longer may have missed a git.
	fresh = time.Millisecond
	// attempts is how often a look at the newcomers is tried before the machine counts as too busy.
	attempts = 20
)

// table is what a lookout keeps from one look to the next, which makes later looks cheaper.
type table struct {
	// newest is the latest process id that the system had given out at the last look.
	newest int
	// own has the ids that belong to this process, and hidden those of other users' programs other than git.
	own, hidden map[int]bool
	// started has the processes that this one started. It is read on first use.
	started map[int]bool
}

// Look examines every process. Most cost one system call.
func (l *Lookout) Look() {
	if l.settled() {
		return
	}
	if l.table.own == nil {
		l.table.own, l.table.hidden = map[int]bool{os.Getpid(): true}, map[int]bool{}
	}
	l.table.newest = newestID()
	ids, err := processIDs()
	if err != nil {
		l.everywhere = fmt.Sprintf("cairn cannot see other processes (%v)", err)
	}
	// The newest come first, as they are the likeliest to be at work.
	for _, id := range slices.Backward(ids) {
		if !l.table.hidden[id] && !l.settled() {
			l.examine(id)
		}
	}
}

// LookAtNewcomers brings an earlier [Lookout.Look] up to date by examining only the
// processes that started since, or just before. If the scheduler holds it up, it
// looks again, so that its answer is still fresh when it returns.
func (l *Lookout) LookAtNewcomers() {
	for range attempts {
		began, known := time.Now(), l.table.newest
		if l.table.newest = newestID(); l.table.newest < known {
			known = 0 // The ids have wrapped around.
		}
		oldest := max(known-youngest, l.table.newest-mostNewcomers, 0)
		for id := l.table.newest; id > oldest && !l.settled(); id-- {
			l.examine(id)
		}
		if l.settled() || time.Since(began) < fresh {
			return
		}
	}
	l.everywhere = "the machine is too busy for cairn to tell who is at work"
}

// examine notes the process if it concerns the site. One that has ended meanwhile is passed over.
func (l *Lookout) examine(id int) {
	if l.table.own[id] {
		return
	}
	folder, err := currentFolder(id)
	switch {
	case errors.Is(err, fs.ErrPermission):
		if !isGit(programName(id)) {
			l.table.hidden[id] = true
			return
		}
	case err != nil || !l.site.concerns(folder):
		return
	}
	s, ok := readStatus(id)
	if !ok || s.ended() {
		return
	}
	if l.table.isOwn(s) {
		l.table.own[id] = true
		return
	}
	l.note(process{id: s.process, name: s.name, folder: folder, running: s.running()})
}

// isOwn reports whether the status is of this process, of one that it started, or of a descendant of those.
//
// Not every child was started by this process. A shell that runs "job & cairn save"
// may replace itself with cairn, which makes the job cairn's child.
func (t *table) isOwn(s status) bool {
	self := os.Getpid()
	for ok := true; ok; s, ok = readStatus(s.parent) {
		if s.process == self {
			return true
		}
		if s.parent == self {
			if t.started == nil {
				t.started = startedProcesses()
			}
			// A kernel without process handles cannot tell the two kinds of children apart.
			return t.started[s.process] || len(t.started) == 0
		}
	}
	return false
}
