package main

import (
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/matryer/is"

	"cairn/internal/cli"
)

func TestCommandReferenceIsCurrent(t *testing.T) {
	t.Parallel()
	is := is.New(t)
	want, err := generate([]string{"markdown"})
	is.NoErr(err)
	got, err := os.ReadFile("../../docs/commands.md")
	is.NoErr(err)
	if string(got) != want {
		t.Fatal("docs/commands.md differs from the commands' help; run 'make docs' to write it again")
	}
}

func TestManPageShowsEveryExampleAsItIsTyped(t *testing.T) {
	t.Parallel()
	is := is.New(t)
	if _, err := exec.LookPath("groff"); err != nil {
		t.Skip("groff is not installed")
	}
	pages, err := cli.Pages()
	is.NoErr(err)
	var warnings strings.Builder
	groff := exec.Command("groff", "-man", "-ww", "-Tutf8", "-P-cbou")
	groff.Stdin, groff.Stderr = strings.NewReader(man(pages, "1.2.3", "2026-01-02")), &warnings
	text, err := groff.Output()
	is.NoErr(err)
	is.Equal(warnings.String(), "")
	for _, p := range pages {
		for _, example := range p.Examples {
			if !strings.Contains(string(text), example) {
				t.Errorf("the man page lacks %q", example)
			}
		}
	}
}

func TestTextIsNotReadAsMarkup(t *testing.T) {
	t.Parallel()
	is := is.New(t)
	is.Equal(roff(`.env -x \n…`), `\&.env \-x \en\[u2026]`)
	is.Equal(prose("the task's *.bak <b>, 'cairn undo' and --yes"), "the task's \\*.bak \\<b>, `cairn undo` and `--yes`")
}
