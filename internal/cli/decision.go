package cli

import (
	"cairn/internal/store"
	"cairn/internal/task"
)

type decisionCmd struct {
	Add decisionAddCmd `cmd:"" help:"Record a decision, which becomes a knowledge record."`
}

type decisionAddCmd struct {
	Text string `arg:"" help:"The decision; - reads it from stdin."`
	Why  string `placeholder:"TEXT" help:"The reason for it."`
}

func (*decisionAddCmd) Examples() []string {
	return []string{`cairn decision add "Dates are stored in UTC" --why "two offices"`}
}

func (c *decisionAddCmd) Run(a *app) error {
	return a.note(c.Text, func(s *store.Store, text string) (task.Noted, error) { return task.AddDecision(a.ctx, s, text, c.Why) })
}
