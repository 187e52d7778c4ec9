package task

import (
	"context"
	"errors"
	"time"

	"cairn/gitexec"
	"cairn/internal/fault"
	"cairn/ledger"
	"cairn/shadow"
)

// txn is one operation's view of the store.
type txn struct {
	*Service
	ctx  context.Context
	repo *shadow.Repo
	book *book
	// episode, if set, is the episode of the events to record, in place of the current one.
	episode ledger.EpisodeID
	// head and branch are the project's, once they are known.
	head, branch string
	needsPacking bool
}

// access says what an operation needs.
type access uint8

const (
	// creates lets it make the store. Otherwise it fails in a workspace without one.
	creates access = 1 << iota
	usesGit
	// mendsRestore keeps quiet about an interrupted restore.
	mendsRestore
)

// prepare checks what an operation needs, and makes the store if it may.
func (s *Service) prepare(ctx context.Context, need access) error {
	if need&usesGit != 0 {
		if err := s.checkGit(ctx); err != nil {
			return err
		}
	}
	if !s.ws.Known() {
		if s.ws.Missing() { // A command that runs for long can outlast the folder's name.
			return fault.NotFound.Errorf("the folder %s is gone; if it was moved, start cairn again in its new place", s.ws.Root)
		} else if need&creates == 0 {
			return s.errNothingSaved()
		}
	}
	err := s.ws.Create()
	if err != nil && saysFull(err) {
		return errFull(err)
	}
	return err
}

// write runs an operation under the lock.
func (s *Service) write(ctx context.Context, need access, do func(*txn) error) error {
	if err := s.prepare(ctx, need); err != nil {
		return err
	}
	first := false
	t := s.newTxn(ctx)
	err := s.locked(ctx, func() error {
		defer t.close()
		if err := t.begin(true, need&mendsRestore == 0); err != nil {
			return err
		}
		defer t.book.saveIndex()
		first = t.book.size == 0
		return do(t)
	})
	if errors.Is(err, errStoreGone) && t.book == nil {
		return s.write(ctx, need, do)
	}
	if err == nil && first {
		s.mentionLostHistory()
	}
	if err == nil && t.needsPacking {
		s.packInBackground()
	}
	return s.explain(err)
}

// read runs an operation that only reads. It never waits: if another process
// has the lock, it sees the ledger as that process has left it so far.
func (s *Service) read(ctx context.Context, do func(*txn) error) error {
	t := s.newTxn(ctx)
	defer t.close()
	lock, release := s.newLock(), s.notices.hold()
	idle, _ := lock.TryLock() // a store that is missing or read-only can still be read
	err := t.begin(idle, idle)
	if idle {
		if err == nil {
			t.book.saveIndex()
		}
		_ = lock.Unlock()
	}
	release()
	if err == nil {
		err = do(t)
	}
	return s.explain(err)
}

func (s *Service) newTxn(ctx context.Context) *txn {
	repo, _ := s.repoOf(s.ws) // those who need git check for it
	return &txn{Service: s, ctx: ctx, repo: repo}
}

func (t *txn) begin(locked, warnInterrupted bool) (err error) {
	if locked {
		if err := t.repo.Recover(); err != nil {
			t.warn(err.Error())
		}
	}
	if t.book, err = openBook(t.ws); err != nil {
		return err
	}
	if locked {
		_ = t.collectFailures() // they wait in their file for a better moment
	}
	if warnInterrupted && t.book.Interrupted != nil {
		t.warn(interruptedAdvice(t.book.Interrupted))
	}
	return nil
}

func (t *txn) close() {
	t.repo.Close()
	t.book.close()
}

// record appends events, and opens an episode for them if none is open.
func (t *txn) record(bodies ...ledger.Body) error {
	if t.currentEpisode() == "" {
		return t.recordIn(t.newEpisodeID(), append([]ledger.Body{&ledger.EpisodeStarted{}}, bodies...)...)
	}
	return t.note(bodies...)
}

// note appends events that are no reason to open an episode.
func (t *txn) note(bodies ...ledger.Body) error { return t.recordIn(t.currentEpisode(), bodies...) }

func (t *txn) currentEpisode() ledger.EpisodeID {
	if t.episode != "" {
		return t.episode
	}
	return t.book.Episode
}

func (t *txn) recordIn(episode ledger.EpisodeID, bodies ...ledger.Body) error {
	events := make([]ledger.Event, len(bodies))
	for i, body := range bodies {
		events[i] = t.event(episode, body)
	}
	return t.book.append(events...)
}

func (t *txn) event(episode ledger.EpisodeID, body ledger.Body) ledger.Event {
	head, branch := t.projectHead()
	return ledger.Event{Time: time.Now().UTC().Truncate(time.Second), Head: head, Branch: branch, By: "cairn/" + t.options.Version, Episode: episode, Body: body}
}

func (t *txn) projectHead() (head, branch string) {
	if t.head != "" {
		return t.head, t.branch
	}
	if project, ok := t.ws.Project(); ok {
		if t.head, t.branch, ok = project.Head(); !ok {
			if git, err := t.git(); err == nil {
				t.head, t.branch = gitexec.Project{Git: git, Dir: t.ws.Root}.Head(t.ctx)
			}
		}
	}
	if t.head == "" {
		t.head = ledger.NoHead
	}
	if t.branch == "" {
		t.branch = ledger.NoBranch
	}
	return t.head, t.branch
}
