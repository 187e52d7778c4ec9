package task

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

// The system releases a lock when its holder dies, so none can be stale.
func (s *Service) newLock() *flock.Flock { return flock.New(s.ws.Path(lockFile)) }

// lock waits in the kernel's queue for the workspace's lock.
func (s *Service) lock(ctx context.Context) (*flock.Flock, error) {
	lock := s.newLock()
	if got, err := lock.TryLock(); err != nil {
		return nil, fmt.Errorf("cannot lock the store: %w", err)
	} else if got {
		return lock, nil
	}
	got := make(chan error, 1)
	go func() { got <- lock.Lock() }()
	limit := s.Config().LockTimeout
	notice, timeout := time.After(500*time.Millisecond), time.After(limit)
	var failure error
	for failure == nil {
		select {
		case err := <-got:
			return lock, err
		case <-notice:
			s.options.Notify.Waiting()
		case <-timeout:
			failure = fault.Locked.Errorf("another cairn is still at work in %s after %s; try again, or wait longer with --lock-timeout", s.ws.Root, limit)
		case <-ctx.Done():
			failure = context.Cause(ctx)
		}
	}
	go func() { // the wait cannot be called off
		if <-got == nil {
			_ = lock.Unlock()
		}
	}()
	return nil, failure
}

var errStoreGone = errors.New("the workspace's history was moved or forgotten meanwhile; 'cairn workspace list' shows what there is")

// locked runs do under the lock.
func (s *Service) locked(ctx context.Context, do func() error) error {
	lock, err := s.lock(ctx)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return errStoreGone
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
		return errStoreGone
	}
	return do()
}
