package knowledge

import (
	"context"
	"errors"
	"slices"
	"strings"

	"cairn/derive"
	"cairn/internal/fault"
	"cairn/internal/store"
	"cairn/internal/timeline"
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

// Subject names the record to review.
type Subject struct {
	// ID may be any unique part of the record's id.
	ID string
	// Shown, if set, is the [Whole.Digest] of the text that someone has read. The review is refused if the record differs from that.
	Shown string
}

func (of Subject) checkShown(s *store.Store, l Listed) error {
	if of.Shown == "" {
		return nil
	}
	text, err := l.read(s)
	switch {
	case err != nil:
		return knowledgeError(err)
	case timeline.TextDigest(text) == of.Shown:
		return nil
	case l.Review == derive.Unreviewed:
		return fault.Stalef("the record was edited after it was shown. Nothing was changed; read it again")
	}
	return fault.Stalef("the record has changed since it was shown, and is %s now. Nothing was changed; read it again", l.Review)
}

// Promote accepts a candidate as verified knowledge. class may be "".
func Promote(ctx context.Context, s *store.Store, of Subject, class derive.Class, evidence string) (derive.Reviewed, error) {
	if err := usertext.Check("evidence", evidence, usertext.Max); err != nil {
		return derive.Reviewed{}, err
	}
	if strings.TrimSpace(evidence) == "" {
		return derive.Reviewed{}, fault.Usage.Errorf("the evidence is empty; say what shows that the record is true, with --evidence or on stdin")
	}
	return review(ctx, s, of, "", func(records derive.Store, id, _ string) (derive.Reviewed, ledger.Body, error) {
		r, err := records.Promote(id, class, evidence)
		return r, &ledger.KnowledgePromoted{ID: r.ID, Path: r.Path, Class: string(class), Evidence: evidence}, err
	})
}

// Reject marks a candidate as superseded. by is the id of the record that replaces it, or "".
func Reject(ctx context.Context, s *store.Store, of Subject, reason, by string) (derive.Reviewed, error) {
	if err := usertext.Require("reason", reason, usertext.Max); err != nil {
		return derive.Reviewed{}, err
	}
	return review(ctx, s, of, by, func(records derive.Store, id, by string) (derive.Reviewed, ledger.Body, error) {
		r, err := records.Reject(id, reason, by)
		return r, &ledger.KnowledgeRejected{ID: r.ID, Reason: reason, SupersededBy: r.SupersededBy}, err
	})
}

// Retire marks a promoted record as superseded. by is the id of the record that replaces it, or "".
func Retire(ctx context.Context, s *store.Store, of Subject, reason, by string) (derive.Reviewed, error) {
	if err := usertext.Require("reason", reason, usertext.Max); err != nil {
		return derive.Reviewed{}, err
	}
	return review(ctx, s, of, by, func(records derive.Store, id, by string) (derive.Reviewed, ledger.Body, error) {
		r, err := records.Retire(id, reason, by)
		return r, &ledger.KnowledgeRetired{ID: r.ID, Reason: reason, SupersededBy: r.SupersededBy}, err
	})
}

// reviewer changes the record with a whole id, and returns the line that says so.
type reviewer func(records derive.Store, id, by string) (derive.Reviewed, ledger.Body, error)

// review finds the subject's record, and its successor if by is set. Under the lock, it then calls act and appends the line that act returns.
func review(ctx context.Context, s *store.Store, of Subject, by string, act reviewer) (r derive.Reviewed, err error) {
	err = s.Update(ctx, store.Create, func(t *store.Tx) error {
		c, err := readCatalog(ctx, s)
		if err != nil {
			return err
		}
		var subject, successor Listed
		if subject, err = c.find(of.ID); err == nil {
			err = of.checkShown(s, subject)
		}
		if err == nil && by != "" {
			successor, err = c.find(by)
		}
		if err != nil {
			return err
		}
		for _, l := range []Listed{subject, successor} {
			if err := bringHere(t, s, l); err != nil {
				return knowledgeError(err)
			}
		}
		var line ledger.Body
		r, line, err = act(derive.Open(s.Workspace().Root), subject.ID, successor.ID)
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

// bringHere gives a record a file in this workspace, because a review never writes into another
// worktree. A file that is here already is kept, unless it is a candidate that was promoted elsewhere.
func bringHere(t *store.Tx, s *store.Store, l Listed) error {
	if l.Worktree == "" && !l.Unwritten {
		return nil
	}
	files := derive.Open(t.Workspace.Root)
	paths, err := files.Paths()
	stays := func(path string) bool {
		return path == l.Path || idOf(path) == l.ID && progress(l.Review) < progress(derive.Promoted)
	}
	if err != nil || slices.ContainsFunc(paths, stays) {
		return err
	}
	text, err := l.read(s)
	if err != nil {
		return err
	}
	record := derive.Record{Path: l.Path, Text: text}
	if l.Worktree == "" { // Only the whole episode gives the record its links to commits.
		e, err := ownEvidence(t.Reader, l.episode)
		if err != nil {
			return err
		}
		for _, r := range derive.Recall(e.request(t.Reader)) {
			if r.ID == l.ID {
				record = r
			}
		}
	}
	return files.Put(record)
}
