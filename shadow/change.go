package shadow

import (
	"cairn/gitexec"
	"cairn/internal/scan"
	"cairn/internal/snapshot"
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

func bitsOf(e snapshot.Edit) *Bits {
	if e.From.Mode.Type() != e.To.Mode.Type() || e.From.Mode == e.To.Mode {
		return nil
	}
	return &Bits{Old: uint32(e.From.Mode.Perm()), New: uint32(e.To.Mode.Perm())}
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
func changes(edits []snapshot.Edit) []Change {
	list := make([]Change, 0, len(edits))
	for i, e := range edits {
		if e.From.IsLeaf() || e.To.IsLeaf() {
			list = append(list, Change{Status: statusOf(e.From.IsLeaf(), e.To.IsLeaf()), Path: e.Path, Bits: bitsOf(e)})
		}
		implied := e.From.IsFolder() != e.To.IsFolder() && i+1 < len(edits) && scan.Within(edits[i+1].Path, e.Path)
		if (e.From.IsFolder() || e.To.IsFolder()) && !implied {
			list = append(list, Change{Status: statusOf(e.From.IsFolder(), e.To.IsFolder()), Path: e.Path, Folder: true, Bits: bitsOf(e)})
		}
	}
	return list
}

// changesWithMoves is changes, with a file that moved unchanged as one rename.
func changesWithMoves(edits []snapshot.Edit) []Change {
	gone := map[gitexec.ID][]string{}
	for _, e := range edits {
		if e.From.IsLeaf() && !e.To.IsLeaf() {
			gone[e.From.ID] = append(gone[e.From.ID], e.Path)
		}
	}
	cameFrom, moved := map[string]string{}, map[string]bool{}
	for _, e := range edits {
		if sources := gone[e.To.ID]; e.To.IsLeaf() && !e.From.IsLeaf() && len(sources) > 0 {
			cameFrom[e.Path], moved[sources[0]], gone[e.To.ID] = sources[0], true, sources[1:]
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
