package gitexec

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

// projectReader is a scratch repository from which git reads a project's history or index.
// It has none of the project's settings, so git knows of no remote to fetch a missing
// object from. Whatever git writes goes to the scratch repository.
type projectReader struct {
	// repo has an empty work tree, and no access to the project's objects.
	repo Repo
	// common is the project's folder of objects and refs.
	common string
	// prefix is the path from the project's top to its Dir. It is empty or ends in a slash.
	prefix string
}

// newReader asks git where the project is, so git still decides whether to
// trust another user's repository. The caller removes the reader.
func (p Project) newReader(ctx context.Context) (*projectReader, error) {
	// A path may hold a line feed, so each run of git is asked for only one.
	place, err := p.revParse(ctx, "--show-object-format", "--path-format=absolute", "--git-common-dir")
	if err != nil {
		return nil, err
	}
	format, common, _ := strings.Cut(place, "\n")
	prefix, err := p.revParse(ctx, "--show-prefix")
	if err != nil {
		return nil, err
	}
	dir, err := os.MkdirTemp("", "cairn-")
	if err != nil {
		return nil, err
	}
	r := &projectReader{repo: Repo{Git: p.Git, Dir: dir}, common: common, prefix: prefix}
	if err := r.init(format); err != nil {
		r.remove()
		return nil, err
	}
	return r, nil
}

func (r *projectReader) init(objectFormat string) error {
	dir, err := filepath.Abs(r.repo.Dir)
	if err != nil {
		return err
	}
	r.repo.Dir, r.repo.WorkTree = dir, filepath.Join(dir, "tree")
	config := "[core]\nrepositoryformatversion = 1\n[extensions]\nobjectformat = " + objectFormat + "\n"
	return errors.Join(
		r.repo.InitThrowaway(),
		r.write("config", []byte(config)),
		r.write("HEAD", []byte("ref: refs/heads/unborn\n")),
		os.Mkdir(r.repo.WorkTree, 0o700))
}

func (r *projectReader) remove() { _ = os.RemoveAll(r.repo.Dir) }

func (r *projectReader) write(name string, data []byte) error {
	return os.WriteFile(filepath.Join(r.repo.Dir, name), data, 0o600)
}

// copyFrom copies a file from one of the project's git folders, if it is there.
func (r *projectReader) copyFrom(dir, name string) error {
	data, err := os.ReadFile(filepath.Join(dir, name))
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return err
	}
	return r.write(name, data)
}

// withObjects returns the repository with access to the project's objects. It is
// only for commands that write no object: where git finds that an object exists
// already, it updates the time of the file that holds it.
func (r *projectReader) withObjects() Repo {
	repo := r.repo
	repo.Alternates = []string{filepath.Join(r.common, "objects")}
	return repo
}
