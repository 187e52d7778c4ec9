package shadow

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"cairn/gitexec"
	"cairn/internal/scan"
)

// node is what a view has at one path. The zero node is nothing.
type node struct {
	// mode has the type and, except for a link, the permission bits.
	mode scan.Mode
	// id names a file's content, or a folder's tree.
	id gitexec.ID
	// In a view of the workspace, folder is set for a folder and stat for the rest.
	folder *scan.Folder
	stat   *scan.Stat
	// tracked is set for a path that a rule matches but a repository tracks.
	tracked bool
	// database is set for a database with a side file, and for that side file.
	database bool
}

func (n node) absent() bool   { return n.mode == 0 }
func (n node) isFolder() bool { return n.mode.Type() == scan.TypeFolder }
func (n node) isLeaf() bool   { return !n.absent() && !n.isFolder() }

// sameBytes leaves permission bits aside, and whatever lies beneath a folder.
func (n node) sameBytes(other node) bool {
	return n.mode.Type() == other.mode.Type() && (n.isFolder() || n.id == other.id)
}

func (n node) same(other node) bool { return n.mode == other.mode && n.sameBytes(other) }

type child struct {
	name string
	node
}

func sortChildren(listing []child) {
	slices.SortFunc(listing, func(a, b child) int { return cmp.Compare(a.name, b.name) })
}

// view is a tree of nodes: a snapshot, or a state of the workspace.
type view interface {
	top() node
	layout() *layout
	// children lists a folder by name.
	children(path string, folder node) ([]child, error)
}

func (s *State) top() node { return node{mode: scan.TypeFolder, id: s.root.Tree, folder: s.root} }

func (s *State) children(path string, folder node) ([]child, error) {
	if listing, ok := s.listings[path]; ok {
		return listing, nil
	}
	var listing []child
	for e := range folder.folder.Entries() {
		if e.State != scan.Saved {
			continue
		}
		n := node{mode: e.Stat.Mode.Type(), tracked: e.KeptAsTracked(), database: e.OfDatabase()}
		if n.isFolder() {
			if n.folder = folder.folder.Sub(e.Name); n.folder == nil || s.hidesFolder(n.folder) {
				continue
			}
			n.mode, n.id = n.mode|n.folder.Stat.Mode.Perm(), n.folder.Tree
		} else if n.id, n.stat = e.ID, new(e.Stat); n.mode == scan.TypeFile {
			n.mode |= e.Stat.Mode.Perm()
		}
		listing = append(listing, child{e.Name, n})
	}
	if s.listings != nil {
		s.listings[path] = listing
	}
	return listing, nil
}

// at returns the state's node for a path.
func (s *State) at(path string) node {
	if s.listings == nil {
		s.listings = map[string][]child{}
	}
	n, _ := lookup(s, path) // a state has no object to read
	return n
}

func lookup(v view, path string) (node, error) {
	n := v.top()
	for at, rest := "", path; rest != ""; {
		if !n.isFolder() {
			return node{}, nil
		}
		listing, err := v.children(at, n)
		var name string
		name, rest, _ = strings.Cut(rest, "/")
		i, found := slices.BinarySearchFunc(listing, name, func(c child, name string) int { return cmp.Compare(c.name, name) })
		if !found {
			return node{}, err
		}
		n, at = listing[i].node, scan.Join(at, name)
	}
	return n, nil
}

// listFolder lists a view's folder by name. A path that is no folder there has no entries.
func listFolder(v view, path string) ([]child, error) {
	folder, err := lookup(v, path)
	if err != nil || !folder.isFolder() {
		return nil, err
	}
	return v.children(path, folder)
}

// viewOf returns a view of a snapshot. That of the last save needs no git.
func (s *State) viewOf(ctx context.Context, snap Snapshot) (view, error) {
	if s.stored.root != nil && snap.Content == s.stored.content {
		return s.storedView(), nil
	}
	return s.repo.load(ctx, snap.ID)
}

func (s *State) storedView() *State {
	if s.stored.root == nil {
		return &State{repo: s.repo, root: &scan.Folder{}}
	}
	return &State{repo: s.repo, root: s.stored.root}
}

// edit is a path at which two views differ.
type edit struct {
	path     string
	from, to node
}

func pathsOf(edits []edit) []string {
	paths := make([]string, len(edits))
	for i, e := range edits {
		paths[i] = e.path
	}
	return paths
}

// compare lists the edits from a to b, each folder before what it holds. It
// opens only the folders that differ.
func compare(a, b view) ([]edit, error) {
	c := comparison{a: a, b: b}
	if a.top().folder == nil || b.top().folder == nil {
		differences := a.layout().differences(b.layout())
		c.same = func(path string, x, y node) bool { return x.id == y.id && differences != nil && !differences[path] }
	} else {
		c.same = func(_ string, x, y node) bool { return x.folder == y.folder }
	}
	err := c.folders("", a.top(), b.top())
	return c.edits, err
}

type comparison struct {
	a, b  view
	same  func(path string, x, y node) bool
	edits []edit
}

func (c *comparison) folders(path string, x, y node) (err error) {
	if x.isFolder() && y.isFolder() && c.same(path, x, y) {
		return nil
	}
	var xs, ys []child
	if x.isFolder() {
		if xs, err = c.a.children(path, x); err != nil {
			return err
		}
	}
	if y.isFolder() {
		if ys, err = c.b.children(path, y); err != nil {
			return err
		}
	}
	for len(xs) > 0 || len(ys) > 0 {
		var name string
		var from, to node
		if len(xs) > 0 && (len(ys) == 0 || xs[0].name <= ys[0].name) {
			name, from, xs = xs[0].name, xs[0].node, xs[1:]
		}
		if len(ys) > 0 && (name == "" || ys[0].name == name) {
			name, to, ys = ys[0].name, ys[0].node, ys[1:]
		}
		if !from.same(to) {
			c.edits = append(c.edits, edit{scan.Join(path, name), from, to})
		}
		if from.isFolder() || to.isFolder() {
			if err := c.folders(scan.Join(path, name), from, to); err != nil {
				return err
			}
		}
	}
	return nil
}

// comparePaths orders paths as edits are ordered: by name, and each folder just before what it holds.
func comparePaths(a, b string) int {
	return slices.Compare(strings.Split(a, "/"), strings.Split(b, "/"))
}

// within keeps the edits at or beneath the paths, and the folders that they
// need. No paths means all.
func within(edits []edit, paths []string) []edit {
	if len(paths) == 0 || slices.Contains(paths, "") {
		return edits
	}
	chosen := setOf(paths)
	return keepEdits(edits, func(path string) bool { return covers(chosen, path) })
}

// exactly keeps the edits at the paths, and those that they need: the folders above
// them, and the removal of all that a folder holds where a file takes its place.
func exactly(edits []edit, paths []string) []edit {
	chosen, replaced := setOf(paths), map[string]bool{}
	for _, e := range edits {
		if chosen[e.path] && e.from.isFolder() && e.to.isLeaf() {
			replaced[e.path] = true
		}
	}
	return keepEdits(edits, func(path string) bool { return chosen[path] || covers(replaced, path) })
}

func keepEdits(edits []edit, chosen func(path string) bool) []edit {
	needed := map[string]bool{}
	for _, e := range edits {
		if !e.to.absent() && chosen(e.path) {
			for folder := scan.Parent(e.path); !needed[folder]; folder = scan.Parent(folder) {
				needed[folder] = true
			}
		}
	}
	return slices.DeleteFunc(slices.Clone(edits), func(e edit) bool {
		return !chosen(e.path) && (!needed[e.path] || e.from.isFolder())
	})
}
