package store

import (
	"context"
	"io"
	"path/filepath"

	"github.com/gofrs/flock"

	"cairn/internal/process"
	"cairn/shadow"
)

// The first arguments by which cairn starts itself as a helper. They are no part of its interface.
const (
	GuardCommand = "__guard"
	PackCommand  = "__pack"
)

// Guard waits for its parent to dismiss it. If the parent dies instead, it puts
// the nested repositories of the store's workspace back.
func Guard(store string, parent io.Reader) error {
	if n, _ := parent.Read(make([]byte, 1)); n > 0 {
		return nil
	}
	// Whoever gets the lock first recovers, so waiting for it delays nothing.
	lock := flock.New(filepath.Join(store, lockFile))
	if err := lock.Lock(); err != nil {
		return err
	}
	defer func() { _ = lock.Unlock() }()
	return shadow.Open(shadow.Config{Store: store}).Recover()
}

func (s *Store) packerLock() *flock.Flock { return flock.New(s.ws.Path("pack.lock")) }

// packInBackground starts a packer unless one is at work. If that fails, the next save tries again.
func (s *Store) packInBackground() {
	lock := s.packerLock()
	if idle, _ := lock.TryLock(); !idle || lock.Unlock() != nil {
		return
	}
	if cmd, err := process.Helper(PackCommand, s.ws.Root); err == nil {
		cmd.Env = append(cmd.Environ(), "CAIRN_HOME="+string(s.ws.Home))
		if cmd.Start() == nil {
			go func() { _ = cmd.Wait() }()
		}
	}
}

// Pack merges small packs. It holds the workspace's lock only to swap them.
func (s *Store) Pack(ctx context.Context) error {
	lock := s.packerLock()
	if mine, err := lock.TryLock(); !mine {
		return err
	}
	defer func() { _ = lock.Unlock() }()
	repo, err := s.Repo()
	if err != nil {
		return err
	}
	defer repo.Close()
	return repo.MergePacks(ctx, func(do func() error) error {
		return s.Update(ctx, LockOnly, func(*Tx) error { return do() })
	})
}
