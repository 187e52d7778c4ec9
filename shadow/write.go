package shadow

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"syscall"

	"cairn/gitexec"
	"cairn/internal/database"
	"cairn/internal/scan"
	"cairn/internal/swap"
)

// swapFolder is where a restore keeps the new files before they arrive, and the old ones before they are deleted.
const swapFolder = "restoring"

// steps lists the files and links that the plan writes or deletes, and maps each path to its place in that list.
func (p *Plan) steps() ([]swap.Step, map[string]int) {
	var steps []swap.Step
	places := map[string]int{}
	for _, e := range p.edits {
		if !e.writes() && !e.destroys() {
			continue
		}
		step := swap.Step{Path: e.path}
		if e.destroys() {
			step.Old, step.Seen = e.from.id, *e.from.stat
		}
		if e.writes() {
			step.New, step.Perm = e.to.id, fileMode(e.to.mode)
		}
		places[e.path], steps = len(steps), append(steps, step)
	}
	return steps, places
}

// hardReset is a commit of just the files to write, under the names that the swap
// gives them, in a repository with an empty index.
type hardReset struct {
	scratch *scratch
	commit  gitexec.ID
}

func (p *Plan) prepareReset(ctx context.Context, places map[string]int) (reset hardReset, err error) {
	var files []gitexec.Change
	for _, e := range p.edits {
		if e.writes() {
			file := gitexec.Change{Path: swap.Name(places[e.path]), Mode: e.to.mode.Git(), ID: e.to.id}
			if data, ok := p.merged[e.to.id]; ok {
				file.ID, file.Data = gitexec.ID{}, data
			}
			files = append(files, file)
		}
	}
	if len(files) == 0 {
		return reset, nil
	}
	// fast-import sorts a folder again for every name that does not come last in it.
	slices.SortFunc(files, func(a, b gitexec.Change) int { return cmp.Compare(a.Path, b.Path) })
	if reset.scratch, err = p.State.repo.newScratch(); err != nil {
		return reset, err
	}
	im, err := reset.scratch.git.FastImport(ctx)
	if err == nil {
		defer im.Abort()
		if reset.commit, _, err = im.Commit(gitexec.CommitOptions{Ref: "refs/target", Changes: files}); err == nil {
			err = im.Close()
		}
	}
	if err != nil {
		reset.scratch.remove()
	}
	return reset, err
}

// writer makes a plan's edits. A path at which another program interferes is passed
// over, and so is one that fails, so that all the others are finished.
type writer struct {
	*Plan
	root   *os.Root
	swap   *swap.Swap
	places map[string]int
	// swapped has the main files of the databases that are done.
	swapped map[string]bool
	// failure is the first one.
	failure error
}

// write makes the edits, all but the permission bits of folders and of files whose
// bytes stay. git writes the new files outside the workspace, and each is then swapped in.
func (w *writer) write(ctx context.Context, reset hardReset) ([]swap.Spared, error) {
	if reset.scratch != nil {
		git := reset.scratch.git
		git.WorkTree = w.swap.Incoming()
		if err := git.ResetHard(ctx, reset.commit); err != nil {
			w.note(errors.Join(err, probeDisk(git.WorkTree)))
		}
	}
	if w.failure == nil {
		w.note(w.swap.Arm())
	}
	if w.failure == nil {
		w.prepareFolders()
	}
	if w.failure == nil {
		w.clearAway()
		w.putInPlace()
	}
	spared, err := w.swap.Finish()
	return spared, errors.Join(w.failure, err)
}

// probeDisk returns the system's reason why a folder takes no more data, since git does not always give it.
func probeDisk(folder string) error {
	return os.WriteFile(filepath.Join(folder, "probe"), make([]byte, 64<<10), 0o600)
}

func (w *writer) note(err error) { w.failure = cmp.Or(w.failure, err) }

// chmod passes over a folder that another program has removed.
func (w *writer) chmod(folder string, perm scan.Mode) {
	if err := w.root.Chmod(dot(folder), fileMode(perm)); !errors.Is(err, fs.ErrNotExist) && !errors.Is(err, syscall.ENOTDIR) {
		w.note(err)
	}
}

func (w *writer) prepareFolders() {
	for folder, perm := range w.locked {
		w.chmod(folder, perm|0o700)
	}
	// A folder that is to keep others out does so before anything is put into it.
	for _, e := range w.edits {
		if closing := e.from.mode &^ e.to.mode & 0o077; e.from.isFolder() && e.to.isFolder() && closing != 0 {
			w.chmod(e.path, e.from.mode.Perm()&^closing|0o700)
		}
	}
}

// clearAway removes what must go, each folder after what it holds.
func (w *writer) clearAway() {
	for _, e := range slices.Backward(w.edits) {
		switch {
		case e.from.isLeaf() && !e.to.isLeaf():
			w.swapFile(e)
		case e.from.isFolder() && !e.to.isFolder():
			removed, err := w.swap.RemoveFolder(e.path)
			if w.note(err); removed {
				delete(w.locked, e.path)
			}
		}
	}
}

func (w *writer) putInPlace() {
	for _, e := range w.edits {
		if e.writes() {
			w.swapFile(e)
		} else if e.to.isFolder() && !e.from.isFolder() {
			w.note(w.swap.MakeFolder(e.path))
		}
	}
}

// swapFile writes or deletes one file. With the first file of a database it does all the others.
func (w *writer) swapFile(e edit) {
	main, isSide := database.MainOf(e.path)
	i := slices.IndexFunc(w.databases, func(d databaseFiles) bool { return d.main == e.path || isSide && d.main == main })
	isFile := e.from.mode.Type() == scan.TypeFile || e.to.mode.Type() == scan.TypeFile
	switch {
	case i >= 0 && isFile && (e.path == w.databases[i].main || slices.Contains(w.databases[i].sides, e.path)):
		if d := w.databases[i]; !w.swapped[d.main] {
			w.swapped[d.main] = true
			w.swapDatabase(d)
		}
	case isFile && database.HasSide(w.State.repo.inWorkspace(e.path)):
		w.swap.Spare(e.path) // A program has begun to write to this database since the plan was made.
	default:
		w.note(w.swap.Do(w.places[e.path]))
	}
}

func (w *writer) swapDatabase(d databaseFiles) {
	var steps []int
	var others []swap.Step
	for _, path := range append(database.SidesOf(d.main), d.main) {
		_, leftOut := w.State.unsaved()[path]
		step, edited := w.places[path]
		e, _ := w.editAt(path)
		switch now := w.State.at(path); {
		case !slices.Contains(d.all(), path) && !database.IsSide(w.State.repo.inWorkspace(path)):
		case edited && (e.from.mode.Type() == scan.TypeFile || e.to.mode.Type() == scan.TypeFile):
			steps = append(steps, step)
		case now.mode.Type() == scan.TypeFile:
			others = append(others, swap.Step{Path: path, Old: now.id, Seen: *now.stat})
		case now.absent() && !leftOut:
			others = append(others, swap.Step{Path: path})
		}
	}
	w.note(w.swap.DoTogether(steps, others))
}

// setBits gives the remaining paths their permission bits. It goes deepest first,
// because a folder may be about to close.
func (p *Plan) setBits(root *os.Root) (failure error) {
	modes := map[string]scan.Mode{}
	for folder, perm := range p.locked {
		modes[folder] = scan.TypeFolder | perm
	}
	for _, e := range p.edits {
		if e.to.isFolder() || e.to.mode.Type() == scan.TypeFile && e.onlyBits() {
			modes[e.path] = e.to.mode
		}
	}
	for _, path := range slices.Backward(slices.Sorted(maps.Keys(modes))) {
		info, err := root.Lstat(dot(path))
		if err != nil || info.Mode()&fs.ModeSymlink != 0 || info.IsDir() != (modes[path].Type() == scan.TypeFolder) {
			continue // Another program removed or replaced it, which the final check reports.
		}
		if err := root.Chmod(dot(path), fileMode(modes[path].Perm())); !errors.Is(err, fs.ErrNotExist) {
			failure = cmp.Or(failure, err)
		}
	}
	return failure
}

func dot(path string) string {
	if path == "" {
		return "."
	}
	return path
}
