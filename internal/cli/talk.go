package cli

import (
	"fmt"

	"cairn/internal/render"
	"cairn/internal/task"
	"cairn/ledger"
)

// note adds a timeline entry whose text may come from stdin.
func (a *app) note(arg string, add func(s *task.Service, text string) (task.Noted, error)) error {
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
	case task.KindQuestion:
		what, id = fmt.Sprint("question ", noted.Number), fmt.Sprint(noted.Number)
	case task.KindAnswer:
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
	return a.note(c.Text, func(s *task.Service, text string) (task.Noted, error) { return s.AddMessage(a.ctx, c.Role, text) })
}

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
	return a.note(c.Text, func(s *task.Service, text string) (task.Noted, error) { return s.AddDecision(a.ctx, text, c.Why) })
}

type questionCmd struct {
	Add     questionAddCmd     `cmd:"" help:"Ask a question."`
	Resolve questionResolveCmd `cmd:"" help:"Answer a question, which makes it a knowledge record."`
	List    questionListCmd    `cmd:"" help:"List the questions of the task, and those outside any."`
}

type questionAddCmd struct {
	Text string `arg:"" help:"The question; - reads it from stdin."`
}

func (*questionAddCmd) Examples() []string {
	return []string{`cairn question add "Does the API page its results?"`}
}

func (c *questionAddCmd) Run(a *app) error {
	return a.note(c.Text, func(s *task.Service, text string) (task.Noted, error) { return s.AddQuestion(a.ctx, text) })
}

type questionResolveCmd struct {
	Number int    `arg:"" help:"The question's number."`
	Answer string `required:"" placeholder:"TEXT" help:"The answer; - reads it from stdin."`
}

func (*questionResolveCmd) Examples() []string {
	return []string{`cairn question resolve 1 --answer "Yes, 100 at a time"`}
}

func (c *questionResolveCmd) Run(a *app) error {
	return a.note(c.Answer, func(s *task.Service, text string) (task.Noted, error) { return s.Resolve(a.ctx, c.Number, text) })
}

type questionListCmd struct{}

func (*questionListCmd) Examples() []string { return []string{"cairn question list"} }

func (*questionListCmd) Run(a *app) error {
	s, err := a.open()
	if err != nil {
		return err
	}
	list, err := s.Questions(a.ctx)
	if err != nil {
		return err
	}
	return show(a, list, render.Printer.Questions)
}
