// Reference prints the command reference or the man page, from the model that
// parses the command line. It is a build tool, and no part of cairn.
//
//	go run ./internal/reference markdown
//	go run ./internal/reference man VERSION DATE
package main

import (
	"errors"
	"fmt"
	"os"

	"cairn/internal/cli"
	"cairn/internal/workspace"
)

func main() {
	text, err := generate(os.Args[1:])
	if err == nil {
		_, err = os.Stdout.WriteString(text)
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, "reference:", err)
		os.Exit(1)
	}
}

func generate(args []string) (string, error) {
	pages, err := cli.Pages()
	switch {
	case err != nil:
		return "", err
	case len(args) == 1 && args[0] == "markdown":
		return markdown(pages), nil
	case len(args) == 3 && args[0] == "man":
		return man(pages, args[1], args[2]), nil
	}
	return "", errors.New("use 'markdown' or 'man VERSION DATE'")
}

// appendices are what holds for every command.
func appendices() []cli.List {
	codes := cli.List{Title: "Exit status", Items: []cli.Item{
		{Term: "0", Text: "Done. 'cairn hook run' always exits 0."},
		{Term: "1", Text: "The answer is no: a difference under --exit-code, a skipped path under --strict, or a failed check or verification."},
		{Term: "2", Text: "The command line or a setting is wrong."},
		{Term: "3", Text: "Something that was named does not exist."},
		{Term: "4", Text: "Refused: it needs --yes, there is a conflict, something is in the way, or a limit was passed."},
		{Term: "5", Text: "Timed out waiting for another cairn."},
		{Term: "6", Text: "git or the disk failed."},
		{Term: "125, 126, 127", Text: "From 'cairn run', which otherwise passes its command's status on: cairn itself failed, the command cannot be run, the command was not found."},
		{Term: "128+N", Text: "Stopped by signal N."},
	}}
	env := cli.List{Title: "Environment", Items: []cli.Item{
		{Term: "CAIRN_HOME", Text: "The folder of the stores and the global settings. The default is cairn in XDG_DATA_HOME if that is set, " +
			`else in ~/.local/share on Linux, ~/Library/Application Support on macOS and %LocalAppData% on Windows.`},
		{Term: "CAIRN_TASK", Text: "The task to work in, unless --task names one."},
		{Term: "CAIRN_PAGER, PAGER", Text: "The pager for long output on a terminal. The first that is set counts, and an empty one turns paging off."},
		{Term: "NO_COLOR", Text: "Turns colour off, unless --color asks for it."},
	}}
	for _, d := range workspace.Definitions() {
		env.Items = append(env.Items, cli.Item{Term: d.Env(), Text: fmt.Sprintf("Overrides the setting %s (default %s). %s.", d.Key, d.Default, d.Help)})
	}
	return []cli.List{codes, env}
}
