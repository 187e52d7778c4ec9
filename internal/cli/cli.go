// Package cli is cairn's command line. A command turns its flags into a
// request, makes one call, and prints the result as text or as JSON.
package cli

import (
	"context"
	"errors"
	"os"
	"slices"

	"github.com/alecthomas/kong"

	"cairn/internal/agent"
	"cairn/internal/builtin"
	"cairn/internal/english"
	"cairn/internal/fault"
	"cairn/internal/task"
)

// globals are the flags of every command.
type globals struct {
	Dir         string      `short:"C" name:"directory" placeholder:"DIR" help:"Run as if started in DIR."`
	Workspace   string      `placeholder:"DIR" help:"Use DIR as the workspace, instead of finding it." predictor:"folder"`
	Task        string      `placeholder:"ID" env:"CAIRN_TASK" help:"Work in this task instead of the active one." predictor:"task"`
	JSON        bool        `help:"Print the result or the error as one line of JSON."`
	Quiet       bool        `short:"q" help:"Print only ids, warnings and errors."`
	Verbose     bool        `short:"v" help:"List every path, and show each run of git."`
	Color       colorFlag   `placeholder:"WHEN" help:"Use colour: auto, always or never."`
	LockTimeout string      `placeholder:"TIME" help:"Wait this long for another cairn (default 10m)."`
	Version     versionFlag `help:"Print the version."`
}

// colorFlag is --color. As in git, it may be given without a value, and then means "always".
type colorFlag string

func colorChoices() []string { return []string{"auto", "always", "never"} }

func (c *colorFlag) Decode(ctx *kong.DecodeContext) error {
	*c = "always"
	if next := ctx.Scan.Peek(); next.Type == kong.FlagValueToken || slices.Contains(colorChoices(), next.String()) {
		*c = colorFlag(ctx.Scan.Pop().String())
	}
	return nil
}

// Main runs one command and returns its exit status.
func Main(ctx context.Context, args []string, streams Streams) int {
	if status, isHelper := runHelper(ctx, args, streams); isHelper {
		return status
	}
	if len(args) > 0 && args[0] == completeCommand {
		complete(ctx, args[1:], streams)
		return 0
	}
	a := newApp(ctx, streams)
	line := splitLine(args)
	a.JSON = line.has("--json")
	return a.finish(line, a.dispatch(line))
}

// newParser builds the model of the given commands.
func newParser(g *globals, commands []command, options ...kong.Option) (*kong.Kong, error) {
	options = append(options,
		kong.Name("cairn"), kong.Description(description), kong.ExplicitGroups(groups()),
		// The packages that validate these values own their lists. kong repeats them in help and completion.
		kong.Vars{"outcomes": english.Join(task.Outcomes(), ","), "groups": english.Join(builtin.Groups(), ","), "agents": english.Join(agent.Names(), ",")},
		kong.PostBuild(func(k *kong.Kong) error {
			k.Model.HelpFlag.Help = "Show a command's help."
			return nil
		}),
		kong.TypeMapper(stringType, kong.MapperFunc(decodeString)), kong.TypeMapper(stringsType, kong.MapperFunc(decodeStrings)),
	)
	for _, c := range commands {
		options = append(options, kong.DynamicCommand(c.name, c.help, c.group, c.flags))
	}
	return kong.New(g, options...)
}

// wholeModel describes every command, for completion and the reference.
func wholeModel() (*kong.Node, error) {
	parser, err := newParser(&globals{}, allCommands())
	if err != nil {
		return nil, err
	}
	return parser.Model.Node, nil
}

func (a *app) dispatch(line commandLine) (err error) {
	args := line.args
	switch {
	case len(args) == 1 && args[0] == "--version":
		return a.printVersion()
	case len(args) == 0:
		args = []string{"--help"}
	case line.asksForHelp():
		args = append(slices.DeleteFunc(slices.Clone(line.words), func(word string) bool { return word == "help" }), "--help")
	case line.is("message", "add"), line.is("decision", "add"), line.is("question", "add"), line.is("task", "start"):
		args = line.guardText()
	default:
		args, a.afterDashes = line.cutPaths()
	}
	// Building the model of every command costs more than many commands take.
	commands := allCommands()
	if i := slices.IndexFunc(commands, func(c command) bool { return line.is(c.name) }); i >= 0 {
		commands = commands[i : i+1]
	}
	defer func() { // kong ends a request for help by calling its exit function
		if stop := recover(); stop != nil {
			status, ok := stop.(exit)
			if !ok {
				panic(stop)
			}
			err = status
		}
	}()
	json := a.JSON
	parser, err := newParser(&a.globals, commands, kong.Writers(a.out, a.Err), kong.Bind(a), kong.Help(a.printHelp), kong.Exit(func(status int) { panic(exit(status)) }))
	if err != nil {
		return err
	}
	parsed, err := parser.Parse(args)
	if failure, isUsage := errors.AsType[*kong.ParseError](err); isUsage {
		a.JSON = json
		return usageError(failure)
	} else if err != nil {
		return err
	}
	if a.Dir != "" {
		if err := os.Chdir(a.Dir); err != nil {
			return fault.NotFound.Errorf("cannot work in %q (%w); check the path after -C", a.Dir, errors.Unwrap(err))
		}
	}
	return parsed.Run()
}
