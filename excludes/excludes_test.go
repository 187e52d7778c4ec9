package excludes_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/matryer/is"

	"cairn/excludes"
)

func TestRulesComeWeakestFirstWithTheirLines(t *testing.T) {
	t.Parallel()
	is := is.New(t)
	dir := t.TempDir()
	builtin, err := excludes.Load(dir, "")
	is.NoErr(err)
	is.NoErr(os.WriteFile(filepath.Join(dir, "exclude"), []byte("mine"), 0o600))
	is.NoErr(os.WriteFile(filepath.Join(dir, excludes.File), []byte("# note\n\n!dist/\n\\#x\\ \n"), 0o600))
	rules, err := excludes.Load(dir, filepath.Join(dir, "exclude"))
	is.NoErr(err)
	is.Equal(rules[len(builtin):], excludes.Rules{
		{Pattern: "mine", Source: excludes.SourceProject, Line: 1},
		{Pattern: "!dist/", Source: excludes.SourceFile, Line: 3},
		{Pattern: `\#x\ `, Source: excludes.SourceFile, Line: 4},
	})
	lines := strings.Split(string(rules.Text()), "\n")
	for i, rule := range rules {
		is.Equal(lines[i], rule.Pattern)
	}
}

func TestRulesAreReadHoweverAnEditorSavedThem(t *testing.T) {
	t.Parallel()
	is := is.New(t)
	for _, text := range []string{"é\nb", "\ufeffé\r\nb\r\n", "é\rb\r", "\xff\xfe\xe9\x00\r\x00\n\x00b\x00", "\xfe\xff\x00\xe9\x00\n\x00b"} {
		path := filepath.Join(t.TempDir(), "rules")
		is.NoErr(os.WriteFile(path, []byte(text), 0o600))
		rules, err := excludes.Read(path, excludes.SourceFile)
		is.NoErr(err)
		is.Equal(string(rules.Text()), "é\nb\n")
	}
}

func TestNoBuiltinRuleMatchesSource(t *testing.T) {
	t.Parallel()
	builtin, err := excludes.Load(t.TempDir(), "")
	if err != nil || len(builtin) == 0 {
		t.Fatalf("no built-in rules (%v)", err)
	}
	for _, rule := range builtin {
		for _, name := range []string{"pkg", "bin", "vendor", "001.sql", "Cargo.lock", "package-lock.json", "go.sum", "icon.svg"} {
			if matched, err := filepath.Match(strings.Trim(rule.Pattern, "/"), name); matched || err != nil {
				t.Errorf("%s matches %s (%v)", rule.Pattern, name, err)
			}
		}
	}
}
