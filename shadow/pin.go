package shadow

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
)

// Pin returns a repository with the objects that this one has now. Its snapshots
// can be read and exported without the lock, and stay whole whatever is collected
// or repacked meanwhile. It has no refs. The caller calls release when it is done.
func (r *Repo) Pin() (pinned *Repo, release func(), err error) {
	sc, err := r.newScratch()
	if err != nil {
		return nil, nil, err
	}
	sc.git.Alternates = nil
	err = filepath.WalkDir(filepath.Join(r.git.Dir, "objects"), func(path string, e fs.DirEntry, err error) error {
		if errors.Is(err, fs.ErrNotExist) {
			return nil // nothing has been saved yet
		} else if err != nil {
			return err
		}
		target := sc.git.Dir + path[len(r.git.Dir):]
		if e.IsDir() {
			return os.MkdirAll(target, 0o700)
		}
		return linkOrCopy(path, target)
	})
	if err != nil {
		sc.remove()
		return nil, nil, err
	}
	pinned = &Repo{cfg: r.cfg, git: sc.git}
	return pinned, func() {
		pinned.Close()
		sc.remove()
	}, nil
}

// linkOrCopy copies only on a file system without hard links. A link is as good
// as a copy, because git never changes a file of objects once it is written.
func linkOrCopy(from, to string) error {
	if os.Link(from, to) == nil {
		return nil
	}
	source, err := os.Open(from)
	if err != nil {
		return err
	}
	defer func() { _ = source.Close() }()
	target, err := os.OpenFile(to, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	_, err = io.Copy(target, source)
	return errors.Join(err, target.Close())
}
