package history

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/bmatcuk/doublestar/v4"

	"cairn/internal/checkpoint"
	"cairn/internal/fault"
	"cairn/internal/names"
	"cairn/internal/outline"
	"cairn/internal/scan"
	"cairn/internal/steps"
	"cairn/internal/store"
	"cairn/ledger"
)

// FindRequest picks paths from the whole history. The zero request gives them all.
type FindRequest struct {
	// Glob is a pattern with *, ?, [...], {a,b} and **. A folder that matches stands for all that it holds.
	Glob string
	// Folder, if set, is the path of the workspace that Glob starts from. Otherwise Glob matches a name in any folder.
	Folder *string
	// Words keep only the paths that have each of them anywhere, in any case.
	Words Words
	// Deleted keeps only the files that are not in the workspace now.
	Deleted bool
	// Containing, if set, keeps only the files that had this exact text in some checkpoint.
	Containing *string
}

// Found is a path that some checkpoint holds.
type Found struct {
	checkpoint.Path
	// Last is the newest checkpoint that has the path, or that has the wanted text in it. The next three fields describe it.
	Last   ledger.CheckpointID `json:"last"`
	Number int                 `json:"number"`
	Task   ledger.TaskID       `json:"task"`
	Time   time.Time           `json:"time"`
	// Deleted is set if the workspace has no file at the path now.
	Deleted bool `json:"deleted"`
	// Command brings the file back from that checkpoint.
	Command string `json:"command"`
}

// Find delivers the paths that match, newest first, as it finds them. It looks at rewound checkpoints too.
func Find(ctx context.Context, s *store.Store, r FindRequest, deliver func(Found) error) error {
	if r.Containing != nil && *r.Containing == "" {
		return fault.Usage.Errorf("the text to look for is empty; give some after --containing, or leave that flag out")
	}
	return s.View(ctx, store.UseGit, func(t *store.Reader) error {
		only, err := t.ChosenTask()
		if err != nil {
			return err
		}
		h, err := steps.Load(t)
		if err != nil {
			return err
		}
		f := &finder{Reader: t, deliver: deliver, done: map[string]bool{}, deleted: map[string]bool{}}
		matches := r.matcherOn(t.Workspace.Names())
		list := h.Paths
		if r.Containing != nil {
			list = h.Versions
		}
		versionsIn := func(detours bool) []steps.Version {
			return list(func(path string) bool {
				return matches(path) && r.Words.AreIn(path) && (!r.Deleted || f.isDeleted(path))
			},
				func(s *outline.Step) bool {
					return (only == "" || s.Task == only) && !h.Unreadable[s] && s.Detour == detours
				})
		}
		// A checkpoint from a bisect in place has old files under a new time, so it is the answer only where no other is.
		versions := versionsIn(false)
		if slices.ContainsFunc(h.Steps, func(s *outline.Step) bool { return s.Detour }) {
			versions = append(versions, versionsIn(true)...)
		}
		if len(versions) == 0 && !doublestar.ValidatePattern(r.Glob) {
			return fault.Usage.Errorf("%q is neither a name in the history nor a valid pattern; close each [ and {, or put a backslash before it", r.Glob)
		}
		if r.Containing != nil {
			return f.search(versions, *r.Containing)
		}
		for _, v := range versions {
			if err := f.report(v); err != nil {
				return err
			}
		}
		return nil
	})
}

// matcherOn is [FindRequest.matcher] for any spelling that the disk takes for the same.
func (r FindRequest) matcherOn(disk *names.Disk) func(string) bool {
	exactly := r.matcher()
	if disk.Exact() {
		return exactly
	}
	r.Glob = disk.Fold(r.Glob)
	if r.Folder != nil {
		r.Folder = new(disk.Fold(*r.Folder))
	}
	folded := r.matcher()
	return func(path string) bool { return exactly(path) || folded(disk.Fold(path)) }
}

// matcher returns the test of a path against the glob. A name that is spelled exactly
// like the glob matches too, so that one such as "[id].tsx" needs no escapes.
func (r FindRequest) matcher() func(string) bool {
	if r.Folder != nil && *r.Folder != "" {
		matches := FindRequest{Glob: r.Glob, Folder: new("")}.matcher()
		return func(full string) bool {
			rest, beneath := strings.CutPrefix(full, *r.Folder+"/")
			return beneath && matches(rest) || r.Glob == "" && full == *r.Folder
		}
	}
	if r.Glob == "" {
		return func(string) bool { return true }
	}
	valid, verdicts := doublestar.ValidatePattern(r.Glob), map[string]bool{"": false}
	var matches func(string) bool
	matches = func(full string) bool {
		verdict, known := verdicts[full]
		if !known {
			subject := full
			if r.Folder == nil {
				subject = scan.Base(full)
			}
			verdict = subject == r.Glob || valid && doublestar.MatchUnvalidated(r.Glob, subject) || matches(scan.Parent(full))
			verdicts[full] = verdict
		}
		return verdict
	}
	return matches
}

type finder struct {
	*store.Reader
	deliver func(Found) error
	// done has the paths that were delivered, and deleted what is known about the workspace.
	done, deleted map[string]bool
}

func (f *finder) isDeleted(path string) bool {
	deleted, known := f.deleted[path]
	if !known {
		info, err := os.Lstat(f.OnDisk(path))
		deleted = errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR) || err == nil && info.IsDir()
		f.deleted[path] = deleted
	}
	return deleted
}

// report delivers a version's path, unless a newer version of it came before.
func (f *finder) report(v steps.Version) error {
	if f.done[v.Path] {
		return nil
	}
	f.done[v.Path] = true
	last := v.Last
	return f.deliver(Found{
		Path: checkpoint.PathOf(v.Path), Last: last.ID, Number: last.Number, Task: last.Task, Time: last.Time(), Deleted: f.isDeleted(v.Path),
		Command: "cairn restore " + f.NameToType(last.Base()) + " -- " + f.PathsToType([]string{v.Path}),
	})
}
