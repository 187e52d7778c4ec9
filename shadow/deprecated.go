package shadow

import (
	"context"

	"cairn/gitexec"
	"cairn/internal/scan"
)

// Scan finds what the workspace holds now.
//
// Deprecated: Use [Repo.RepairAndScan], whose name says that it may write to the store.
func (r *Repo) Scan(ctx context.Context, o ScanOptions) (*State, error) {
	return r.RepairAndScan(ctx, o)
}

// SavedAs reports whether the snapshot holds exactly the state, and lacks no object.
//
// Deprecated: Use [State.Reuse], whose name says that it writes to the store. To ask
// without writing, compare [State.Content] and call [Repo.Incomplete].
func (s *State) SavedAs(ctx context.Context, snapshot Snapshot) (bool, error) {
	return s.Reuse(ctx, snapshot)
}

// Refs lists the refs that keep snapshots.
//
// Deprecated: Use [Repo.RepairAndListRefs], whose name says that it may write to the store.
func (r *Repo) Refs(ctx context.Context) ([]gitexec.Ref, error) { return r.RepairAndListRefs(ctx) }

// Inspect returns the names of the store's damaged files, and with repair also repairs the store.
//
// Deprecated: Use [Repo.Check], which changes nothing, or [Repo.Repair].
func (r *Repo) Inspect(ctx context.Context, repair bool) (damaged []string, err error) {
	if repair {
		return r.Repair(ctx)
	}
	return r.Check(ctx)
}

// FolderDigest returns a number for one folder's path. The digest of a set of
// folders is the sum of these numbers.
//
// Deprecated: It is a detail of how cairn talks to its own watcher.
func FolderDigest(path string) uint64 { return scan.FolderDigest(path) }
