// Package knowledge opens and closes episodes, derives their records, and lets people review those.
//
// Package derive turns events into records. This package picks the events from the ledger, and appends what happened.
package knowledge

import (
	"cmp"
	"context"
	"slices"
	"time"

	"cairn/internal/fault"
	"cairn/internal/store"
	"cairn/ledger"
)

// Episode describes an episode. Its id is "" if there has never been one.
type Episode struct {
	Episode ledger.EpisodeID `json:"episode"`
	Open    bool             `json:"open"`
	Started time.Time        `json:"started,omitzero"`
	Closed  time.Time        `json:"closed,omitzero"`
	Events  int              `json:"events"`
	Agent   string           `json:"agent,omitempty"`
	// Derived is set if the operation derived knowledge, and DeriveError if that failed.
	Derived     *Derived `json:"derived,omitempty"`
	DeriveError string   `json:"derive_error,omitempty"`
	// Previous is the episode that was closed so that this one could start.
	Previous *Episode `json:"previous,omitempty"`
	// Others are further open episodes: those of agents' conversations.
	Others []ledger.EpisodeID `json:"others,omitempty"`
}

func describeEpisode(t *store.Reader, id ledger.EpisodeID) Episode {
	episode := t.Ledger.EpisodeByID(id)
	if episode == nil {
		return Episode{}
	}
	return Episode{Episode: id, Open: episode.Open(), Started: episode.Started, Closed: episode.Closed, Events: episode.Events, Agent: episode.Conversation.Agent}
}

// EpisodeStatus describes the open episode, else the latest.
func EpisodeStatus(ctx context.Context, s *store.Store) (e Episode, err error) {
	err = s.View(ctx, 0, func(t *store.Reader) error {
		e = describeEpisode(t, cmp.Or(t.Ledger.Episode, t.Ledger.LastEpisode))
		for _, episode := range t.Ledger.Episodes() {
			if episode.Open() && episode.ID != e.Episode {
				e.Others = append(e.Others, episode.ID)
			}
		}
		slices.Sort(e.Others)
		return nil
	})
	return e, err
}

// StartEpisode opens an episode. It first closes the open one, unless that is an agent's.
func StartEpisode(ctx context.Context, s *store.Store) (e Episode, err error) {
	err = s.Update(ctx, store.Create, func(t *store.Tx) error {
		var previous *Episode
		if open := t.Ledger.EpisodeByID(t.Ledger.Episode); open != nil && open.Conversation.Key == "" {
			closed, err := Close(t, open.ID)
			if err != nil {
				return err
			}
			previous = &closed
		}
		id := t.NewEpisodeID()
		err := t.AppendIn(id, &ledger.EpisodeStarted{})
		e = describeEpisode(t.Reader, id)
		e.Previous = previous
		return err
	})
	return e, err
}

// CompactEpisode derives the open episode's knowledge, and leaves it open.
func CompactEpisode(ctx context.Context, s *store.Store) (Episode, error) {
	return inOpenEpisode(ctx, s, Compact)
}

// CloseEpisode derives the open episode's knowledge, and closes it even if that fails.
func CloseEpisode(ctx context.Context, s *store.Store) (Episode, error) {
	return inOpenEpisode(ctx, s, Close)
}

// inOpenEpisode calls do under the lock with the open episode, and fails if none is open.
func inOpenEpisode(ctx context.Context, s *store.Store, do func(*store.Tx, ledger.EpisodeID) (Episode, error)) (e Episode, err error) {
	none := fault.NotFound.Errorf("no episode is open; 'cairn episode start' opens one, and 'cairn knowledge derive' derives the latest again")
	if !s.Workspace().Known() {
		return e, none
	}
	err = s.Update(ctx, 0, func(t *store.Tx) error {
		if t.Ledger.Episode == "" {
			return none
		}
		e, err = do(t, t.Ledger.Episode)
		return err
	})
	return e, err
}

// Compact is [CompactEpisode] for a given episode, within another operation.
func Compact(t *store.Tx, id ledger.EpisodeID) (Episode, error) {
	return deriveThen(t, id, &ledger.EpisodeCompacted{})
}

// Close is [CloseEpisode] for a given episode, within another operation.
func Close(t *store.Tx, id ledger.EpisodeID) (Episode, error) {
	return deriveThen(t, id, &ledger.EpisodeClosed{})
}

// deriveThen derives an episode's records and then appends last, even if the derivation failed.
// Such a failure is no error: it becomes a warning, a ledger line and [Episode.DeriveError].
func deriveThen(t *store.Tx, id ledger.EpisodeID, last ledger.Body) (Episode, error) {
	derived, failure := deriveOwn(t, id)
	lines := []ledger.Body{last}
	if failure != nil {
		t.Warnf("knowledge was not derived: %v. Once that is mended, run 'cairn knowledge derive --episode %s'", failure, id)
		lines = []ledger.Body{&ledger.KnowledgeFailed{Episode: id, Reason: failure.Error()}, last}
	}
	err := t.AppendIn(id, lines...)
	e := describeEpisode(t.Reader, id)
	if failure != nil {
		e.DeriveError = failure.Error()
	} else {
		e.Derived = &derived
	}
	return e, err
}

// ErrNoEpisode returns the error for an id that no episode has.
func ErrNoEpisode(id ledger.EpisodeID) error {
	return fault.NotFound.Errorf("there is no episode %q; 'cairn history --event session.started' lists the episodes", id)
}
