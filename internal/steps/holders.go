package steps

import (
	"fmt"
	"path"
	"slices"

	"cairn/internal/fault"
	"cairn/internal/outline"
	"cairn/internal/scan"
	"cairn/internal/shell"
	"cairn/internal/snapshot"
	"cairn/internal/store"
	"cairn/internal/timeline"
	"cairn/ledger"
	"cairn/shadow"
)

// Holders reports for each step, by its order, whether its checkpoint has a file at or beneath the path.
func (h *History) Holders(path string) []bool {
	spellings := h.Spellings([]string{path})
	counts, counted := make([]int, len(h.Steps)), make([]bool, len(h.Steps))
	var count func(s *outline.Step) int
	count = func(s *outline.Step) int {
		if s == nil {
			return 0
		}
		if !counted[s.Order] {
			counts[s.Order], counted[s.Order] = count(s.From), true
			for _, spelled := range spellings {
				counts[s.Order] += h.filesGained(s, spelled)
			}
		}
		return counts[s.Order]
	}
	holds := make([]bool, len(h.Steps))
	for i, s := range h.Steps {
		holds[i] = count(s) > 0
	}
	return holds
}

// filesGained returns by how many files a step grew what is at or beneath a path.
func (h *History) filesGained(s *outline.Step, path string) (gained int) {
	if !h.MayTouch(s, path) {
		return 0
	}
	inside := func(changed string) bool { return scan.Within(changed, path) }
	for c := range h.Changes(s) {
		if c.Folder {
			continue
		}
		if (c.Status == shadow.Added || c.Status == shadow.Renamed) && inside(c.Path) {
			gained++
		}
		if c.Status == shadow.Deleted && inside(c.Path) || c.Status == shadow.Renamed && inside(c.OldPath) {
			gained--
		}
	}
	return gained
}

// Nearest returns the checkpoint closest to s that has the path, or nil. Of two that are equally close, it takes the older.
func (h *History) Nearest(s *outline.Step, path string) *outline.Step {
	holds := h.Holders(path)
	for distance := range len(holds) {
		for _, i := range []int{s.Order - distance, s.Order + distance} {
			if i >= 0 && i < len(holds) && holds[i] {
				return h.Steps[i]
			}
		}
	}
	return nil
}

// WhereElse returns advice for someone who asked a checkpoint for a path that it lacks. If another checkpoint has the
// path, found is set, and the advice ends in a command: its format gets that checkpoint's name and the path.
func WhereElse(r *store.Reader, asked ledger.Base, missing, command string) (advice string, found bool) {
	s, err := r.StepOf(asked)
	if err != nil {
		return "", false
	}
	h, err := Load(r)
	if err != nil {
		return "", false
	}
	if nearest := h.Nearest(s, missing); nearest != nil && nearest != s {
		command = fmt.Sprintf(command, r.NameToType(nearest.Base()), r.PathsToType([]string{missing}))
		return fmt.Sprintf("the nearest that has it is %s, so try: %s", timeline.Label(nearest.Base(), asked.Task), command), true
	}
	return "", false
}

// RequirePaths returns the paths as a checkpoint spells them, and fails for the first that it lacks. command is as for [WhereElse].
func RequirePaths(r *store.Reader, asked ledger.Base, files snapshot.View, paths []string, command string) ([]string, error) {
	paths, err := snapshot.Spellings(r.Workspace.Names(), paths, files)
	for _, wanted := range paths {
		if n, err := snapshot.Lookup(files, wanted); err != nil {
			return nil, err
		} else if n.Absent() {
			return nil, ErrLacks(r, asked, wanted, command)
		}
	}
	return paths, err
}

// ErrLacks reports a path that a checkpoint lacks, and says where to look. command is as for [WhereElse].
func ErrLacks(r *store.Reader, asked ledger.Base, missing, command string) error {
	if advice, found := WhereElse(r, asked, missing, command); found {
		return fault.NotFound.Errorf("checkpoint %d does not have %q; %s", asked.Number, missing, advice)
	}
	return fault.NotFound.Errorf("checkpoint %d does not have %q, and no other does; %s", asked.Number, missing, NeverSaved(r, missing))
}

// EverHeld reports whether any checkpoint has a file at or beneath the path. It is true if that cannot be told.
func EverHeld(r *store.Reader, path string) bool {
	h, err := Load(r)
	return err != nil || slices.Contains(h.Holders(path), true)
}

// NeverSaved returns advice for someone who asked about a path that no checkpoint has.
func NeverSaved(r *store.Reader, missing string) string {
	if store.Exists(r.OnDisk(missing)) {
		return "'cairn save' saves it, unless a rule leaves it out; to check that, run: cairn excludes check " + r.PathsToType([]string{missing})
	}
	return "paths are literal and relative to the current folder, and this searches the history for similar names: cairn find " + shell.Paths([]string{"*" + path.Base(missing) + "*"})
}
