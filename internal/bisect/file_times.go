package bisect

import (
	"os"
	"path/filepath"
	"time"

	"cairn/gitexec"
	"cairn/internal/outline"
	"cairn/internal/process"
	"cairn/internal/snapshot"
	"cairn/internal/store"
)

// fileClockTick is how long the kernel may give the same time to every file that is written.
const fileClockTick = process.FileClockTick

// awaitNewFileTimes waits until build tools are sure to notice the files in root that change between two checkpoints. from may be nil.
//
// make rebuilds only if a source is newer than what was built from it. Python and others go by a file's size and the whole
// second of its last change. So a file that keeps its size must not be replaced within the second in which it was written.
func awaitNewFileTimes(t *store.Reader, root string, from, to *outline.Step) error {
	if from == nil {
		return nil
	}
	time.Sleep(fileClockTick)
	edits, err := editsBetween(t, from, to)
	if err != nil {
		return err
	}
	var ids []gitexec.ID
	var sizesNow []int64
	thisSecond := time.Now().Add(-fileClockTick).Truncate(time.Second)
	for _, e := range edits {
		if !e.From.IsLeaf() || !e.To.IsLeaf() || e.From.SameBytes(e.To) {
			continue
		}
		if info, err := os.Lstat(filepath.Join(root, filepath.FromSlash(e.Path))); err == nil && !info.ModTime().Before(thisSecond) {
			ids, sizesNow = append(ids, e.To.ID), append(sizesNow, info.Size())
		}
	}
	if len(ids) == 0 {
		return nil
	}
	sizes, err := t.Snapshots().Repo().Sizes(t.Ctx, ids)
	for i, size := range sizes {
		if size == sizesNow[i] {
			time.Sleep(time.Until(thisSecond.Add(time.Second + fileClockTick)))
			break
		}
	}
	return err
}

func editsBetween(t *store.Reader, from, to *outline.Step) ([]snapshot.Edit, error) {
	a, err := t.Snapshots().Load(t.Ctx, store.ObjectID(from.ID))
	if err != nil {
		return nil, err
	}
	b, err := t.Snapshots().Load(t.Ctx, store.ObjectID(to.ID))
	if err != nil {
		return nil, err
	}
	return snapshot.Compare(a, b)
}
