package shadow

import (
	"bytes"
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"
	"slices"

	"cairn/gitexec"
	"cairn/internal/durable"
)

// heal sets aside the damage that is quick to find, so that saving can go on.
// doubtful are packs that are no longer as the cache knew them.
func (r *Repo) heal(ctx context.Context, packs, doubtful []pack) error {
	const advice = "; saving goes on, and 'cairn doctor' tells which checkpoints are affected"
	named := func(name string) func(pack) bool { return func(p pack) bool { return p.name == name } }
	for _, p := range packs {
		if r.packEndsWell(p.name) && (!slices.ContainsFunc(doubtful, named(p.name)) || r.git.VerifyPack(ctx, p.name) == nil) {
			continue
		}
		if ctx.Err() != nil {
			return context.Cause(ctx)
		}
		r.warnf("the store's %s.pack is damaged and was set aside"+advice, p.name)
		if err := r.salvage(ctx, p.name); err != nil {
			return err
		}
	}
	for _, object := range looseObjects(r.git) {
		if info, err := os.Stat(object.path); err == nil && info.Size() == 0 {
			r.warnf("the store's object %s is damaged (its file is empty) and was set aside"+advice, object.id)
			if err := r.setAside(object.path, object.id.String()); err != nil {
				return err
			}
		}
	}
	if i := slices.IndexFunc(doubtful, func(p pack) bool { return !slices.ContainsFunc(packs, named(p.name)) }); i >= 0 {
		r.warnf("the store's %s.pack is gone, so the store may be damaged"+advice, doubtful[i].name)
	}
	return nil
}

// packEndsWell reports whether a pack ends in the checksum that its index has for it.
func (r *Repo) packEndsWell(name string) bool {
	const sum = len(gitexec.ID{})
	tail := func(extension string, back int) []byte {
		f, err := os.Open(r.packFile(name, extension))
		if err != nil {
			return nil
		}
		defer func() { _ = f.Close() }()
		if _, err := f.Seek(int64(-back), io.SeekEnd); err != nil {
			return nil
		}
		data, _ := io.ReadAll(io.LimitReader(f, int64(sum)))
		return data
	}
	end := tail(".pack", sum)
	return len(end) == sum && bytes.Equal(end, tail(".idx", 2*sum))
}

// setAside moves a file to the store's folder of damage, where nothing deletes it.
func (r *Repo) setAside(path, name string) error {
	aside := r.inStore("damaged", name)
	if err := os.MkdirAll(filepath.Dir(aside), 0o700); err != nil {
		return err
	}
	return os.Rename(path, aside)
}

// salvage replaces a pack that git cannot use by what can be read of it.
func (r *Repo) salvage(ctx context.Context, name string) error {
	r.Close()
	sc, err := r.newScratch()
	if err != nil {
		return err
	}
	defer sc.remove()
	sc.git.Alternates = nil
	feed := func(to func(context.Context, io.Reader) error) error {
		f, err := os.Open(r.packFile(name, ".pack"))
		if err != nil {
			return err
		}
		defer func() { _ = f.Close() }()
		return to(ctx, f)
	}
	if err := durable.Remove(r.packFile(name, ".idx")); err != nil {
		return err
	}
	if feed(sc.git.IndexPack) == nil {
		// Only its index was bad, or never written.
		if names := packNames(sc.git); len(names) == 1 {
			index := filepath.Join(sc.git.PackDir(), names[0]+".idx")
			return errors.Join(os.Rename(index, r.packFile(name, ".idx")), durable.Sync(r.git.PackDir()))
		}
	}
	_ = feed(sc.git.UnpackObjects) // it fails, having kept what it could
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	if err := r.setAside(r.packFile(name, ".pack"), name+".pack"); err != nil {
		return err
	}
	var ids []gitexec.ID
	for _, object := range looseObjects(sc.git) {
		ids = append(ids, object.id)
	}
	if len(ids) == 0 {
		return nil
	}
	into := r.git
	into.Alternates = []string{filepath.Join(sc.git.Dir, "objects")}
	return into.PackObjects(ctx, ids)
}

type looseObject struct {
	id   gitexec.ID
	path string
}

// looseObjects lists objects outside packs. cairn writes none, but plain git may have.
func looseObjects(repo gitexec.Repo) []looseObject {
	var objects []looseObject
	dir := filepath.Join(repo.Dir, "objects")
	folders, _ := os.ReadDir(dir)
	for _, folder := range folders {
		if len(folder.Name()) != 2 {
			continue
		}
		files, _ := os.ReadDir(filepath.Join(dir, folder.Name()))
		for _, f := range files {
			if id, err := gitexec.ParseID(folder.Name() + f.Name()); err == nil {
				objects = append(objects, looseObject{id, filepath.Join(dir, folder.Name(), f.Name())})
			}
		}
	}
	return objects
}

// packNames lists the packs of a throwaway repository.
func packNames(repo gitexec.Repo) []string {
	var names []string
	entries, _ := os.ReadDir(repo.PackDir())
	for _, e := range entries {
		if name := e.Name(); filepath.Ext(name) == ".idx" {
			names = append(names, name[:len(name)-len(".idx")])
		}
	}
	return names
}
