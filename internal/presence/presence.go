// Package presence finds out whether another process is at work in or around a
// nested repository, and could therefore be disturbed by a rename of its .git.
//
// The answer comes from each process's current folder, name and state. It is true
// for a moment only, so the caller looks both before and after it acts.
package presence

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
)

// Site names the folders to watch over. They are absolute and have no symlinks.
type Site struct {
	// Repositories are the top folders of the repositories that the caller will ask about.
	Repositories []string
	// Workspace holds them. It may be empty.
	Workspace string
	// Enclosing are the top folders of the repositories around them, which may lie
	// above the workspace. git changes to the top folder before it starts its work.
	Enclosing []string
}

// Lookout remembers whom its looks have found. The calling process never counts,
// and neither do the processes that it started.
type Lookout struct {
	site  Site
	table table
	// inside gives the reason for each repository in which a process was found.
	inside map[string]string
	// everywhere is a reason that holds for all the repositories.
	everywhere string
}

// NewLookout returns a lookout that has not looked yet.
func NewLookout(site Site) *Lookout { return &Lookout{site: site, inside: map[string]string{}} }

// Busy says why the repository should be left as it is, or returns "" if no look
// has found a reason. A look that failed is a reason too.
func (l *Lookout) Busy(repository string) string {
	if reason, found := l.inside[repository]; found {
		return reason
	}
	return l.everywhere
}

// settled reports whether every repository is busy, so that looking further would change nothing.
func (l *Lookout) settled() bool {
	return l.everywhere != "" || len(l.inside) == len(l.site.Repositories)
}

// process is what is known about another process.
type process struct {
	id   int
	name string
	// folder is its current folder, or "" if the system will not tell, as for another user's process.
	folder string
	// running is true if it computes, waits for a processor or waits for the disk.
	running bool
}

func (p process) String() string { return fmt.Sprintf("%s (process %d)", p.name, p.id) }

func isGit(name string) bool { return name == "git" || strings.HasPrefix(name, "git-") }

// concerns reports whether a process with that current folder needs a closer look.
func (s Site) concerns(folder string) bool {
	return within(folder, s.Workspace) || slices.Contains(s.Enclosing, folder) ||
		slices.ContainsFunc(s.Repositories, func(repository string) bool { return within(folder, repository) })
}

// note records what the process means for each repository.
func (l *Lookout) note(p process) {
	// Even a shell that sleeps counts here, because it may start git at any moment.
	for _, repository := range l.site.Repositories {
		if within(p.folder, repository) {
			l.inside[repository] = fmt.Sprintf("%s has its current folder there", p)
		}
	}
	switch git := isGit(p.name); {
	case git && p.folder == "":
		// Only git counts among hidden processes, since every system has daemons that are hidden.
		l.everywhere = fmt.Sprintf("%s is at work, and cairn may not see where", p)
	case git && l.site.concerns(p.folder), p.running && within(p.folder, l.site.Workspace):
		l.everywhere = fmt.Sprintf("%s is at work in %s", p, p.folder)
	}
}

func within(path, folder string) bool {
	rest, ok := strings.CutPrefix(path, folder)
	return ok && folder != "" && (rest == "" || rest[0] == filepath.Separator)
}
