package cli

import (
	"cairn/internal/checkpoint"
	"cairn/internal/render"
)

type saveCmd struct {
	Message    string `short:"m" placeholder:"MSG" help:"Say what this checkpoint is."`
	Name       string `placeholder:"NAME" help:"Name it. A name already in use moves to this checkpoint."`
	AllowEmpty bool   `help:"Take a checkpoint even if nothing has changed."`
	Strict     bool   `help:"Exit 1 if a path was skipped."`
}

func (*saveCmd) Help() string {
	return "Starts a task if none is active. If nothing has changed, it reuses the existing checkpoint."
}

func (*saveCmd) Examples() []string {
	return []string{`cairn save -m "before the upgrade" --name clean`, "id=$(cairn save -q)  # the id alone, for a script"}
}

func (c *saveCmd) Run(a *app) error {
	s, err := a.open()
	if err != nil {
		return err
	}
	saved, err := checkpoint.Save(a.ctx, s, checkpoint.Request{Message: c.Message, Name: c.Name, AllowEmpty: c.AllowEmpty})
	if err != nil {
		return err
	}
	a.warnSkipped(saved.Skipped)
	a.warnLeftOut(saved.News)
	if err := report(a, saved, string(saved.ID), render.Printer.Saved); err != nil {
		return err
	}
	if c.Strict && len(saved.Skipped) > 0 {
		return errNo
	}
	return nil
}
