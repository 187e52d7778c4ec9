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
