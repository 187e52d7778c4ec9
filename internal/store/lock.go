package store

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"time"

	"github.com/gofrs/flock"

	"cairn/internal/fault"
)

const lockFile = "lock"

// newLock returns the workspace's lock. The system releases a lock when its holder dies, so none can be stale.
func (s *Store) newLock() *flock.Flock { return flock.New(s.ws.Path(lockFile)) }

// await waits in the kernel's queue until it has the lock.
func (s *Store) await(ctx context.Context, lock *flock.Flock) error {
	if got, err := lock.TryLock(); err != nil {
		return fmt.Errorf("cannot lock the store: %w", err)
	} else if got {
		return nil
	}
	got := make(chan error, 1)
	go func() { got <- lock.Lock() }()
	limit := s.Config().LockTimeout
	notice, timeout := time.After(500*time.Millisecond), time.After(limit)
	var failure error
	for failure == nil {
		select {
		case err := <-got:
			return err
		case <-notice:
			s.options.Notify.Waiting()
		case <-timeout:
			failure = fault.Locked.Errorf("another cairn is still at work in %s after %s; try again, or wait longer with --lock-timeout", s.ws.Root, limit)
		case <-ctx.Done():
			failure = context.Cause(ctx)
		}
	}
	go func() { // The wait cannot be called off, so the lock is released when it arrives.
		if <-got == nil {
			_ = lock.Unlock()
		}
	}()
	return failure
}

// ErrGone reports that the store left its place while an operation waited for its lock.
var ErrGone = errors.New("the workspace's history was moved or forgotten meanwhile; 'cairn workspace list' shows what there is")

// isIdle reports whether no process holds the lock at this moment.
func (s *Store) isIdle() bool {
	lock := s.newLock()
	free, _ := lock.TryLock() // A lock that cannot be tried is taken to be held.
	return free && lock.Unlock() == nil
}

// withLock runs do under the lock.
func (s *Store) withLock(ctx context.Context, need Needs, do func() error) (err error) {
	lock := s.newLock()
	if need&IfIdle == 0 {
		err = s.await(ctx, lock)
	} else if free, _ := lock.TryLock(); !free { // A store that is missing or read-only has nothing to tidy either.
		return nil
	}
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return ErrGone
	case errors.Is(err, fs.ErrPermission):
		return fault.Failed.Errorf("%w; 'cairn doctor' names the command that mends the permissions", err)
	case err != nil:
		return err
	}
	defer s.notices.hold()()
	defer func() { _ = lock.Unlock() }()
	// A lock that has left its place with its store keeps nobody out.
	held, err := lock.Stat()
	if err != nil {
		return err
	}
	if current, err := os.Stat(lock.Path()); err != nil || !os.SameFile(held, current) {
		return ErrGone
	}
	return do()
}
