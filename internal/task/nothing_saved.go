package task

import (
	"fmt"

	"cairn/internal/fault"
)

// errNothingSaved says that the workspace has no history, and where it may have gone.
func (s *Service) errNothingSaved() error {
	return fault.NotFound.Errorf("%s", s.nothingSaved())
}

// nothingSaved says why there is no checkpoint to work from, and what to do about it.
func (s *Service) nothingSaved() string {
	if info := s.taskAtHand(); info != nil {
		text := fmt.Sprintf("task %s has no checkpoint to compare with; 'cairn task list' shows the other tasks", info.ID)
		if info.Outcome == "" {
			text += fmt.Sprintf(", and 'cairn --task %s save' takes a new one", info.ID)
		}
		return text
	}
	text := fmt.Sprintf("no checkpoints in %s yet; 'cairn save' takes the first", s.ws.Root)
	if now, ok := followedFrom(s.ws.Home, s.ws.Root); ok {
		return fmt.Sprintf("%s. The folder that was here took its history to %s; 'cairn workspace move %s' brings it back", text, now.Root, shellWord(now.Root))
	}
	if old, _ := s.lostHistory(); old.Root != "" {
		return text + ". If this folder was moved, 'cairn workspace move " + shellWord(old.Root) + "' attaches its history again"
	}
	return text
}

// taskAtHand returns the task that a command would show, or nil if the workspace has none.
func (s *Service) taskAtHand() *taskInfo {
	b, err := openBook(s.ws)
	defer b.close()
	if err != nil || len(b.allTasks()) == 0 {
		return nil
	}
	info, _ := (&txn{Service: s, book: b}).shownTask() // the command itself reports a wrong --task
	return info
}
