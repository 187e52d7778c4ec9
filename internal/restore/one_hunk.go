package restore

import (
	"context"
	"fmt"
	"strconv"
	"strings"

	"cairn/internal/fault"
	"cairn/internal/hunks"
	"cairn/internal/store"
	"cairn/internal/timeline"
)

// Hunk is one of the changes that an operation offers, for a front end that cannot keep the operation waiting for an answer.
type Hunk struct {
	// ID names this very change. It no longer matches once the hunk or its place in the file has changed.
	ID HunkID
	// Title describes a change that is not one of lines, and Text has the lines as in a patch. Either may be "".
	Title, Text string
}

// HunkID is the place of a hunk among those on offer, a colon, and a digest of the hunk.
type HunkID string

// HunkList collects some of the hunks that an operation offers. Its Choose takes none, so the operation changes nothing.
type HunkList struct {
	// From is the number of hunks to pass over, and Limit the most to collect.
	From, Limit int
	Hunks       []Hunk
	// Total counts all hunks on offer.
	Total int
}

// Choose is a [Chooser].
func (l *HunkList) Choose(q Question) (goOn bool, err error) {
	for i, h := range q.Hunks {
		if l.Total >= l.From && len(l.Hunks) < l.Limit {
			text, whole := q.Text(i), ""
			if h.Title != "" { // Such a hunk may replace much that has no lines, as a binary file or a folder.
				whole = q.offer.Digest()
			}
			digest := timeline.TextDigest(fmt.Sprintf("%q %q %q %s", q.Path, h.Title, text, whole))
			l.Hunks = append(l.Hunks, Hunk{ID: HunkID(fmt.Sprint(l.Total, ":", digest)), Title: h.Title, Text: text})
		}
		l.Total++
	}
	return true, nil
}

// OneHunk makes one of the changes that a restore of a path offers. It refuses if that is no longer on offer.
func OneHunk(ctx context.Context, s *store.Store, checkpoint, path string, id HunkID) (Result, error) {
	digits, _, _ := strings.Cut(string(id), ":")
	place, err := strconv.Atoi(digits)
	if err != nil || place < 0 {
		return Result{}, fault.Usage.Errorf("%q is not the id of a hunk; give one from the list of hunks", id)
	}
	list := HunkList{From: place, Limit: 1}
	out, err := Restore(ctx, s, Request{Checkpoint: checkpoint, Paths: []string{path}, Choose: func(q Question) (bool, error) {
		earlier := list.Total
		if _, err := list.Choose(q); err != nil || len(list.Hunks) == 0 {
			return true, err
		}
		if list.Hunks[0].ID == id {
			q.Hunks[place-earlier].Choice = hunks.Taken
		}
		return false, nil
	}})
	if err == nil && (out.NoneChosen || out.NoneOffered) {
		return out, fault.Stalef("%q changed after this hunk was shown. Nothing was changed; look at it again", path)
	}
	return out, err
}
