package checkpoint

import (
	"maps"
	"os"
	"slices"
	"strings"

	"cairn/internal/builtin"
	"cairn/internal/store"
	"cairn/internal/timeline"
	"cairn/ledger"
	"cairn/shadow"
)

// LeftOut is a path that only a built-in rule leaves out. A folder is one path.
type LeftOut struct {
	Path
	Rule   string        `json:"rule"`
	Group  builtin.Group `json:"group"`
	Folder bool          `json:"folder"`
	Worth  builtin.Worth `json:"-"`
}

// Unprotected lists the paths that checkpoints lack although no rule of the user's leaves them out.
type Unprotected struct {
	LeftOut []LeftOut `json:"left_out"`
	// Worktrees are the project's other worktrees, which are workspaces of their own.
	Worktrees []Path `json:"worktrees,omitempty"`
}

// Empty reports whether there is no such path.
func (u Unprotected) Empty() bool { return len(u.LeftOut) == 0 && len(u.Worktrees) == 0 }

func unprotectedOf(gaps []shadow.Gap) Unprotected {
	u := Unprotected{LeftOut: []LeftOut{}}
	rules := map[string]builtin.Rule{}
	for _, gap := range gaps {
		switch gap.Kind {
		case shadow.GapWorktree:
			u.Worktrees = append(u.Worktrees, PathOf(gap.Path))
		case shadow.GapBuiltin:
			if _, known := rules[gap.Rule]; !known {
				rules[gap.Rule], _ = builtin.IDOf(gap.Rule).Rule()
			}
			u.LeftOut = append(u.LeftOut, LeftOut{PathOf(gap.Path), gap.Rule, rules[gap.Rule].Group, gap.Folder, rules[gap.Rule].Worth})
		default:
		}
	}
	slices.SortFunc(u.LeftOut, func(a, b LeftOut) int { return strings.Compare(a.Path.Path, b.Path.Path) })
	return u
}

// announcedFile lists what people have been told is left out. Each entry ends in a NUL.
const announcedFile = "announced"

// maxAnnouncedAndGone bounds the entries that are kept for paths which no longer
// exist. They are kept so that a folder such as dist/ is not news after each clean build.
const maxAnnouncedAndGone = 10_000

// announce returns the paths that nobody has been told of yet, and notes them as told.
// Caches keep appearing under new names, so they are remembered by rule and not by
// path: once a rule has been announced, later paths that it leaves out are not news.
func announce(t *store.Tx, u Unprotected) (news Unprotected) {
	if u.Empty() {
		return news
	}
	text, _ := os.ReadFile(t.Workspace.Path(announcedFile)) // Without it, people are told again.
	told, present := map[string]bool{}, map[string]bool{}
	for entry := range strings.SplitSeq(string(text), "\x00") {
		told[entry] = true
	}
	for _, l := range u.LeftOut {
		entry := l.Path.Path
		if l.Worth == builtin.Disposable {
			entry = "/" + l.Rule // No path begins with a slash.
		}
		present[entry] = true
		if !told[entry] {
			news.LeftOut = append(news.LeftOut, l)
		}
	}
	for _, w := range u.Worktrees {
		present[w.Path] = true
		if !told[w.Path] {
			news.Worktrees = append(news.Worktrees, w)
		}
	}
	if news.Empty() {
		return news
	}
	if len(told) < len(present)+maxAnnouncedAndGone {
		delete(told, "")
		maps.Copy(present, told)
	}
	_ = os.WriteFile(t.Workspace.Path(announcedFile), timeline.JoinPaths(slices.Sorted(maps.Keys(present))), 0o600) // If this fails, people are told again.
	return news
}

// notable lists the left-out paths that people would miss.
func (u Unprotected) notable() []string {
	var paths []string
	for _, l := range u.LeftOut {
		if l.Worth != builtin.Disposable {
			paths = append(paths, l.Path.Path)
		}
	}
	return paths
}

// digest changes when the notable paths do. It is "" if there are none.
func (u Unprotected) digest() string {
	paths := u.notable()
	if len(paths) == 0 {
		return ""
	}
	return timeline.TextDigest(string(timeline.JoinPaths(paths)))
}

// leftOutSince returns a ledger line for the notable paths that have appeared since a
// checkpoint was taken, so that a restore of it can name them. It returns nil if none is needed.
func leftOutSince(t *store.Tx, base ledger.Base, u Unprotected) (*ledger.CheckpointSkipped, error) {
	owner, digest := t.Ledger.Task(base.Task), u.digest()
	if digest == "" || owner == nil || owner.LastLeftOut == timeline.LeftOutKey(base.ID, digest) {
		return nil, nil
	}
	known, err := t.Repo.LeftOutOf(t.Ctx, store.SnapshotOf(base))
	if err != nil {
		return nil, err
	}
	tl, err := t.Ledger.Timeline(owner)
	if err != nil {
		return nil, err
	}
	if c := tl.ByID[base.ID]; c != nil {
		known = append(known, c.Skipped...)
	}
	slices.Sort(known)
	fresh := slices.DeleteFunc(u.notable(), func(path string) bool {
		_, found := slices.BinarySearch(known, path)
		return found
	})
	return &ledger.CheckpointSkipped{OfTask: ledger.OfTask{Task: base.Task}, ID: base.ID, Paths: timeline.JoinPaths(fresh), LeftOut: digest}, nil
}
