package workspace

import (
	"os"
	"path/filepath"

	"cairn/internal/dotgit"
	"cairn/internal/fault"
	"cairn/nested"
)

// Covers reports whether a workspace saves the folder at a path inside it.
type Covers func(w Workspace, path string) (bool, error)

// Folder resolves a path that must be an existing folder.
func Folder(path string) (string, error) {
	dir, err := Resolve(path)
	if err != nil {
		return "", fault.NotFound.Errorf("the current folder no longer exists (%w); change to one that does, or make it again", err)
	}
	if info, err := os.Stat(dir); err != nil || !info.IsDir() {
		return "", fault.NotFound.Errorf("%q is not a folder; check the path", path)
	}
	return dir, nil
}

// Find returns the workspace for dir, which must be a resolved path. That is the nearest known workspace
// that covers dir. If there is none, it is the nearest git repository below the user's home, or else dir
// itself. A workspace whose folder was renamed is found under its new path, as with [Home.Recognise].
func (h Home) Find(dir string, covers Covers) (Workspace, error) {
	fallback := ""
	for at, home := dir, userHome(); at != filepath.Dir(at); at = filepath.Dir(at) {
		if at == home && fallback == "" {
			fallback = dir
		}
		w := h.Recognise(at)
		_, err := os.Lstat(filepath.Join(at, ".git"))
		repository := err == nil
		// Two more cases count as known. Another process may have moved the store to its new name just now. Or the
		// user may not be allowed to enter the store, and passing over it would start a second history in a
		// subfolder.
		known := w.Known() || w.MovedFrom != "" && h.At(at).Known() || w.HasStore() && denied(w.Ledger())
		if known {
			// The top of the nearest repository would be the fallback anyway, so it need not cover dir.
			if at == dir || repository && fallback == "" {
				return w, nil
			}
			path, _ := w.Relative(dir)
			if yes, err := covers(w, path); yes || err != nil {
				return w, err
			}
		}
		if repository && fallback == "" {
			fallback = at
		}
		if repository && linkedWorktree(at) {
			break
		}
	}
	if fallback == "" {
		fallback = dir
	}
	return h.Recognise(fallback), nil
}

// linkedWorktree reports whether dir is the top of a linked git worktree, even while its .git is renamed.
func linkedWorktree(dir string) bool {
	name := ".git"
	if nested.Aside(dir) {
		name = nested.Disabled
	}
	repo, ok := dotgit.Named(dir, name)
	return ok && repo.Linked()
}

func userHome() string {
	home, err := os.UserHomeDir()
	if err != nil {
		return ""
	}
	home, _ = Resolve(home)
	return home
}

// Check refuses a folder that cannot be a workspace.
func (w Workspace) Check() error {
	const advice = "; change to a project's folder, or name one with --workspace"
	_, inStore := Workspace{Root: w.Home.stores()}.Relative(w.Root)
	switch {
	case w.Root == filepath.Dir(w.Root):
		return fault.Refused.Errorf("%s is the whole file system, and a restore there would roll back the system itself"+advice, w.Root)
	case w.Root == userHome():
		return fault.Refused.Errorf("%s is your home folder, and a restore there would roll back every program's files"+advice, w.Root)
	case inStore:
		return fault.Refused.Errorf("%s is inside cairn's own store"+advice, w.Root)
	}
	return w.CheckStore()
}

// Project returns the user's repository that holds the workspace.
func (w Workspace) Project() (dotgit.Repo, bool) { return dotgit.Enclosing(w.Root, userHome()) }
