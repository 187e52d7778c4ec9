package derive

import (
	"fmt"
	"slices"
	"strings"
)

// maxShown is how many matches an error lists.
const maxShown = 5

// resolve returns the one id that contains part. A whole id, file name or
// printed path wins over longer ids. The answer always comes from the folders'
// listing, so what a person types is never used as a path.
func (s Store) resolve(part string) (string, error) {
	if strings.TrimSpace(part) == "" {
		return "", fail(ErrInvalid, "the record id is empty; 'cairn knowledge candidates' lists the ids")
	}
	places, err := s.list()
	if err != nil {
		return "", err
	}
	var ids []string
	for _, p := range places {
		if part == p.id || part == p.id+extension || part == p.path() {
			return p.id, nil
		}
		if strings.Contains(p.id, part) {
			ids = append(ids, p.id)
		}
	}
	slices.Sort(ids)
	switch ids = slices.Compact(ids); len(ids) {
	case 0:
		return "", fail(ErrNotFound, "no record has %q in its id; 'cairn knowledge candidates' lists the ids", part)
	case 1:
		return ids[0], nil
	}
	shown := strings.Join(ids[:min(len(ids), maxShown)], ", ")
	if len(ids) > maxShown {
		shown += fmt.Sprintf(" and %d more", len(ids)-maxShown)
	}
	return "", fail(ErrInvalid, "%q is ambiguous: it matches %s; give more of the id", part, shown)
}
