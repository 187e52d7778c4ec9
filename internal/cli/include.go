package cli

import (
	"cairn/internal/builtin"
	"cairn/internal/render"
	"cairn/internal/rules"
)

type includeCmd struct {
	Patterns []string        `arg:"" optional:"" name:"pattern" help:"A name, a path or a pattern in .gitignore syntax." predictor:"file"`
	Group    []builtin.Group `placeholder:"NAME" enum:"${groups}" help:"Switch off one group of built-in rules: build, media, caches, secrets, archives or databases."`
	Remove   bool            `help:"Take the patterns and groups off the list again."`
	Global   bool            `help:"Use the list of all workspaces."`
}

func (*includeCmd) Help() string {
	return "An included path is saved whatever any rule says, .gitignore too. --group only switches off built-in rules. " +
		"With no argument, it lists what is included.\n\n" +
		"A name such as .env or '*.png' matches in every folder, except in those of dependencies and caches such as node_modules. " +
		"A path is relative to the current folder, and a folder is included with all that it holds."
}

func (*includeCmd) Examples() []string {
	return []string{"cairn include .env figures/", "cairn include --group media", "cairn include --remove .env"}
}

func (c *includeCmd) Run(a *app) error {
	included, err := c.apply(a, rules.IncludeRequest{Patterns: c.Patterns, Groups: c.Group, Remove: c.Remove})
	if err != nil {
		return err
	}
	if included.Named.Empty() {
		return show(a, included, render.Printer.Included)
	}
	return report(a, included, "", func(p render.Printer, in rules.Included) { p.IncludeChanged(in.Named, c.Remove, c.Global) })
}

func (c *includeCmd) apply(a *app, request rules.IncludeRequest) (rules.Included, error) {
	if c.Global {
		return rules.IncludeEverywhere(request)
	}
	s, err := a.open()
	if err != nil {
		return rules.Included{}, err
	}
	return rules.Include(a.ctx, s, request)
}
