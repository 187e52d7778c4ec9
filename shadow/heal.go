package shadow

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"cairn/gitexec"
	"cairn/internal/durable"
)

const afterDamage = "; saving goes on, and 'cairn doctor' tells which checkpoints are affected"

// heal sets aside the damage that is quick to find, so that saving can go on.
// doubtful are packs that are no longer as the cache knew them.
func (r *Repo) heal(ctx context.Context, packs, doubtful []pack) error {
	named := func(name string) func(pack) bool { return func(p pack) bool { return p.name == name } }
	for _, p := range packs {
		if r.packEndsWell(p.name) && (!slices.ContainsFunc(doubtful, named(p.name)) || r.git.VerifyPack(ctx, p.name) == nil) {
			continue
		}
		if ctx.Err() != nil {
			return context.Cause(ctx)
		}
		if err := r.checkReadable(p.name); err != nil {
			return err
		}
		r.warnf("the store's %s.pack is damaged and was set aside"+afterDamage, p.name)
		if err := r.salvage(ctx, p.name); err != nil {
			return err
		}
	}
	if i := slices.IndexFunc(doubtful, func(p pack) bool { return !slices.ContainsFunc(packs, named(p.name)) }); i >= 0 {
		r.warnf("the store's %s.pack is gone, so the store may be damaged"+afterDamage, doubtful[i].name)
	}
	return nil
}

// absorbLoose moves loose objects into a pack, and sets the damaged ones aside.
// The cache notices damage to packs only, so no save may build on a loose object.
func (r *Repo) absorbLoose(ctx context.Context) error {
	objects := looseObjects(r.git)
	var sound []gitexec.ID
	for _, object := range objects {
		if gitexec.SoundLooseObject(object.path, object.id) {
			sound = append(sound, object.id)
			continue
		}
		if err := denied(object.path); err != nil {
			return err
		}
		r.warnf("the store's object %s is damaged and was set aside"+afterDamage, object.id)
		if err := r.setAside(object.path, object.id.String()); err != nil {
			return err
		}
	}
	if len(sound) > 0 {
		if err := errors.Join(r.git.PackObjects(ctx, sound), durable.Sync(r.git.PackDir())); err != nil {
			return err
		}
	}
	for _, object := range objects {
		if err := durable.Remove(object.path); err != nil {
			return err
		}
		_ = os.Remove(filepath.Dir(object.path)) // it goes with its last object
	}
	return nil
}

// checkReadable fails for a pack that this user may not read, which is no sign of damage.
func (r *Repo) checkReadable(name string) error {
	return cmp.Or(denied(r.packFile(name, ".pack")), denied(r.packFile(name, ".idx")))
}

func denied(path string) error {
	f, err := os.Open(path)
	if err == nil {
		return f.Close()
	} else if errors.Is(err, fs.ErrPermission) {
		return err
	}
	return nil
}

// circumstantial reports whether git failed for a reason that says nothing about its input.
func circumstantial(err error) bool {
	failure, ok := errors.AsType[*gitexec.Error](err)
	if !ok {
		return err != nil
	}
	return failure.Exit < 0 || slices.ContainsFunc(
		[]string{"No space left", "Out of diskspace", "quota exceeded", "Permission denied"},
		func(sign string) bool { return strings.Contains(failure.Stderr, sign) })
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
	if err := feed(sc.git.IndexPack); circumstantial(err) {
		return err
	} else if err == nil {
		// Only its index was bad, or never written.
		if names := packNames(sc.git); len(names) == 1 {
			index := filepath.Join(sc.git.PackDir(), names[0]+".idx")
			return errors.Join(os.Rename(index, r.packFile(name, ".idx")), durable.Sync(r.git.PackDir()))
		}
	}
	if err := feed(sc.git.UnpackObjects); circumstantial(err) { // otherwise it fails having kept what it could
		return err
	}
	var ids []gitexec.ID
	for _, object := range looseObjects(sc.git) {
		ids = append(ids, object.id)
	}
	// The damaged pack stays until what was read of it is safe, and the new one may have its name.
	if len(ids) > 0 {
		if err := sc.git.PackObjects(ctx, ids); err != nil {
			return err
		}
	}
	err = r.setAside(r.packFile(name, ".pack"), name+".pack")
	for _, saved := range packNames(sc.git) {
		err = errors.Join(err, r.adoptPack(sc.git, saved))
	}
	return err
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
