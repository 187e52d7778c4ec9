package cli

import (
	"cairn/internal/render"
	"cairn/internal/task"
)

type logCmd struct {
	All bool `help:"Show rewound entries too."`
}

func (*logCmd) Help() string {
	return "Shows messages, decisions and commands with the checkpoints between them, oldest first."
}

func (*logCmd) Examples() []string { return []string{"cairn log", "cairn log --all --task ab12"} }

func (c *logCmd) Run(a *app) error {
	s, err := a.open()
	if err != nil {
		return err
	}
	log, err := task.ReadLog(a.ctx, s, c.All)
	if err != nil {
		return err
	} else if a.JSON {
		return writeJSON(a.out, log)
	}
	return a.paged(func(p render.Printer) error {
		p.Log(log)
		return nil
	})
}
