package timeline

import (
	"fmt"

	"cairn/internal/shell"
	"cairn/ledger"
)

// Label names a checkpoint for someone who is at work in the given task.
func Label(base ledger.Base, task ledger.TaskID) string {
	if base.Task != task {
		return fmt.Sprintf("checkpoint %d of task %s", base.Number, base.Task)
	}
	return fmt.Sprintf("checkpoint %d", base.Number)
}

// ShortID returns enough of an id for a command that people may paste.
func ShortID(id ledger.CheckpointID) string { return string(id[:min(len(id), 12)]) }

// InterruptedAdvice says how to finish an interrupted operation, and how to take it back.
func InterruptedAdvice(r *ledger.Restore) string {
	if r.Action == ledger.ActionRevert {
		return fmt.Sprintf("a revert was interrupted; 'cairn undo' takes it back, and 'cairn revert %s' then does it again", ShortID(r.Target))
	}
	if r.Action == ledger.ActionUndo && r.Partial {
		return "an undo was interrupted; 'cairn undo' takes it back, and another 'cairn undo' then does it again"
	}
	command := "cairn restore " + ShortID(r.Target)
	if r.Action == ledger.ActionRewind {
		command += " --rewind"
	} else if len(r.Paths) > 0 {
		command += " -- " + shell.Line(r.Paths)
	}
	return fmt.Sprintf("a restore was interrupted; '%s' finishes it, and 'cairn undo' takes it back", command)
}
