// Package nested sets the .git of nested repositories aside for the length of
// an operation, and puts it back whatever happens.
//
// The order of writes is: the journal, the guardian process, then for each
// repository a placeholder that swaps places with .git. [Recover] undoes any
// prefix of that, and can be repeated. The caller holds the workspace's lock.
package nested

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"

	"cairn/internal/dotgit"
	"cairn/internal/durable"
	"cairn/internal/rename"
)

// Disabled is the name that a .git has while it is set aside.
const Disabled = ".git_disabled"

// placeholder makes git fail in the folder, rather than act on the repository above it.
const placeholder = "gitdir: /cairn has set this repository aside for a moment; if that lasts, run cairn doctor --repair\n"

// Hider sets repositories aside.
type Hider struct {
	// Journal is the file that lists what is set aside.
	Journal string
	// Guardian returns a process that waits for its standard input. If that ends
	// without a byte, this process has died, and the guardian takes the lock and
	// calls [Recover].
	Guardian func() (*exec.Cmd, error)
}

// Hide sets aside the .git in each of the folders, and returns the function that
// puts them back. It passes over a repository where that is impossible or unsafe.
func (h Hider) Hide(folders []string) (putBack func() error, err error) {
	var chosen []string
	for _, folder := range folders {
		if movable(folder) {
			chosen = append(chosen, folder)
		}
	}
	if len(chosen) == 0 {
		return func() error { return nil }, nil
	}
	if Recover(h.Journal) != nil {
		// The journal is still needed for an earlier rename, so this work is done in place.
		return func() error { return nil }, nil //nolint:nilerr // the caller's own recovery reports it
	}
	if err := durable.WriteFile(h.Journal, []byte(strings.Join(chosen, "\x00")), 0o600); err != nil {
		return nil, err
	}
	dismiss, err := h.startGuardian()
	if err != nil {
		// Nothing would guard the rename, so the work is done in place.
		return func() error { return nil }, durable.Remove(h.Journal)
	}
	putBack = func() error {
		defer dismiss()
		return Recover(h.Journal)
	}
	for _, folder := range chosen {
		if setAside(folder) != nil {
			if err := PutBack(folder); err != nil {
				return nil, errors.Join(err, putBack())
			}
		}
	}
	return putBack, nil
}

func (h Hider) startGuardian() (dismiss func(), err error) {
	cmd, err := h.Guardian()
	if err != nil {
		return nil, err
	}
	stdin, err := cmd.StdinPipe()
	if err != nil {
		return nil, err
	}
	if err := cmd.Start(); err != nil {
		return nil, err
	}
	return func() {
		_, _ = io.WriteString(stdin, "\n") // a guardian that is gone needs no word
		_ = stdin.Close()
		go func() { _ = cmd.Wait() }()
	}, nil
}

func movable(folder string) bool {
	if _, err := os.Lstat(filepath.Join(folder, Disabled)); !errors.Is(err, fs.ErrNotExist) {
		return false
	}
	repo, ok := dotgit.At(folder)
	if !ok || isPlaceholder(filepath.Join(folder, ".git")) {
		return false
	}
	// A lock means that a git command is at work there.
	entries, err := os.ReadDir(repo.Dir)
	for _, e := range entries {
		if strings.HasSuffix(e.Name(), ".lock") || e.Name() == "gc.pid" {
			return false
		}
	}
	return err == nil
}

func setAside(folder string) error {
	git, disabled := filepath.Join(folder, ".git"), filepath.Join(folder, Disabled)
	if err := writePlaceholder(disabled); err != nil {
		return err
	}
	if err := rename.Exchange(git, disabled); !errors.Is(err, errors.ErrUnsupported) {
		return err
	}
	if err := os.Remove(disabled); err != nil {
		return err
	}
	if err := os.Rename(git, disabled); err != nil {
		return err
	}
	return writePlaceholder(git)
}

func writePlaceholder(path string) error {
	f, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o644)
	if err != nil {
		return err
	}
	_, err = f.WriteString(placeholder)
	return errors.Join(err, f.Close())
}

// isPlaceholder also accepts an empty or zeroed file, which a crash or a full disk leaves of one.
func isPlaceholder(path string) bool {
	info, err := os.Lstat(path)
	if err != nil || !info.Mode().IsRegular() || info.Size() > int64(len(placeholder)) {
		return false
	}
	text, err := os.ReadFile(path)
	return err == nil && (strings.Trim(string(text), "\x00") == "" || string(text) == placeholder)
}

// Aside reports whether the folder's .git is set aside behind a placeholder.
func Aside(folder string) bool {
	_, err := os.Lstat(filepath.Join(folder, Disabled))
	return err == nil && isPlaceholder(filepath.Join(folder, ".git"))
}

// Recover puts back every .git that the journal lists, then removes the journal.
func Recover(journal string) error {
	text, err := os.ReadFile(journal)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return err
	}
	for folder := range strings.SplitSeq(string(text), "\x00") {
		if filepath.IsAbs(folder) {
			err = errors.Join(err, PutBack(folder))
		}
	}
	if err != nil {
		return err
	}
	return durable.Remove(journal)
}

// PutBack undoes whatever part of a rename happened in the folder. It deletes
// nothing but a placeholder: two real repositories both stay.
func PutBack(folder string) error {
	git, disabled := filepath.Join(folder, ".git"), filepath.Join(folder, Disabled)
	_, err := os.Lstat(disabled)
	if errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR) {
		return nil
	}
	switch _, absent := os.Lstat(git); {
	case err != nil:
	case isPlaceholder(disabled):
		err = os.Remove(disabled)
	case errors.Is(absent, fs.ErrNotExist):
		err = os.Rename(disabled, git)
	case !isPlaceholder(git):
		return nil
	default:
		if err = rename.Exchange(git, disabled); err == nil {
			err = os.Remove(disabled)
		} else if err = os.Remove(git); err == nil {
			err = os.Rename(disabled, git)
		}
	}
	if err != nil {
		return fmt.Errorf("cannot put %s back (%w); rename %s to .git there by hand", git, err, Disabled)
	}
	// The journal may go only once the rename is on disk.
	return durable.Sync(folder)
}
