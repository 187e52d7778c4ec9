package shadow

import (
	"context"
	"slices"

	"cairn/gitexec"
	"cairn/internal/scan"
)

// largeFile is a changed file that git would need too much memory to write a binary patch for.
type largeFile struct {
	path     string
	from, to gitexec.Version
}

// largeFiles picks those among the edits. One that only moved is left to git, which then reads none of it.
func largeFiles(ctx context.Context, repo gitexec.Repo, edits []edit) ([]largeFile, error) {
	sizes, came, went := map[gitexec.ID]int64{}, map[gitexec.ID]bool{}, map[gitexec.ID]bool{}
	var unknown []gitexec.ID
	var files []edit
	for _, e := range edits {
		// A path that is a folder on one side cannot be left out of git's patch without its files.
		if e.from.isFolder() || e.to.isFolder() || e.from.sameBytes(e.to) {
			continue
		}
		files = append(files, e)
		came[e.to.id], went[e.from.id] = came[e.to.id] || e.from.absent(), went[e.from.id] || e.to.absent()
		for _, n := range []node{e.from, e.to} {
			if n.stat != nil && n.mode != scan.TypeLink {
				sizes[n.id] = n.stat.Size
			} else if !n.absent() {
				unknown = append(unknown, n.id)
			}
		}
	}
	if len(unknown) > 0 {
		found, err := repo.Sizes(ctx, unknown)
		if err != nil {
			return nil, err
		}
		for i, id := range unknown {
			sizes[id] = found[i]
		}
	}
	files = slices.DeleteFunc(files, func(e edit) bool {
		moved := e.from.absent() && went[e.to.id] || e.to.absent() && came[e.from.id]
		return moved || max(sizes[e.from.id], sizes[e.to.id]) <= gitexec.LargeSize
	})
	version := func(n node) gitexec.Version {
		if n.absent() {
			return gitexec.Version{}
		}
		return gitexec.Version{Mode: n.mode.Git(), ID: n.id, Size: sizes[n.id]}
	}
	var large []largeFile
	for _, e := range files {
		large = append(large, largeFile{e.path, version(e.from), version(e.to)})
	}
	return large, nil
}
