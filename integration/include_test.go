package integration

import (
	"slices"
	"strings"
	"testing"
)

func TestIncludeSavesPathsWhateverRuleLeavesThemOut(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct{ script, files string }{
		"a name in any folder":         {"cairn include .env", ".env out/deep/.env sub/.env"},
		"a path":                       {"cairn include sub/.env", "sub/.env"},
		"a path at the top":            {"cairn include ./.env", ".env"},
		"an absolute path":             {`cairn include "$PWD/sub/.env"`, "sub/.env"},
		"a path from a subfolder":      {"cd sub; cairn include ./.env ../out/x", "out/x sub/.env"},
		"the current folder":           {"cd sub; cairn include .", "sub/.env sub/a[1].png sub/b.png"},
		"a file in an ignored folder":  {"cairn include out/deep/.env", "out/deep/.env"},
		"an ignored folder":            {"cairn include out/", "out/deep/.env out/x"},
		"a wildcard":                   {"cairn include '*.png'", "sub/a[1].png sub/b.png"},
		"a name with brackets":         {"cairn include 'sub/a[1].png'", "sub/a[1].png"},
		"a file of a dependency":       {"cairn include node_modules/p/c.png", "node_modules/p/c.png"},
		"a group":                      {"cairn include --group media", "sub/a[1].png sub/b.png"},
		"a group that git ignores too": {"cairn include --group secrets", ""},
		"for all workspaces":           {"cd /; cairn include --global .env --group media", ".env out/deep/.env sub/.env sub/a[1].png sub/b.png"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w := newWorld(t)
			w.sh(`git init -q; printf '.env\nout/\n' > .gitignore`)
			w.creates(".env", "sub/.env", "sub/a[1].png", "sub/b.png", "out/x", "out/deep/.env", "node_modules/p/c.png")
			w.save()
			before := w.tree()
			w.sh(c.script)
			w.hasTree(before)
			id := w.save()
			w.is.Equal(strings.Fields(w.filesIn(id)), slices.Sorted(strings.FieldsSeq(".gitignore "+c.files)))
			for _, path := range strings.Fields(c.files) {
				w.write(path, "ruined")
			}
			w.ok("restore", id)
			w.hasTree(before)
		})
	}
}

func TestARunningWatcherFollowsANewInclude(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.creates("a", "dist/deep/page")
	watcher := w.startWatcher()
	w.ok("include", "dist/deep/page")
	w.is.Equal(w.filesIn(w.save()), "a dist/deep/page")
	w.write("dist/deep/page", "edited")
	watcher.watcherSaves("dist/deep/page", "edited")
	w.ok("include", "--remove", "dist/deep/page")
	w.is.Equal(w.filesIn(w.save()), "a")
}

func TestAWatcherNoticesAnIncludeWithoutASave(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.creates("a", "dist/page")
	watcher := w.startWatcher()
	w.ok("include", "dist")
	w.write("dist/page", "edited")
	watcher.watcherSaves("dist/page", "edited")
}
