package shadow

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"cairn/gitexec"
	"cairn/internal/durable"
	"cairn/internal/scan"
	"cairn/nested"
)

// Refs lists the refs that keep snapshots.
func (r *Repo) Refs(ctx context.Context) ([]gitexec.Ref, error) {
	if _, err := os.Stat(r.git.Dir); errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	if err := r.ensure(ctx); err != nil {
		return nil, err
	}
	return r.git.Refs(ctx)
}

// SetRefs sets refs durably. A zero ID deletes its ref, and the next
// [Repo.Collect] then frees what only it kept.
func (r *Repo) SetRefs(ctx context.Context, refs []gitexec.Ref) error {
	if len(refs) == 0 {
		return nil
	}
	if err := errors.Join(r.ensure(ctx), r.clearRefLocks()); err != nil {
		return err
	}
	if err := r.git.UpdateRefs(ctx, refs); err != nil {
		return err
	}
	return r.packRefs(ctx)
}

// clearRefLocks removes the locks of a killed git, and the refs that hold no id, which git can neither read nor set.
func (r *Repo) clearRefLocks() error {
	return filepath.WalkDir(filepath.Join(r.git.Dir, "refs"), func(path string, e fs.DirEntry, err error) error {
		if err != nil || e.IsDir() {
			return err
		}
		text, err := os.ReadFile(path)
		if err != nil {
			return err
		}
		if id, _ := gitexec.ParseID(strings.TrimSpace(string(text))); id.IsZero() || strings.HasSuffix(path, ".lock") {
			return durable.Remove(path)
		}
		return nil
	})
}

func (r *Repo) packRefs(ctx context.Context) error {
	if err := errors.Join(r.ensure(ctx), r.clearRefLocks()); err != nil {
		return err
	}
	if err := r.git.PackRefs(ctx); err != nil {
		return err
	}
	return syncAll(filepath.Join(r.git.Dir, "packed-refs"), r.git.Dir)
}

// Usage returns the bytes that the snapshots take together. It needs no lock.
func (r *Repo) Usage(ctx context.Context, ids []gitexec.ID) (int64, error) {
	return r.git.DiskUsage(ctx, ids)
}

// PackedBytes returns the size of the packs without their indexes, which is what [Repo.Usage] counts a part of.
func (r *Repo) PackedBytes() (size int64) {
	packs, _, _, _ := r.listPacks() // what cannot be listed has no size
	for _, p := range packs {
		size += p.size
	}
	return size
}

// Collect deletes every object that no ref reaches, and whatever killed processes left.
func (r *Repo) Collect(ctx context.Context) error {
	r.Close()
	r.sweepScratch()
	if err := r.packRefs(ctx); err != nil {
		return err
	}
	c, err := r.loadCache(ctx)
	if err != nil {
		return err
	}
	// The cache may name objects that are about to go.
	if err := errors.Join(durable.Remove(r.cachePath()), durable.Remove(r.cachePath()+".new")); err != nil {
		return err
	}
	if err := r.git.Repack(ctx); err != nil {
		_, tidyErr := r.tidyPacks(ctx)
		return errors.Join(err, tidyErr)
	}
	if err := errors.Join(durable.Sync(r.git.PackDir()), r.git.Prune(ctx)); err != nil {
		return err
	}
	if c.packs, err = r.tidyPacks(ctx); err != nil || c.root == nil {
		return err
	}
	// A tree that is still there is reachable, and so is everything in it.
	if has, err := r.git.Has(ctx, []gitexec.ID{c.root.Tree}); err == nil && has[0] {
		r.writeCache(c)
	}
	return nil
}

// Inspect reads every object, and returns the names of the damaged files. With
// repair it sets them aside, keeps what can be read of them, and drops the stat
// cache, so that the next save stores again what the workspace still has.
func (r *Repo) Inspect(ctx context.Context, repair bool) (damaged []string, err error) {
	if damaged, err = r.inspectFrame(ctx, repair); err != nil || len(damaged) > 0 && !repair {
		return damaged, err
	}
	if repair {
		if err := errors.Join(durable.Remove(r.cachePath()), r.clearRefLocks()); err != nil {
			return nil, err
		}
	}
	packs, _, _, err := r.listPacks()
	for _, p := range packs {
		err = cmp.Or(err, r.checkReadable(p.name))
	}
	if err != nil {
		return nil, err
	}
	broken := make([]bool, len(packs))
	scan.Parallel(len(packs), func(i int) { broken[i] = r.git.VerifyPack(ctx, packs[i].name) != nil })
	if ctx.Err() != nil {
		return nil, context.Cause(ctx)
	}
	packs, _ = partition(packs, broken)
	for _, p := range packs {
		if damaged = append(damaged, p.name+".pack"); repair {
			err = errors.Join(err, r.salvage(ctx, p.name))
		}
	}
	for _, object := range looseObjects(r.git) {
		if !gitexec.SoundLooseObject(object.path, object.id) {
			if damaged = append(damaged, "object "+object.id.String()); repair {
				err = errors.Join(err, r.setAside(object.path, object.id.String()))
			}
		}
	}
	return damaged, err
}

// inspectFrame checks the files without which git cannot open the repository.
func (r *Repo) inspectFrame(ctx context.Context, repair bool) (damaged []string, err error) {
	if _, err = r.git.Refs(ctx); err == nil && r.whole() || ctx.Err() != nil {
		return nil, context.Cause(ctx)
	}
	aboutRefs := func(err error) bool {
		failure, ok := errors.AsType[*gitexec.Error](err)
		return ok && (strings.Contains(failure.Stderr, "packed-refs") || strings.Contains(failure.Stderr, "refs/")) &&
			!strings.Contains(failure.Stderr, "Permission denied")
	}
	if damaged = []string{filepath.Base(r.git.Dir)}; aboutRefs(err) {
		damaged = []string{"the list of refs"}
	}
	if !repair {
		return damaged, nil
	}
	if err = r.initialise(ctx); err == nil {
		_, err = r.git.Refs(ctx)
	}
	if aboutRefs(err) {
		if err = r.resetRefs(); err == nil {
			err = r.initialise(ctx)
		}
	}
	return damaged, err
}

// resetRefs sets aside refs that git cannot list. The caller sets them again from its own records.
func (r *Repo) resetRefs() error {
	aside, err := os.MkdirTemp(r.cfg.Store, "refs-")
	if err != nil {
		return err
	}
	for _, name := range []string{"packed-refs", "refs"} {
		if err := os.Rename(filepath.Join(r.git.Dir, name), filepath.Join(aside, name)); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	return errors.Join(os.Mkdir(filepath.Join(r.git.Dir, "refs"), 0o700), r.setAside(aside, filepath.Base(aside)))
}

// Incomplete returns those of the snapshots that lack an object. It needs no lock.
func (r *Repo) Incomplete(ctx context.Context, ids []gitexec.ID) ([]gitexec.ID, error) {
	_, err := r.git.DiskUsage(ctx, ids)
	if failure, ok := errors.AsType[*gitexec.Error](err); !ok || failure.Exit < 0 {
		return nil, err
	}
	if len(ids) == 1 {
		return []gitexec.ID{ids[0]}, nil
	}
	first, err := r.Incomplete(ctx, ids[:len(ids)/2])
	if err != nil {
		return nil, err
	}
	second, err := r.Incomplete(ctx, ids[len(ids)/2:])
	return append(first, second...), err
}

// LeftAside lists the folders whose .git is set aside although no journal says so.
func (s *State) LeftAside() []string {
	var folders []string
	eachLeftOut(s.root, func(path string, e *scan.Entry) {
		if folder := s.repo.inWorkspace(scan.Parent(path)); e.Name == nested.Disabled && nested.Aside(folder) {
			folders = append(folders, folder)
		}
	})
	return folders
}
