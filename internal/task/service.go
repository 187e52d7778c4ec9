// Package task carries out cairn's operations: everything that spans the shadow
// repository, the ledger and the knowledge folder. It takes the workspace's
// lock, and its results are what commands print as JSON.
package task

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"sync"

	"cairn/derive"
	"cairn/gitexec"
	"cairn/internal/activity"
	"cairn/internal/process"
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
	Notify  Notifier
	// BeforeRestore, if set, is called before files are changed, and its result afterwards.
	BeforeRestore func(root string) (after func() (warnings []string))
	// ResumeCommand, if set, returns the command that makes an agent read its transcript again.
	ResumeCommand func(ledger.Conversation) string
}

// Notifier hears what happens along the way. Calls may come from any goroutine.
type Notifier interface {
	Warn(message string)
	// Waiting is called once another process has held the lock for a moment.
	Waiting()
	Progress(step string, done, total int)
	// Debug is told how the work is done, each run of git included.
	Debug(message string)
}

// Service is one workspace. It is safe for concurrent use.
type Service struct {
	options Options
	ws      workspace.Workspace
	git     func() (gitexec.Git, error)
	// notices is the same notifier as that of the options.
	notices *queuedNotifier
	// unreadable says why the store cannot be read. [Service.Reload] fails with it,
	// so that only the doctor gets further.
	unreadable error

	mu     sync.Mutex
	config workspace.Config
	warned map[string]bool
}

// Open finds the workspace and reads its settings. It creates nothing.
func Open(ctx context.Context, o Options) (*Service, error) {
	s, err := Locate(ctx, o)
	if err != nil {
		return nil, err
	}
	return s, s.Reload()
}

// Locate is Open without the settings, so that broken ones can be mended. If the
// folder has been renamed, its history follows it.
func Locate(ctx context.Context, o Options) (*Service, error) {
	for {
		s, err := Inspect(ctx, o)
		if err != nil || s.unreadable != nil {
			return s, err
		}
		if s.ws.MovedFrom == "" {
			s.rememberFolder()
			return s, nil
		}
		if err := s.followMove(ctx); !errors.Is(err, errStoreGone) {
			return s, err
		}
	}
}

// Inspect is Locate for a caller that must change nothing and never wait, such as
// completion. A renamed folder's history is read where it still lies.
func Inspect(ctx context.Context, o Options) (*Service, error) {
	home, err := workspace.FindHome()
	if err != nil {
		return nil, err
	}
	s := newService(o)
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
	if err = s.ws.Check(); errors.Is(err, fs.ErrPermission) {
		s.unreadable, err = err, nil
	}
	return s, err
}

func newService(o Options) *Service {
	notices, queued := o.Notify.(*queuedNotifier)
	if !queued {
		notices = &queuedNotifier{Notifier: o.Notify}
	}
	o.Notify = notices
	return &Service{options: o, notices: notices, warned: map[string]bool{}, git: sync.OnceValues(func() (gitexec.Git, error) {
		git, err := gitexec.Find()
		git.Trace = func(args []string) { o.Notify.Debug("git " + shellLine(args)) }
		return git, err
	})}
}

func (s *Service) covers(ctx context.Context, w workspace.Workspace, path string) (bool, error) {
	repo, err := s.repoOf(w)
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
func (s *Service) Reload() error {
	if s.unreadable != nil {
		return s.unreadable
	}
	config, err := workspace.Load(s.ws.Home.Settings(), s.ws.Settings(), s.options.Flags)
	if err != nil {
		return err
	}
	for _, warning := range config.Warnings {
		s.warn(warning)
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.config = config
	return nil
}

// Config returns the settings in force.
func (s *Service) Config() workspace.Config {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.config
}

// Workspace returns the workspace.
func (s *Service) Workspace() workspace.Workspace { return s.ws }

// In returns the same workspace with another task chosen; "" is the active one.
func (s *Service) In(task string) *Service {
	o := s.options
	o.Task = task
	return &Service{options: o, notices: s.notices, ws: s.ws, git: s.git, config: s.Config(), warned: map[string]bool{}}
}

// warn says each thing once.
func (s *Service) warn(message string) {
	s.mu.Lock()
	said := s.warned[message]
	s.warned[message] = true
	s.mu.Unlock()
	if !said {
		s.options.Notify.Warn(message)
	}
}

func (s *Service) warnf(format string, args ...any) { s.warn(fmt.Sprintf(format, args...)) }

func (s *Service) repoOf(w workspace.Workspace) (*shadow.Repo, error) {
	git, err := s.git()
	settings := s.Config()
	cfg := shadow.Config{
		Git: git, Store: w.Store, Workspace: w.Root, Private: append(w.OwnPaths(), derive.Folder),
		IncludeFiles: []string{globalIncludes(w.Home), ownIncludes(w)},
		MaxFileSize:  settings.MaxFileSize, MaxFiles: settings.MaxFiles, MaxBytes: settings.MaxSaveSize,
		Watcher: activity.Client(w.Store), Warn: s.warn, Debug: s.options.Notify.Debug, Progress: s.options.Notify.Progress,
	}
	if project, ok := w.Project(); ok {
		cfg.Project = project.Top
	}
	if !settings.InPlace && !s.options.InPlace {
		cfg.Guardian = func() (*exec.Cmd, error) { return process.Helper(GuardCommand, w.Store) }
	}
	return shadow.Open(cfg), err
}

// checkGit refuses a git that is too old. Asking costs a process, so the store remembers the last one that passed.
func (s *Service) checkGit(ctx context.Context) error {
	git, err := s.git()
	if err != nil {
		return err
	}
	info, err := os.Stat(git.Path)
	if err != nil {
		return err
	}
	path, stamp := s.ws.Path("cache", "git"), fmt.Sprintln(git.Path, info.Size(), info.ModTime().UnixNano())
	if known, err := os.ReadFile(path); err == nil && string(known) == stamp {
		return nil
	}
	if _, err := git.Version(ctx); err != nil {
		return err
	}
	_ = os.WriteFile(path, []byte(stamp), 0o600) // without it, git is asked again
	return nil
}
