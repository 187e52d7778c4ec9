package store

import (
	"cmp"
	"context"

	"cairn/gitexec"
	"cairn/internal/dotgit"
	"cairn/internal/fault"
	"cairn/internal/gitstore"
	"cairn/internal/outline"
	"cairn/internal/snapshot"
	"cairn/internal/timeline"
	"cairn/internal/workspace"
	"cairn/ledger"
	"cairn/shadow"
)

// Reader is one operation's view of the store. It is not safe for concurrent use,
// and is valid only until that operation returns.
type Reader struct {
	Ctx       context.Context
	Workspace workspace.Workspace
	Settings  workspace.Config
	Options   Options
	Ledger    *timeline.Ledger
	Repo      *shadow.Repo

	store *Store
	// unwritable is nil unless the store cannot be written.
	unwritable *workspace.UnwritableError
	// outline and objects are nil until they are first needed.
	outline *outline.Outline
	objects *gitstore.Repo
	// head and branch are the project's, once they are known.
	head, branch string
	// here is the current folder without symlinks, once that is known.
	here string
}

// View runs an operation that only reads. It writes nothing but caches, and never waits: if another
// process holds the lock, the operation sees the ledger as that process has left it so far.
// Of the needs, only [MendRestore] and [UseGit] apply. With UseGit, View also fails if nothing has been saved yet.
// Without it, a workspace that has no history reads as an empty ledger.
func (s *Store) View(ctx context.Context, need Needs, do func(*Reader) error) error {
	if need&UseGit != 0 {
		if err := s.CheckGit(ctx); err != nil {
			return err
		}
		if !s.ws.Known() {
			return s.errNothingSaved()
		}
	}
	r := s.newReader(ctx)
	defer r.close()
	var err error
	if r.Ledger, err = timeline.OpenWithCache(ledgerFiles(s.ws), s.options.Timelines); err != nil {
		return s.Explain(err)
	}
	// A restore that has not finished may still be running. It was interrupted only if
	// nobody holds the lock, and nobody has added to the ledger since it was opened.
	if r.Ledger.Interrupted != nil && need&MendRestore == 0 && isFree(s.newLock()) && r.Ledger.IsCurrent() {
		s.Warn(timeline.InterruptedAdvice(r.Ledger.Interrupted))
	}
	err = do(r)
	if ctx.Err() == nil && mayLackObject(err) && r.Ledger.LostCheckpoints() {
		// The cause is left out, because it would wrongly say that the store is damaged.
		return fault.Failed.Errorf("gc deleted checkpoints while the history was being read; try again")
	}
	return s.Explain(err)
}

func ledgerFiles(w workspace.Workspace) timeline.Files {
	return timeline.Files{Ledger: w.Ledger(), Cache: w.Path("cache", "ledger")}
}

func (s *Store) newReader(ctx context.Context) *Reader {
	unwritable := s.ws.Unwritable()
	repo, _ := s.repoOf(s.ws, unwritable != nil) // An operation that needs git says so, and is refused earlier if there is none.
	return &Reader{Ctx: ctx, Workspace: s.ws, Settings: s.Config(), Options: s.options, Repo: repo, store: s, unwritable: unwritable}
}

func (r *Reader) close() {
	if r.objects != nil {
		r.objects.Reader().Close()
	}
	r.Repo.Close()
	r.Ledger.Close()
}

func (r *Reader) gitStore() *gitstore.Repo {
	if r.objects == nil {
		git, _ := r.Git() // An operation that needs git says so, and is refused earlier if there is none.
		r.objects = gitstore.New(snapshot.InStore(git, r.Workspace.Store), r.Workspace.Store, r.Warn)
		r.objects.ReadOnly = r.unwritable != nil
	}
	return r.objects
}

// Snapshots returns the reader of the checkpoints' files.
func (r *Reader) Snapshots() *snapshot.Reader { return r.gitStore().Reader() }

// NewScratch makes a temporary folder with a repository that can read the checkpoints. The caller removes it.
func (r *Reader) NewScratch() (*gitstore.Scratch, error) { return r.gitStore().NewScratch() }

// OutlineCache returns the file that remembers the ledger's lines about checkpoints.
func (r *Reader) OutlineCache() string { return r.Workspace.Path("cache", "outline") }

// StepsCache returns the file that remembers which paths each step changed.
func (r *Reader) StepsCache() string { return r.Workspace.Path("cache", "steps") }

// Warn is [Store.Warn].
func (r *Reader) Warn(message string) { r.store.Warn(message) }

// Warnf is [Store.Warnf].
func (r *Reader) Warnf(format string, args ...any) { r.store.Warnf(format, args...) }

// Note tells people how cairn has understood them.
func (r *Reader) Note(message string) { r.Options.Notify.Note(message) }

// Explain is [Store.Explain].
func (r *Reader) Explain(err error) error { return r.store.Explain(err) }

// Git is [Store.Git].
func (r *Reader) Git() (gitexec.Git, error) { return r.store.Git() }

// ProjectHead returns the commit and branch of the user's repository as ledger
// lines have them. It gives the same answer throughout an operation.
func (r *Reader) ProjectHead() (head, branch string) {
	if r.head == "" {
		if project, ok := r.Workspace.Project(); ok {
			head, branch = r.HeadOf(project)
		}
		r.head, r.branch = cmp.Or(head, ledger.NoHead), cmp.Or(branch, ledger.NoBranch)
	}
	return r.head, r.branch
}

// HeadOf returns a repository's commit and branch, each "" where there is none. It
// starts git only if it cannot read the answer from the repository's files.
func (r *Reader) HeadOf(repo dotgit.Repo) (commit, branch string) {
	commit, branch, known := repo.Head()
	if known {
		return commit, branch
	}
	if git, err := r.Git(); err == nil {
		return gitexec.Project{Git: git, Dir: repo.Top}.Head(r.Ctx)
	}
	return commit, branch
}

// CountsCache returns the file that remembers how many lines some of those changes added and removed.
func (r *Reader) CountsCache() string { return r.Workspace.Path("cache", "counts") }
