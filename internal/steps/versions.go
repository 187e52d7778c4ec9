package steps

import (
	"cmp"
	"slices"
	"sort"

	"cairn/gitexec"
	"cairn/internal/outline"
	"cairn/shadow"
)

// Version is one content that a path has had.
type Version struct {
	Path string
	Mode gitexec.Mode
	ID   gitexec.ID
	// Last is the newest checkpoint that has this content at the path.
	Last *outline.Step
}

// Versions lists every content of the wanted paths that any of the wanted checkpoints
// holds. The version that was held most recently comes first, and ties are in the order of the paths.
//
// The steps form a tree, because a restore lets a later step start from an older checkpoint. Versions walks that
// tree once, applying each step on the way down and taking it back on the way up. So its work
// grows with the number of changes, and not with the number of checkpoints times the number of files.
func (h *History) Versions(wantPath func(string) bool, wantStep func(*outline.Step) bool) []Version {
	return h.versions(wantPath, wantStep, true)
}

// Paths is like [History.Versions], but lists each path only once, and so takes far less memory. Mode and ID of its results mean nothing.
func (h *History) Paths(wantPath func(string) bool, wantStep func(*outline.Step) bool) []Version {
	return h.versions(wantPath, wantStep, false)
}

func (h *History) versions(wantPath func(string) bool, wantStep func(*outline.Step) bool, byContent bool) []Version {
	w := &versionWalk{history: h, byContent: byContent, wantPath: wantPath, wantStep: wantStep, children: make([][]*outline.Step, len(h.Steps)), now: map[string]held{}, last: map[version]int{}}
	var roots []*outline.Step
	for _, s := range h.Steps {
		if s.From == nil {
			roots = append(roots, s)
		} else {
			w.children[s.From.Order] = append(w.children[s.From.Order], s)
		}
	}
	for _, root := range roots {
		w.walk(root)
	}
	list := make([]Version, 0, len(w.last))
	for v, order := range w.last {
		list = append(list, Version{Path: v.path, Mode: v.mode, ID: v.id, Last: h.Steps[order]})
	}
	slices.SortFunc(list, func(a, b Version) int {
		if a.Last != b.Last {
			return cmp.Compare(b.Last.Order, a.Last.Order)
		}
		return cmp.Compare(a.Path, b.Path)
	})
	return list
}

type version struct {
	path string
	mode gitexec.Mode
	id   gitexec.ID
}

// held is what a path has at the walk's present place. It has had that since the visit with this number.
type held struct {
	version
	since int
}

// visit is one checkpoint that the walk has passed.
type visit struct{ number, order int }

type versionWalk struct {
	history  *History
	wantPath func(string) bool
	wantStep func(*outline.Step) bool
	// byContent is set if two contents of a path count as two versions.
	byContent bool
	children  [][]*outline.Step

	now map[string]held
	// replaced has what the steps on the way down have replaced, in their order.
	replaced []version
	visits   int
	// newest has each visit that is newer than all visits after it. So the newest
	// checkpoint since some visit is the first entry that is not before that visit.
	newest []visit
	// last has the order of the newest checkpoint that was found to hold each version.
	last map[version]int
}

// walk visits a step and all that build on it. It keeps a stack of its own, because the tree can be as deep as the history is long.
func (w *versionWalk) walk(root *outline.Step) {
	type level struct {
		// unvisited are children of the step. undoFrom is where the versions that the step replaced begin in w.replaced.
		unvisited []*outline.Step
		undoFrom  int
	}
	for stack := []level{{unvisited: []*outline.Step{root}}}; len(stack) > 0; {
		top := &stack[len(stack)-1]
		if len(top.unvisited) == 0 {
			for _, v := range slices.Backward(w.replaced[top.undoFrom:]) {
				w.set(v)
			}
			w.replaced, stack = w.replaced[:top.undoFrom], stack[:len(stack)-1]
			continue
		}
		s := top.unvisited[0]
		if top.unvisited = top.unvisited[1:]; len(top.unvisited) == 0 {
			top.unvisited = w.children[s.Order] // The last child is taken back together with its parent, so only a fork needs a level.
		} else {
			stack = append(stack, level{w.children[s.Order], len(w.replaced)})
		}
		w.apply(s)
	}
}

// apply moves the walk down to a step.
func (w *versionWalk) apply(s *outline.Step) {
	for c := range w.history.Changes(s) {
		if c.Status == shadow.Renamed && w.wantPath(c.OldPath) {
			w.replace(version{path: c.OldPath})
		}
		if changesContent := !c.Folder && (c.Mode != 0 || c.Status == shadow.Deleted); changesContent && w.wantPath(c.Path) {
			w.replace(version{c.Path, c.Mode, c.ID})
		}
	}
	if w.wantStep(s) {
		for len(w.newest) > 0 && w.newest[len(w.newest)-1].order < s.Order {
			w.newest = w.newest[:len(w.newest)-1]
		}
		w.newest = append(w.newest, visit{w.visits, s.Order})
		w.visits++
	}
}

// replace is [versionWalk.set] on the way down. It remembers what to put back.
func (w *versionWalk) replace(v version) {
	if !w.byContent && v.mode != 0 {
		v.mode, v.id = gitexec.ModeFile, gitexec.ID{}
	}
	if w.now[v.path].version != v {
		w.replaced = append(w.replaced, w.set(v))
	}
}

// set gives a path a content, or none if the mode is zero. It notes the newest checkpoint that held the old one, and returns the old one.
func (w *versionWalk) set(v version) version {
	old := w.now[v.path]
	old.path, w.now[v.path] = v.path, held{v, w.visits}
	if old.mode != 0 && old.since < w.visits {
		first := sort.Search(len(w.newest), func(i int) bool { return w.newest[i].number >= old.since })
		w.last[old.version] = max(w.last[old.version], w.newest[first].order)
	}
	return old.version
}
