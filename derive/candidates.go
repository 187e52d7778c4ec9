package derive

import (
	"slices"
	"strings"
)

// Candidate is a record that waits for review.
type Candidate struct {
	ID string `json:"id"`
	// Path is a slash path relative to the workspace.
	Path        string `json:"path"`
	Class       string `json:"class"`
	Title       string `json:"title"`
	Description string `json:"description"`
	Date        string `json:"date"`
	// Repeats is the id of a promoted or rejected record with the same title.
	Repeats string `json:"repeats,omitempty"`
}

// Candidates returns the review queue, by date and then by id. It leaves out
// files that are not readable as records, which [Store.Check] reports.
func (s Store) Candidates() ([]Candidate, error) {
	places, err := s.list()
	if err != nil {
		return nil, err
	}
	queue := []Candidate{}
	isCurated := map[string]bool{}
	reviewed := map[string]string{} // title to id; curated ones come last, and win
	for _, p := range places {
		isCurated[p.id] = p.folder == curated
		f, err := s.read(p)
		if err != nil {
			return nil, err
		}
		r, err := f.record()
		switch {
		case err != nil:
		case verdictOn(p, r.Status) != unreviewed:
			reviewed[oneLine(r.Title)] = p.id
		default:
			queue = append(queue, Candidate{
				ID: p.id, Path: p.path(), Class: string(r.Class),
				Title: r.Title, Description: r.Description, Date: r.Date,
			})
		}
	}
	queue = slices.DeleteFunc(queue, func(c Candidate) bool { return isCurated[c.ID] })
	for i := range queue {
		queue[i].Repeats = reviewed[oneLine(queue[i].Title)]
	}
	slices.SortStableFunc(queue, func(a, b Candidate) int { return strings.Compare(a.Date, b.Date) })
	return queue, nil
}
