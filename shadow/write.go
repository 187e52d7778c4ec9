package shadow

import (
	"context"
	"errors"
	"io/fs"
	"maps"
	"os"
	"slices"

	"cairn/gitexec"
	"cairn/internal/scan"
)

// hardReset is a commit of just the files to write, in a repository with an
// empty index. A reset to it writes those, and can neither touch nor delete another.
type hardReset struct {
	scratch *scratch
	commit  gitexec.ID
}

func (p *Plan) prepareReset(ctx context.Context) (reset hardReset, err error) {
	var files []gitexec.Change
	for _, e := range p.edits {
		if e.writes() {
			file := gitexec.Change{Path: e.path, Mode: e.to.mode.Git(), ID: e.to.id}
			if data, ok := p.merged[e.to.id]; ok {
				file.ID, file.Data = gitexec.ID{}, data
			}
			files = append(files, file)
		}
	}
	if len(files) == 0 {
		return reset, nil
	}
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

// write makes the edits, all but their permission bits. Deletions and folders
// are cairn's work, because git would also remove folders that should stay, and
// whatever is in them.
func (p *Plan) write(ctx context.Context, root *os.Root, reset hardReset) error {
	for folder, perm := range p.locked {
		if err := root.Chmod(dot(folder), fileMode(perm|0o700)); err != nil {
			return err
		}
	}
	// A folder that is to keep others out does so before anything is put into it.
	for _, e := range p.edits {
		if closing := e.from.mode &^ e.to.mode & 0o077; e.from.isFolder() && e.to.isFolder() && closing != 0 {
			if err := root.Chmod(e.path, fileMode(e.from.mode.Perm()&^closing|0o700)); err != nil {
				return err
			}
		}
	}
	for _, e := range slices.Backward(p.edits) {
		if e.from.absent() || e.from.isFolder() == e.to.isFolder() && !e.to.absent() {
			continue
		}
		if err := root.Remove(e.path); err == nil || errors.Is(err, fs.ErrNotExist) {
			delete(p.locked, e.path)
		} else if !e.from.isFolder() || !e.to.absent() || !errors.Is(err, fs.ErrExist) {
			return err // but a folder in which something has just appeared may stay
		}
	}
	for _, e := range p.edits {
		if e.to.isFolder() && !e.from.isFolder() {
			if err := makeFolder(root, e.path); err != nil {
				return err
			}
		}
	}
	if reset.scratch == nil {
		return nil
	}
	return reset.scratch.git.ResetHard(ctx, reset.commit)
}

// setBits goes deepest first, as a folder may be about to close.
func (p *Plan) setBits(root *os.Root) error {
	bits := maps.Clone(p.locked)
	for _, e := range p.edits {
		if !e.to.absent() && e.to.mode != scan.TypeLink {
			bits[e.path] = e.to.mode.Perm()
		}
	}
	for _, path := range slices.Backward(slices.Sorted(maps.Keys(bits))) {
		if info, err := root.Lstat(dot(path)); err != nil {
			return err
		} else if info.Mode()&fs.ModeSymlink == 0 {
			if err := root.Chmod(dot(path), fileMode(bits[path])); err != nil {
				return err
			}
		}
	}
	return nil
}

// makeFolder makes a folder that is private until its bits are set. A link in its place is an error.
func makeFolder(root *os.Root, path string) error {
	err := root.Mkdir(path, 0o700)
	if info, statErr := root.Lstat(path); err != nil && statErr == nil && info.IsDir() {
		return nil
	}
	return err
}

func dot(path string) string {
	if path == "" {
		return "."
	}
	return path
}
