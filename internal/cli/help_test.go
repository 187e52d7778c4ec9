package cli

import (
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/matryer/is"

	"cairn/internal/workspace"
)

// callsIn returns the arguments of each call of cairn in a line of shell.
func callsIn(example string) (calls [][]string) {
	example, _, _ = strings.Cut(example, "  # ")
	if inner := regexp.MustCompile(`\$\((cairn [^)]*)\)`).FindStringSubmatch(example); inner != nil {
		example = inner[1]
	}
	words := splitTyped(example+" ;", bash).words
	for at := slices.Index(words, "cairn"); at >= 0; at = slices.Index(words, "cairn") {
		words = words[at+1:]
		end := slices.IndexFunc(words, func(word string) bool { return slices.Contains([]string{"|", "&&", "||", "&", "<", ">"}, word) })
		if end < 0 {
			end = len(words)
		}
		calls, words = append(calls, words[:end]), words[end:]
	}
	return calls
}

func TestEveryCommandHasExamplesThatParse(t *testing.T) {
	t.Parallel()
	is := is.New(t)
	pages, err := Pages()
	is.NoErr(err)
	for _, page := range pages {
		own := 0
		for _, example := range page.Examples {
			for _, args := range callsIn(example) {
				parser, err := newParser(&globals{}, allCommands())
				is.NoErr(err)
				args, _ = splitLine(args).cutPaths()
				parsed, err := parser.Parse(args)
				if err != nil {
					t.Errorf("%s: %v", example, err)
				} else if strings.HasPrefix(parsed.Selected().FullPath(), page.Name) {
					own++
				}
			}
		}
		if own == 0 {
			t.Errorf("%s has no example of itself", page.Name)
		}
	}
}

func TestEveryFlagAndArgumentIsExplained(t *testing.T) {
	t.Parallel()
	pages, err := Pages()
	is.New(t).NoErr(err)
	for _, page := range pages {
		for _, list := range page.Lists {
			for _, item := range list.Items {
				if !strings.HasSuffix(item.Text, ".") {
					t.Errorf("%s: the help of %s is no sentence: %q", page.Name, item.Term, item.Text)
				}
			}
		}
	}
}

func TestOfferedValuesOfSettingsAreValid(t *testing.T) {
	t.Parallel()
	is := is.New(t)
	file := workspace.File(t.TempDir() + "/config.toml")
	for _, key := range []workspace.Key{"color", "enabled", "nested"} {
		is.True(len(usualValues(string(key))) > 1)
		for _, value := range usualValues(string(key)) {
			is.NoErr(file.Set(key, value))
		}
	}
}
