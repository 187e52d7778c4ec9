package shadow

import (
	"io/fs"

	"cairn/gitexec"
	"cairn/internal/scan"
)

// Status says what happened to a path.
type Status string

// What can happen to a path.
const (
	Added    Status = "added"
	Modified Status = "modified"
	Deleted  Status = "deleted"
	Renamed  Status = "renamed"
)

// Change is one changed file or folder.
type Change struct {
	Status Status
	// OldPath is set for a rename.
	Path, OldPath string
	// Folder marks a folder without files, or one whose permission bits changed.
	Folder bool
	// Bits is set if the permission bits changed.
	Bits *Bits
	// Binary and the counts of lines are set only by [Diff.Changes].
	Binary         bool
	Added, Removed int
}

// Bits are permission bits before and after, numbered as chmod does.
type Bits struct{ Old, New uint32 }

func (e edit) bits() *Bits {
	if e.from.mode.Type() != e.to.mode.Type() || e.from.mode == e.to.mode {
		return nil
	}
	return &Bits{Old: uint32(e.from.mode.Perm()), New: uint32(e.to.mode.Perm())}
}

func statusOf(before, after bool) Status {
	switch {
	case !before:
		return Added
	case !after:
		return Deleted
	}
	return Modified
}

// changes describes edits to people. A folder that comes or goes with what it holds is not listed.
func changes(edits []edit) []Change {
	list := make([]Change, 0, len(edits))
	for i, e := range edits {
		if e.from.isLeaf() || e.to.isLeaf() {
			list = append(list, Change{Status: statusOf(e.from.isLeaf(), e.to.isLeaf()), Path: e.path, Bits: e.bits()})
		}
		implied := e.from.isFolder() != e.to.isFolder() && i+1 < len(edits) && scan.Within(edits[i+1].path, e.path)
		if (e.from.isFolder() || e.to.isFolder()) && !implied {
			list = append(list, Change{Status: statusOf(e.from.isFolder(), e.to.isFolder()), Path: e.path, Folder: true, Bits: e.bits()})
		}
	}
	return list
}

// changesWithMoves is changes, with a file that moved unchanged as one rename.
func changesWithMoves(edits []edit) []Change {
	gone := map[gitexec.ID][]string{}
	for _, e := range edits {
		if e.from.isLeaf() && !e.to.isLeaf() {
			gone[e.from.id] = append(gone[e.from.id], e.path)
		}
	}
	cameFrom, moved := map[string]string{}, map[string]bool{}
	for _, e := range edits {
		if sources := gone[e.to.id]; e.to.isLeaf() && !e.from.isLeaf() && len(sources) > 0 {
			cameFrom[e.path], moved[sources[0]], gone[e.to.id] = sources[0], true, sources[1:]
		}
	}
	all := changes(edits)
	list := all[:0]
	for _, c := range all {
		if old, ok := cameFrom[c.Path]; ok && !c.Folder {
			c.Status, c.OldPath = Renamed, old
		}
		if c.Folder || !moved[c.Path] {
			list = append(list, c)
		}
	}
	return list
}

// fileMode converts permission bits for package os.
func fileMode(m scan.Mode) fs.FileMode {
	mode := fs.FileMode(m & 0o777)
	for i, bit := range [...]fs.FileMode{fs.ModeSticky, fs.ModeSetgid, fs.ModeSetuid} {
		if m&(0o1000<<i) != 0 {
			mode |= bit
		}
	}
	return mode
}
