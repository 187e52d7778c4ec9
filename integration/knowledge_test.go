package integration

import (
	"path/filepath"
	"strings"
	"sync"
	"testing"
)

const candidatesFolder = ".ai/repo/knowledge/candidates"

// candidateFiles lists all that is in the folder of candidates.
func (w *world) candidateFiles() []string {
	paths, err := filepath.Glob(w.path(candidatesFolder + "/*"))
	w.is.NoErr(err)
	return paths
}

func TestDeriversAtOnceLeaveOneCopy(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.ok("decision", "add", "once")
	var results [4]result
	var group sync.WaitGroup
	for i := range results {
		group.Go(func() { results[i] = w.try("knowledge", "derive") })
	}
	group.Wait()
	written := 0
	for _, r := range results {
		w.is.Equal(r.code, 0)
		written += strings.Count(r.stdout, "written 1")
	}
	w.is.Equal(written, 1)
	w.is.Equal(len(w.candidateFiles()), 1)
}

func TestAnEpisodeClosesEvenIfItsRecordsCannotBeWritten(t *testing.T) {
	t.Parallel()
	w := newWorld(t).unprivileged()
	w.sh(`cairn decision add kept; mkdir -p ` + candidatesFolder + `; chmod 555 ` + candidatesFolder)
	w.contains(w.exits(6, "knowledge", "derive").stderr, "permission denied", "candidates")
	w.contains(w.exits(0, "episode", "close").stderr, "permission denied", "cairn knowledge derive")
	w.contains(w.ok("history"), "knowledge.failed", "session.closed")
	w.contains(w.sh(`chmod 755 `+candidatesFolder+`; cairn knowledge derive`), "written 1")
}
