package history

import (
	"context"
	"path"
	"slices"
	"time"

	"cairn/gitexec"
	"cairn/internal/checkpoint"
	"cairn/internal/fault"
	"cairn/internal/rawfile"
	"cairn/internal/snapshot"
	"cairn/internal/store"
)

// ItemKind says what is at a path.
type ItemKind string

// The kinds of item.
const (
	FileItem   ItemKind = "file"
	LinkItem   ItemKind = "link"
	FolderItem ItemKind = "folder"
)

// Item is what a checkpoint has at one path.
type Item struct {
	checkpoint.Path
	Kind ItemKind `json:"kind"`
	// Size is in bytes, and 0 for a folder.
	Size int64 `json:"size"`
}

// Opened is an item of a checkpoint, with what it holds if it is a folder.
type Opened struct {
	Item
	Checkpoint *Ref      `json:"checkpoint"`
	Time       time.Time `json:"time"`
	// Items has the folders first. More counts those that the limit has cut off.
	Items []Item `json:"items"`
	More  int    `json:"more"`
}

// Open looks at one path of a checkpoint, and reads no deeper folder. The ref "" means the current checkpoint.
func Open(ctx context.Context, s *store.Store, ref, at string, limit int) (out Opened, err error) {
	err = s.View(ctx, store.UseGit|store.MendRestore, func(t *store.Reader) error {
		c, _, err := t.ResolveOrCurrent(ref)
		if err != nil {
			return err
		}
		files, err := t.Snapshots().Load(ctx, store.ObjectID(c.ID))
		if err != nil {
			return err
		}
		node, err := snapshot.Lookup(files, at)
		if err != nil {
			return err
		} else if node.Absent() {
			return fault.NotFound.Errorf("checkpoint %d has no %q; search for that name to see which checkpoints do", c.Number, at)
		}
		children, err := snapshot.ListFolder(files, at)
		if err != nil {
			return err
		}
		folders := slices.DeleteFunc(slices.Clone(children), func(c snapshot.Child) bool { return !c.IsFolder() })
		children = slices.Concat(folders, slices.DeleteFunc(slices.Clone(children), func(c snapshot.Child) bool { return c.IsFolder() }))
		shown := children[:min(limit, len(children))]
		items, err := itemsOf(t, at, append([]snapshot.Child{{Node: node}}, shown...))
		if err == nil {
			out = Opened{Item: items[0], Checkpoint: RefOf(t, c.Base()), Time: c.Time(), Items: items[1:], More: len(children) - len(shown)}
		}
		return err
	})
	return out, err
}

// itemsOf describes the children of a folder. A child without a name stands for that path itself.
func itemsOf(t *store.Reader, folder string, children []snapshot.Child) ([]Item, error) {
	items := make([]Item, len(children))
	var ids []gitexec.ID
	var sized []*Item
	for i, c := range children {
		items[i] = Item{Path: checkpoint.PathOf(path.Join(folder, c.Name)), Kind: FolderItem}
		if c.IsFolder() {
			continue
		}
		items[i].Kind = FileItem
		if c.Mode.Type() == rawfile.TypeLink {
			items[i].Kind = LinkItem
		}
		ids, sized = append(ids, c.ID), append(sized, &items[i])
	}
	sizes, err := t.Snapshots().Repo().Sizes(t.Ctx, ids)
	for i, size := range sizes {
		sized[i].Size = size
	}
	return items, err
}
