package bisect

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"cairn/internal/checkpoint"
	"cairn/internal/gitstore"
	"cairn/internal/outline"
	"cairn/internal/process"
	"cairn/internal/scan"
	"cairn/internal/store"
	"cairn/internal/workcopy"
	"cairn/internal/workspace"
	"cairn/shadow"
)

// inCopy runs the command in a copy of the workspace, which lies in a scratch folder of the store.
type inCopy struct {
	*store.Reader
	scratch *gitstore.Scratch
	copy    *workcopy.Copy
	// leftOut are the paths that the copy takes from the workspace, and without those that it need not.
	leftOut, without []string
	// last is the checkpoint that the copy has now, or nil at the start.
	last *outline.Step
	// start is the folder to run in. program is the command's program if the workspace has it, or else "". Both are relative to the workspace.
	start, program string
}

// newCopy makes the copy, and puts into it what the workspace has now and checkpoints leave out.
func newCopy(t *store.Reader, s *store.Store, r Request) (_ *inCopy, err error) {
	leftOut, err := leftOutPaths(t.Ctx, s)
	if err != nil {
		return nil, err
	}
	for _, path := range r.Without {
		related := func(gap string) bool { return scan.Within(path, gap) || scan.Within(gap, path) }
		if !slices.ContainsFunc(leftOut, related) {
			t.Warnf("--without has no effect for %q, because nothing there is left out; the copy always has a checkpoint's own files", path)
		}
	}
	c := &inCopy{Reader: t, leftOut: leftOut, without: r.Without, start: startFolder(t)}
	c.program = c.programIn(r.Command[0])
	if c.scratch, err = t.NewScratch(); err != nil {
		return nil, err
	}
	// The copy keeps the workspace's name, which some build tools go by.
	c.copy, err = workcopy.New(filepath.Join(c.scratch.Git.Dir, "copy", filepath.Base(t.Workspace.Root)), t.Workspace.Root)
	if err == nil {
		progress := func(files int) { t.Options.Notify.Progress("Copying left-out files", 0, files) }
		err = c.copy.Borrow(t.Ctx, leftOut, workcopy.BorrowOptions{Without: r.Without, Progress: progress, Warn: t.Warn})
	}
	if err != nil {
		c.remove()
		return nil, fmt.Errorf("cannot copy the left-out files (--without PATH passes over one, and --in-place needs no copy): %w", err)
	}
	return c, nil
}

// leftOutPaths lists what a command may need and no checkpoint holds, such as node_modules. It takes the lock for one scan.
func leftOutPaths(ctx context.Context, s *store.Store) (paths []string, err error) {
	err = s.Update(ctx, store.UseGit, func(t *store.Tx) error {
		state, err := checkpoint.Scan(t, shadow.ScanOptions{LeaveExcess: true})
		if err != nil {
			return err
		}
		for _, gap := range state.Gaps() {
			if gap.Kind != shadow.GapRepository && gap.Kind != shadow.GapWorktree {
				paths = append(paths, gap.Path)
			}
		}
		return nil
	})
	return paths, err
}

// startFolder returns the current folder as a path of the workspace. From outside the workspace, it is the root.
func startFolder(t *store.Reader) string {
	here, _ := workspace.Resolve(t.Options.Dir)
	if folder, inside := t.Workspace.Relative(here); inside {
		return folder
	}
	return ""
}

// programIn returns the path of the workspace that a command's first word names, or "" if it names none.
func (c *inCopy) programIn(word string) string {
	if !isPath(word) {
		return "" // It is looked up on PATH.
	}
	if path, inside := c.Workspace.Relative(c.absolute(word)); inside {
		return path
	}
	return ""
}

func isPath(word string) bool { return strings.ContainsAny(word, "/"+string(filepath.Separator)) }

func (c *inCopy) absolute(path string) string {
	if filepath.IsAbs(path) {
		return filepath.Clean(path)
	}
	return filepath.Join(c.OnDisk(c.start), path)
}

func (c *inCopy) checkOut(ctx context.Context, s *outline.Step) error {
	if err := awaitNewFileTimes(c.Reader, c.copy.Dir, c.last, s); err != nil {
		return err
	}
	snap, err := c.Snapshots().Load(ctx, store.ObjectID(s.ID))
	if err != nil {
		return err
	}
	c.last = s
	before := c.copy.Placed()
	if err := c.copy.Update(ctx, c.Snapshots(), snap, s.Foreign); err != nil {
		return err
	}
	// The last checkpoint may have had its own version of something that is left out now. If this one has none, today's comes back.
	if err := c.copy.Borrow(ctx, c.copy.Vacant(c.displaced(before)), workcopy.BorrowOptions{Without: c.without, Warn: c.Warn}); err != nil {
		return err
	}
	// A test script is often newer than the checkpoints that it is to test.
	if c.program != "" && !store.Exists(c.copy.Path(c.program)) && store.Exists(c.OnDisk(c.program)) {
		if err := c.copy.Borrow(ctx, []string{c.program}, workcopy.BorrowOptions{Warn: c.Warn}); err != nil {
			return err
		}
	}
	return c.copy.MakeFolders(c.start)
}

// displaced returns what is left out now, and at or beneath a path that a checkpoint had.
func (c *inCopy) displaced(placed []string) []string {
	leftOut, had := scan.SetOf(c.leftOut), scan.SetOf(placed)
	return slices.Concat(
		slices.DeleteFunc(slices.Clone(placed), func(path string) bool { return !scan.Covers(leftOut, path) }),
		slices.DeleteFunc(slices.Clone(c.leftOut), func(path string) bool { return !scan.Covers(had, path) }))
}

func (c *inCopy) command(argv []string) process.Command {
	argv = slices.Clone(argv)
	if c.program != "" {
		argv[0] = c.copy.Path(c.program)
	} else if isPath(argv[0]) {
		argv[0] = c.absolute(argv[0]) // From the copy, a path such as ../check.sh would lead elsewhere.
	}
	// The copy has no .git. The ceiling keeps git from taking a repository above it for the project's.
	return process.Command{Argv: argv, Dir: c.copy.Path(c.start), Env: []string{"GIT_CEILING_DIRECTORIES=" + filepath.Dir(c.copy.Dir)}}
}

func (c *inCopy) leave(context.Context, *Result) error {
	c.remove()
	return nil
}

func (c *inCopy) remove() {
	c.copy.Close()
	c.scratch.Remove()
}
