package store

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"time"

	"cairn/internal/shell"
	"cairn/internal/timeline"
	"cairn/internal/workspace"
	"cairn/ledger"
)

// mentionLostHistory warns if the folder seems to have left a history behind at another path.
func (s *Store) mentionLostHistory() {
	if old, likely := s.LostHistory(); likely {
		s.Warnf("%s; %s", DescribeLost(old), RejoinAdvice(old))
	}
}

// DescribeLost says why a history that [Store.LostHistory] found may be this folder's.
func DescribeLost(old workspace.Workspace) string {
	if old.Missing() {
		return "cairn has a history for " + old.Root + ", which is gone"
	}
	return "a history that was recorded in this folder now belongs to " + old.Root
}

// RejoinAdvice gives the command that brings such a history to this folder.
func RejoinAdvice(old workspace.Workspace) string {
	return "if this is that project, 'cairn workspace move " + shell.Word(old.Root) + "' brings the history here and keeps what is saved here too"
}

// maxCompared bounds the ledgers that the search for a lost history reads.
const maxCompared = 20

// LostHistory returns the history that is most likely to be this folder's, among
// those that are kept under another path. It is the zero workspace if there is
// none. likely is false if the only evidence is that the history's own folder is gone.
func (s *Store) LostHistory() (old workspace.Workspace, likely bool) {
	type orphan struct {
		workspace.Workspace
		updated time.Time
	}
	var orphans []orphan
	list, _ := s.ws.Home.List() // The result is only a hint, so a failure just means no hint.
	for _, w := range list {
		info, err := os.Stat(w.Ledger())
		switch {
		case err != nil || w.Store == s.ws.Store || w != w.Home.At(w.Root):
			// It has no history, is this very store, or is being moved or deleted.
		case w.BelongedTo(s.ws.Root):
			return w, true
		case w.Missing():
			orphans = append(orphans, orphan{w, info.ModTime()})
		}
	}
	slices.SortFunc(orphans, func(a, b orphan) int { return b.updated.Compare(a.updated) })
	// Having the same files is better evidence than having the same name. The newest history wins a tie.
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
	opened, err := timeline.Open(ledgerFiles(history))
	if err != nil {
		return false
	}
	defer opened.Close()
	task := opened.Task(cmp.Or(opened.Base.Task, opened.Last))
	if task == nil {
		return false
	}
	tl, err := opened.Timeline(task)
	if err != nil {
		return false
	}
	const steps = 30
	named, found := map[string]bool{}, 0
	for _, c := range tl.Checkpoints[max(len(tl.Checkpoints)-steps, 0):] {
		details, err := opened.Details(c)
		if err != nil {
			return false
		}
		for _, path := range lastingPaths(details.Changes) {
			if !named[path] && Exists(filepath.Join(root, filepath.FromSlash(path))) {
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

// FollowedFrom returns the workspace whose history followed its folder away from a path.
func FollowedFrom(home workspace.Home, root string) (workspace.Workspace, bool) {
	list, _ := home.List() // A store that cannot be listed could not be moved back either.
	at := slices.IndexFunc(list, func(w workspace.Workspace) bool { return w.CameFrom(root) })
	if at < 0 {
		return workspace.Workspace{}, false
	}
	return list[at], true
}

func sameName(a, b string) bool { return filepath.Base(a) == filepath.Base(b) }
