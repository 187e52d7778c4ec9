// Package store opens a workspace's store and guards it with the workspace's lock.
//
// There are two ways in. [Store.View] runs an operation that only reads, and never
// waits. [Store.Update] runs one that writes, under the lock. The operations
// themselves live in the packages above this one, one package for each job.
package store

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os/exec"
	"path/filepath"
	"sync"
	"sync/atomic"

	"github.com/gofrs/flock"

	"cairn/derive"
	"cairn/gitexec"
	"cairn/internal/activity"
	"cairn/internal/fault"
	"cairn/internal/outline"
	"cairn/internal/process"
	"cairn/internal/shell"
	"cairn/internal/timeline"
	"cairn/internal/workspace"
	"cairn/ledger"
	"cairn/shadow"
)

// Options say where and how to work.
type Options struct {
	// Dir is the current folder. Workspace, if set, replaces the search from there.
	Dir, Workspace string
	// Task, if set, is the id of the task to work in, or a unique part of it.
	Task string
	// Flags are the settings given on the command line.
	Flags map[workspace.Key]string
	// Version goes into each ledger line.
	Version string
	// InPlace keeps nested repositories from being renamed, whatever the settings say.
	InPlace bool
	// ForAgent is set if an agent asks for the operation. See [Tx.OpenTask].
	ForAgent bool
	// Callers are the conversations that may have started the command. One without a key stands for any of its agent's.
	Callers []ledger.Conversation
	Notify  Notifier
	// Timelines, if set, spares a process that runs many operations from reading a long task for each.
	Timelines Timelines
}

// Notifier receives warnings and progress during an operation. Calls may come from any goroutine.
type Notifier interface {
	Warn(message string)
	// Note is told what is worth knowing but no cause for concern, such as the checkpoint that a time stands for.
	Note(message string)
	// Waiting is called once another process has held the lock for a moment.
	Waiting()
	Progress(step string, done, total int)
	// Debug is told how the work is done, each run of git included.
	Debug(message string)
}

// Store is a workspace with its store, which may not exist yet. It is safe for concurrent use.
type Store struct {
	options Options
	ws      workspace.Workspace
	git     func() (gitexec.Git, error)
	// notices is the same notifier as that of the options.
	notices *queuedNotifier
	// unreadable says why the store cannot be read. [Store.Reload] fails with it,
	// so that only the doctor gets further.
	unreadable error
	// held is the workspace's lock, as the latest operation has taken it.
	held atomic.Pointer[flock.Flock]

	mu     sync.Mutex
	config workspace.Config
	warned map[string]bool
}

// Open finds the workspace and reads its settings. It creates nothing, but if no other
// process is at work, it finishes what a killed command left undone.
func Open(ctx context.Context, o Options) (*Store, error) {
	s, err := Locate(ctx, o)
	if err != nil {
		return nil, err
	}
	if err := s.Reload(); err != nil {
		return s, err
	}
	s.tidyIfIdle(ctx)
	return s, nil
}

// Locate is like [Open], but does not read the settings, so that broken ones can be mended. If the
// folder has been renamed, its history follows it.
func Locate(ctx context.Context, o Options) (*Store, error) {
	for {
		s, err := Inspect(ctx, o)
		if err != nil || s.unreadable != nil {
			return s, err
		}
		if s.ws.MovedFrom == "" {
			s.rememberFolder()
			return s, nil
		}
		if s.ws.Unwritable() != nil {
			return s, nil //nolint:nilerr // The history is read where it lies, until a command can move it.
		}
		if err := s.followMove(ctx); !errors.Is(err, ErrGone) {
			return s, err
		}
	}
}

// Inspect is like [Locate], for a caller that must change nothing and never wait, such as
// completion. A renamed folder's history is read where it still lies.
func Inspect(ctx context.Context, o Options) (*Store, error) {
	home, err := workspace.FindHome()
	if err != nil {
		return nil, err
	}
	s := newStore(o)
	if o.Workspace != "" {
		root, err := workspace.Folder(o.Workspace)
		if err != nil {
			return nil, err
		}
		s.ws = home.Recognise(root)
	} else {
		dir, err := workspace.Folder(o.Dir)
		if err != nil {
			return nil, err
		}
		s.ws, err = home.Find(dir, func(w workspace.Workspace, path string) (bool, error) { return s.covers(ctx, w, path) })
		if err != nil {
			return nil, err
		}
	}
	err = s.ws.Check()
	if errors.Is(err, fs.ErrPermission) {
		s.unreadable = err
		return s, nil
	}
	return s, err
}

func newStore(o Options) *Store {
	notices, queued := o.Notify.(*queuedNotifier)
	if !queued {
		notices = &queuedNotifier{Notifier: o.Notify}
	}
	o.Notify = notices
	return &Store{options: o, notices: notices, warned: map[string]bool{}, git: sync.OnceValues(func() (gitexec.Git, error) {
		git, err := gitexec.Find()
		git.Trace = func(args []string) { o.Notify.Debug("git " + shell.Line(args)) }
		return git, err
	})}
}

// covers reports whether a workspace's checkpoints would hold a path inside it.
func (s *Store) covers(ctx context.Context, w workspace.Workspace, path string) (bool, error) {
	repo, err := s.repoOf(w, false)
	if err != nil {
		return false, err
	}
	covered, err := repo.Covers(ctx, path)
	if errors.Is(err, fs.ErrPermission) && len(w.Unusable()) > 0 {
		return true, nil // The doctor must find this store, to say what is wrong with it.
	}
	return covered, err
}

// Reload reads the settings again.
func (s *Store) Reload() error {
	if s.unreadable != nil {
		return s.unreadable
	}
	config, err := workspace.Load(s.ws.Home.Settings(), s.ws.Settings(), s.options.Flags)
	if err != nil {
		return err
	}
	for _, warning := range config.Warnings {
		s.Warn(warning)
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.config = config
	return nil
}

// Config returns the settings in force.
func (s *Store) Config() workspace.Config {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.config
}

// Workspace returns the workspace.
func (s *Store) Workspace() workspace.Workspace { return s.ws }

// Options returns the options that the store was opened with.
func (s *Store) Options() Options { return s.options }

// Git returns the installed git.
func (s *Store) Git() (gitexec.Git, error) { return s.git() }

// At returns another workspace's store, with this one's options and settings.
func (s *Store) At(w workspace.Workspace) *Store {
	other := newStore(s.options)
	other.ws, other.config = w, s.Config()
	return other
}

// In returns the same workspace with another task chosen; "" is the active one.
func (s *Store) In(task string) *Store {
	o := s.options
	o.Task = task
	return &Store{options: o, notices: s.notices, ws: s.ws, git: s.git, config: s.Config(), warned: map[string]bool{}}
}

// Warn tells people something that they should know although the work goes on. It says each thing once.
func (s *Store) Warn(message string) {
	s.mu.Lock()
	said := s.warned[message]
	s.warned[message] = true
	s.mu.Unlock()
	if !said {
		s.options.Notify.Warn(message)
	}
}

// Warnf is [Store.Warn] with a format.
func (s *Store) Warnf(format string, args ...any) { s.Warn(fmt.Sprintf(format, args...)) }

// Repo returns the shadow repository, for work that needs neither the ledger nor the lock.
// If git is missing it returns that error, together with a repository that can still read its rules.
func (s *Store) Repo() (*shadow.Repo, error) { return s.repoOf(s.ws, s.ws.Unwritable() != nil) }

func (s *Store) repoOf(w workspace.Workspace, readOnly bool) (*shadow.Repo, error) {
	git, err := s.Git()
	settings := s.Config()
	cfg := shadow.Config{
		Git: git, Store: w.Store, ReadOnly: readOnly, Workspace: w.Root, Private: append(w.OwnPaths(), derive.Folder),
		IncludeFiles: []string{GlobalIncludes(w.Home), OwnIncludes(w)},
		MaxFileSize:  settings.MaxFileSize, MaxFiles: settings.MaxFiles, MaxBytes: settings.MaxSaveSize,
		Watcher: activity.Client(w.Store), Warn: s.Warn, Debug: s.options.Notify.Debug, Progress: s.options.Notify.Progress,
	}
	if project, ok := w.Project(); ok {
		cfg.Project = project.Top
	}
	if !settings.InPlace && !s.options.InPlace {
		cfg.Guardian = func() (*exec.Cmd, error) { return process.Helper(GuardCommand, w.Store) }
	}
	return shadow.Open(cfg), err
}

// OpenByPath opens the store of the folder at root, which may be gone. It fails if there is no store.
func OpenByPath(o Options, root string) (*Store, error) {
	home, err := workspace.FindHome()
	if err != nil {
		return nil, err
	}
	// The path as it is written comes first. Another spelling of a folder may have a history of its own, from an earlier version.
	if absolute, err := filepath.Abs(root); err == nil && home.At(absolute).HasStore() {
		return OpenWorkspace(o, home.At(absolute))
	}
	if root, err = workspace.Resolve(root); err != nil {
		return nil, err
	}
	return OpenWorkspace(o, home.At(root))
}

// OpenWorkspace is [OpenByPath] for a workspace that is already resolved.
func OpenWorkspace(o Options, w workspace.Workspace) (*Store, error) {
	s := newStore(o)
	s.ws = w
	if !w.HasStore() {
		if now, ok := FollowedFrom(w.Home, w.Root); ok {
			return nil, fault.NotFound.Errorf("the history of %s has followed its folder to %s; give that path instead", w.Root, now.Root)
		}
		return nil, fault.NotFound.Errorf("cairn has no store for %s; 'cairn workspace list' shows the paths that it knows", w.Root)
	}
	err := errors.Join(s.ws.CheckStore(), s.Reload())
	return s, err
}

// Timelines keeps timelines and the outline in memory from one operation to the next.
type Timelines interface {
	timeline.Cache
	// Outline returns what [outline.Read] would.
	Outline(l *timeline.Ledger, cache string) (*outline.Outline, error)
}
