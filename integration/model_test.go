package integration

import (
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"
)

// This file says in memory what the promises mean. It shares no code with the product.

type modelKind string

const (
	modelFile   modelKind = "file"
	modelLink   modelKind = "link"
	modelFolder modelKind = "folder"
	modelGit    modelKind = "git" // a whole .git
)

// modelNode is what a path holds. The zero value is nothing.
type modelNode struct {
	kind modelKind
	perm fs.FileMode
	data string
}

func (n modelNode) leaf() bool { return n.kind == modelFile || n.kind == modelLink }

type modelTree map[string]modelNode

// paths lists folders before what they hold.
func (t modelTree) paths() []string { return slices.Sorted(maps.Keys(t)) }

func (t modelTree) remove(top string) {
	maps.DeleteFunc(t, func(p string, _ modelNode) bool { return atOrUnder(p, top) })
}

func (t modelTree) holdsBeneath(folder string, test func(modelNode) bool) bool {
	for p, n := range t {
		if p != folder && atOrUnder(p, folder) && test(n) {
			return true
		}
	}
	return false
}

func atOrUnder(p, top string) bool { return top == "." || p == top || strings.HasPrefix(p, top+"/") }

func underAny(p string, tops []string) bool {
	return slices.ContainsFunc(tops, func(top string) bool { return atOrUnder(p, top) })
}

// foldersAbove lists a path's folders from the top, which is ".".
func foldersAbove(p string) []string {
	if p == "." {
		return nil
	}
	return append(foldersAbove(path.Dir(p)), path.Dir(p))
}

// rulesFor returns the rules that reach a path, weakest first, as pairs of folder and text.
func (t modelTree) rulesFor(p string) [][2]string {
	rules := [][2]string{{".", "*.log\n"}, {".", t[".cairnignore"].data}}
	for _, folder := range foldersAbove(p) {
		rules = append(rules, [2]string{folder, t[path.Join(folder, ".gitignore")].data})
	}
	return rules
}

// ignores knows the patterns NAME, NAME/, /NAME and *.EXT, each with or without "!".
func (t modelTree) ignores(p string, folder bool) (ignored bool) {
	if p == "." {
		return false
	}
	for _, rules := range t.rulesFor(p) {
		for line := range strings.FieldsSeq(rules[1]) {
			line, negated := strings.CutPrefix(line, "!")
			line, anchored := strings.CutPrefix(line, "/")
			line, foldersOnly := strings.CutSuffix(line, "/")
			if match, _ := path.Match(line, path.Base(p)); match && (folder || !foldersOnly) && (!anchored || path.Dir(p) == rules[0]) {
				ignored = !negated
			}
		}
	}
	return ignored || t.ignores(path.Dir(p), true)
}

// modelCheckpoint is what a checkpoint must hold.
type modelCheckpoint struct {
	id    string
	files modelTree
	// leftOut has the topmost paths that were there and not saved.
	leftOut []string
	// held are those of them that no rule left out.
	held []string
	// parent is what its step builds on.
	parent *modelCheckpoint
	// skipped has the paths that were named as skipped when it was reported again.
	skipped []string
}

// spares reports whether promise 3 keeps a path that the checkpoint lacks.
func (c *modelCheckpoint) spares(p string, n modelNode) bool {
	return underAny(p, c.leftOut) || underAny(p, c.skipped) || c.files.ignores(p, n.kind == modelFolder)
}

// model is a workspace.
type model struct {
	disk modelTree
	// held maps the paths that a restore uncovered to the rules that reached them then.
	held map[string][][2]string
}

// holds lists the uncovered paths whose rules nobody has edited since.
func (m *model) holds() (paths []string) {
	for p, rules := range m.held {
		if m.disk[p].kind != "" && slices.Equal(rules, m.disk.rulesFor(p)) {
			paths = append(paths, p)
		}
	}
	return paths
}

// hold keeps those of the paths left out that no rule does.
func (m *model) hold(paths []string) {
	m.held = map[string][][2]string{}
	for _, p := range paths {
		m.held[p] = m.disk.rulesFor(p)
	}
}

func (m *model) uncover(leftOut []string) {
	m.hold(slices.DeleteFunc(slices.Clone(leftOut), func(p string) bool {
		return m.disk[p].kind == "" || m.disk.ignores(p, m.disk[p].kind == modelFolder)
	}))
}

// capture returns what a checkpoint taken now holds. That includes whatever is in the way of wanted.
func (m *model) capture(wanted modelTree) *modelCheckpoint {
	c, held := &modelCheckpoint{files: modelTree{}}, m.holds()
	for _, p := range m.disk.paths() {
		n := m.disk[p]
		inTheWay := wanted[p].kind != "" || slices.ContainsFunc(foldersAbove(p), func(above string) bool { return wanted[above].leaf() })
		switch {
		case n.kind == modelGit || underAny(p, c.leftOut):
		case !inTheWay && (underAny(p, held) || m.disk.ignores(p, n.kind == modelFolder)):
			c.leftOut = append(c.leftOut, p)
			if !m.disk.ignores(p, n.kind == modelFolder) {
				c.held = append(c.held, p)
			}
		default:
			c.files[p] = n
		}
	}
	return c
}

// wantedBy returns what a restore of the target's paths at or beneath top puts in place.
func (m *model) wantedBy(target modelTree, top string) modelTree {
	wanted := modelTree{}
	for p, n := range target {
		if !atOrUnder(p, top) {
			continue
		}
		wanted[p] = n
		for _, folder := range foldersAbove(top) {
			if m.disk[folder].kind == modelFolder {
				wanted[folder] = m.disk[folder]
			} else if folder != "." {
				wanted[folder] = target[folder]
			}
		}
	}
	return wanted
}

// blocks reports whether a .git is where a file is wanted.
func (m *model) blocks(wanted modelTree) bool {
	return slices.ContainsFunc(wanted.paths(), func(p string) bool {
		return wanted[p].leaf() && m.disk.holdsBeneath(p, func(n modelNode) bool { return n.kind == modelGit })
	})
}

// after returns the workspace with wanted in place, and without the paths that may go.
func (m *model) after(wanted modelTree, mayGo func(p string) bool) modelTree {
	result := maps.Clone(m.disk)
	for _, p := range wanted.paths() {
		if wanted[p].leaf() {
			result.remove(p)
		}
		result[p] = wanted[p]
	}
	for _, p := range slices.Backward(result.paths()) {
		if wanted[p].kind == "" && mayGo(p) && !result.holdsBeneath(p, func(modelNode) bool { return true }) {
			delete(result, p)
		}
	}
	return result
}
