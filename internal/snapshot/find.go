package snapshot

import (
	"context"
	"maps"
	"slices"

	"cairn/gitexec"
	"cairn/internal/scan"
)

// FindFiles returns, sorted, the path of each file in any of the snapshots whose
// name matches. Links do not count as files.
func (r *Reader) FindFiles(ctx context.Context, snapshots []gitexec.ID, matches func(name string) bool) ([]string, error) {
	finder := fileFinder{reader: r, matches: matches, verdicts: map[string]bool{}, beneath: map[gitexec.ID][]string{emptyTree(): nil}}
	found := map[string]bool{}
	for _, id := range snapshots {
		commit, err := r.ReadCommit(ctx, id)
		if err != nil {
			return nil, err
		}
		paths, err := finder.search(ctx, commit.Tree, "")
		if err != nil {
			return nil, err
		}
		for _, path := range paths {
			found[path] = true
		}
	}
	return slices.Sorted(maps.Keys(found)), nil
}

// fileFinder reads each distinct tree once and judges each distinct name once,
// since the snapshots of a task share nearly all of both.
type fileFinder struct {
	reader   *Reader
	matches  func(name string) bool
	verdicts map[string]bool
	// beneath has the matches in each tree that was read, relative to that tree.
	beneath map[gitexec.ID][]string
}

// search returns the matches in a tree. path is used only to describe damage.
func (f fileFinder) search(ctx context.Context, tree gitexec.ID, path string) ([]string, error) {
	found, read := f.beneath[tree]
	if read {
		return found, nil
	}
	entries, err := f.reader.ReadTree(ctx, tree, path)
	if err != nil {
		return nil, err
	}
	for _, e := range entries {
		if e.Mode == gitexec.ModeTree {
			inside, err := f.search(ctx, e.ID, scan.Join(path, e.Name))
			if err != nil {
				return nil, err
			}
			for _, rest := range inside {
				found = append(found, e.Name+"/"+rest)
			}
		} else if e.Mode != gitexec.ModeLink && f.judge(e.Name) {
			found = append(found, e.Name)
		}
	}
	f.beneath[tree] = found
	return found, nil
}

func (f fileFinder) judge(name string) bool {
	verdict, known := f.verdicts[name]
	if !known {
		verdict = f.matches(name)
		f.verdicts[name] = verdict
	}
	return verdict
}
