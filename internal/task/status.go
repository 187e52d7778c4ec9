package task

import (
	"context"

	"cairn/internal/fault"
	"cairn/ledger"
)

// Status is where the workspace stands.
type Status struct {
	Workspace string `json:"workspace"`
	// Task and Episode are "" if none is active or open.
	Task    ledger.TaskID    `json:"task"`
	Title   string           `json:"title"`
	Episode ledger.EpisodeID `json:"episode"`
	// Base is the last save or restore, which the changes are since.
	Base      ledger.CheckpointID `json:"base"`
	BaseLabel string              `json:"-"`
	Changes
	Skipped []Skipped `json:"skipped"`
	Unprotected
	// Deletions are given if nothing is unsaved.
	Deletions  []Deletion `json:"deletions,omitempty"`
	Store      string     `json:"store"`
	StoreBytes int64      `json:"store_bytes"`
	Enabled    bool       `json:"enabled"`
	// Interrupted says how to finish or undo an interrupted restore.
	Interrupted string `json:"interrupted,omitempty"`
	// Failures are the latest of FailureCount failed hooks and derivations.
	Failures     []Failure `json:"failures"`
	FailureCount int       `json:"failure_count"`
	// Hint is set if there is no checkpoint.
	Hint string `json:"hint,omitempty"`
}

// Status reports the task, the episode and what is unsaved.
func (s *Service) Status(ctx context.Context) (Status, error) {
	st := Status{Workspace: s.ws.Root, Changes: changesOf(nil), Skipped: []Skipped{}, Unprotected: unprotectedOf(nil), Store: s.ws.Store, Enabled: s.Config().Enabled, Failures: []Failure{}}
	if !s.ws.Known() {
		st.Hint = s.nothingSaved()
		return st, s.checkGit(ctx)
	}
	var d *Diff
	err := s.write(ctx, usesGit, func(t *txn) error {
		info, err := t.activeTask()
		if err != nil {
			return err
		} else if info != nil {
			st.Task, st.Title = info.ID, info.Title
		}
		st.Episode, st.FailureCount, st.Failures = t.book.Episode, t.book.Failures, append(st.Failures, t.book.Recent...)
		if t.book.Interrupted != nil {
			st.Interrupted = interruptedAdvice(t.book.Interrupted)
		}
		st.StoreBytes = s.ws.Size()
		base, err := t.lastBase()
		if fault.CodeOf(err) == fault.NotFound {
			st.Hint = s.nothingSaved()
			return nil
		}
		st.Base, st.BaseLabel = base.ID, label(base, st.Task)
		if d, err = t.diffWorkspace(DiffRequest{}); err == nil && d.Empty() {
			st.Deletions = t.recentDeletions()
		}
		return err
	})
	if err != nil || d == nil {
		return st, err
	}
	defer d.Close()
	result, err := d.Result(ctx)
	st.Changes, st.Skipped, st.Unprotected = result.Changes, d.Skipped, d.Unprotected
	return st, err
}
