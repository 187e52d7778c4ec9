package store

import (
	"context"
	"io"
	"path/filepath"

	"github.com/gofrs/flock"

	"cairn/internal/process"
	"cairn/shadow"
)

// cairn starts its own binary with one of these as the first argument, to work in the
// background. They are not commands for users, and may change.
const (
	GuardCommand = "__guard"
	PackCommand  = "__pack"
)

// Guard is the process that runs while the .git folders of nested repositories are renamed.
// Its parent dismisses it by writing a byte. If the parent dies instead, Guard renames them back.
func Guard(store string, parent io.Reader) error {
	if n, _ := parent.Read(make([]byte, 1)); n > 0 {
		return nil
	}
	// Waiting for the lock does not delay the recovery: any command that holds it recovers first.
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
	if !isFree(s.packerLock()) {
		return
	}
	if cmd, err := process.Helper(PackCommand, s.ws.Root); err == nil {
		cmd.Env = append(cmd.Environ(), "CAIRN_HOME="+string(s.ws.Home))
		if cmd.Start() == nil {
			go func() { _ = cmd.Wait() }()
		}
	}
}

// Pack merges small packs, unless another process is doing so. It holds the
// workspace's lock only while it replaces the old packs with the new one.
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
