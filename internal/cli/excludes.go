package cli

import (
	"strings"

	"cairn/internal/render"
	"cairn/internal/rules"
)

type excludesCmd struct {
	List  excludesListCmd  `cmd:"" help:"List the rules in force."`
	Check excludesCheckCmd `cmd:"" help:"Tell whether paths are saved, and which rule decides."`
}

func (*excludesCmd) Help() string {
	return "The rules are, strongest first: .gitignore files, .cairnignore, the project's .gitignore files above the workspace, its .git/info/exclude, and the built-in list. " +
		"A file that git tracks is always saved, and so is one that 'cairn include' names."
}

type excludesListCmd struct{}

func (*excludesListCmd) Examples() []string { return []string{"cairn excludes list"} }

func (*excludesListCmd) Run(a *app) error {
	s, err := a.open()
	if err != nil {
		return err
	}
	rules, err := rules.List(s)
	if err != nil {
		return err
	}
	return show(a, rules, render.Printer.Rules)
}

type excludesCheckCmd struct {
	Paths []string `arg:"" name:"path" help:"Files or folders, which need not exist." predictor:"file"`
}

func (*excludesCheckCmd) Examples() []string {
	return []string{"cairn excludes check .env dist/app.js"}
}

func (c *excludesCheckCmd) Run(a *app) error {
	s, err := a.open()
	if err != nil {
		return err
	}
	paths, err := a.paths(s, c.Paths)
	if err != nil {
		return err
	}
	for i, typed := range c.Paths {
		if strings.HasSuffix(typed, "/") {
			paths[i] += "/"
		}
	}
	verdicts, err := rules.CheckPaths(a.ctx, s, paths)
	if err != nil {
		return err
	}
	return show(a, verdicts, render.Printer.Verdicts)
}
