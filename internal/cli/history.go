package cli

import (
	"bytes"
	"encoding/json"
	"time"

	"cairn/internal/fault"
	"cairn/internal/render"
	"cairn/internal/task"
	"cairn/internal/workspace"
	"cairn/ledger"
)

type historyCmd struct {
	Event   string           `placeholder:"NAME" help:"Only this event, or all that begin with NAME and a dot."`
	Episode ledger.EpisodeID `placeholder:"ID" help:"Only this episode."`
	Since   string           `placeholder:"TIME" help:"Only from this time on: 2h, 3d, 2026-09-12 or 2026-09-12T10:20:00Z."`
	Limit   uint32           `placeholder:"N" help:"Only the last N."`
}

func (*historyCmd) Help() string {
	return "Oldest first. With --json, each line is the ledger's own. With --task, it shows that task's lines alone."
}

func (*historyCmd) Examples() []string {
	return []string{"cairn history --since 2h", "cairn history --event knowledge.derived --limit 5"}
}

func (c *historyCmd) Run(a *app) error {
	since, err := parseSince(c.Since)
	if err != nil {
		return err
	}
	s, err := a.open()
	if err != nil {
		return err
	}
	request := task.HistoryRequest{Event: c.Event, Episode: c.Episode, Since: since, Limit: int(c.Limit)}
	if a.JSON {
		var compact bytes.Buffer
		return task.History(a.ctx, s, request, func(line ledger.Line) error {
			if err := json.Compact(&compact, line.Raw); err != nil {
				return err
			}
			compact.WriteByte('\n')
			_, err := compact.WriteTo(a.out)
			return err
		})
	}
	found := false
	err = a.paged(func(p render.Printer) error {
		return task.History(a.ctx, s, request, func(line ledger.Line) error {
			found = true
			p.Event(line.Event)
			return nil
		})
	})
	if err == nil && !found && isTerminal(a.Out) {
		a.notify.info("no events match")
	}
	return err
}

// parseSince reads a time without a zone as local, as history shows it.
func parseSince(text string) (time.Time, error) {
	if text == "" {
		return time.Time{}, nil
	}
	for _, layout := range []string{time.RFC3339, time.DateOnly, time.DateTime, "2006-01-02T15:04:05", "2006-01-02 15:04", "2006-01-02T15:04"} {
		if t, err := time.ParseInLocation(layout, text, time.Local); err == nil {
			return t, nil
		}
	}
	ago, err := workspace.ParseDuration(text)
	if err != nil {
		return time.Time{}, fault.Usage.Errorf("--since cannot be %q; use a time such as 2h, 3d, 2026-09-12 or 2026-09-12T10:20:00Z", text)
	}
	return time.Now().Add(-ago).Truncate(time.Second), nil
}
