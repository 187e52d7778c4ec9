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

func TestEachGroupLiftsOnlyItsOwnRules(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	files := map[string]string{"build": "dist/a", "media": "a.png", "caches": ".cache/a", "secrets": ".env", "archives": "a.zip", "databases": "a.db"}
	for _, path := range files {
		w.creates(path)
	}
	for group, path := range files {
		w.ok("include", "--group", group)
		w.is.Equal(w.filesIn(w.save()), path)
		w.is.Equal(len(decode[gapsJSON](w, "status").LeftOut), 5)
		w.ok("include", "--remove", "--group", group)
	}
}

func TestIncludeListsAndRemovesItsEntries(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.creates(".env", "a.png")
	w.contains(w.ok("include"), "Nothing is included")
	w.is.Equal(w.ok("include", "--json"), `{"patterns":[],"groups":[]}`+"\n")
	w.is.Equal(w.exits(0, "include", "-q", ".env", ".env"), result{})
	w.ok("include", "--global", "--group", "media")
	w.is.Equal(w.ok("include", "--json"), `{"patterns":[{"pattern":".env","source":"workspace"}],"groups":[{"group":"media","source":"global"}]}`+"\n")
	w.contains(w.ok("include"), ".env", "--group media")
	w.lacks(w.in("../other").ok("include"), ".env")

	w.contains(w.exits(3, "include", "--remove", "--group", "media").stderr, "--global")
	w.exits(3, "include", "--remove", ".env", "other")
	w.is.Equal(w.filesIn(w.save()), ".env a.png")
	w.ok("include", "--remove", ".env")
	w.ok("include", "--remove", "--global", "--group", "media")
	w.is.Equal(w.filesIn(w.save()), "")
}

func TestIncludeRefusesWhatIsNoPatternOfThisWorkspace(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.creates("../outside")
	for _, args := range [][]string{{"good", "["}, {"!a"}, {""}, {"../outside"}, {w.base + "/outside"}, {"\xff"}, {"--group", "pictures"}, {"--remove"}, {"--global", "../a"}} {
		r := w.exits(2, append([]string{"--json", "include"}, args...)...)
		w.is.Equal(parse[errorJSON](w, r.stdout).Error.Code, "usage")
	}
	w.contains(w.ok("include"), "Nothing is included")
}

func TestIncludeWarnsWhenItProtectsNothing(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.sh("git init -q; head -c 2000 /dev/zero > big.png; cairn config set max-file-size 1KiB")
	w.contains(w.exits(0, "include", ".evn").stderr, "spelling")
	w.contains(w.exits(0, "include", ".git").stderr, "still not saved")
	w.contains(w.exits(0, "include", "big.png").stderr, "still not saved", "max-file-size")
}

func TestIncludeDoesNotDoubtANameThatASubfolderHas(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.creates("server/.env")
	r := w.exits(0, "include", ".env")
	w.is.Equal(w.filesIn(w.save()), "server/.env")
	w.is.Equal(r.stderr, "")
}

func TestAGlobalIncludeOfAnAbsolutePathWorksOrIsRefused(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.creates(".env")
	if r := w.try("include", "--global", w.path(".env")); r.code == 0 {
		w.is.Equal(w.filesIn(w.save()), ".env")
	} else {
		w.is.Equal(r.code, 2)
	}
}

func TestLiftingAGroupSaysThatGitignoreStillApplies(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.sh("git init -q; echo .env > .gitignore; echo secret > .env")
	r := w.exits(0, "include", "--group", "secrets")
	w.contains(r.stdout+r.stderr, "ignore")
}

func TestABrokenIncludeFileStopsASaveAndSaysHowToMendIt(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.sh("echo 0 > .env; cairn include .env; cairn save; echo 1 > .env")
	file := w.storeGlob("include.toml")[0]
	for _, text := range []string{"patterns = [", `pattern = [".env"]`, `groups = ["pictures"]`, `patterns = ["["]`} {
		w.write(file, text)
		for _, command := range []string{"save", "restore 0", "include .env"} {
			w.contains(w.exits(2, strings.Fields(command)...).stderr, file, "mend")
		}
	}
	r := w.try("doctor")
	w.contains(r.stdout+r.stderr, file)
	w.is.Equal(w.read(".env"), "1\n")
	w.sh("rm " + file + "; cairn include .env; cairn restore 0")
	w.is.Equal(w.read(".env"), "0\n")
}

func TestARestoreToBeforeAnIncludeKeepsTheIncludedFiles(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.creates("a", ".env", "figs/a.png")
	w.sh("cairn save; cairn include .env --group media")
	w.creates("figs/later.png")
	w.save()
	before := w.tree()
	w.ok("restore", "0")
	w.hasTree(before)
	w.ok("restore", "1")
	w.ok("revert", "1")
	w.hasTree(before)
}

func TestAFileThatIsNoLongerIncludedIsSavedBeforeARestoreReplacesIt(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.sh("echo old > .env; cairn include .env; cairn save; cairn include --remove .env; echo new > .env; cairn save; cairn restore 0")
	w.is.Equal(w.read(".env"), "old\n")
	w.ok("undo")
	w.is.Equal(w.read(".env"), "new\n")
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

func TestAnExportSaysThatItCarriesSecrets(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.creates("a", ".env")
	w.save()
	w.is.Equal(w.exits(0, "task", "export", "-o", "../clean.cairn").stderr, "")
	w.sh("cairn include .env; cairn save; rm .env; cairn save")
	w.contains(w.exits(0, "task", "export", "-q", "-o", "-").stderr, "secrets", ".env")
	w.contains(w.ok("--json", "task", "export", "-o", "../secret.cairn"), `"secrets":[".env"]`)
}
