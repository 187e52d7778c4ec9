package shadow

import (
	"context"
	"errors"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"cairn/gitexec"
	"cairn/internal/scan"
)

// PlanRevert plans to take the step from before to after out of the workspace,
// and to keep what happened since. It fails with a [*ConflictError] where the two overlap.
func (s *State) PlanRevert(ctx context.Context, before, after Snapshot, o RestoreOptions) (*Plan, error) {
	r := s.repo
	theirs, err := r.load(ctx, before.ID)
	if err != nil {
		return nil, err
	}
	base, err := r.load(ctx, after.ID)
	if err != nil {
		return nil, err
	}
	step, err := compare(base, theirs)
	if err != nil {
		return nil, err
	}
	// A file that the step merely began to leave out was not deleted by it.
	leftOut, err := base.leftOut(gapVanished)
	if err != nil {
		return nil, err
	}
	step = slices.DeleteFunc(s.withoutOtherHistories(step), func(e edit) bool { return leftOut(e.path) })
	sc, err := r.newScratch()
	if err != nil {
		return nil, err
	}
	defer sc.remove()
	p := &Plan{State: s, target: theirs, options: o, isRevert: true, merged: map[gitexec.ID][]byte{}, moved: map[gitexec.ID]bool{}}
	m := &merge{ctx: ctx, plan: p, scratch: sc, base: base, theirs: theirs}
	if m.movedBack, err = renamesIn(ctx, base, func() (*Diff, error) { return r.Diff(ctx, after, before, nil) }); err != nil {
		return nil, err
	}
	if slices.ContainsFunc(step, func(e edit) bool { return e.from.isLeaf() && !s.at(e.path).isLeaf() }) {
		if m.movedSince, err = renamesIn(ctx, base, func() (*Diff, error) { return s.Diff(ctx, after, nil) }); err != nil {
			return nil, err
		}
		// A file that is now left out has not moved, whatever copy of it there is.
		unsaved := map[string]bool{}
		eachLeftOut(s.root, func(path string, _ *scan.Entry) { unsaved[path] = true })
		maps.DeleteFunc(m.movedSince, func(old, _ string) bool { return covers(unsaved, old) })
	}
	return p, p.settle(ctx, func() ([]edit, bool, error) {
		edits, err := m.run(step)
		return edits, true, err // the rules may have changed in the step, or since
	})
}

// renamesIn maps paths of from to new ones. As in git's own merge, an empty file
// is never taken to have moved: it is like any other.
func renamesIn(ctx context.Context, from *snapshot, open func() (*Diff, error)) (map[string]string, error) {
	d, err := open()
	if err != nil {
		return nil, err
	}
	defer d.Close()
	list, err := d.Changes(ctx)
	renames := map[string]string{}
	for _, c := range list {
		if c.Status != Renamed {
			continue
		}
		if n, err := lookup(from, c.OldPath); err != nil {
			return nil, err
		} else if n.id != gitexec.Hash(gitexec.Blob, nil) {
			renames[c.OldPath] = c.Path
		}
	}
	return renames, err
}

// merge is a three-way merge. Its base is the step's result, "theirs" is the
// step's start, and "ours" is the workspace.
type merge struct {
	ctx          context.Context
	plan         *Plan
	scratch      *scratch
	base, theirs *snapshot
	// These map a path of the base to its path in theirs, and in ours.
	movedBack, movedSince map[string]string

	// want has what is decided, and put the files that have yet to find their place free.
	want, put map[string]node
	conflicts map[string]bool
}

func (m *merge) ours(path string) node { return m.plan.State.at(path) }

// result is what the path will hold, as far as that is decided.
func (m *merge) result(path string) node {
	if n, ok := m.want[path]; ok {
		return n
	}
	return m.ours(path)
}

func (m *merge) run(step []edit) ([]edit, error) {
	m.want, m.put, m.conflicts = map[string]node{}, map[string]node{}, map[string]bool{}
	arrivals := setOf(slices.Collect(maps.Values(m.movedBack)))
	for _, e := range step {
		if e.from.isLeaf() {
			if err := m.file(e); err != nil {
				return nil, err
			}
		} else if e.to.isLeaf() && !arrivals[e.path] {
			m.bringBack(e)
		}
	}
	for _, e := range slices.Backward(step) {
		m.folder(e)
	}
	for _, path := range slices.Sorted(maps.Keys(m.put)) {
		if now := m.result(path); !now.absent() && !now.sameBytes(m.put[path]) {
			m.conflicts[path] = true
		}
		m.want[path] = m.put[path]
	}
	for _, path := range slices.Sorted(maps.Keys(m.want)) {
		if err := m.makeParents(path); err != nil {
			return nil, err
		}
	}
	if len(m.conflicts) > 0 {
		return nil, &ConflictError{Paths: slices.Sorted(maps.Keys(m.conflicts))}
	}
	var edits []edit
	for path, n := range m.want {
		edits = append(edits, edit{path, m.ours(path), n})
	}
	slices.SortFunc(edits, func(a, b edit) int { return comparePaths(a.path, b.path) })
	return edits, nil
}

// place notes where a file goes. Two different ones cannot go to one path.
func (m *merge) place(path string, n node) {
	if other, taken := m.put[path]; taken && !other.sameBytes(n) {
		m.conflicts[path] = true
	}
	m.put[path] = n
}

// bringBack places a file that the step deleted. If it is back already, it keeps its bits.
func (m *merge) bringBack(e edit) {
	if ours := m.ours(e.path); ours.sameBytes(e.to) {
		e.to.mode = ours.mode
	}
	m.place(e.path, e.to)
}

// mergeBits takes back just the permission bits that the step changed.
func mergeBits(base, ours, theirs scan.Mode) scan.Mode {
	if base.Type() != ours.Type() || base.Type() != theirs.Type() {
		return ours
	}
	changed := base ^ theirs
	return ours&^changed | theirs&changed
}

// file merges one file of the base. It clears the file's present path, and places the result.
func (m *merge) file(e edit) (err error) {
	ourPath, movedSince := m.movedSince[e.path]
	if !movedSince {
		ourPath = e.path
	}
	base, ours, theirs, path := e.from, m.ours(ourPath), e.to, ourPath
	if back, ok := m.movedBack[e.path]; ok {
		if theirs, err = lookup(m.theirs, back); err != nil {
			return err
		}
		path = back
		if movedSince && ourPath != back {
			m.conflicts[ourPath] = true
		}
	}
	switch {
	case !theirs.isLeaf() && !ours.isLeaf():
		return nil
	case !theirs.isLeaf() && ours.sameBytes(base):
		m.want[ourPath] = node{}
		return nil
	case !ours.isLeaf() && theirs.sameBytes(base) && path == ourPath:
		return nil // only its bits changed, and it is gone
	case !theirs.isLeaf() || !ours.isLeaf():
		m.conflicts[ourPath] = true
		return nil
	}
	merged := node{mode: mergeBits(base.mode, ours.mode, theirs.mode), id: ours.id}
	switch {
	case ours.sameBytes(base) && ours.mode.Type() != theirs.mode.Type():
		merged = theirs
	case ours.sameBytes(base):
		merged.id = theirs.id
	case theirs.sameBytes(base), theirs.sameBytes(ours):
	case base.mode == scan.TypeLink || ours.mode == scan.TypeLink || theirs.mode == scan.TypeLink:
		m.conflicts[ourPath] = true
	default:
		if merged.id, err = m.text(ourPath, base.id, theirs.id); errors.Is(err, gitexec.ErrConflict) {
			m.conflicts[ourPath], err = true, nil
		}
	}
	if merged.id == ours.id {
		m.plan.moved[ours.id] = true
	}
	m.want[ourPath] = node{}
	m.place(path, merged)
	return err
}

// text lets git merge the lines of one file.
func (m *merge) text(path string, base, theirs gitexec.ID) (gitexec.ID, error) {
	r, ours := m.plan.State.repo, m.ours(path)
	current, err := os.ReadFile(r.inWorkspace(path))
	if err != nil || gitexec.Hash(gitexec.Blob, current) != ours.id {
		return gitexec.ID{}, &ChangedError{Paths: []string{path}}
	}
	names := [3]string{"ours", "base", "theirs"}
	for i, id := range [3]gitexec.ID{ours.id, base, theirs} {
		data := current
		if i > 0 {
			if data, err = r.read(m.ctx, gitexec.Blob, id); err != nil {
				return gitexec.ID{}, damage(path, err)
			}
		}
		names[i] = filepath.Join(m.scratch.git.Dir, names[i])
		if err := os.WriteFile(names[i], data, 0o600); err != nil {
			return gitexec.ID{}, err
		}
	}
	if err := m.scratch.git.MergeFile(m.ctx, names[0], names[1], names[2]); err != nil {
		return gitexec.ID{}, err
	}
	data, err := os.ReadFile(names[0])
	id := gitexec.Hash(gitexec.Blob, data)
	m.plan.merged[id] = data
	return id, err
}

// folder merges a folder, after everything beneath it.
func (m *merge) folder(e edit) {
	now := m.result(e.path)
	switch {
	case e.from.isFolder() && e.to.isFolder():
		if now.isFolder() {
			m.want[e.path] = node{mode: mergeBits(e.from.mode, now.mode, e.to.mode)}
		}
	case e.to.isFolder():
		if now.absent() {
			m.want[e.path] = e.to
		}
	case e.from.isFolder() && now.isFolder():
		listing, _ := m.plan.State.children(e.path, now)
		if !slices.ContainsFunc(listing, func(c child) bool { return !m.result(scan.Join(e.path, c.name)).absent() }) {
			m.want[e.path] = node{}
		}
	}
}

// makeParents sees to it that a wanted path has its folders.
func (m *merge) makeParents(path string) error {
	if m.want[path].absent() {
		return nil
	}
	for folder := scan.Parent(path); folder != "" && !m.result(folder).isFolder(); folder = scan.Parent(folder) {
		if m.result(folder).isLeaf() {
			m.conflicts[folder] = true
			return nil
		}
		n, err := lookup(m.theirs, folder)
		if err != nil {
			return err
		}
		if ours := m.ours(folder); ours.isFolder() || !n.isFolder() {
			n = ours
		}
		m.want[folder] = n
	}
	return nil
}
