// Package shadow keeps a workspace's snapshots in a git repository outside it:
// it saves them, compares them, restores them and keeps the repository in order.
//
// Work starts with [Repo.Scan], which gives the workspace's [State] without
// writing an object. A state can be saved, compared with a [Snapshot], or turned
// into one by a [Plan]. Unless a method says otherwise, the caller holds the
// workspace's lock.
//
// A save writes, each synced before the next: packs, the ref, and (by the
// caller) the ledger line. The stat cache follows and is never synced, because
// it is checked when it is read.
package shadow

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"

	"cairn/gitexec"
	"cairn/internal/dotgit"
	"cairn/internal/durable"
	"cairn/nested"
)

// Config describes a workspace and its store. Folders are absolute, without symlinks.
type Config struct {
	Git gitexec.Git
	// Store is the folder that holds the repository and the caches.
	Store     string
	Workspace string
	// Project is the top of the user's repository that holds the workspace, or "".
	Project string
	// Private paths, relative to the workspace, are neither saved nor restored.
	Private []string
	// IncludeFiles say what is saved although a rule leaves it out. They need not exist.
	IncludeFiles []string
	// MaxFileSize skips larger files. MaxFiles and MaxBytes bound what one save may add. Zero is no bound.
	MaxFileSize, MaxFiles, MaxBytes int64
	// Guardian is that of [nested.Hider]. Without one, nested repositories are handled in place.
	Guardian func() (*exec.Cmd, error)
	// Watcher, if set, may spare a scan most of its work.
	Watcher Watcher
	// Warn is told what people should know although the work goes on.
	Warn func(message string)
	// Debug, if set, is told how the work is done.
	Debug func(message string)
	// Progress, if set, is told how far a long step is, from any goroutine.
	Progress func(step string, done, total int)
}

// Repo is a shadow repository, open for one operation. It serves one goroutine.
type Repo struct {
	cfg     Config
	git     gitexec.Repo
	project *dotgit.Repo
	objects *gitexec.Objects
	// putGitBack is set while nested repositories are renamed. It ends that early, and may be called again.
	putGitBack func() error
}

// Snapshot names a saved state of the workspace. The zero Snapshot is an empty workspace.
type Snapshot struct {
	ID gitexec.ID
	// Content may be empty; where it is known, it saves reading the commit.
	Content Content
}

// Content is equal for two states exactly if their files, permission bits and folders are.
type Content string

// Open returns the repository. It touches nothing until it is used.
func Open(cfg Config) *Repo {
	r := &Repo{cfg: cfg, git: gitexec.Repo{Git: cfg.Git, Dir: filepath.Join(cfg.Store, "shadow.git"), WorkTree: cfg.Workspace}}
	if cfg.Warn == nil {
		r.cfg.Warn = func(string) {}
	}
	if cfg.Project != "" {
		if project, ok := dotgit.At(cfg.Project); ok {
			r.project = &project
		}
	}
	return r
}

// Close ends the processes that the repository started. It can be used again afterwards.
func (r *Repo) Close() {
	if r.objects != nil {
		r.objects.Close()
		r.objects = nil
	}
}

// Recover puts back the nested repositories that a killed process left aside, and
// the files that other programs wrote while a killed restore was replacing them.
func (r *Repo) Recover() error {
	err := nested.Recover(r.inStore("nested.journal"))
	if r.cfg.Workspace == "" {
		return err
	}
	return errors.Join(err, r.recoverSwap())
}

func (r *Repo) inStore(elements ...string) string {
	return filepath.Join(append([]string{r.cfg.Store}, elements...)...)
}

func (r *Repo) inWorkspace(path string) string {
	return filepath.Join(r.cfg.Workspace, filepath.FromSlash(path))
}

// ensure creates the repository if it is not whole, and clears locks that a killed git left.
func (r *Repo) ensure(ctx context.Context) error {
	for _, name := range []string{"index.lock", "HEAD.lock", "config.lock", "packed-refs.lock", "packed-refs.new"} {
		if err := durable.Remove(filepath.Join(r.git.Dir, name)); err != nil {
			return err
		}
	}
	if r.whole() {
		return nil
	}
	return r.initialise(ctx)
}

func (r *Repo) whole() bool {
	for _, name := range []string{"HEAD", "config", "info/attributes", "refs", "objects/pack"} {
		if info, err := os.Stat(filepath.Join(r.git.Dir, name)); err != nil || !info.IsDir() && info.Size() == 0 {
			return false
		}
	}
	return true
}

// initialise writes the repository's own files afresh. Objects and refs stay.
func (r *Repo) initialise(ctx context.Context) error {
	head, config := filepath.Join(r.git.Dir, "HEAD"), filepath.Join(r.git.Dir, "config")
	if err := errors.Join(os.MkdirAll(r.git.Dir, 0o700), durable.Remove(head), durable.Remove(config)); err != nil {
		return err
	}
	if err := r.git.Init(ctx); err != nil {
		return err
	}
	return syncAll(head, config, filepath.Join(r.git.Dir, "objects"), r.git.Dir, r.cfg.Store)
}

// syncAll flushes several files at once, so that the disk can batch them.
func syncAll(paths ...string) error {
	results := make(chan error, len(paths))
	for _, path := range paths {
		go func() { results <- durable.Sync(path) }()
	}
	var err error
	for range paths {
		err = errors.Join(err, <-results)
	}
	return err
}

// reader returns the one process that reads objects.
func (r *Repo) reader(ctx context.Context) (*gitexec.Objects, error) {
	var err error
	if r.objects == nil {
		r.objects, err = r.git.CatFile(ctx)
	}
	return r.objects, err
}

func (r *Repo) read(ctx context.Context, t gitexec.Type, id gitexec.ID) ([]byte, error) {
	objects, err := r.reader(ctx)
	if err != nil {
		return nil, err
	}
	data, err := objects.Read(t, id)
	if err != nil {
		r.Close()
	}
	return data, err
}

func (r *Repo) warnf(format string, args ...any) { r.cfg.Warn(fmt.Sprintf(format, args...)) }

func (r *Repo) progress(step string) func(done, total int) {
	return func(done, total int) {
		if r.cfg.Progress != nil {
			r.cfg.Progress(step, done, total)
		}
	}
}
