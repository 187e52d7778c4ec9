package rules_test

import (
	"path/filepath"
	"testing"

	"github.com/matryer/is"

	"cairn/internal/builtin"
	"cairn/internal/fault"
	"cairn/internal/rules"
	"cairn/internal/store/storetest"
	"cairn/internal/workspace"
)

func verdict(t *testing.T, f *storetest.Fixture, path string) rules.Verdict {
	t.Helper()
	verdicts, err := rules.CheckPaths(t.Context(), f.Store, []string{path})
	is.New(t).NoErr(err)
	return verdicts.Paths[0]
}

func TestAVerdictNamesTheRule(t *testing.T) {
	is, f := is.New(t), storetest.New(t)
	f.Write(".gitignore", "# notes\n*.draft\n")
	f.Write("a.draft", "")
	f.Write("a.txt", "")
	list, err := rules.List(f.Store)
	is.NoErr(err)
	strongest := list.Rules[len(list.Rules)-1]
	is.Equal(strongest.Pattern, "*.draft")

	is.True(verdict(t, f, "a.draft").Excluded)
	is.Equal(verdict(t, f, "a.draft").Rule, &strongest)
	is.True(!verdict(t, f, "a.txt").Excluded)
}

func TestIncludingOverridesARuleUntilItIsRemoved(t *testing.T) {
	for name, request := range map[string]rules.IncludeRequest{
		"a pattern": {Patterns: []string{".env"}},
		"a group":   {Groups: []builtin.Group{builtin.Secrets}},
	} {
		t.Run(name, func(t *testing.T) {
			is, f := is.New(t), storetest.New(t)
			f.Write(".env", "KEY=value")
			_, err := rules.Include(t.Context(), f.Store, request)
			is.NoErr(err)
			is.True(!verdict(t, f, ".env").Excluded)
			is.Equal(len(f.Warnings()), 0)

			request.Remove = true
			_, err = rules.Include(t.Context(), f.Store, request)
			is.NoErr(err)
			is.True(verdict(t, f, ".env").Excluded)
		})
	}
}

func TestAGlobalPatternHoldsInAWorkspace(t *testing.T) {
	is, f := is.New(t), storetest.New(t)
	f.Write(".env", "KEY=value")
	_, err := rules.IncludeEverywhere(rules.IncludeRequest{Patterns: []string{".env"}})
	is.NoErr(err)
	is.True(!verdict(t, f, ".env").Excluded)

	listed, err := rules.Include(t.Context(), f.Store, rules.IncludeRequest{})
	is.NoErr(err)
	is.Equal(listed.Patterns, []rules.IncludedPattern{{Pattern: ".env", Source: workspace.FromGlobal}})
	is.True(!f.Store.Workspace().HasStore()) // Listing makes no store.

	_, err = rules.IncludeEverywhere(rules.IncludeRequest{Patterns: []string{f.Path(".env")}})
	is.Equal(fault.CodeOf(err), fault.Usage) // A global pattern cannot be a path on the disk.
}

func TestAPatternThatMatchesNothingGetsAWarning(t *testing.T) {
	is, f := is.New(t), storetest.New(t)
	_, err := rules.Include(t.Context(), f.Store, rules.IncludeRequest{Patterns: []string{".evn"}})
	is.NoErr(err)
	is.Equal(f.Warnings(), []string{`there is no ".evn" now; check the spelling if you meant a file that exists`})
}

func TestIncludeRefusesBadRequests(t *testing.T) {
	f := storetest.New(t)
	for _, c := range []struct {
		why     string
		request rules.IncludeRequest
		want    fault.Code
	}{
		{"a relative path outside the workspace", rules.IncludeRequest{Patterns: []string{"../other"}}, fault.Usage},
		{"an absolute path outside the workspace", rules.IncludeRequest{Patterns: []string{filepath.Dir(f.Root)}}, fault.Usage},
		{"an unknown group", rules.IncludeRequest{Groups: []builtin.Group{"unknown"}}, fault.Usage},
		{"nothing to remove", rules.IncludeRequest{Remove: true}, fault.Usage},
		{"removing what is not listed", rules.IncludeRequest{Patterns: []string{".env"}, Remove: true}, fault.NotFound},
	} {
		t.Run(c.why, func(t *testing.T) {
			_, err := rules.Include(t.Context(), f.Store, c.request)
			is.New(t).Equal(fault.CodeOf(err), c.want)
		})
	}
}
