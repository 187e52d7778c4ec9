package shadow

import (
	"errors"
	"slices"
	"strings"
	"sync"

	"cairn/gitexec"
	"cairn/internal/scan"
)

// Tracked implements [scan.Rules].
func (j *judge) Tracked(repo, path string) (bool, error) {
	j.mu.Lock()
	list := j.tracked[repo]
	if list == nil {
		list = sync.OnceValues(func() ([]string, error) {
			dir := j.repo.inWorkspace(repo)
			files, err := gitexec.Project{Git: j.repo.cfg.Git, Dir: dir}.LsFiles(j.ctx)
			if failure, ok := errors.AsType[*gitexec.Error](err); ok {
				cause, _, _ := strings.Cut(failure.Stderr, "\n")
				j.repo.warnf("git cannot list what %s tracks (%s), so files there that an ignore rule matches may be left out", dir, cause)
			}
			return files, err
		})
		j.tracked[repo] = list
	}
	j.mu.Unlock()
	files, err := list()
	if repo != "" {
		path = path[len(repo)+1:]
	}
	if _, found := slices.BinarySearch(files, path); found {
		return true, err
	}
	i, _ := slices.BinarySearch(files, path+"/")
	return i < len(files) && scan.Within(files[i], path), err
}
