package shadow

import (
	"context"
	"errors"

	"cairn/gitexec"
	"cairn/internal/durable"
)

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
