package knowledge

import (
	"context"
	"fmt"
	"hash/fnv"
	"slices"
	"strings"

	"cairn/derive"
	"cairn/internal/mask"
	"cairn/internal/rawfile"
	"cairn/internal/relevance"
	"cairn/internal/store"
	"cairn/internal/timeline"
	"cairn/internal/usertext"
	"cairn/internal/workspace"
)

// BrowseRequest picks records to read in full. The zero request picks none, and so only counts them.
type BrowseRequest struct {
	// ID, if set, picks the one record with exactly this id.
	ID string
	// Review, if set, keeps only the records of this standing.
	Review derive.Standing
	// Query, if set, keeps only the records that have one of its words, or have it in their id.
	Query string
	Limit int
}

// Whole is a record with all its text. Credentials are masked.
type Whole struct {
	Listed
	Text string `json:"text"`
	// Body is the part of Text after the front matter.
	Body string `json:"body"`
	// Digest changes whenever the record does. See [Subject.Shown].
	Digest string `json:"digest"`
	// Repeats is set for a candidate. It is the id of a reviewed record with the same title.
	Repeats string `json:"repeats,omitempty"`
}

// Shelf is the answer to a [BrowseRequest].
type Shelf struct {
	Records []Whole `json:"records"`
	// More counts the records that the limit has cut off.
	More int `json:"more"`
	// Counts are those of the records that match the query, by their standing.
	Counts map[derive.Standing]int `json:"counts"`
	// Broken lists the files of this workspace that cannot be read as records.
	Broken []derive.Problem `json:"broken"`
}

// Browse returns records in full. With a query, the most relevant come first. Otherwise
// the queue of unreviewed records is oldest first, and any other list newest first.
func Browse(ctx context.Context, s *store.Store, r BrowseRequest) (Shelf, error) {
	shelf := Shelf{Records: []Whole{}, Counts: map[derive.Standing]int{}, Broken: []derive.Problem{}}
	if err := usertext.Check("query", r.Query, MaxQuery); err != nil {
		return shelf, err
	}
	c, err := readCatalog(ctx, s)
	if err != nil {
		return shelf, err
	}
	for _, path := range c.broken {
		if _, err := derive.Open(s.Workspace().Root).Read(path); err != nil {
			shelf.Broken = append(shelf.Broken, derive.Problem{Path: path, Message: mask.Text(err.Error())})
		}
	}
	reviewed := reviewedClaims(c.records)
	for _, l := range r.arrange(c.records) {
		shelf.Counts[l.Review]++
		if r.ID != "" && l.ID != r.ID || r.Review != "" && l.Review != r.Review {
			continue
		} else if len(shelf.Records) >= r.Limit {
			shelf.More++
			continue
		}
		whole, err := l.readWhole(s)
		if err != nil { // Someone is changing the file at this moment.
			shelf.Broken = append(shelf.Broken, derive.Problem{Path: l.Path, Message: mask.Text(err.Error())})
			continue
		}
		if whole.Review == derive.Unreviewed {
			whole.Repeats = reviewed[whole.Claim()].ID
		}
		shelf.Records = append(shelf.Records, whole)
	}
	return shelf, nil
}

// arrange returns the records that match the query, in the order to show them.
func (r BrowseRequest) arrange(all []Listed) []Listed {
	query := strings.TrimSpace(r.Query)
	if query == "" {
		if slices.SortFunc(all, byAge); r.Review != derive.Unreviewed {
			slices.Reverse(all)
		}
		return all
	}
	const shortestIDPart = 8
	byID := slices.DeleteFunc(slices.Clone(all), func(l Listed) bool { return len(query) < shortestIDPart || !strings.Contains(l.ID, query) })
	if len(byID) > 0 {
		return byID
	}
	ranked, matches := Rank(all, relevance.Parse(query))
	return ranked[:matches]
}

// readWhole takes every field from one reading of the file, so that the digest is that of what someone is shown.
func (l Listed) readWhole(s *store.Store) (Whole, error) {
	record, err := l.readRecord(s)
	if err != nil {
		return Whole{}, err
	}
	if !l.Unwritten {
		worktree := l.Worktree
		l = listedOf(record)
		l.Worktree = worktree
	}
	return Whole{Listed: l, Text: mask.Text(record.Text), Body: mask.Text(record.Body), Digest: timeline.TextDigest(record.Text)}, nil
}

// Stamp returns a text that changes whenever a record's file does, or the ledger of another worktree. It opens none of them.
func Stamp(w workspace.Workspace) string {
	sum := fnv.New64a()
	for i, worktree := range w.Worktrees() {
		paths, _ := derive.Open(worktree.Root).Paths() // Whoever reads the records is told of the error.
		stats := rawfile.LstatAll(worktree.Root, paths)
		if stat, err := rawfile.Lstat(worktree.Ledger()); err == nil && i > 0 {
			stats = append(stats, stat)
		}
		_, _ = fmt.Fprint(sum, paths, stats) // A hash takes every write.
	}
	return fmt.Sprintf("%x", sum.Sum64())
}
