package nested

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"cairn/internal/dotgit"
	"cairn/internal/presence"
)

// obstacle says why the folder's .git must stay in place even if no process is at work
// there, or returns "".
func (s *surroundings) obstacle(folder string) string {
	if !presence.Supported {
		return "cairn cannot see other processes on this system"
	}
	if _, err := os.Lstat(filepath.Join(folder, Disabled)); !errors.Is(err, fs.ErrNotExist) {
		return "the name " + Disabled + " is taken"
	}
	repo, ok := dotgit.At(folder)
	if !ok || isPlaceholder(folder, ".git") {
		return "it leads to no repository"
	}
	// Only the store's owner can reach the stand-in. To anyone else's git, the placeholder leads nowhere.
	if !isMine(folder) {
		return "the folder belongs to another user"
	}
	entries, err := os.ReadDir(repo.Dir)
	if err != nil {
		return err.Error()
	}
	for _, e := range entries {
		if strings.HasSuffix(e.Name(), ".lock") || e.Name() == "gc.pid" {
			return "git holds the lock " + e.Name()
		}
	}
	// A linked worktree reaches its repository by path, and without it looks like a plain folder.
	if linked, _ := os.ReadDir(filepath.Join(folder, ".git", "worktrees")); len(linked) > 0 {
		return "linked worktrees depend on it"
	}
	// git enters a folder in which it tracks files even if a repository is there, and would find .git_disabled.
	if top := s.trackerOf(folder); top != "" {
		return fmt.Sprintf("the repository at %s may track files there", top)
	}
	// "git submodule deinit" rescues a .git folder before it empties the submodule, but would not rescue .git_disabled.
	if repo.Dir == filepath.Join(folder, ".git") && s.isSubmodule(folder) {
		return "it is a submodule that holds its own history"
	}
	return ""
}
