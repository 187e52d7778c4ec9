package task

import (
	"cmp"
	"context"
	"slices"
	"time"

	"cairn/internal/fault"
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
	// Previous is the episode that a start closed.
	Previous *Episode `json:"previous,omitempty"`
	// Others are further open episodes: those of agents' conversations.
	Others []ledger.EpisodeID `json:"others,omitempty"`
}

func (t *txn) describeEpisode(id ledger.EpisodeID) Episode {
	info := t.book.episodeNamed(id)
	if info == nil {
		return Episode{}
	}
	return Episode{Episode: id, Open: info.open(), Started: info.Started, Closed: info.Closed, Events: info.Events, Agent: info.Conversation.Agent}
}

// EpisodeStatus describes the open episode, else the latest.
func (s *Service) EpisodeStatus(ctx context.Context) (e Episode, err error) {
	err = s.read(ctx, func(t *txn) error {
		e = t.describeEpisode(cmp.Or(t.book.Episode, t.book.LastEpisode))
		for _, info := range lookupAll[episodeInfo](&t.book.records, "e") {
			if info.open() && info.ID != e.Episode {
				e.Others = append(e.Others, info.ID)
			}
		}
		slices.Sort(e.Others)
		return nil
	})
	return e, err
}

// StartEpisode opens an episode. It first closes the open one, unless that is an agent's.
func (s *Service) StartEpisode(ctx context.Context) (e Episode, err error) {
	err = s.write(ctx, creates, func(t *txn) error {
		var previous *Episode
		if open := t.book.episodeNamed(t.book.Episode); open != nil && open.Conversation.Key == "" {
			closed, err := t.closeEpisode(open.ID)
			if err != nil {
				return err
			}
			previous = &closed
		}
		id := t.newEpisodeID()
		err := t.recordIn(id, &ledger.EpisodeStarted{})
		e = t.describeEpisode(id)
		e.Previous = previous
		return err
	})
	return e, err
}

func (t *txn) newEpisodeID() ledger.EpisodeID {
	for {
		if id := ledger.NewEpisodeID(time.Now()); t.book.episodeNamed(id) == nil {
			return id
		}
	}
}

// CompactEpisode derives the open episode's knowledge, and leaves it open.
func (s *Service) CompactEpisode(ctx context.Context) (Episode, error) {
	return s.inOpenEpisode(ctx, (*txn).compactEpisode)
}

// CloseEpisode derives the open episode's knowledge, and closes it even if that fails.
func (s *Service) CloseEpisode(ctx context.Context) (Episode, error) {
	return s.inOpenEpisode(ctx, (*txn).closeEpisode)
}

func (s *Service) inOpenEpisode(ctx context.Context, do func(*txn, ledger.EpisodeID) (Episode, error)) (e Episode, err error) {
	none := fault.NotFound.Errorf("no episode is open; 'cairn episode start' opens one, and 'cairn knowledge derive' derives the latest again")
	if !s.ws.Known() {
		return e, none
	}
	err = s.write(ctx, 0, func(t *txn) error {
		if t.book.Episode == "" {
			return none
		}
		e, err = do(t, t.book.Episode)
		return err
	})
	return e, err
}

func (t *txn) compactEpisode(id ledger.EpisodeID) (Episode, error) {
	return t.deriveThen(id, &ledger.EpisodeCompacted{})
}

func (t *txn) closeEpisode(id ledger.EpisodeID) (Episode, error) {
	return t.deriveThen(id, &ledger.EpisodeClosed{})
}

// deriveThen derives an episode and records the last event, whether the derivation worked or not.
func (t *txn) deriveThen(id ledger.EpisodeID, last ledger.Body) (Episode, error) {
	derived, failure := t.deriveOwn(id, false)
	lines := []ledger.Body{last}
	if failure != nil {
		t.warnf("knowledge was not derived: %v. Once that is mended, run 'cairn knowledge derive --episode %s'", failure, id)
		lines = []ledger.Body{&ledger.KnowledgeFailed{Episode: id, Reason: failure.Error()}, last}
	}
	err := t.recordIn(id, lines...)
	e := t.describeEpisode(id)
	if failure != nil {
		e.DeriveError = failure.Error()
	} else {
		e.Derived = &derived
	}
	return e, err
}
