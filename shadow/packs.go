package shadow

import (
	"context"
	"errors"
	"slices"

	"cairn/internal/durable"
	"cairn/internal/gitstore"
)

// NeedsPacking reports whether [Repo.MergePacks] has work to do.
func (s *State) NeedsPacking() bool { return len(gitstore.Mergeable(s.stored.packs)) > 0 }

// MergePacks merges small packs into one, and drops no object. The caller must not hold
// the lock. The slow part runs without it, and MergePacks calls locked for the steps that
// need it.
func (r *Repo) MergePacks(ctx context.Context, locked func(do func() error) error) error {
	packs, err := r.disk.Packs()
	names := gitstore.Mergeable(packs)
	if err != nil || len(names) == 0 {
		return err
	}
	var sc *gitstore.Scratch
	if err := locked(func() (err error) {
		sc, err = r.disk.NewScratch()
		return err
	}); err != nil {
		return err
	}
	defer sc.Remove()
	merged, err := sc.Git.MergePacks(ctx, names, sc.Git.PackDir())
	if err != nil {
		return err
	}
	return locked(func() error {
		now, err := r.disk.Packs()
		if err != nil || slices.ContainsFunc(packs, func(p gitstore.Pack) bool { return !slices.Contains(now, p) }) {
			return err // The packs changed meanwhile. The merged pack could bring back what gc has purged.
		}
		if err := r.disk.AdoptPack(sc.Git, merged); err != nil {
			return err
		}
		names = slices.DeleteFunc(names, func(name string) bool { return name == merged })
		return errors.Join(r.retire(ctx, names), r.disk.PackRefs(ctx))
	})
}

// retire deletes packs whose objects are all in another pack. It takes them out of the
// stat cache first, because the next scan would otherwise take their absence for damage.
func (r *Repo) retire(ctx context.Context, names []string) error {
	c, err := r.repairAndLoadCache(ctx)
	if err != nil {
		return err
	}
	if c.root != nil {
		c.packs = slices.DeleteFunc(c.packs, func(p gitstore.Pack) bool { return slices.Contains(names, p.Name) })
		if err := durable.Remove(r.cachePath()); err != nil {
			return err
		}
		r.writeCache(c)
	}
	return r.disk.RemovePacks(names)
}
