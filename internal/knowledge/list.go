package knowledge

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"cairn/derive"
	"cairn/internal/english"
	"cairn/internal/fault"
	"cairn/internal/mask"
	"cairn/internal/store"
)

// Records is a list of records.
type Records struct {
	Records []Listed `json:"records"`
}

// Filters lists the values that [List] accepts.
func Filters() []string {
	return []string{string(Candidate), string(Verified), string(Superseded), string(derive.Rejected), string(derive.Retired)}
}

// List returns the project's records, oldest day first. status is one of the [Filters], or "" for all.
func List(ctx context.Context, s *store.Store, status string) (Records, error) {
	if status != "" && !slices.Contains(Filters(), status) {
		return Records{}, fault.Usage.Errorf("the status cannot be %q; use one of %s", status, strings.Join(Filters(), ", "))
	}
	all, err := readAndWarn(ctx, s)
	all = slices.DeleteFunc(all, func(l Listed) bool { return status != "" && status != string(l.Status) && status != string(l.Review) })
	slices.SortFunc(all, byAge)
	if err == nil {
		mentionLostReviews(ctx, s)
	}
	return Records{all}, err
}

func byAge(a, b Listed) int { return cmp.Or(cmp.Compare(a.Date, b.Date), cmp.Compare(a.ID, b.ID)) }

// readAndWarn is [All] for people, who are told about the files that are left out.
func readAndWarn(ctx context.Context, s *store.Store) ([]Listed, error) {
	c, err := readCatalog(ctx, s)
	if len(c.broken) > 0 {
		s.Warnf("left out %s that cannot be read as a record; 'cairn knowledge check' says why", english.Count(len(c.broken), "file"))
	}
	return c.records, err
}

// Shown is one record with its whole text.
type Shown struct {
	Listed
	Text string `json:"text"`
}

// Show returns the record whose id contains part.
func Show(ctx context.Context, s *store.Store, part string) (Shown, error) {
	c, err := readCatalog(ctx, s)
	if err != nil {
		return Shown{}, err
	}
	l, err := c.find(part)
	if err != nil {
		return Shown{}, err
	}
	text, err := l.read(s)
	return Shown{l, mask.Text(text)}, knowledgeError(err)
}

// read returns the record's whole text.
func (l Listed) read(s *store.Store) (string, error) {
	r, err := l.readRecord(s)
	return r.Text, err
}

// readRecord reads the record's file. For an unwritten record, it gives only the text and the body.
func (l Listed) readRecord(s *store.Store) (derive.Record, error) {
	if l.Unwritten {
		_, body, _ := strings.Cut(l.text, "\n---\n")
		return derive.Record{Text: l.text, Body: body}, nil
	}
	return derive.Open(cmp.Or(l.Worktree, s.Workspace().Root)).Read(l.Path)
}

// find returns the one record whose id contains part. A whole id, file name or path wins over longer ids.
// A broken file of this workspace can be found too, so that reading it says what is wrong.
func (c catalog) find(part string) (Listed, error) {
	if part = strings.TrimSpace(part); part == "" { // A pasted id often has spaces around it.
		return Listed{}, fault.Usage.Errorf("the record id is empty; 'cairn knowledge list' shows the ids")
	}
	all := slices.Clip(c.records)
	for _, path := range c.broken {
		if _, known := c.at[idOf(path)]; !known {
			all = append(all, Listed{ID: idOf(path), Path: path})
		}
	}
	var found []Listed
	var ids []string
	for _, l := range all {
		if part == l.ID || part == l.ID+".md" || strings.HasPrefix(part, derive.Folder+"/") && idOf(part) == l.ID {
			return l, nil
		}
		if strings.Contains(l.ID, part) {
			found, ids = append(found, l), append(ids, l.ID)
		}
	}
	switch slices.Sort(ids); len(found) {
	case 0:
		return Listed{}, fault.NotFound.Errorf("no record has %q in its id; 'cairn knowledge list' shows the ids", part)
	case 1:
		return found[0], nil
	}
	return Listed{}, fault.Usage.Errorf("%q is ambiguous: it matches %s; give more of the id", part, english.FirstFew(ids, 5))
}

// Candidates is the queue of records that nobody has reviewed.
type Candidates struct {
	Candidates []Queued `json:"candidates"`
}

// Queued is a record that awaits review. Its last two fields are those of [Listed].
type Queued struct {
	derive.Candidate
	Worktree  string `json:"worktree,omitempty"`
	Unwritten bool   `json:"unwritten,omitempty"`
}

// ListCandidates lists the queue, oldest day first. It includes evidence that is not derived yet.
func ListCandidates(ctx context.Context, s *store.Store) (Candidates, error) {
	all, err := All(ctx, s)
	slices.SortFunc(all, byAge)
	reviewed, queue := reviewedClaims(all), []Queued{}
	for _, l := range all {
		if l.Status == Candidate {
			c := derive.Candidate{ID: l.ID, Path: l.Path, Class: l.Class, Title: l.Title, Description: l.Summary, Date: l.Date, Repeats: reviewed[l.Claim()].ID}
			queue = append(queue, Queued{c, l.Worktree, l.Unwritten})
		}
	}
	return Candidates{queue}, err
}

// reviewedClaims returns, for each claim that has been reviewed, the record whose review has come furthest.
func reviewedClaims(all []Listed) map[string]Listed {
	reviewed := map[string]Listed{}
	for _, l := range all {
		if claim := l.Claim(); progress(l.Review) > progress(reviewed[claim].Review) {
			reviewed[claim] = l
		}
	}
	return reviewed
}

// Claim is the same for two records whose titles differ only in their spacing.
func (l Listed) Claim() string {
	if !strings.ContainsAny(l.Title, "\t\r\n") && !strings.Contains(l.Title, "  ") {
		return strings.TrimSpace(l.Title)
	}
	return strings.Join(strings.Fields(l.Title), " ")
}
