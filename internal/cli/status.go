package cli

import (
	"cairn/internal/checkpoint"
	"cairn/internal/render"
)

type statusCmd struct{}

func (*statusCmd) Help() string {
	return "Shows the task, the episode, the changes since the last save or restore, what is skipped or left out by built-in rules, failed hooks and the store's size."
}

func (*statusCmd) Examples() []string { return []string{"cairn status"} }

func (*statusCmd) Run(a *app) error {
	s, err := a.open()
	if err != nil {
		return err
	}
	status, err := checkpoint.ReadStatus(a.ctx, s)
	if err != nil {
		return err
	}
	return show(a, status, func(p render.Printer, status checkpoint.Status) { p.Status(status, a.listLimit(), a.Verbose) })
}
