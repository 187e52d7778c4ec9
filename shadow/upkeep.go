package shadow

import (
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

// Refs lists the refs that keep snapshots. It needs no lock.
func (r *Repo) Refs(ctx context.Context) ([]gitexec.Ref, error) {
	if !r.whole() {
		return nil, nil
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

// clearRefLocks removes the locks of a killed git, and the empty refs that a power cut leaves.
func (r *Repo) clearRefLocks() error {
	return filepath.WalkDir(filepath.Join(r.git.Dir, "refs"), func(path string, e fs.DirEntry, err error) error {
		if err != nil || e.IsDir() {
			return err
		}
		if info, err := e.Info(); err == nil && info.Size() == 0 || strings.HasSuffix(path, ".lock") {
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
	if repair {
		if err := errors.Join(r.initialise(ctx), durable.Remove(r.cachePath()), r.clearRefLocks()); err != nil {
			return nil, err
		}
	} else if !r.whole() {
		return []string{filepath.Base(r.git.Dir)}, nil
	}
	packs, _, _, err := r.listPacks()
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
	if _, refsErr := r.git.Refs(ctx); refsErr != nil && ctx.Err() == nil {
		if damaged = append(damaged, "packed-refs"); repair {
			err = errors.Join(err, r.resetRefs())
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
