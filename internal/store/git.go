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

// checkGit is CheckGit. Asking for the version costs a process,
// so it does not ask the git that passed last. For any other it returns a stamp to remember it by.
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
