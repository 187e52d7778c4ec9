package shadow

import (
	"context"
	"io"
	"slices"

	"cairn/gitexec"
	"cairn/internal/rawfile"
	"cairn/internal/snapshot"
)

// Side is one of the two things that a [Diff] compares.
type Side int

// The sides of a diff.
const (
	OldSide Side = iota
	NewSide
)

// nodeAt returns what one side has at a path that differs. It is the zero node for any other path.
func (d *Diff) nodeAt(side Side, path string) snapshot.Node {
	i, found := slices.BinarySearchFunc(d.edits, path, func(e snapshot.Edit, path string) int { return snapshot.ComparePaths(e.Path, path) })
	if !found { // A name that changed only its spelling is listed under the old one.
		i = slices.IndexFunc(d.edits, func(e snapshot.Edit) bool { return e.FinalPath() == path })
	}
	switch {
	case i < 0:
		return snapshot.Node{}
	case side == OldSide:
		return d.edits[i].From
	default:
		return d.edits[i].To
	}
}

// IsLink reports whether one side has a symbolic link at a path that differs.
func (d *Diff) IsLink(side Side, path string) bool {
	return d.nodeAt(side, path).Mode.Type() == rawfile.TypeLink
}

// Copy streams the content that one side has at a path that differs. It fails with a [*NotFoundError] if that is no file or link.
func (d *Diff) Copy(ctx context.Context, w io.Writer, side Side, path string) error {
	node := d.nodeAt(side, path)
	if !node.IsLeaf() {
		return &NotFoundError{Path: path}
	}
	objects, err := d.git.CatFile(ctx)
	if err != nil {
		return err
	}
	defer objects.Close()
	return d.reader.AsDamage(path, objects.Copy(w, gitexec.Blob, node.ID))
}
