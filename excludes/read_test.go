package excludes_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"cairn/excludes"
)

// hasRules fails unless a file with the text gives the rules, each written as "line:pattern".
func hasRules(t *testing.T, source excludes.Source, text string, want []string) {
	t.Helper()
	path := filepath.Join(t.TempDir(), "rules")
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	rules, err := excludes.Read(path, source)
	var got []string
	for _, rule := range rules {
		got = append(got, fmt.Sprintf("%d:%s", rule.Line, rule.Pattern))
	}
	if err != nil || !slices.Equal(got, want) {
		t.Errorf("%s with %q: got %q (%v), want %q", source, text, got, err, want)
	}
}

func TestGitsFilesAreSplitAsGitSplitsThem(t *testing.T) {
	t.Parallel()
	for text, want := range map[string][]string{
		"Icon\r\r\nb\r\nc\r":       {"1:Icon\r", "2:b", "3:c"},
		"a\rb\n":                   {"1:a\rb"},
		"a  \nb\\  \nc\\\\ \nd\t":  {"1:a", `2:b\ `, `3:c\\`, "4:d\t"},
		"  \n\t\n #a\n#b\n":        {"2:\t", "3: #a"},
		"\ufeffa\n\ufeffb\n":       {"1:a", "2:\ufeffb"},
		"a \x00b\n\x00c\n":         {"1:a"},
		"\xff\xfea\x00\n\x00b\x00": {"1:\xff\xfea"},
	} {
		for _, source := range []excludes.Source{excludes.SourceProject, ".gitignore", "../.gitignore", "../repo.git/info/exclude"} {
			hasRules(t, source, text, want)
		}
	}
}

func TestCairnsOwnFileIsSplitAsItsAuthorSeesIt(t *testing.T) {
	t.Parallel()
	for text, want := range map[string][]string{
		"a\nIcon\r\r\nb\n":               {"1:a", "2:Icon\r", "3:b"},
		"a\r\n**/Icon\r\r\r\nb\r\n":      {"1:a", "2:**/Icon\r", "3:b"},
		"a\r!Icon\r\rb\r":                {"1:a", "2:!Icon\r", "3:b"},
		"Icon\r\r":                       {"1:Icon\r"},
		"Icon[\r]\r\nb":                  {"1:Icon[\r]", "2:b"},
		"Icon\r\nIcon/\r\r\n":            {"1:Icon", "2:Icon/"},
		"a\r\r\nb\r\r\n":                 {"1:a", "2:b"},
		"a\r\rb\nc\r\n":                  {"1:a", "3:b", "4:c"},
		"\t\na \n\ufeffb\n":              {"2:a", "3:b"},
		"\xe9\x00\n\x00b\x00":            {"1:é", "2:b"},
		"\x00\xe9\x00\n\x00b":            {"1:é", "2:b"},
		"a\n*\x00.\x00x\x00\r\x00\n\x00": {"1:a", "2:*.x"},
	} {
		hasRules(t, excludes.SourceFile, text, want)
	}
}

func TestGitReadsBackTheRulesThatWereWritten(t *testing.T) {
	t.Parallel()
	rules := excludes.Rules{{Pattern: "\ufeffa"}, {Pattern: "Icon\r"}, {Pattern: `b\ `}}
	hasRules(t, excludes.SourceProject, string(rules.Text()), []string{"1:\ufeffa", "2:Icon\r", `3:b\ `})
}
