package gitstore

import (
	"cmp"
	"context"
	"errors"
	"path/filepath"
	"strings"

	"cairn/gitexec"
	"cairn/internal/scan"
)

// Check reads every object, and returns the names of the damaged files. It changes nothing.
func (r *Repo) Check(ctx context.Context) (damaged []string, err error) {
	damaged, err = r.inspectFrame(ctx, false)
	if err != nil || len(damaged) > 0 {
		return damaged, err
	}
	return r.inspectObjects(ctx, false)
}

// Repair is [Repo.Check], but it also quarantines the damaged files and keeps what can
// be read of them. It calls dropCache first, since a cache may name objects that are lost.
func (r *Repo) Repair(ctx context.Context, dropCache func() error) (damaged []string, err error) {
	damaged, err = r.inspectFrame(ctx, true)
	if err != nil {
		return damaged, err
	}
	if err := errors.Join(dropCache(), r.clearRefLocks()); err != nil {
		return nil, err
	}
	objects, err := r.inspectObjects(ctx, true)
	return append(damaged, objects...), err
}

// inspectObjects returns the damaged packs and loose objects. With repair it also quarantines them.
func (r *Repo) inspectObjects(ctx context.Context, repair bool) (damaged []string, err error) {
	packs, _, _, err := r.listPacks()
	for _, p := range packs {
		err = cmp.Or(err, r.checkReadable(p.Name))
	}
	if err != nil {
		return nil, err
	}
	broken := make([]bool, len(packs))
	scan.Parallel(len(packs), func(i int) { broken[i] = r.git.VerifyPack(ctx, packs[i].Name) != nil })
	if ctx.Err() != nil {
		return nil, context.Cause(ctx)
	}
	for i, p := range packs {
		if !broken[i] {
			continue
		}
		damaged = append(damaged, p.Name+".pack")
		if repair {
			err = errors.Join(err, r.salvage(ctx, p.Name))
		}
	}
	for _, object := range looseObjects(r.git) {
		if !gitexec.SoundLooseObject(object.path, object.id) {
			damaged = append(damaged, "object "+object.id.String())
			if repair {
				err = errors.Join(err, r.quarantine(object.path, object.id.String()))
			}
		}
	}
	return damaged, err
}

// inspectFrame checks the files without which git cannot open the repository. With repair
// it also writes them again.
func (r *Repo) inspectFrame(ctx context.Context, repair bool) (damaged []string, err error) {
	_, err = r.git.Refs(ctx)
	if err == nil && r.hasOwnFiles() || ctx.Err() != nil {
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
