package shadow

import (
	"context"

	"cairn/gitexec"
)

// RepairAndListRefs lists the refs that keep snapshots. If the repository exists, it
// first removes the locks that a killed git left, and writes again any of the
// repository's own files that is missing, since git could not open it otherwise.
func (r *Repo) RepairAndListRefs(ctx context.Context) ([]gitexec.Ref, error) {
	return r.disk.RepairAndListRefs(ctx)
}

// SetRefs sets refs, and returns once they are on disk. A zero ID deletes its ref, and
// the next [Repo.Collect] then frees the objects that only this ref kept.
func (r *Repo) SetRefs(ctx context.Context, refs []gitexec.Ref) error {
	return r.disk.SetRefs(ctx, refs)
}

// HasRef reports whether a ref exists. A ref can exist without a ledger line: a save may
// have been killed between the two, or the ledger may have lost its end. HasRef starts
// no process, because every save calls it.
func (r *Repo) HasRef(ref string) bool { return r.disk.HasRef(ref) }
