package store

import (
	"fmt"

	"cairn/internal/fault"
	"cairn/internal/shell"
)

func (s *Store) errNothingSaved() error { return fault.NotFound.Errorf("%s", s.NothingSaved()) }

// NothingSaved says that the workspace has no history, how to begin one, and where an earlier one may have gone.
func (s *Store) NothingSaved() string {
	text := fmt.Sprintf("no checkpoints in %s yet; 'cairn save' takes the first", s.ws.Root)
	if now, ok := FollowedFrom(s.ws.Home, s.ws.Root); ok {
		return fmt.Sprintf("%s. The folder that was here took its history to %s; 'cairn workspace move %s' brings it back", text, now.Root, shell.Word(now.Root))
	}
	if old, _ := s.LostHistory(); old.Root != "" {
		return text + ". If this folder was moved, 'cairn workspace move " + shell.Word(old.Root) + "' attaches its history again"
	}
	return text
}

// NothingSaved says why there is no checkpoint to work from: either the workspace has no task, or gc has emptied the shown one.
func (r *Reader) NothingSaved() string {
	task, err := r.ShownTask()
	if err != nil {
		return r.store.NothingSaved()
	}
	text := fmt.Sprintf("task %s has no checkpoint to compare with; 'cairn task list' shows the other tasks", task.ID)
	if task.Outcome == "" {
		text += fmt.Sprintf(", and 'cairn --task %s save' takes a new one", task.ID)
	}
	return text
}
