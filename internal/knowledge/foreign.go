package knowledge

import (
	"cmp"
	"errors"
	"io/fs"
	"os"
	"slices"

	"cairn/internal/fault"
	"cairn/ledger"
)

// readForeign reads a ledger that is not the workspace's own. It returns all events, and the
// episode to derive: want if that is set, and otherwise the one that [defaultEpisode] picks.
func readForeign(path string, want ledger.EpisodeID) (ledger.EpisodeID, []ledger.Event, error) {
	f, err := os.Open(path)
	if errors.Is(err, fs.ErrNotExist) {
		return "", nil, fault.NotFound.Errorf("there is no ledger %q; check the path", path)
	} else if err != nil {
		return "", nil, err
	}
	defer func() { _ = f.Close() }()
	if info, err := f.Stat(); err == nil && info.IsDir() {
		return "", nil, fault.Usage.Errorf("%q is a folder; name the ledger's file", path)
	}
	var events []ledger.Event
	var order []ledger.EpisodeID
	open := map[ledger.EpisodeID]bool{}
	for line, err := range ledger.Scan(f) {
		if err != nil {
			return "", nil, fault.Failed.Errorf("the ledger %s: %w; nothing was derived. Mend or remove that line in a copy", path, err)
		}
		events = append(events, line.Event)
		if _, seen := open[line.Episode]; !seen && line.Episode != "" {
			order, open[line.Episode] = append(order, line.Episode), true
		}
		if _, closes := line.Body.(*ledger.EpisodeClosed); closes {
			open[line.Episode] = false
		}
	}
	switch {
	case len(order) == 0:
		return "", nil, fault.NotFound.Errorf(`the ledger %s has no episode; it needs one JSON object per line, ended by LF or CRLF, with a "session" key`, path)
	case want != "" && !slices.Contains(order, want):
		return "", nil, fault.NotFound.Errorf("the ledger %s has no episode %q; its latest is %q", path, want, order[len(order)-1])
	}
	return cmp.Or(want, defaultEpisode(events, open, order[len(order)-1])), events, nil
}

// defaultEpisode returns the latest episode if that is open. Otherwise it prefers an open episode that has
// had an event since the latest began. An open episode without such an event counts as abandoned.
func defaultEpisode(events []ledger.Event, open map[ledger.EpisodeID]bool, latest ledger.EpisodeID) ledger.EpisodeID {
	began := slices.IndexFunc(events, func(e ledger.Event) bool { return e.Episode == latest })
	for _, e := range slices.Backward(events[began:]) {
		if !open[latest] && open[e.Episode] {
			return e.Episode
		}
	}
	return latest
}
