package nested

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"cairn/internal/dotgit"
	"cairn/internal/durable"
)

// A placeholder is a gitfile, a file of one line that tells git where the repository
// is. It leads to a stand-in repository in the store. The parent's git therefore
// still sees a repository in the folder, and spares it. git in the folder itself
// stops without writing, because the stand-in needs an extension that no git knows.
const (
	gitfilePrefix = "gitdir: "
	// standInName is a sentence so that whoever opens a placeholder finds advice in it.
	// It also marks a placeholder, wherever its store is or was. Version 0.1 wrote this
	// name with no store before it, so the name must never change.
	standInName = "cairn has set this repository aside for a moment; if that lasts, run cairn doctor --repair"
	// git quotes the name of the extension when it stops.
	standInConfig = "[core]\n\trepositoryformatversion = 1\n[extensions]\n" +
		"\tcairn-has-set-this-repository-aside--try-again-in-a-moment--or-run-cairn-doctor = true\n"
	standInHead = "ref: refs/heads/set-aside-by-cairn\n"
	// longestPlaceholder leaves room for the longest path that a system accepts.
	longestPlaceholder = 8 << 10
)

// makeStandIn makes or mends the stand-in repository in the store, and returns the
// text of a placeholder that leads to it. What it writes is on disk when it returns,
// since a placeholder can outlast a power cut.
func makeStandIn(store string) (placeholder string, err error) {
	standIn, err := filepath.Abs(filepath.Join(store, standInName))
	if err != nil {
		return "", err
	}
	for _, name := range []string{"objects", "refs"} {
		if info, err := os.Stat(filepath.Join(standIn, name)); err == nil && info.IsDir() {
			continue
		}
		if err := errors.Join(os.MkdirAll(filepath.Join(standIn, name), 0o700), durable.Sync(standIn)); err != nil {
			return "", err
		}
	}
	for name, text := range map[string]string{"config": standInConfig, "HEAD": standInHead} {
		if found, err := os.ReadFile(filepath.Join(standIn, name)); err == nil && string(found) == text {
			continue
		}
		if err := durable.WriteFile(filepath.Join(standIn, name), []byte(text), 0o600); err != nil {
			return "", err
		}
	}
	return gitfilePrefix + filepath.ToSlash(standIn) + "\n", nil
}

// writePlaceholder never replaces a file, and leaves none behind if it fails.
func writePlaceholder(path, placeholder string) error {
	f, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o644)
	if err != nil {
		return err
	}
	_, err = f.WriteString(placeholder)
	if err = errors.Join(err, f.Close()); err != nil {
		return errors.Join(err, os.Remove(path))
	}
	return nil
}

// isPlaceholder reports whether the folder has a placeholder under the name, which is .git or [Disabled].
// It also accepts what a crash or a full disk leaves of one: a file that is empty, zeroed or cut short.
func isPlaceholder(folder, name string) bool {
	text, ok := readGitfile(filepath.Join(folder, name))
	if !ok {
		return false
	}
	text = strings.TrimRight(text, "\x00")
	if text == "" || strings.HasPrefix(text, gitfilePrefix) && strings.HasSuffix(text, "/"+standInName+"\n") {
		return true
	}
	// The start of a placeholder looks like the start of any gitfile. It is taken for a
	// placeholder only if it is of no use to git, and the other name has the repository.
	other := ".git"
	if name == other {
		other = Disabled
	}
	const start = gitfilePrefix + "/"
	cutShort := !strings.HasSuffix(text, "\n") && (strings.HasPrefix(text, start) || strings.HasPrefix(start, text))
	return cutShort && lacksRepository(folder, name) && hasRepository(folder, other)
}

// readGitfile reports false unless the path is a regular file that is small enough to be a gitfile.
func readGitfile(path string) (text string, ok bool) {
	info, err := os.Lstat(path)
	if err != nil || !info.Mode().IsRegular() || info.Size() > longestPlaceholder {
		return "", false
	}
	data, err := os.ReadFile(path)
	return string(data), err == nil
}

// hasRepository reports whether the name certainly leads to a repository. It and
// lacksRepository are both false if that cannot be found out, as on a failing disk.
func hasRepository(folder, name string) bool { return findHead(folder, name) == nil }

func lacksRepository(folder, name string) bool {
	err := findHead(folder, name)
	return isAbsent(err) || errors.Is(err, fs.ErrInvalid)
}

func findHead(folder, name string) error {
	repo, ok := dotgit.Named(folder, name)
	if !ok || strings.ContainsRune(repo.Dir, 0) {
		return fs.ErrInvalid
	}
	_, err := os.Lstat(filepath.Join(repo.Dir, "HEAD"))
	return err
}
