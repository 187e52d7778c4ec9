package integration

import (
	"encoding/base64"
	"encoding/json"
	"strings"
	"testing"
)

// hasKeys fails unless the JSON object has each key, with a value other than null.
func (w *world) hasKeys(line string, keys ...string) map[string]json.RawMessage {
	w.t.Helper()
	object := parse[map[string]json.RawMessage](w, line)
	for _, key := range keys {
		if value, ok := object[key]; !ok || string(value) == "null" {
			w.t.Fatalf("no %q in %s", key, line)
		}
	}
	return object
}

func TestJSONHasThePromisedFields(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.hasKeys(w.ok("status", "--json"), "workspace", "task", "episode", "files", "skipped", "store_bytes")
	w.sh(`seq 20 > old; printf 'a\nb\n' > edited; echo gone > gone; printf '\0' > bin`)
	w.hasKeys(w.ok("save", "--json"), "id", "number", "task", "created", "skipped")
	w.hasKeys(w.ok("diff", "--json"), "files")
	w.sh(`mv old new; printf 'a\nc\nd\n' > edited; rm gone; printf '\0\0' > bin; echo fresh > added`)
	want := []fileJSON{
		{Status: "added", Path: "added", Added: 1}, {Status: "modified", Path: "bin", Binary: true},
		{Status: "modified", Path: "edited", Added: 2, Removed: 1}, {Status: "deleted", Path: "gone", Removed: 1},
		{Status: "renamed", Path: "new", OldPath: "old"},
	}
	w.is.Equal(decode[diffJSON](w, "diff").Files, want)
	status := decode[statusJSON](w, "status")
	w.is.Equal(status.Files, want)
	w.is.True(status.StoreBytes > 0 && status.Task != "" && status.Episode != "")
	w.is.Equal(len(decode[logJSON](w, "log").Entries), 1) // looking takes no checkpoint
	w.save()
	w.is.Equal(decode[diffJSON](w, "show", "1").Files, want)
	for _, args := range [][]string{{"restore", "0"}, {"undo"}, {"revert", "1"}} {
		w.hasKeys(w.ok(append(args, "--json")...), "restored", "safety", "files")
	}
	var entries []json.RawMessage
	w.is.NoErr(json.Unmarshal(w.hasKeys(w.ok("log", "--json"), "task", "entries")["entries"], &entries))
	w.hasKeys(string(entries[0]), "kind", "time", "text", "id", "number", "branch", "head")
}

func TestFailuresHaveACodeAndAnExitStatus(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.sh(`echo 1 > a; cairn save; cairn decision add outside`)
	for status, c := range map[int]struct {
		code  string
		lines []string
	}{
		2: {"usage", []string{"frob", "save --frob", "restore", "task", "save --name latest", "config set nested sideways", "config get frob",
			"diff --stat --name-status", "restore 0 -- ../x", "restore 0 --rewind -y -- a", "task finish --outcome meh", "history --since when",
			"save --color=pink", "save --lock-timeout soon"}},
		3: {"not_found", []string{"show 0 b", "restore 0 -- b", "undo", "task switch nope", "log --task nope", "question resolve 1 --answer a",
			"-C nowhere status", "--workspace nowhere save", "knowledge derive --episode nope", "history --episode nope",
			"knowledge promote nope --evidence e", "knowledge derive --ledger nope"}},
		4: {"refused", []string{"restore 0 --rewind", "revert 0", "--workspace / save"}},
	} {
		for _, line := range c.lines {
			plain := w.exits(status, strings.Fields(line)...)
			w.is.True(plain.stdout == "" && plain.stderr != "")
			failure := parse[errorJSON](w, w.exits(status, strings.Fields("--json "+line)...).stdout).Error
			w.is.Equal(failure.Code, c.code)
			w.is.True(failure.Message != "")
		}
	}
}

func TestASaveWithoutChangesGivesTheExistingCheckpoint(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.write("a", "1")
	files, first := w.tree(), decode[saveJSON](w, "save")
	w.hasTree(files)
	again := decode[saveJSON](w, "save", "--name", "clean")
	w.is.True(first.Created && !again.Created && again.ID == first.ID && len(first.ID) == 40)
	w.contains(w.ok("save"), "No changes")
	w.is.Equal(decode[restoreJSON](w, "restore", "clean").Safety, first.ID)
	forced := decode[saveJSON](w, "save", "--allow-empty")
	w.is.True(forced.Created && forced.Number == 1 && forced.ID != first.ID)
}

func TestEveryWayToNameACheckpoint(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	ids := strings.Fields(w.sh(`for n in 0 1 2; do echo $n > a; cairn save -q --name moving; done; cairn save -q --name 'été 2' >/dev/null
		echo 3 > a; cairn restore -q 1`))
	for ref, want := range map[string]string{
		"initial": "0", "1": "1", "3": "3", "moving": "2", "été 2": "2", "latest": "2", "latest~0": "2", "latest~2": "0",
		ids[1]: "1", ids[1][:7]: "1", strings.ToUpper(ids[2][:12]): "2",
	} {
		w.is.Equal(w.ok("show", ref, "a"), want+"\n")
	}
	w.exits(3, "show", ids[1][:6])
	for _, name := range []string{"12", "initial", "latest~1", "deadbeef", "a\nb", " a"} {
		w.exits(2, "save", "--name", name)
	}
	w.is.True(decode[logJSON](w, "log").of("checkpoint")[3].Safety)

	w.sh(`echo 4 > a; cairn save`)
	w.contains(w.ok("show", "4"), "-1\n+4\n") // its step starts at the restore

	w.ok("task", "start", "another")
	w.exits(3, "show", "moving")
	w.ok("restore", ids[2][:9])
	w.is.Equal(w.read("a"), "2\n")
}

func TestPathsAreRelativeToTheCurrentFolder(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.sh(`mkdir sub; for f in a sub/a sub/b; do echo 1 > $f; done; cairn save; for f in a sub/a sub/b sub/c; do echo 2 > $f; done`)
	sub := w.in("sub")
	w.is.Equal(sub.ok("diff", "--name-status", "--", "a", "../a"), "M\t../a\nM\ta\n")
	w.is.Equal(w.ok("-C", "sub", "diff", "--name-status", "--", "."), "M\ta\nM\tb\nA\tc\n")
	w.is.Equal(decode[diffJSON](sub, "diff", "--", "a").Files[0].Path, "sub/a")
	sub.exits(1, "diff", "--exit-code")
	sub.exits(0, "diff", "--exit-code", "0", "0")
	w.contains(sub.exits(3, "diff", "b").stderr, "put -- before it")
	w.contains(sub.exits(3, "restore", "b").stderr, "cairn restore latest -- PATH")
	w.contains(sub.exits(3, "show", "b").stderr, "cairn show latest PATH")

	files, history := w.tree(), w.ok("history")
	w.contains(sub.ok("restore", "0", "--dry-run"), "Would restore", "../a")
	w.hasTree(files)
	w.is.Equal(w.ok("history"), history)

	sub.ok("restore", "0", "--", w.path("sub/b"))
	w.is.Equal(w.sh(`cat a sub/*`), "2\n2\n1\n2\n")
	sub.ok("restore", "0", "--", ".")
	w.is.Equal(w.sh(`cat a sub/*`), "2\n1\n1\n")
}

func TestAPathThatIsNotUTF8AlsoComesInBase64(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.save()
	w.write("caf\xe9", "1")
	w.is.Equal(decode[diffJSON](w, "diff").Files[0].PathBase64, base64.StdEncoding.EncodeToString([]byte("caf\xe9")))
	w.contains(w.ok("status"), `caf\xe9`)
	w.save()
	w.is.Equal(w.ok("show", "1", "caf\xe9"), "1")
}

func TestGitAppliesThePatch(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.sh(`seq 50 > old; printf '\0\1' > bin; printf 'a\r\nb' > crlf; echo x > gone; echo s > script; ln -s old link; cairn save; cp -a . ../one; cp -a . ../two
		mv old 'new é'; echo 51 >> 'new é'; printf '\0\2\3' > bin; printf '\0' > bin2; printf 'a\r\nc' > crlf; rm gone; chmod +x script; ln -sf bin link; : > empty
		cairn diff > ../unsaved.patch; cairn save; cairn diff 0 1 > ../saved.patch
		(cd ../one; git apply ../unsaved.patch); (cd ../two; git apply ../saved.patch)`)
	w.contains(w.read("../saved.patch"), "rename from old", "GIT binary patch", "new file mode", "deleted file mode")
	w.in("../one").hasTree(w.tree())
	w.in("../two").hasTree(w.tree())
}

func TestRulesAreWeighedInOrder(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.sh(`git init -q; mkdir -p dist node_modules .git/info
		printf 'by-project\nback1\n!kept.log\n' > .git/info/exclude; printf '!dist/\n!back1\nback2\nby-cairn\n' > .cairnignore; printf '!back2\nby-git\n' > .gitignore
		touch dist/x node_modules/x .env .env.local .env.example a.log kept.log by-project by-cairn by-git back1 back2; cairn save`)
	w.is.Equal(strings.Fields(strings.ReplaceAll(w.ok("show", "0", "--name-status"), "A\t", "")),
		[]string{".cairnignore", ".env.example", ".gitignore", "back1", "back2", "dist/x", "kept.log"})
	for path, rule := range map[string]string{"by-git": ".gitignore", "by-cairn": ".cairnignore", "by-project": "info/exclude", "node_modules/x": "built-in"} {
		w.contains(w.ok("excludes", "check", path), rule)
		w.contains(w.ok("excludes", "check", path, "--json"), `"excluded":true`)
	}
	w.contains(w.ok("excludes", "check", "dist/x", "--json"), `"excluded":false`)
	w.contains(w.ok("excludes", "list"), "node_modules/", "by-project", "by-cairn", "by-git")
}

func TestAFlagBeatsTheEnvironmentWhichBeatsTheFiles(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	get := []string{"config", "get", "lock-timeout"}
	w.is.Equal(w.ok(get...), "10m\n")
	w.ok("config", "set", "--global", "lock-timeout", "1m")
	w.is.Equal(w.ok(get...), "1m\n")
	w.ok("config", "set", "lock-timeout", "2m")
	w.is.Equal(w.ok(get...), "2m\n")
	w.is.Equal(w.in("../other").ok(get...), "1m\n")
	w.is.Equal(w.with("CAIRN_LOCK_TIMEOUT=3m").ok(get...), "3m\n")
	w.is.Equal(w.with("CAIRN_LOCK_TIMEOUT=3m").ok(append(get, "--lock-timeout", "4m")...), "4m\n")
	w.ok("config", "unset", "lock-timeout")
	w.contains(w.ok("config", "list", "--json"), `"value":"1m","source":"global"`)
}

func TestAWorkspacesSettingHoldsInItsSubfoldersBeforeTheFirstSave(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.sh(`git init -q; mkdir sub; echo 0123456789 > sub/large; cairn config set max-file-size 5`)
	w.is.Equal(decode[saveJSON](w.in("sub"), "save").Skipped[0].Path, "sub/large")
}
