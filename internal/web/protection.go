package web

import (
	"cmp"
	"path/filepath"
	"slices"
	"strconv"

	"cairn/internal/builtin"
	"cairn/internal/checkpoint"
	"cairn/internal/fault"
	"cairn/internal/history"
	"cairn/internal/hookstatus"
	"cairn/internal/rules"
	"cairn/internal/store"
	"cairn/internal/timeline"
	"cairn/internal/watchstate"
	"cairn/shadow"
)

// protection describes what takes checkpoints (the hooks and the watcher) and what keeps them (the store and its rules).
type protection struct {
	Agents  []agentHooks     `json:"agents"`
	Watcher watchstate.State `json:"watcher"`
	// Failures are the latest of FailureCount failed hooks and derivations.
	Failures     []timeline.Failure `json:"failures"`
	FailureCount int                `json:"failure_count"`
	Included     rules.Included     `json:"included"`
	Store        string             `json:"store"`
	Space        store.Space        `json:"space"`
	Checkpoints  int                `json:"checkpoints"`
	Tasks        int                `json:"tasks"`
	HasRetention bool               `json:"has_retention"`
	LastGC       store.AutoGCRun    `json:"last_gc,omitzero"`
}

type agentHooks struct {
	hookstatus.Status
	Title string `json:"title"`
}

func readProtection(c call, _ none) (out protection, err error) {
	out = protection{
		Watcher: watchstate.Read(c.Workspace()), Failures: []timeline.Failure{}, Store: c.Workspace().Store, Space: c.Space(),
		HasRetention: c.Config().HasRetentionRule(), LastGC: c.LastAutoGC(),
	}
	for _, status := range hookstatus.Read(c.ctx, c.Store).Agents {
		out.Agents = append(out.Agents, agentHooks{status, status.Agent.Title()})
	}
	if out.Included, err = rules.Include(c.ctx, c.Store, rules.IncludeRequest{}); err != nil {
		return out, err
	}
	err = c.View(c.ctx, store.MendRestore, func(t *store.Reader) error {
		out.Failures, out.FailureCount = append(out.Failures, t.Ledger.Recent...), t.Ledger.Failures
		for _, task := range t.Ledger.Tasks() {
			out.Tasks, out.Checkpoints = out.Tasks+1, out.Checkpoints+task.Retained
		}
		return nil
	})
	return out, err
}

// gapKind says why a path is not saved.
type gapKind string

// The kinds of gap, in the order in which they deserve attention.
const (
	gapSkipped  gapKind = "skipped"
	gapBuiltin  gapKind = "builtin"
	gapIgnored  gapKind = "ignored"
	gapWorktree gapKind = "worktree"
)

// gap is a path that a checkpoint would lack.
type gap struct {
	checkpoint.Path
	Kind   gapKind `json:"kind"`
	Folder bool    `json:"folder"`
	// Why is the reason for skipping it, or the built-in rule that leaves it out.
	Why   string        `json:"why,omitempty"`
	Group builtin.Group `json:"group,omitempty"`
}

// surveyed is what a scan has found. Its Content is "" if another cairn was at work, so that there was no scan.
type surveyed struct {
	Content shadow.Content `json:"content"`
	Gaps    []gap          `json:"gaps"`
	// More counts the gaps that match and are not listed, and Total all gaps.
	More  int `json:"more"`
	Total int `json:"total"`
}

// survey scans the workspace, and lists up to "limit" of the gaps that have the words of "q". What people would miss most comes first.
func survey(c call, _ none) (surveyed, error) {
	words, limit := c.query.words(), c.query.count("limit", 0)
	if c.query.err != nil {
		return surveyed{}, c.query.err
	}
	found, err := checkpoint.TakeSurvey(c.ctx, c.Store)
	gaps := gapsOf(found)
	total := len(gaps)
	gaps = slices.DeleteFunc(gaps, func(g gap) bool { return !words.AreIn(g.Path.Path) })
	limit = min(limit, len(gaps))
	return surveyed{found.Content, gaps[:limit], len(gaps) - limit, total}, err
}

func gapsOf(found checkpoint.Survey) []gap {
	gaps := []gap{}
	for _, s := range found.Skipped {
		gaps = append(gaps, gap{Path: s.Path, Kind: gapSkipped, Why: s.Reason})
	}
	slices.SortStableFunc(found.LeftOut, func(a, b checkpoint.LeftOut) int { return cmp.Compare(b.Worth, a.Worth) })
	for _, l := range found.LeftOut {
		gaps = append(gaps, gap{Path: l.Path, Kind: gapBuiltin, Folder: l.Folder, Why: l.Rule, Group: l.Group})
	}
	for _, g := range found.Ignored {
		gaps = append(gaps, gap{Path: checkpoint.PathOf(g.Path), Kind: gapIgnored, Folder: g.Folder})
	}
	for _, path := range found.Worktrees {
		gaps = append(gaps, gap{Path: path, Kind: gapWorktree, Folder: true})
	}
	return gaps
}

// includeInput names an entry of the workspace's list to remove. An empty one includes the query's "path" instead.
type includeInput struct {
	RemovePattern string        `json:"remove_pattern"`
	RemoveGroup   builtin.Group `json:"remove_group"`
}

func include(c call, in includeInput) (rules.Included, error) {
	switch {
	case in.RemovePattern != "":
		return rules.Include(c.ctx, c.Store, rules.IncludeRequest{Patterns: []string{in.RemovePattern}, Remove: true})
	case in.RemoveGroup != "":
		return rules.Include(c.ctx, c.Store, rules.IncludeRequest{Groups: []builtin.Group{in.RemoveGroup}, Remove: true})
	}
	path := c.query.path()
	whole := filepath.Join(c.Workspace().Root, filepath.FromSlash(path))
	if c.query.err != nil {
		return rules.Included{}, c.query.err
	} else if !store.Exists(whole) { // A name such as "*.png" would then be read as a pattern.
		return rules.Included{}, fault.Stalef("%q is no longer there, so nothing was included", path)
	}
	return rules.Include(c.ctx, c.Store, rules.IncludeRequest{Patterns: []string{whole}})
}

// savedNow is the outcome of a save.
type savedNow struct {
	checkpoint.Saved
	Checkpoint *history.Ref `json:"checkpoint"`
}

func save(c call, _ none) (out savedNow, err error) {
	if out.Saved, err = checkpoint.Save(c.ctx, c.Store, checkpoint.Request{}); err != nil {
		return out, err
	}
	err = c.View(c.ctx, store.MendRestore, func(t *store.Reader) error {
		out.Checkpoint = history.RefOf(t, out.Base)
		return nil
	})
	return out, err
}

type enabledInput struct {
	Enabled *bool `json:"enabled"`
}

// setEnabled turns automatic checkpoints on or off for the workspace. It answers with the settings in
// force, which differ from the request if an environment variable overrides it.
func setEnabled(c call, in enabledInput) (settings, error) {
	if in.Enabled == nil {
		return settings{}, fault.Usage.Errorf(`the setting needs a value; give "enabled" as true or false`)
	}
	if err := c.Workspace().Set("enabled", strconv.FormatBool(*in.Enabled)); err != nil {
		return settings{}, err
	}
	err := c.Reload()
	return c.settings(), err
}
