// Package nested sets the .git of nested repositories aside for the length of
// an operation, and puts it back whatever happens.
//
// The order of writes is: the stand-in repository, the journal, the guardian
// process, then for each repository a placeholder that swaps places with .git.
// [Recover] undoes any prefix of that, and can be repeated. The caller holds the
// workspace's lock.
package nested

import (
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"cairn/gitexec"
	"cairn/internal/durable"
	"cairn/internal/presence"
	"cairn/internal/rename"
)

// Disabled is the name that a .git has while it is set aside.
const Disabled = ".git_disabled"

// Hider sets repositories aside.
type Hider struct {
	// Journal is the file that lists what is set aside. The stand-in repository,
	// to which each placeholder leads, is kept in the same folder.
	Journal string
	// Guardian returns a process that waits for its standard input. If that ends
	// without a byte, this process has died, and the guardian takes the lock and
	// calls [Recover].
	Guardian func() (*exec.Cmd, error)
	// Workspace, if set, is the folder that holds the repositories. Nothing is set
	// aside while another process is running there.
	Workspace string
	// Git is asked whether an enclosing repository tracks files in a nested one.
	// Without it, a repository for which that is in doubt stays in place.
	Git gitexec.Git
	// Debug, if set, is told for each repository that it was renamed, or why it was not.
	Debug func(message string)
}

// Hide sets aside the .git in each of the folders, and returns the function that
// puts them back. It passes over a repository where that is impossible, or could
// disturb another process. The folders are absolute and have no symlinks.
func (h Hider) Hide(folders []string) (putBack func() error, err error) {
	nothingToPutBack := func() error { return nil }
	around := newSurroundings(h.Git)
	chosen := h.without(folders, around.obstacle)
	if len(chosen) == 0 {
		return nothingToPutBack, nil
	}
	placeholder, obstacle := h.prepare()
	if obstacle != nil {
		h.leaveInPlace(obstacle.Error(), chosen...)
		return nothingToPutBack, nil
	}
	if err := durable.WriteFile(h.Journal, []byte(strings.Join(chosen, "\x00")), 0o600); err != nil {
		return nil, err
	}
	dismiss, err := h.startGuardian()
	if err != nil {
		h.leaveInPlace(fmt.Sprintf("no guardian could be started (%v)", err), chosen...)
		return nothingToPutBack, durable.Remove(h.Journal)
	}
	open := openAll(chosen)
	putBack = sync.OnceValue(func() error {
		defer dismiss()
		return errors.Join(open.addMovesTo(h.Journal), Recover(h.Journal))
	})
	lookout := presence.NewLookout(presence.Site{Repositories: chosen, Workspace: h.Workspace, Enclosing: around.tops()})
	aside, err := h.swapWhereNobodyWorks(chosen, placeholder, lookout)
	if err != nil || len(aside) == 0 {
		return nothingToPutBack, errors.Join(err, putBack())
	}
	for _, folder := range aside {
		h.debugf("renamed the .git of %s to %s", folder, Disabled)
	}
	return putBack, nil
}

// prepare frees the journal, makes the stand-in repository, and returns the text of a placeholder.
func (h Hider) prepare() (placeholder string, err error) {
	if err := Recover(h.Journal); err != nil {
		return "", fmt.Errorf("the journal is still needed for an earlier rename (%w)", err)
	}
	if placeholder, err = makeStandIn(filepath.Dir(h.Journal)); err != nil {
		return "", fmt.Errorf("the stand-in repository cannot be made (%w)", err)
	}
	return placeholder, nil
}

// swapWhereNobodyWorks returns the folders whose .git it has set aside. It looks for other
// processes before the swap, and again after it for any that arrived in between.
func (h Hider) swapWhereNobodyWorks(folders []string, placeholder string, lookout *presence.Lookout) (aside []string, err error) {
	lookout.Look()
	aside = h.without(folders, func(folder string) string { return swap(folder, placeholder, lookout) })
	// The quick look comes first, because a git that has just arrived needs its .git back at once.
	for _, look := range []func(){lookout.LookAtNewcomers, lookout.Look} {
		if len(aside) == 0 {
			break
		}
		look()
		busy := slices.DeleteFunc(slices.Clone(aside), func(folder string) bool { return lookout.Busy(folder) == "" })
		if err := putAllBack(busy); err != nil {
			return nil, err
		}
		aside = h.without(aside, lookout.Busy)
	}
	return aside, nil
}

// swap exchanges the folder's .git for a placeholder, or says why it has not.
//
// Without an atomic exchange it gives up. Two renames would leave the folder
// without a .git for a moment, and the parent's git would see a plain folder.
func swap(folder, placeholder string, lookout *presence.Lookout) (obstacle string) {
	if obstacle = lookout.Busy(folder); obstacle != "" {
		return obstacle
	}
	git, disabled := filepath.Join(folder, ".git"), filepath.Join(folder, Disabled)
	if err := writePlaceholder(disabled, placeholder); err != nil {
		return err.Error()
	}
	// Nothing slow may come between this look and the exchange.
	lookout.LookAtNewcomers()
	if obstacle = lookout.Busy(folder); obstacle == "" {
		err := rename.Exchange(git, disabled)
		if err == nil {
			return ""
		}
		obstacle = err.Error()
	}
	_ = os.Remove(disabled) // If this fails, the journal still lists the folder, and recovery reports it.
	return obstacle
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
		_, _ = io.WriteString(stdin, "\n") // A guardian that is gone needs no word.
		_ = stdin.Close()
		go func() { _ = cmd.Wait() }()
	}, nil
}

// without returns the folders for which obstacle gives no reason, and reports the others as left in place.
func (h Hider) without(folders []string, obstacle func(folder string) string) (rest []string) {
	for _, folder := range folders {
		if reason := obstacle(folder); reason != "" {
			h.leaveInPlace(reason, folder)
		} else {
			rest = append(rest, folder)
		}
	}
	return rest
}

func (h Hider) leaveInPlace(reason string, folders ...string) {
	for _, folder := range folders {
		h.debugf("left the .git of %s in place: %s", folder, reason)
	}
}

func (h Hider) debugf(format string, args ...any) {
	if h.Debug != nil {
		h.Debug(fmt.Sprintf(format, args...))
	}
}
