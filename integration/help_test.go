package integration

import (
	"os"
	"regexp"
	"strings"
	"testing"
)

func TestHelpNeedsNoWorkspaceOrGit(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w = w.in(w.home).with("PATH=" + w.base + "/nowhere") // the home folder is refused as a workspace
	reference, err := os.ReadFile("../docs/commands.md")
	w.is.NoErr(err)
	headings := regexp.MustCompile(`(?m)^#+ (cairn.*)$`).FindAllStringSubmatch(string(reference), -1)
	w.is.True(len(headings) > 50)
	for _, heading := range headings {
		r := w.exits(0, append(strings.Fields(heading[1])[1:], "--help")...)
		w.contains(r.stdout, "Usage: "+heading[1]+" ", "\nExamples:\n  ")
		w.is.Equal(r.stderr, "")
	}
	w.contains(w.ok("--version"), "cairn 0.", "linux/")
	w.contains(w.ok("completion", "bash"), "complete -F")
	w.is.True(!w.exists(w.cairnHome))
}

func TestEveryWayToAskForHelp(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	for want, ways := range map[string][]string{
		"--help":            {"", "-h", "help", "help help"},
		"task --help":       {"help task", "task help", "-C . help task"},
		"task start --help": {"help task start", "task help start", "task start -h"},
	} {
		for _, way := range ways {
			w.is.Equal(w.ok(strings.Fields(way)...), w.ok(strings.Fields(want)...))
		}
	}
	w.save("-m", "help", "--name", "help")
	w.lacks(w.ok("restore", "help"), "Usage:")
	w.lacks(w.ok("task", "start", "help"), "Usage:")
	w.lacks(w.ok("-qC", ".", "task", "start", "help"), "Usage:")
}

func TestUsageErrorsNameTheCauseAndTheNextStep(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	for line, want := range map[string]string{
		"svae":                    `unknown command "svae"; did you mean 'save'? 'cairn --help'`,
		"foo":                     `unknown command "foo"; 'cairn --help'`,
		"help foo":                `unknown command "foo"`,
		"checkout 1":              "did you mean 'restore'?",
		"task strt":               `unknown command "task strt"; did you mean 'start'? 'cairn task --help'`,
		"-q":                      "a command is missing",
		"task":                    "task needs a subcommand: start, finish",
		"save --nme x":            "unknown flag --nme; did you mean '--name'? 'cairn save --help'",
		"save -m":                 "--message needs a value;",
		"save -m -x":              "--message=VALUE",
		"save hello":              "a message goes after -m",
		"undo 1":                  "undo takes none",
		"task start two words":    "put quotes around",
		"restore":                 "restore needs CHECKPOINT;",
		"config set":              "config set needs KEY and VALUE;",
		"task finish":             "task finish needs --outcome OUTCOME",
		"task finish --outcome x": `--outcome cannot be "x"; use one of completed, partial`,
		"completion csh":          `SHELL cannot be "csh"; use one of bash, zsh, fish`,
		"history --limit x":       `--limit cannot be "x"; use a whole number`,
		"watch --settle 3":        "use a length of time",
	} {
		r := w.exits(2, strings.Fields(line)...)
		w.contains(r.stderr, want)
		w.is.Equal(r.stdout, "")
	}
	w.contains(w.exits(2, "svae", "--json").stdout, `{"error":{"code":"usage"`)
	w.is.True(!w.exists(w.cairnHome))
}

func TestGlobalFlagsMayBeBundledBeforeTheCommand(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.write("log/a", "a")
	w.ok("-qC", "log", "save") // the folder has a command's name
	w.exits(125, "-qC", "log", "run")
}

func TestTextArgumentMayBeginWithADash(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.ok("task", "start", "- the title")
	w.ok("message", "add", "- first item", "--role", "assistant")
	w.ok("message", "add", "--json", "---\nfront matter")
	w.ok("question", "add", "-q", "--force or not?")
	w.ok("decision", "add", "--why", "- the reason", "-5 is the limit")
	w.contains(w.ok("log", "--json"), "- the title", `"- first item"`, `"---\nfront matter"`, `"--force or not?"`, `"text":"-5 is the limit"`, "- the reason")
	w.contains(w.exits(2, "message", "add", "--rol=a b").stderr, "unknown flag --rol")
}
