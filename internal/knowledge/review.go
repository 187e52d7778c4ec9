package knowledge

import (
	"context"
	"errors"
	"slices"

	"cairn/derive"
	"cairn/internal/fault"
	"cairn/internal/store"
	"cairn/internal/usertext"
	"cairn/ledger"
)

// knowledgeError gives a failure of package derive its code.
func knowledgeError(err error) error {
	for cause, code := range map[error]fault.Code{derive.ErrNotFound: fault.NotFound, derive.ErrInvalid: fault.Usage, derive.ErrRefused: fault.Refused} {
		if errors.Is(err, cause) {
			return &fault.Error{Code: code, Err: err}
		}
	}
	return err
}

// Candidates is the queue of records that nobody has reviewed.
type Candidates struct {
	Candidates []derive.Candidate `json:"candidates"`
}

// ListCandidates lists the queue. It needs no ledger.
func ListCandidates(s *store.Store) (Candidates, error) {
	list, err := derive.Open(s.Workspace().Root).Candidates()
	return Candidates{append([]derive.Candidate{}, list...)}, knowledgeError(err)
}

// Checked is the outcome of a check of every record.
type Checked struct {
	OK       bool             `json:"ok"`
	Records  int              `json:"records"`
	Problems []derive.Problem `json:"problems"`
}

// Check validates every record. It needs no ledger.
func Check(s *store.Store) (Checked, error) {
	records, problems, err := derive.Open(s.Workspace().Root).Check()
	return Checked{OK: len(problems) == 0, Records: records, Problems: append([]derive.Problem{}, problems...)}, knowledgeError(err)
}

// Promote accepts a candidate as verified knowledge. class may be "".
func Promote(ctx context.Context, s *store.Store, id string, class derive.Class, evidence string) (derive.Reviewed, error) {
	if err := usertext.Check("evidence", evidence, usertext.Max); err != nil {
		return derive.Reviewed{}, err
	}
	return review(ctx, s, func(records derive.Store) (derive.Reviewed, ledger.Body, error) {
		r, err := records.Promote(id, class, evidence)
		return r, &ledger.KnowledgePromoted{ID: r.ID, Path: r.Path}, err
	})
}

// Reject marks a candidate as superseded. by is the id of the record that replaces it, or "".
func Reject(ctx context.Context, s *store.Store, id, reason, by string) (derive.Reviewed, error) {
	if err := usertext.Check("reason", reason, usertext.Max); err != nil {
		return derive.Reviewed{}, err
	}
	return review(ctx, s, func(records derive.Store) (derive.Reviewed, ledger.Body, error) {
		r, err := records.Reject(id, reason, by)
		return r, &ledger.KnowledgeRejected{ID: r.ID, Reason: reason, SupersededBy: r.SupersededBy}, err
	})
}

// review promotes or rejects under the lock, and appends the line that act returns.
func review(ctx context.Context, s *store.Store, act func(derive.Store) (derive.Reviewed, ledger.Body, error)) (r derive.Reviewed, err error) {
	err = s.Update(ctx, store.Create, func(t *store.Tx) error {
		var line ledger.Body
		r, line, err = act(derive.Open(s.Workspace().Root))
		if err != nil {
			return knowledgeError(err)
		}
		// A repeated review appends its line only if that is missing, as it is
		// after a crash between the change to the record and the line.
		if r.Already && t.Ledger.Size() > 0 {
			lines, err := t.Ledger.Search(t.Ledger.From(0), `"id":"`+r.ID+`"`)
			if err != nil || slices.ContainsFunc(lines, func(l ledger.Line) bool { return l.Body.Event() == line.Event() }) {
				return err
			}
		}
		return t.AppendUpkeep(line)
	})
	return r, err
}
