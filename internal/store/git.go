package store

import (
	"context"
	"fmt"
	"os"
)

// CheckGit refuses a git that is missing or too old.
func (s *Store) CheckGit(ctx context.Context) error {
	_, err := s.checkGit(ctx)
	return err
}

// checkGit does the work of [Store.CheckGit]. Asking git for its version costs a process, so it
// skips that if the binary has the path, size and time of the one that last passed.
// Otherwise it returns those three as a stamp, which the caller may give to rememberGit.
func (s *Store) checkGit(ctx context.Context) (newStamp string, err error) {
	git, err := s.git()
	if err != nil {
		return "", err
	}
	info, err := os.Stat(git.Path)
	if err != nil {
		return "", err
	}
	stamp := fmt.Sprintln(git.Path, info.Size(), info.ModTime().UnixNano())
	if known, err := os.ReadFile(s.gitStampFile()); err == nil && string(known) == stamp {
		return "", nil
	}
	_, err = git.Version(ctx)
	return stamp, err
}

func (s *Store) rememberGit(stamp string) {
	if stamp != "" {
		_ = os.WriteFile(s.gitStampFile(), []byte(stamp), 0o600) // Without it, git is asked again.
	}
}

func (s *Store) gitStampFile() string { return s.ws.Path("cache", "git") }
