// Package nested renames the .git of nested repositories to .git_disabled for the length
// of an operation, and renames it back even if the process is killed.
//
// It writes the stand-in repository, then the journal, then starts the guardian process.
// Only then does it exchange each .git for a placeholder. [Recover] undoes as much of this
// as has happened, and is safe to repeat. The caller holds the workspace's lock.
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

// Disabled is the name that a .git has while it is renamed.
const Disabled = ".git_disabled"

// Hider renames the .git of nested repositories.
type Hider struct {
	// Journal is the file that lists the renamed repositories. The stand-in repository, to
	// which each placeholder leads, is kept in the same folder.
	Journal string
	// Guardian returns a process that waits on its standard input. If that input ends
	// without a byte, this process has died, and the guardian must take the lock and call
	// [Recover].
	Guardian func() (*exec.Cmd, error)
	// Workspace, if set, is the folder that holds the repositories. Nothing is renamed
	// while another process is running there.
	Workspace string
	// Git is asked whether an enclosing repository tracks files in a nested one.
	// Without it, a repository for which that is in doubt stays in place.
	Git gitexec.Git
	// Debug, if set, is told for each repository that it was renamed, or why it was not.
	Debug func(message string)
}

// Hide renames the .git in each of the folders, and returns the function that renames them
// back. It leaves a .git in place if renaming it is impossible or could disturb another
// process. The folders must be absolute and have no symlinks.
func (h Hider) Hide(folders []string) (putBack func() error, err error) {
	nothingToPutBack := func() error { return nil }
	around := newSurroundings(h.Git)
	chosen := h.dropAndReport(folders, around.obstacle)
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
	renamed, err := h.swapWhereNobodyWorks(chosen, placeholder, lookout)
	if err != nil || len(renamed) == 0 {
		return nothingToPutBack, errors.Join(err, putBack())
	}
	for _, folder := range renamed {
		h.debugf("renamed the .git of %s to %s", folder, Disabled)
	}
	return putBack, nil
}

// prepare recovers any earlier rename so that the journal can be reused, makes the
// stand-in repository, and returns the text of a placeholder.
func (h Hider) prepare() (placeholder string, err error) {
	if err := Recover(h.Journal); err != nil {
		return "", fmt.Errorf("the journal is still needed for an earlier rename (%w)", err)
	}
	if placeholder, err = makeStandIn(filepath.Dir(h.Journal)); err != nil {
		return "", fmt.Errorf("the stand-in repository cannot be made (%w)", err)
	}
	return placeholder, nil
}

// swapWhereNobodyWorks renames the .git of each folder in which no other process is at
// work, and returns those folders. It looks for processes before the swap, and again after
// it for any that arrived in between.
func (h Hider) swapWhereNobodyWorks(folders []string, placeholder string, lookout *presence.Lookout) (renamed []string, err error) {
	lookout.Look()
	renamed = h.dropAndReport(folders, func(folder string) string { return swap(folder, placeholder, lookout) })
	// The quick look comes first, because a git that has just arrived needs its .git back at once.
	for _, look := range []func(){lookout.LookAtNewcomers, lookout.Look} {
		if len(renamed) == 0 {
			break
		}
		look()
		busy := slices.DeleteFunc(slices.Clone(renamed), func(folder string) bool { return lookout.Busy(folder) == "" })
		if err := putAllBack(busy); err != nil {
			return nil, err
		}
		renamed = h.dropAndReport(renamed, lookout.Busy)
	}
	return renamed, nil
}

// swap exchanges the folder's .git for a placeholder, or says why it has not.
//
// Without an atomic exchange it gives up. Two renames would leave the folder
// without a .git for a moment, and the parent's git would see a plain folder.
func swap(folder, placeholder string, lookout *presence.Lookout) (obstacle string) {
	obstacle = lookout.Busy(folder)
	if obstacle != "" {
		return obstacle
	}
	git, disabled := filepath.Join(folder, ".git"), filepath.Join(folder, Disabled)
	if err := writePlaceholder(disabled, placeholder); err != nil {
		return err.Error()
	}
	// Nothing slow may come between this look and the exchange.
	lookout.LookAtNewcomers()
	obstacle = lookout.Busy(folder)
	if obstacle == "" {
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
		_, _ = io.WriteString(stdin, "\n") // This fails only if the guardian has ended already.
		_ = stdin.Close()
		go func() { _ = cmd.Wait() }()
	}, nil
}

// dropAndReport returns the folders for which obstacle returns "". It tells h.Debug why
// each of the others stays in place.
func (h Hider) dropAndReport(folders []string, obstacle func(folder string) string) (rest []string) {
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
