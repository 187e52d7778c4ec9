package shadow

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"cairn/gitexec"
	"cairn/internal/durable"
)

// pack is a pack with the metadata that any damage to it, short of a failing disk, would change.
type pack struct {
	name string
	size int64
	// stamp sums up the times of the pack and its index, and the index's size.
	stamp int64
}

func (p pack) String() string { return fmt.Sprint(p.name, " ", p.size, " ", p.stamp) }

func parsePack(line string) (p pack) {
	_, _ = fmt.Sscan(line, &p.name, &p.size, &p.stamp) // what is unreadable matches no pack
	return p
}

func (r *Repo) packFile(name, extension string) string {
	return filepath.Join(r.git.PackDir(), name+extension)
}

// listPacks returns the packs, the names of packs without an index, and the other files beside them.
func (r *Repo) listPacks() (packs []pack, unindexed, litter []string, err error) {
	entries, err := os.ReadDir(r.git.PackDir())
	if err != nil {
		return nil, nil, nil, err
	}
	files := map[string]os.DirEntry{}
	for _, e := range entries {
		files[e.Name()] = e
	}
	for _, e := range entries {
		extension := filepath.Ext(e.Name())
		name := strings.TrimSuffix(e.Name(), extension)
		switch index := files[name+".idx"]; {
		case !strings.HasPrefix(name, "pack-") || files[name+".pack"] == nil || extension == ".keep":
			if e.Name() != "multi-pack-index" {
				litter = append(litter, e.Name())
			}
		case extension != ".pack":
		case index == nil:
			unindexed = append(unindexed, name)
		default:
			a, packErr := e.Info()
			b, indexErr := index.Info()
			if packErr == nil && indexErr == nil {
				packs = append(packs, pack{name, a.Size(), a.ModTime().UnixNano() + b.ModTime().UnixNano() + b.Size()})
			}
		}
	}
	return packs, unindexed, litter, nil
}

// tidyPacks returns the packs, after clearing away what a killed git left among them.
func (r *Repo) tidyPacks(ctx context.Context) ([]pack, error) {
	if err := r.absorbLoose(ctx); err != nil {
		return nil, err
	}
	packs, unindexed, litter, err := r.listPacks()
	for _, name := range litter {
		err = errors.Join(err, os.RemoveAll(filepath.Join(r.git.PackDir(), name)))
	}
	if err != nil || len(unindexed) == 0 {
		return packs, err
	}
	for _, name := range unindexed {
		if err := r.salvage(ctx, name); err != nil {
			return nil, err
		}
	}
	packs, _, _, err = r.listPacks()
	return packs, err
}

// Every save adds a pack. Small ones are merged once there are this many.
const (
	smallPack     = 16 << 20
	maxSmallPacks = 32
)

// NeedsPacking reports whether [Repo.MergePacks] has work to do.
func (s *State) NeedsPacking() bool { return len(mergeable(s.stored.packs)) > 0 }

// mergeable picks the packs to merge. One that is twice as large as all smaller
// ones together is left, so that no byte is rewritten often.
func mergeable(packs []pack) []string {
	small := slices.DeleteFunc(slices.Clone(packs), func(p pack) bool { return p.size >= smallPack })
	if len(small) <= maxSmallPacks {
		return nil
	}
	slices.SortFunc(small, func(a, b pack) int { return cmp.Compare(a.size, b.size) })
	var names []string
	var sum int64
	for i, p := range small {
		if i >= maxSmallPacks/2 && p.size > 2*sum {
			break
		}
		names, sum = append(names, p.name), sum+p.size
	}
	return names
}

// MergePacks merges small packs and drops no object. The caller does not hold
// the lock: the slow part runs without it, and the rest inside locked.
func (r *Repo) MergePacks(ctx context.Context, locked func(do func() error) error) error {
	packs, _, _, err := r.listPacks()
	names := mergeable(packs)
	if err != nil || len(names) == 0 {
		return err
	}
	var sc *scratch
	if err := locked(func() (err error) { sc, err = r.newScratch(); return err }); err != nil {
		return err
	}
	defer sc.remove()
	merged, err := sc.git.MergePacks(ctx, names, sc.git.PackDir())
	if err != nil {
		return err
	}
	return locked(func() error {
		now, _, _, err := r.listPacks()
		if err != nil || slices.ContainsFunc(packs, func(p pack) bool { return !slices.Contains(now, p) }) {
			return err // gc came between, and what it purged must not come back
		}
		if err := r.adoptPack(sc.git, merged); err != nil {
			return err
		}
		names = slices.DeleteFunc(names, func(name string) bool { return name == merged })
		return errors.Join(r.retire(ctx, names), r.packRefs(ctx))
	})
}

// adoptPack moves a pack into the repository.
func (r *Repo) adoptPack(from gitexec.Repo, name string) error {
	// A pack is named after its bytes, so one of this name is either the same or damaged.
	if r.packEndsWell(name) {
		return nil
	}
	for _, extension := range []string{".pack", ".idx"} {
		if err := os.Rename(filepath.Join(from.PackDir(), name+extension), r.packFile(name, extension)); err != nil {
			return err
		}
	}
	return durable.Sync(r.git.PackDir())
}

// retire deletes packs whose objects another pack has. The cache hears of it first, or it would suspect damage.
func (r *Repo) retire(ctx context.Context, names []string) error {
	c, err := r.loadCache(ctx)
	if err != nil {
		return err
	}
	if c.root != nil {
		c.packs = slices.DeleteFunc(c.packs, func(p pack) bool { return slices.Contains(names, p.name) })
		if err := durable.Remove(r.cachePath()); err != nil {
			return err
		}
		r.writeCache(c)
	}
	for _, name := range names {
		if err := errors.Join(durable.Remove(r.packFile(name, ".pack")), durable.Remove(r.packFile(name, ".idx"))); err != nil {
			return err
		}
	}
	return nil
}
