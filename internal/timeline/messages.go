package timeline

import (
	"strings"

	"cairn/ledger"
)

// The messages of the checkpoints that cairn takes just before an agent or a command begins
// to work. Such a step holds what was changed earlier, so that work did not lead to it.
const (
	MessageBeforePrompt = "Before the prompt"
	MessageResumed      = "Conversation resumed"
	MessageTurnEnd      = "End of the turn"
	MessageBeforeRun    = "Before "
)

// followsTool reports whether an agent's hook took the checkpoint when a tool had finished.
func followsTool(c *ledger.Checkpoint) bool {
	return c.Cause == ledger.CauseHook && c.Message != MessageResumed && c.Message != MessageTurnEnd && !strings.HasPrefix(c.Message, MessageBeforeRun)
}

// MessageAfterRun begins the message that cairn gives the checkpoint after a command, unless someone gave one.
const MessageAfterRun = "After "
