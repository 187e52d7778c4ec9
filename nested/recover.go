package nested

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"cairn/internal/dotgit"
	"cairn/internal/durable"
	"cairn/internal/rename"
)

// Aside reports whether the folder's .git is renamed, with a placeholder in its place.
func Aside(folder string) bool {
	_, err := os.Lstat(filepath.Join(folder, Disabled))
	return err == nil && isPlaceholder(folder, ".git")
}

// Recover puts back every .git that the journal lists, then removes the journal.
func Recover(journal string) error {
	text, err := os.ReadFile(journal)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return err
	}
	folders := slices.DeleteFunc(strings.Split(string(text), "\x00"), func(folder string) bool { return !filepath.IsAbs(folder) })
	if err := putAllBack(folders); err != nil {
		return err
	}
	return durable.Remove(journal)
}

// PutBack undoes whatever part of a rename happened in the folder. It deletes only a
// placeholder, or one of two gitfiles that lead to the same repository. If both names hold
// a real repository, both stay.
func PutBack(folder string) error { return putAllBack([]string{folder}) }

// putAllBack returns once the renames are on disk, because only then may the journal go.
// It syncs last, so that no repository stays away while the disk works on another.
func putAllBack(folders []string) (err error) {
	var changed []string
	for _, folder := range folders {
		if did, failure := swapBack(folder); failure != nil {
			err = errors.Join(err, fmt.Errorf("cannot put %s back (%w); rename %s to .git there by hand", filepath.Join(folder, ".git"), failure, Disabled))
		} else if did {
			changed = append(changed, folder)
		}
	}
	for _, folder := range changed {
		err = errors.Join(err, durable.Sync(folder))
	}
	return err
}

func swapBack(folder string) (changed bool, err error) {
	git, disabled := filepath.Join(folder, ".git"), filepath.Join(folder, Disabled)
	info, err := os.Lstat(disabled)
	if isAbsent(err) {
		return false, nil
	} else if err != nil {
		return false, err
	}
	switch _, err := os.Lstat(git); {
	case isPlaceholder(folder, Disabled), isReconnected(folder):
		return true, durable.Remove(disabled)
	case isAbsent(err):
		return true, os.Rename(disabled, git)
	case !isPlaceholder(folder, ".git"):
		return false, nil
	case !info.IsDir():
		// A gitfile can replace the placeholder in one step, which a folder cannot.
		return true, os.Rename(disabled, git)
	}
	if rename.Exchange(git, disabled) == nil {
		// git works in the folder again, and its "clean" may be the first to remove the placeholder.
		return true, durable.Remove(disabled)
	}
	if err := os.Remove(git); err != nil {
		return false, err
	}
	return true, os.Rename(disabled, git)
}

// isReconnected reports whether both names are gitfiles that lead to one repository. The parent's
// git brings that about when it writes a submodule's gitfile afresh, over the placeholder.
func isReconnected(folder string) bool {
	var targets [2]fs.FileInfo
	for i, name := range []string{Disabled, ".git"} {
		if _, ok := readGitfile(filepath.Join(folder, name)); !ok {
			return false
		}
		repo, _ := dotgit.Named(folder, name) // If there is none, the path is empty and Stat fails.
		var err error
		if targets[i], err = os.Stat(repo.Dir); err != nil {
			return false
		}
	}
	return os.SameFile(targets[0], targets[1])
}

func isAbsent(err error) bool {
	return errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR)
}
