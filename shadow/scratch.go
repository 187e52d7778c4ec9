package shadow

import (
	"errors"
	"os"
	"path/filepath"

	"github.com/gofrs/flock"

	"cairn/gitexec"
)

// scratch is a throwaway repository that can read the shadow repository's
// objects. What is written there is never part of the store, so a diff keeps
// no copy of anything, and a killed git leaves no lock that matters.
type scratch struct {
	git   gitexec.Repo
	inUse *flock.Flock
}

const scratchLock = "in-use"

// sweepGuard keeps a sweep away from a repository that is made but not yet marked
// as in use. The workspace's lock cannot do that, since not every maker holds it.
func (r *Repo) sweepGuard() *flock.Flock { return flock.New(r.inStore("tmp.lock")) }

func (r *Repo) newScratch() (*scratch, error) {
	r.sweepScratch()
	if err := os.MkdirAll(r.inStore("tmp"), 0o700); err != nil {
		return nil, err
	}
	guard := r.sweepGuard()
	if err := guard.RLock(); err != nil {
		return nil, err
	}
	defer func() { _ = guard.Unlock() }()
	dir, err := os.MkdirTemp(r.inStore("tmp"), "")
	if err != nil {
		return nil, err
	}
	s := &scratch{git: r.git, inUse: flock.New(filepath.Join(dir, scratchLock))}
	s.git.Dir, s.git.Alternates = dir, []string{filepath.Join(r.git.Dir, "objects")}
	if err := errors.Join(s.inUse.Lock(), s.git.InitThrowaway()); err != nil {
		s.remove()
		return nil, err
	}
	return s, nil
}

// remove leaves what it cannot delete to the next sweep. s may be nil.
func (s *scratch) remove() {
	if s != nil {
		_ = s.inUse.Unlock()
		_ = os.RemoveAll(s.git.Dir)
	}
}

// sweepScratch removes the throwaway repositories of killed processes.
func (r *Repo) sweepScratch() {
	entries, _ := os.ReadDir(r.inStore("tmp"))
	if len(entries) == 0 {
		return
	}
	guard := r.sweepGuard()
	if alone, _ := guard.TryLock(); !alone {
		return // the next sweep takes them
	}
	defer func() { _ = guard.Unlock() }()
	for _, e := range entries {
		dir := r.inStore("tmp", e.Name())
		s := &scratch{git: gitexec.Repo{Dir: dir}, inUse: flock.New(filepath.Join(dir, scratchLock))}
		if free, err := s.inUse.TryLock(); free || err != nil {
			s.remove()
		}
	}
}
