package task

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"time"

	"cairn/internal/fault"
	"cairn/internal/workspace"
	"cairn/ledger"
)

// followMove gives a renamed folder's store the name that goes with the new path.
// It fails with errStoreGone if another process has changed the store's place meanwhile.
func (s *Service) followMove(ctx context.Context) error {
	seen := s.ws
	old := newService(s.options)
	old.ws, s.ws = seen.Home.At(seen.MovedFrom), seen.Home.At(seen.Root)
	var broken error
	if old.config, broken = workspace.Load(seen.Home.Settings(), seen.Settings(), s.options.Flags); broken != nil {
		old.config.LockTimeout = time.Minute // the command that mends the settings must get this far
	}
	err := old.whenIdle(ctx, func() error {
		if seen.Home.Recognise(seen.Root) != seen {
			return errStoreGone
		}
		if err := old.clearStore(ctx, s.ws); err != nil {
			return err
		}
		return old.ws.MoveTo(s.ws)
	})
	switch {
	case err == nil:
		s.warnf("this folder was moved from %s to %s, and its history has followed it", old.ws.Root, s.ws.Root)
	case fault.CodeOf(err) == fault.Refused:
		return nil // The new path has a damaged history of its own, which a repair can bring back.
	case fault.CodeOf(err) == fault.Failed && !errors.Is(err, errStoreGone):
		return withAdvice(fmt.Errorf("this folder was moved from %s, but its history cannot follow it: %w", old.ws.Root, err))
	}
	return err
}

// rememberFolder lets a later command recognise the folder after a rename. A store
// that cannot be written can still be read, so a failure stops nothing.
func (s *Service) rememberFolder() {
	replaced, err := s.ws.Remember()
	if err != nil {
		s.options.Notify.Debug("cannot record the folder's identity: " + err.Error())
	} else if replaced {
		s.mentionLostHistory()
	}
}

// mentionLostHistory warns if the folder seems to have left a history behind at another path.
func (s *Service) mentionLostHistory() {
	if old, likely := s.lostHistory(); likely {
		s.warnf("%s; %s", describeLost(old), rejoinAdvice(old))
	}
}

func describeLost(old workspace.Workspace) string {
	if old.Missing() {
		return "cairn has a history for " + old.Root + ", which is gone"
	}
	return "a history that was recorded in this folder now belongs to " + old.Root
}

func rejoinAdvice(old workspace.Workspace) string {
	return "if this is that project, 'cairn workspace move " + shellWord(old.Root) + "' brings the history here and keeps what is saved here too"
}

// maxCompared bounds the ledgers that the search for a lost history reads.
const maxCompared = 20

// lostHistory returns the history that is most likely to be this folder's, among
// those that are kept under another path. It is the zero workspace if there is
// none, and likely is false if nothing speaks for it but that its folder is gone.
func (s *Service) lostHistory() (old workspace.Workspace, likely bool) {
	type orphan struct {
		workspace.Workspace
		updated time.Time
	}
	var orphans []orphan
	list, _ := s.ws.Home.List() // this is only a hint
	for _, w := range list {
		info, err := os.Stat(w.Ledger())
		switch {
		case err != nil || w.Store == s.ws.Store || w != w.Home.At(w.Root):
		case w.BelongedTo(s.ws.Root):
			return w, true
		case w.Missing():
			orphans = append(orphans, orphan{w, info.ModTime()})
		}
	}
	slices.SortFunc(orphans, func(a, b orphan) int { return b.updated.Compare(a.updated) })
	best := -1
	for i, o := range orphans {
		score := 0
		if sameName(o.Root, s.ws.Root) {
			score = 1
		}
		if i < maxCompared && hasFilesOf(s.ws.Root, o.Workspace) {
			score += 2
		}
		if score > best {
			old, best = o.Workspace, score
		}
	}
	return old, best > 0
}

// hasFilesOf reports whether a folder has at least half of the paths that a history's last steps name.
func hasFilesOf(root string, history workspace.Workspace) bool {
	b, err := openBook(history)
	defer b.close()
	if err != nil {
		return false
	}
	info := b.task(cmp.Or(b.Base.Task, b.Last))
	if info == nil {
		return false
	}
	tl, err := b.timeline(info)
	if err != nil {
		return false
	}
	const steps = 30
	named, found := map[string]bool{}, 0
	for _, c := range tl.checkpoints[max(len(tl.checkpoints)-steps, 0):] {
		for _, path := range lastingPaths(c.Changes) {
			if _, err := os.Lstat(filepath.Join(root, filepath.FromSlash(path))); err == nil && !named[path] {
				found++
			}
			named[path] = true
		}
	}
	return found > 0 && 2*found >= len(named)
}

// lastingPaths returns the paths that a step names, unless it may have deleted them.
func lastingPaths(step ledger.Summary) []string {
	if step.Deleted > 0 {
		return nil
	}
	return step.Paths
}

// followedFrom returns the workspace whose history followed its folder away from a path.
func followedFrom(home workspace.Home, root string) (workspace.Workspace, bool) {
	list, _ := home.List() // what cannot be listed cannot be moved either
	at := slices.IndexFunc(list, func(w workspace.Workspace) bool { return w.CameFrom(root) })
	if at < 0 {
		return workspace.Workspace{}, false
	}
	return list[at], true
}
