package cli

import (
	"fmt"

	"cairn/internal/render"
	"cairn/internal/store"
	"cairn/internal/task"
	"cairn/internal/timeline"
	"cairn/ledger"
)

// note adds a timeline entry whose text may come from stdin.
func (a *app) note(arg string, add func(s *store.Store, text string) (task.Noted, error)) error {
	s, err := a.open()
	if err != nil {
		return err
	}
	text, err := a.text(arg)
	if err != nil {
		return err
	}
	noted, err := add(s, text)
	if err != nil {
		return err
	}
	what, id := string(noted.Kind), ""
	switch noted.Kind {
	case timeline.KindQuestion:
		what, id = fmt.Sprint("question ", noted.Number), fmt.Sprint(noted.Number)
	case timeline.KindAnswer:
		what = fmt.Sprint("the answer to question ", noted.Number)
	default:
		what = "a " + what
	}
	return report(a, noted, id, func(p render.Printer, n task.Noted) {
		if n.Task == ledger.NoTask {
			p.Linef("Recorded %s, outside any task.", what)
		} else {
			p.Linef("Recorded %s in task %s.", what, n.Task)
		}
	})
}
