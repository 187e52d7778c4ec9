package agent

import (
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/matryer/is"
	"github.com/tidwall/gjson"
)

const recorder = `{ echo "$@"; cat; } >"$HOME/call"; echo noise; echo noise >&2`

func standIn(t *testing.T, path, script string) {
	t.Helper()
	is := is.New(t)
	is.NoErr(os.MkdirAll(filepath.Dir(path), 0o700))
	is.NoErr(os.WriteFile(path, []byte("#!/bin/sh\n"+script+"\n"), 0o700))
}

// installedLine returns the start event's command, which here carries a memo.
func installedLine(t *testing.T, n Name, program string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "settings.json")
	put(t, path, "{}")
	install(t, n, path, program)
	query := "hooks.SessionStart.0.hooks.0.command"
	if n == Cursor {
		query = "hooks.sessionStart.0.command"
	}
	return gjson.Get(get(t, path), query).Str
}

// runSilently requires that line takes the whole payload, prints nothing and
// succeeds. PATH has cat, and what the test put in $HOME/bin.
func runSilently(t *testing.T, line, payload string) {
	t.Helper()
	is := is.New(t)
	cat, err := exec.LookPath("cat")
	is.NoErr(err)
	tools := t.TempDir()
	is.NoErr(os.Symlink(cat, filepath.Join(tools, "cat")))

	var output strings.Builder
	cmd := exec.CommandContext(t.Context(), "sh", "-c", line)
	cmd.Dir = t.TempDir()
	cmd.Env = append(os.Environ(), "PATH="+filepath.Join(os.Getenv("HOME"), "bin")+":"+tools)
	cmd.Stdout, cmd.Stderr = &output, &output
	stdin, err := cmd.StdinPipe()
	is.NoErr(err)
	is.NoErr(cmd.Start())
	_, err = io.WriteString(stdin, payload)
	is.NoErr(err)
	is.NoErr(stdin.Close())
	is.NoErr(cmd.Wait())
	is.Equal(output.String(), "")
}

func recordedCall(t *testing.T) string {
	t.Helper()
	return get(t, filepath.Join(os.Getenv("HOME"), "call"))
}

func TestCommandRunsAnyPath(t *testing.T) {
	needUnix(t)
	for _, n := range Names() {
		for _, name := range []string{"", " a b", `'s "x"`, "$HOME ${HOME} $(id) `id`", "\\'\\\\;&*\né", " undo=0-0-"} {
			program, _ := sandbox(t)
			standIn(t, program+name, recorder)
			line := installedLine(t, n, program+name)
			runSilently(t, line, "{}")

			is := is.New(t)
			is.Equal(recordedCall(t), "hook run "+string(n)+"\n{}")
			is.True(!strings.Contains(line, "$HOME") && !strings.Contains(line, "${")) // Gemini CLI would expand them
			m, ours := recognise(n, line)
			is.True(ours)
			is.Equal(m, memo("0-0-7b7d"))
		}
	}
}

func TestCommandSurvivesTheProgram(t *testing.T) {
	needUnix(t)
	for name, script := range map[string]string{"missing": "", "exit 2": "echo panic; exit 2", "killed": "kill -9 $$"} {
		t.Run(name, func(t *testing.T) {
			program, _ := sandbox(t)
			if script != "" {
				standIn(t, program, script)
			}
			runSilently(t, installedLine(t, Codex, program), strings.Repeat(" ", 1<<20))
		})
	}
}

func TestCommandFallsBackToPath(t *testing.T) {
	needUnix(t)
	program, _ := sandbox(t)
	standIn(t, filepath.Join(filepath.Dir(program), "bin", "cairn"), recorder)
	runSilently(t, installedLine(t, Gemini, program), "{}")
	is.New(t).Equal(recordedCall(t), "hook run gemini\n{}")
}

func TestCommandTakesCursorsHereDocument(t *testing.T) {
	needUnix(t)
	program, _ := sandbox(t)
	standIn(t, program, recorder)
	const payload = `{"prompt":"$(echo x)"}`
	runSilently(t, installedLine(t, Cursor, program)+" <<'END'\n"+payload+"\nEND", "")
	is.New(t).Equal(recordedCall(t), "hook run cursor\n"+payload+"\n")
}

func TestWindowsCommandHasNothingToExpand(t *testing.T) {
	is := is.New(t)
	line := powerShell().command(Codex, "C:\\Users\\O'Neil $a %b% `c\\cairn.exe", "0-0-")
	is.True(strings.Contains(line, "'C:/Users/O'+[char]39+'Neil "))
	is.True(!strings.ContainsAny(line, "$%`\\"))
	is.Equal(strings.Count(line, `"`), 2)
	m, ours := recognise(Codex, line)
	is.True(ours && m == "0-0-")
	_, ours = recognise(Claude, line)
	is.True(!ours)
}
