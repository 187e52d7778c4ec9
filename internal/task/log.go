package task

import (
	"context"

	"cairn/internal/store"
	"cairn/internal/timeline"
	"cairn/ledger"
)

// Log is a task's timeline.
type Log struct {
	Task    ledger.TaskID    `json:"task"`
	Title   string           `json:"title"`
	Status  string           `json:"status"`
	Entries []timeline.Entry `json:"entries"`
	// Hidden counts the rewound entries that are not among them.
	Hidden int `json:"hidden"`
}

// ReadLog returns the shown task's timeline. Rewound entries are only counted, unless all is set.
func ReadLog(ctx context.Context, s *store.Store, all bool) (log Log, err error) {
	err = s.View(ctx, 0, func(t *store.Reader) error {
		tl, err := t.ShownTimeline()
		if err != nil {
			return err
		}
		log = Log{Task: tl.Task.ID, Title: tl.Task.Title, Status: describe(t, tl.Task).Status, Entries: []timeline.Entry{}}
		for i := range tl.Lines {
			e, shown := tl.Entry(i, all)
			if !shown {
				continue
			}
			if e.Rewound && !all {
				log.Hidden++
			} else {
				log.Entries = append(log.Entries, e)
			}
		}
		return nil
	})
	return log, err
}
