package shadow

import (
	"cmp"
	"context"
	"errors"
	"path/filepath"
	"strings"

	"cairn/gitexec"
	"cairn/internal/durable"
	"cairn/internal/scan"
	"cairn/nested"
)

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
		damaged = append(damaged, p.name+".pack")
		if repair {
			err = errors.Join(err, r.salvage(ctx, p.name))
		}
	}
	for _, object := range looseObjects(r.git) {
		if !gitexec.SoundLooseObject(object.path, object.id) {
			damaged = append(damaged, "object "+object.id.String())
			if repair {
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
	damaged = []string{filepath.Base(r.git.Dir)}
	if aboutRefs(err) {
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
