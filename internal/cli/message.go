package cli

import (
	"cairn/internal/store"
	"cairn/internal/task"
	"cairn/ledger"
)

type messageCmd struct {
	Add messageAddCmd `cmd:"" help:"Add a message to the timeline."`
}

type messageAddCmd struct {
	Text string      `arg:"" help:"The message, up to 16 MiB; - reads it from stdin."`
	Role ledger.Role `default:"user" placeholder:"ROLE" help:"Who says it, such as user (the default) or assistant."`
}

func (*messageAddCmd) Examples() []string {
	return []string{`cairn message add "Try the streaming parser"`, "cairn message add --role assistant - < reply.md"}
}

func (c *messageAddCmd) Run(a *app) error {
	return a.note(c.Text, func(s *store.Store, text string) (task.Noted, error) { return task.AddMessage(a.ctx, s, c.Role, text) })
}
