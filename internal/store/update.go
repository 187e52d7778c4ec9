package store

import (
	"cmp"
	"context"
	"errors"
	"time"

	"cairn/internal/durable"
	"cairn/internal/fault"
	"cairn/internal/mask"
	"cairn/internal/timeline"
	"cairn/ledger"
)

// Needs says what an operation requires of the store. Needs combine with |.
type Needs uint8

const (
	// Create makes the store if there is none. Without it, an update fails in a workspace that has no history.
	Create Needs = 1 << iota
	// UseGit refuses the operation if git is missing or too old.
	UseGit
	// MendRestore is for the operation that deals with an interrupted restore, so no warning about one is needed.
	MendRestore
	// LockOnly takes the lock and prepares nothing else. It is for operations on the store as
	// a whole, whose ledger may be broken or missing. [Tx.Ledger] is nil until they open it.
	LockOnly
	// IfIdle gives up at once, without an error, if the lock cannot be had.
	IfIdle
)

// Tx is a [Reader] that holds the workspace's lock, and so may write.
//
// It is not a transaction in a database's sense: nothing is rolled back on failure.
// Instead, each operation writes data before whatever refers to it.
type Tx struct {
	*Reader
	// episode, if set, takes the appended events in place of the open episode.
	episode      ledger.EpisodeID
	needsPacking bool
	// tookCheckpoint is set once a checkpoint has been appended.
	tookCheckpoint bool
}

// Update runs an operation under the workspace's lock. It first puts back whatever a
// killed command had renamed or moved, and afterwards gives any error its code and its next step.
//
// If the store cannot be written, an operation that may only read runs all the same; see [Needs.mayOnlyRead].
// Any other is refused before it begins.
func (s *Store) Update(ctx context.Context, need Needs, do func(*Tx) error) error {
	if need&LockOnly == 0 {
		if err := s.Prepare(ctx, need); err != nil {
			return err
		}
	}
	t := &Tx{Reader: s.newReader(ctx)}
	switch {
	case t.unwritable == nil:
	case need&IfIdle != 0:
		return nil
	case !need.mayOnlyRead():
		return t.errUnwritable()
	}
	isFirst := false
	err := s.withLock(ctx, need, t.unwritable != nil, func() error {
		defer t.close()
		if need&LockOnly == 0 {
			if err := t.begin(need); err != nil {
				return err
			}
			isFirst = t.Ledger.Size() == 0
		}
		defer t.SaveIndex()
		return do(t)
	})
	if errors.Is(err, ErrGone) && need&LockOnly == 0 && t.Ledger == nil {
		return s.Update(ctx, need, do) // The store went while this waited for its lock, so start over.
	}
	if err == nil && isFirst {
		s.mentionLostHistory()
	}
	if err == nil && t.needsPacking {
		s.packInBackground()
	}
	if err == nil && t.tookCheckpoint {
		s.gcInBackground()
	}
	return s.Explain(t.explainRefusedWrite(err))
}

// Prepare checks an operation's needs, and makes the store if they allow that. [Store.Update]
// calls it, so only an operation that has work to do before it takes the lock needs to.
func (s *Store) Prepare(ctx context.Context, need Needs) error {
	if need&UseGit != 0 {
		stamp, err := s.checkGit(ctx)
		if err != nil {
			return err
		}
		s.rememberGit(stamp)
	}
	if !s.ws.Known() {
		if s.ws.Missing() { // The folder can be renamed while a command such as the watcher runs.
			return fault.NotFound.Errorf("the folder %s is gone; if it was moved, start cairn again in its new place", s.ws.Root)
		} else if need&Create == 0 {
			return s.errNothingSaved()
		}
	}
	err := s.ws.Create()
	if fault.IsDiskFull(err) {
		return errDiskFull(err)
	}
	return err
}

// begin repairs what a killed command left in the workspace, and opens the ledger. [Open] has tried
// the same repair, but only if the lock was free, and the command that held it may have died since.
func (t *Tx) begin(need Needs) error {
	t.recoverOrWarn()
	if err := t.OpenLedger(); err != nil {
		return err
	}
	if need&MendRestore == 0 && t.Ledger.Interrupted != nil {
		t.Warn(timeline.InterruptedAdvice(t.Ledger.Interrupted))
	}
	return nil
}

// recoverOrWarn puts back what a killed command had renamed or moved. A failure does not stop the operation.
func (t *Tx) recoverOrWarn() {
	if err := t.Repo.Recover(); err != nil {
		t.Warn(err.Error())
	}
}

// tidyIfIdle finishes what a killed command or a failed hook left undone, unless another
// process holds the lock. That keeps commands which only read from having to write.
func (s *Store) tidyIfIdle(ctx context.Context) {
	// Whatever fails here fails again in the command itself, which reports it.
	_ = s.Update(ctx, LockOnly|IfIdle, func(t *Tx) error {
		t.recoverOrWarn()
		if t.hasWaitingFailures() || timeline.CacheIsStale(ledgerFiles(s.ws)) {
			return t.OpenLedger()
		}
		return nil
	})
}

// OpenLedger opens the ledger, and moves the failures of hooks into it.
// [Store.Update] does this itself, so only an operation with [LockOnly] needs to.
func (t *Tx) OpenLedger() error {
	opened, err := timeline.OpenWithCache(ledgerFiles(t.Workspace), t.Options.Timelines)
	if err != nil {
		return err
	}
	t.Ledger = opened
	_ = t.CollectFailures() // If this fails, they stay in their file and the next command tries again.
	return nil
}

// OpenLedgerWithoutIndex opens a ledger that may have broken lines, as the doctor must.
func (t *Tx) OpenLedgerWithoutIndex() (err error) {
	t.Ledger, err = timeline.OpenWithoutIndex(ledgerFiles(t.Workspace))
	return err
}

// Writer returns the means to rewrite the ledger.
func (t *Tx) Writer() timeline.Writer {
	w := timeline.NewWriter(t.Ledger)
	w.OnMasked = func() { t.Warn(MaskedNotice) }
	return w
}

// MaskedNotice says that a text was not stored as it was given. It names no kind, so that [Store.Warn] says it only once.
const MaskedNotice = "the text has what looks like a credential, so cairn stored " + mask.Mark + " in its place; files are saved as they are"

// SaveIndex brings the index's cache up to date. [Store.Update] does so when the operation ends.
func (t *Tx) SaveIndex() {
	if t.Ledger != nil && t.unwritable == nil {
		t.Writer().SaveIndex()
	}
}

// PackLater asks for the store's packs to be merged in the background, once the lock is released.
func (t *Tx) PackLater() { t.needsPacking = true }

// Append adds events to the ledger, in the current episode. It opens an episode if none is open.
func (t *Tx) Append(bodies ...ledger.Body) error {
	if t.CurrentEpisode() == "" {
		return t.AppendIn(t.NewEpisodeID(), append([]ledger.Body{&ledger.EpisodeStarted{}}, bodies...)...)
	}
	return t.AppendIn(t.CurrentEpisode(), bodies...)
}

// AppendUpkeep is like [Tx.Append], but never opens an episode. It is for events that are not part of anyone's work.
func (t *Tx) AppendUpkeep(bodies ...ledger.Body) error {
	return t.AppendIn(t.CurrentEpisode(), bodies...)
}

// AppendIn adds events to the ledger in the given episode.
func (t *Tx) AppendIn(episode ledger.EpisodeID, bodies ...ledger.Body) error {
	if t.unwritable != nil {
		return t.errUnwritable()
	}
	events := make([]ledger.Event, len(bodies))
	for i, body := range bodies {
		events[i] = t.NewEvent(episode, body)
		if _, ok := body.(*ledger.Checkpoint); ok {
			t.tookCheckpoint = true
		}
	}
	return t.Writer().Append(events...)
}

// UseEpisode makes an episode the current one for the rest of the operation, as an agent's conversation needs.
func (t *Tx) UseEpisode(id ledger.EpisodeID) { t.episode = id }

// CurrentEpisode returns the episode that appended events belong to, or "" if none is open.
func (t *Tx) CurrentEpisode() ledger.EpisodeID { return cmp.Or(t.episode, t.Ledger.Episode) }

// NewEpisodeID returns an id that no episode of the workspace has.
func (t *Tx) NewEpisodeID() ledger.EpisodeID {
	for {
		if id := ledger.NewEpisodeID(time.Now()); t.Ledger.EpisodeByID(id) == nil {
			return id
		}
	}
}

// NewEvent returns an event with the keys that begin every line. It appends nothing.
func (t *Tx) NewEvent(episode ledger.EpisodeID, body ledger.Body) ledger.Event {
	head, branch := t.ProjectHead()
	return ledger.Event{Time: time.Now().UTC().Truncate(time.Second), Head: head, Branch: branch, By: "cairn/" + t.Options.Version, Episode: episode, Body: body}
}

// ForgetHistoryCaches deletes the caches that questions about history have filled, because they name purged checkpoints and their paths.
func (t *Tx) ForgetHistoryCaches() error {
	return errors.Join(durable.Remove(t.OutlineCache()), durable.Remove(t.StepsCache()), durable.Remove(t.CountsCache()))
}
