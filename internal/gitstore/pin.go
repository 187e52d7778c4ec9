package gitstore

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"cairn/internal/durable"
)

// Pin returns a scratch repository that has its own links to, or copies of, all the
// objects that this one has now. It has no refs. The caller removes it.
func (r *Repo) Pin() (*Scratch, error) {
	sc, err := r.NewScratch()
	if err != nil {
		return nil, err
	}
	sc.Git.Alternates = nil
	err = filepath.WalkDir(filepath.Join(r.git.Dir, "objects"), func(path string, e fs.DirEntry, err error) error {
		if errors.Is(err, fs.ErrNotExist) {
			return nil // nothing has been saved yet
		} else if err != nil {
			return err
		}
		target := sc.Git.Dir + path[len(r.git.Dir):]
		if e.IsDir() {
			return os.MkdirAll(target, 0o700)
		}
		return linkOrCopy(path, target)
	})
	if err != nil {
		sc.Remove()
		return nil, err
	}
	return sc, nil
}

// linkOrCopy copies only on a file system without hard links. A link is as good
// as a copy, because git never changes a file of objects once it is written.
func linkOrCopy(from, to string) error {
	if os.Link(from, to) == nil {
		return nil
	}
	return durable.CopyNew(from, to)
}
