package web

import (
	"cairn/internal/checkpoint"
	"cairn/internal/history"
	"cairn/internal/store"
	"cairn/ledger"
	"cairn/shadow"
)

type diffInput struct {
	From string `json:"from"`
	To   string `json:"to"`
	Step bool   `json:"step"`
	// OlderFirst swaps two checkpoints if To was taken before From.
	OlderFirst bool `json:"older_first"`
}

// diffList lists a diff's files. Later requests for their lines name the diff by its ID.
type diffList struct {
	ID string `json:"diff"`
	checkpoint.DiffResult
	Skipped []checkpoint.Skipped `json:"skipped"`
	// Old and New are the checkpoints on either side. Old is nil for the start of a task, and New for the workspace.
	Old *history.Ref `json:"old"`
	New *history.Ref `json:"new"`
	// Workspace is the content that a survey finds for as long as a diff with the workspace is current.
	Workspace shadow.Content `json:"workspace,omitempty"`
	// Links has the files that are a symbolic link on either side, by their place in the list.
	Links map[int]linkSides `json:"links"`
}

type linkSides struct {
	Old bool `json:"old"`
	New bool `json:"new"`
}

// openDiff compares everything, or only each "path" of the query.
func (s *Server) openDiff(c call, in diffInput) (diffList, error) {
	request := checkpoint.DiffRequest{From: in.From, To: in.To, Step: in.Step, OlderFirst: in.OlderFirst, Paths: c.query.paths()}
	if c.query.err != nil {
		return diffList{}, c.query.err
	}
	d, err := checkpoint.Compare(c.ctx, c.Store, request)
	if err != nil {
		return diffList{}, err
	}
	out := diffList{Skipped: append([]checkpoint.Skipped{}, d.Skipped...), Workspace: d.Workspace, Links: map[int]linkSides{}}
	if out.DiffResult, err = d.Result(c.ctx); err == nil {
		out.Old, out.New, err = c.refsOf(d.Old, d.New)
	}
	if err != nil {
		d.Close()
		return diffList{}, err
	}
	for i, f := range out.Files {
		paths := pathsOf(f)
		links := linkSides{Old: f.Status != shadow.Added && d.IsLink(shadow.OldSide, paths[0]), New: f.Status != shadow.Deleted && d.IsLink(shadow.NewSide, paths[1])}
		if links.Old || links.New {
			out.Links[i] = links
		}
	}
	out.ID = s.diffs.add(d, out.Files)
	return out, nil
}

func (c call) refsOf(a, b ledger.Base) (first, second *history.Ref, err error) {
	err = c.View(c.ctx, store.MendRestore, func(t *store.Reader) error {
		first, second = history.RefOf(t, a), history.RefOf(t, b)
		return nil
	})
	return first, second, err
}
