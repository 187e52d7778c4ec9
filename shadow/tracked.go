package shadow

import (
	"context"
	"errors"
	"slices"
	"strings"
	"sync"

	"cairn/gitexec"
	"cairn/internal/dotgit"
	"cairn/internal/scan"
)

// Tracked implements [scan.Rules].
func (j *judge) Tracked(repo, path string) (bool, error) {
	j.mu.Lock()
	list := j.tracked[repo]
	if list == nil {
		list = sync.OnceValues(func() ([]string, error) { return j.repo.trackedFiles(j.ctx, repo) })
		j.tracked[repo] = list
	}
	j.mu.Unlock()
	files, err := list()
	if repo != "" {
		path = path[len(repo)+1:]
	}
	// A list that broke off with an error is still right about the files that it has.
	if _, found := slices.BinarySearch(files, path); found {
		return true, nil
	}
	if i, _ := slices.BinarySearch(files, path+"/"); i < len(files) && scan.Within(files[i], path) {
		return true, nil
	}
	return false, err
}

// trackedFiles lists what the repository of a folder tracks beneath it, relative
// to that folder and in byte order. It warns if git fails.
func (r *Repo) trackedFiles(ctx context.Context, folder string) ([]string, error) {
	dir, prefix := r.inWorkspace(folder), ""
	// The setting core.worktree may have put the repository's files in a subfolder.
	if repo, ok := dotgit.At(dir); ok {
		top := repo.WorkTree()
		if names, _ := namesDownTo(dir, top); len(names) > 0 {
			dir, prefix = top, strings.Join(names, "/")+"/"
		}
	}
	files, err := gitexec.Project{Git: r.cfg.Git, Dir: dir}.LsFiles(ctx)
	if err != nil && ctx.Err() == nil {
		cause := err.Error()
		if failure, ok := errors.AsType[*gitexec.Error](err); ok && failure.Stderr != "" {
			cause, _, _ = strings.Cut(failure.Stderr, "\n")
		}
		r.warnf("git cannot list what %s tracks (%s), so files there that an ignore rule matches may be left out", dir, cause)
	}
	for i := range files {
		files[i] = prefix + files[i]
	}
	return files, err
}
