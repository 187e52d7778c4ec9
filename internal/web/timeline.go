package web

import (
	"errors"

	"cairn/internal/fault"
	"cairn/internal/history"
	"cairn/internal/store"
	"cairn/internal/task"
	"cairn/internal/timeline"
	"cairn/internal/usertext"
	"cairn/ledger"
)

// stretch is some entries of a timeline, with the task that they belong to.
type stretch struct {
	history.Window
	About task.Task `json:"about"`
}

// readEntries answers with the entries around "checkpoint" or "place". See [history.WindowRequest].
func readEntries(c call, _ none) (out stretch, err error) {
	q := c.query
	request := history.WindowRequest{
		Checkpoint: q.optional("checkpoint"), Place: q.optional("place"), Before: q.count("before", 0), After: q.count("after", 0), All: q.flag("all"),
	}
	// The texts of one answer together are never longer than the longest single one can be.
	request.TextBytes = min(q.number("text", 2000), usertext.Max/max(request.Before+request.After, 1))
	if q.err != nil {
		return out, q.err
	}
	if out.Window, err = history.ReadWindow(c.ctx, c.Store, request); err != nil {
		return out, err
	}
	err = c.View(c.ctx, store.MendRestore, func(t *store.Reader) error {
		for i, e := range out.Entries {
			if isWordedByCairn(e.Entry) {
				out.Entries[i].Text = withTaskTitles(t, e.Text)
			}
		}
		shown, err := t.FindTask(string(out.Task))
		if err == nil {
			out.About = task.Describe(t, shown)
		}
		return err
	})
	return out, err
}

func isWordedByCairn(e timeline.Entry) bool {
	return e.Kind == timeline.KindRestore || e.CheckpointEntry != nil && (e.Cause == ledger.CauseRestore || e.Cause == ledger.CauseRevert)
}

// searchEntries covers every task unless the query names one, even if 'cairn ui' was given --task.
func searchEntries(c call, _ none) (history.Hits, error) {
	request := history.SearchRequest{Words: c.query.words(), Checkpoints: c.query.flag("checkpoints"), Limit: c.query.count("limit", 20)}
	if c.query.err != nil {
		return history.Hits{}, c.query.err
	}
	return history.Search(c.ctx, c.In(c.query.Get("task")), request)
}

func jump(c call, _ none) (history.Jumps, error) {
	onlyCheckpoints := c.query.flag("checkpoints")
	if c.query.err != nil {
		return history.Jumps{}, c.query.err
	}
	return history.Jump(c.ctx, c.Store, c.query.Get("q"), onlyCheckpoints)
}

// somePaths are the first paths that match, newest first.
type somePaths struct {
	Paths []history.Found `json:"paths"`
	More  bool            `json:"more"`
}

// searchPaths finds the paths of any checkpoint that have the words of "q". With "deleted", it keeps only those that are gone.
func searchPaths(c call, _ none) (somePaths, error) {
	out := somePaths{Paths: []history.Found{}}
	request, limit := history.FindRequest{Words: c.query.words(), Deleted: c.query.flag("deleted")}, c.query.count("limit", 20)
	if c.query.err != nil || !c.Workspace().Known() {
		return out, c.query.err
	}
	enough := fault.Refused.Errorf("enough paths were found")
	err := history.Find(c.ctx, c.In(""), request, func(found history.Found) error {
		if out.More = len(out.Paths) == limit; out.More {
			return enough
		}
		out.Paths = append(out.Paths, found)
		return nil
	})
	if errors.Is(err, enough) {
		err = nil
	}
	return out, err
}
