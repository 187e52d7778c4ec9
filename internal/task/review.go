package task

import (
	"context"
	"errors"
	"slices"

	"cairn/derive"
	"cairn/internal/fault"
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

// Candidates lists the queue. It needs no ledger.
func (s *Service) Candidates() (Candidates, error) {
	list, err := derive.Open(s.ws.Root).Candidates()
	return Candidates{append([]derive.Candidate{}, list...)}, knowledgeError(err)
}

// Checked is the outcome of a check of every record.
type Checked struct {
	OK       bool             `json:"ok"`
	Records  int              `json:"records"`
	Problems []derive.Problem `json:"problems"`
}

// CheckKnowledge validates every record. It needs no ledger.
func (s *Service) CheckKnowledge() (Checked, error) {
	records, problems, err := derive.Open(s.ws.Root).Check()
	return Checked{OK: len(problems) == 0, Records: records, Problems: append([]derive.Problem{}, problems...)}, knowledgeError(err)
}

// Promote verifies a candidate. class may be "".
func (s *Service) Promote(ctx context.Context, id string, class derive.Class, evidence string) (derive.Reviewed, error) {
	if err := checkText("evidence", evidence, MaxText); err != nil {
		return derive.Reviewed{}, err
	}
	return s.review(ctx, func(store derive.Store) (derive.Reviewed, ledger.Body, error) {
		r, err := store.Promote(id, class, evidence)
		return r, &ledger.KnowledgePromoted{ID: r.ID, Path: r.Path}, err
	})
}

// Reject supersedes a candidate. by may be "".
func (s *Service) Reject(ctx context.Context, id, reason, by string) (derive.Reviewed, error) {
	if err := checkText("reason", reason, MaxText); err != nil {
		return derive.Reviewed{}, err
	}
	return s.review(ctx, func(store derive.Store) (derive.Reviewed, ledger.Body, error) {
		r, err := store.Reject(id, reason, by)
		return r, &ledger.KnowledgeRejected{ID: r.ID, Reason: reason, SupersededBy: r.SupersededBy}, err
	})
}

func (s *Service) review(ctx context.Context, act func(derive.Store) (derive.Reviewed, ledger.Body, error)) (r derive.Reviewed, err error) {
	err = s.write(ctx, creates, func(t *txn) error {
		var line ledger.Body
		if r, line, err = act(derive.Open(s.ws.Root)); err != nil {
			return knowledgeError(err)
		}
		if r.Already && t.book.size > 0 { // a crash may have come between the file and its line
			lines, err := t.book.within(spans{{0, t.book.size}}, `"id":"`+r.ID+`"`)
			if err != nil || slices.ContainsFunc(lines, func(l ledger.Line) bool { return l.Body.Event() == line.Event() }) {
				return err
			}
		}
		return t.note(line)
	})
	return r, err
}
