package task

import (
	"context"
	"strings"

	"cairn/internal/fault"
	"cairn/ledger"
)

// findTask returns the task with this id, or with this unique part of one.
func (t *txn) findTask(id string) (*taskInfo, error) {
	if info := t.book.task(ledger.TaskID(id)); info != nil && !info.Deleted && info.ID != ledger.NoTask {
		return info, nil
	}
	var found []*taskInfo
	for _, info := range t.book.allTasks() {
		if len(id) >= 4 && strings.Contains(string(info.ID), id) {
			found = append(found, info)
		}
	}
	if len(found) > 1 {
		return nil, fault.Usage.Errorf("%q is part of the ids of %d tasks; give more of it", id, len(found))
	} else if len(found) == 0 {
		return nil, fault.NotFound.Errorf("no task in %s has the id %q; 'cairn task list' shows the ids", t.ws.Root, id)
	}
	return found[0], nil
}

// activeTask returns the chosen task, else the active one, else nil.
func (t *txn) activeTask() (*taskInfo, error) {
	if t.options.Task != "" {
		return t.findTask(t.options.Task)
	}
	return t.book.task(t.book.Active), nil
}

// openTask is activeTask for an operation that adds to the task.
func (t *txn) openTask() (*taskInfo, error) {
	info, err := t.activeTask()
	if err == nil && info != nil && info.Outcome != "" {
		return nil, errFinished(info)
	}
	return info, err
}

func errFinished(info *taskInfo) error {
	return fault.Refused.Errorf("task %s is finished (%s); it can still be read and restored with --task, and 'cairn task start' begins a new one", info.ID, info.Outcome)
}

// shownTask is activeTask, falling back on the task that was last at work.
func (t *txn) shownTask() (*taskInfo, error) {
	info, err := t.activeTask()
	if info != nil || err != nil {
		return info, err
	}
	if info = t.book.task(t.book.Last); info != nil && !info.Deleted {
		return info, nil
	}
	if all := t.book.allTasks(); len(all) > 0 {
		return all[len(all)-1], nil
	}
	return nil, t.errNothingSaved()
}

// TaskID returns the id of the task that part names, or with "" that of the shown task.
func (s *Service) TaskID(ctx context.Context, part string) (id ledger.TaskID, err error) {
	if part != "" {
		s = s.In(part)
	}
	err = s.read(ctx, func(t *txn) error {
		info, err := t.shownTask()
		if err == nil {
			id = info.ID
		}
		return err
	})
	return id, err
}

// shownTimeline returns the timeline of the shown task.
func (t *txn) shownTimeline() (*timeline, error) {
	info, err := t.shownTask()
	if err != nil {
		return nil, err
	}
	return t.book.timeline(info)
}
