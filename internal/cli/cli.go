// Package cli is cairn's command line. A command turns its flags into a
// request, makes one call, and prints the result as text or as JSON.
package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/alecthomas/kong"

	"cairn/internal/fault"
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

// colorFlag may stand without its value, as in git.
type colorFlag string

func colorChoices() []string { return []string{"auto", "always", "never"} }

func (c *colorFlag) Decode(ctx *kong.DecodeContext) error {
	*c = "always"
	if next := ctx.Scan.Peek(); next.Type == kong.FlagValueToken || slices.Contains(colorChoices(), next.String()) {
		*c = colorFlag(ctx.Scan.Pop().String())
	}
	return nil
}

// exit ends the program with this status. Whatever there was to say has been said.
type exit int

func (e exit) Error() string { return fmt.Sprint("exit status ", int(e)) }

// errNo is the answer "no": a difference, or a failed check.
const errNo = exit(1)

// errFailed is a failure that has been reported already.
const errFailed = exit(6)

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

// commandLine is the arguments, as far as they can be told apart without parsing them.
type commandLine struct {
	args []string
	// words are those that are no flags, up to any "--".
	words []string
}

func splitLine(args []string) commandLine {
	line := commandLine{args: args}
	for i := 0; i < len(args) && args[i] != "--"; i++ {
		switch arg := args[i]; {
		case slices.Contains([]string{"--directory", "--workspace", "--task", "--lock-timeout"}, arg),
			strings.HasPrefix(arg, "-") && strings.TrimLeft(arg[1:], "qv") == "C",
			arg == "--color" && i+1 < len(args) && slices.Contains(colorChoices(), args[i+1]):
			i++
		case !strings.HasPrefix(arg, "-"):
			line.words = append(line.words, arg)
		}
	}
	return line
}

func (l commandLine) is(words ...string) bool {
	return len(l.words) >= len(words) && slices.Equal(l.words[:len(words)], words)
}

// asksForHelp is true of "help task" and "task help", but not where help may be an argument.
func (l commandLine) asksForHelp() bool {
	if l.is("help") || len(l.words) < 2 || l.words[1] != "help" {
		return l.is("help")
	}
	root, err := wholeModel()
	return err == nil && slices.ContainsFunc(root.Children, func(n *kong.Node) bool { return l.is(n.Name) && len(n.Children) > 0 })
}

// cutPaths takes a diff's paths off. Only the "--" tells a path from a checkpoint, and kong does not say where it stood.
func (l commandLine) cutPaths() (args, paths []string) {
	if at := slices.Index(l.args, "--"); at >= 0 && l.is("diff") {
		return l.args[:at], l.args[at+1:]
	}
	return l.args, nil
}

// guardText puts "--" before a command's one text argument if that only looks like a flag, as "- first item" does.
func (l commandLine) guardText() []string {
	if slices.Contains(l.args, "--") {
		return l.args
	}
	isValue := false
	for i, arg := range l.args {
		name, _, attached := strings.Cut(arg, "=")
		isFlag := len(arg) > 1 && arg[0] == '-'
		isText := strings.HasPrefix(arg, "---") || strings.ContainsAny(name, " \t\n") && !strings.HasPrefix(arg, "-C")
		if isFlag && isText && !isValue {
			return slices.Concat(l.args[:i], l.args[i+1:], []string{"--", arg})
		}
		isSwitch := strings.Trim(arg, "-qv") == "" || slices.Contains([]string{"--json", "--quiet", "--verbose", "--color"}, arg)
		isValue = isFlag && !isValue && !attached && !isSwitch
	}
	return l.args
}

func (l commandLine) has(flag string) bool {
	i, end := slices.Index(l.args, flag), slices.Index(l.args, "--")
	return i >= 0 && (end < 0 || i < end)
}

// newParser builds the model of the given commands.
func newParser(g *globals, commands []command, options ...kong.Option) (*kong.Kong, error) {
	options = append(options,
		kong.Name("cairn"), kong.Description(description), kong.ExplicitGroups(groups()),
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
