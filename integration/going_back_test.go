package integration

import (
	"regexp"
	"strings"
	"syscall"
	"testing"
)

func TestUndoingAPartialRestoreTouchesOnlyThePathsThatItChanged(t *testing.T) {
	t.Parallel()
	for _, command := range []string{"restore 0 -- src/a.txt", "restore 0 -- src", "revert 1"} {
		t.Run(command, func(t *testing.T) {
			t.Parallel()
			w := newWorld(t)
			w.sh("mkdir src; echo 0 | tee src/a.txt b c; cairn save; echo 1 > src/a.txt; cairn save; cairn " + command)
			w.creates("1", "2", "src/3", "new/4", "b")
			w.sh("rm c")
			restored := w.tree()
			w.ok("undo")
			w.is.Equal(w.read("src/a.txt"), "1\n")
			w.is.Equal(len(w.tree().differences(restored)), 1)
			w.ok("undo")
			w.hasTree(restored)
		})
	}
}

func TestUndoingTheRestoreOfAFolderKeepsFilesMadeInItSince(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.sh("mkdir lib; echo 0 > lib/a; cairn save; rm -r lib; cairn restore 0 -- lib; echo new > lib/b; cairn undo")
	w.is.Equal(w.sh("ls lib"), "b\n")
}

func TestUndoingARestoreByPathThatChangedNothingChangesNothing(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.sh("echo 0 > a; cairn save; cairn restore 0 -- a; echo 1 | tee a b")
	before := w.tree()
	w.ok("undo")
	w.hasTree(before)
}

func TestAnUndoSaysThatLaterSavesGoToo(t *testing.T) {
	t.Parallel()
	for _, undo := range []string{"undo", "undo -q", "undo --steps 1"} {
		t.Run(undo, func(t *testing.T) {
			t.Parallel()
			w := newWorld(t)
			w.sh("echo 0 > a; cairn save; echo 1 > a; cairn restore 0; for f in x y z; do echo $f > $f; cairn save; done")
			worked, history := w.tree(), w.ok("history", "--json")
			w.contains(w.ok("undo", "--dry-run"), "3 later saves would go")
			w.is.Equal(len(decode[struct {
				Later []string `json:"later_saves"`
			}](w, "undo", "--dry-run").Later), 3)
			w.hasTree(worked)
			w.is.Equal(w.ok("history", "--json"), history)

			term := w.onTerminal(w.command(strings.Fields(undo)...))
			w.is.Equal(term.ends(), 0)
			w.contains(term.screen(), "3 later saves went")
			w.is.Equal(w.sh("cat ./*"), "1\n")
			w.follows(term.screen(), `'(cairn restore \w+)'`)
			w.hasTree(worked)
		})
	}
}

// follows runs the command that a message suggests, which is the pattern's one group.
func (w *world) follows(message, pattern string) {
	w.t.Helper()
	found := regexp.MustCompile(pattern).FindStringSubmatch(message)
	if found == nil {
		w.t.Fatalf("no command like %s is in:\n%s", pattern, message)
	}
	w.sh(found[1])
}

func TestAnUndoDoesNotCountSavesThatItLeavesAlone(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.sh("echo 0 > a; cairn save; echo 1 > a; cairn restore 0 -- a; echo work > b; cairn save")
	w.lacks(w.ok("undo"), "later save")
	w.is.Equal(w.read("a")+w.read("b"), "1\nwork\n")
}

func TestUndoStepsReturnsToBeforeARewindAndALaterRestore(t *testing.T) {
	t.Parallel()
	for _, later := range []string{"cairn restore 0", "cairn restore 0 -- a", "cairn restore 0; cairn undo; cairn undo", "cairn undo; cairn undo; cairn restore 0"} {
		t.Run(later, func(t *testing.T) {
			t.Parallel()
			w := newWorld(t)
			w.sh(`echo first > ../transcript; echo 0 > a; cairn task start Work --transcript ../transcript
				echo second >> ../transcript; echo 1 > a; cairn save -m 'Second try'; echo unsaved > b`)
			before := w.tree()
			w.sh("cairn restore 0 --rewind --yes; " + later)
			w.lacks(w.ok("log"), "Second try")
			w.ok("undo", "--steps", "2", "--dry-run")
			w.is.Equal(w.read("../transcript"), "first\n")
			w.contains(w.exits(3, "undo", "--steps", "3").stderr, "2 steps")

			w.ok("undo", "--steps", "2")
			w.hasTree(before)
			w.contains(w.ok("log"), "Second try")
			w.is.Equal(w.read("../transcript"), "first\nsecond\n")
			w.ok("undo")
			w.lacks(w.ok("log"), "Second try")
			w.is.Equal(w.read("a")+w.read("../transcript"), "0\nfirst\n")
		})
	}
}

func TestUndoStepsTakesBackTwoRewinds(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.sh(`echo 0 | tee a ../transcript; cairn task start Work --transcript ../transcript
		for i in 1 2; do echo $i | tee -a a ../transcript; cairn save -m "Try $i"; done
		cairn restore 1 --rewind --yes; cairn restore 0 --rewind --yes; cairn undo --steps 2`)
	w.is.Equal(w.read("a")+w.read("../transcript"), "0\n1\n2\n0\n1\n2\n")
	w.contains(w.ok("log"), "Try 1", "Try 2")
}

func TestUndoStepsOverRestoresByPathKeepsOtherWork(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.sh("echo 0 | tee a b; cairn save; echo 1 | tee a b; cairn restore 0 -- a; echo 2 > c; cairn restore 0 -- b; echo 3 > d")
	w.exits(2, "undo", "--steps", "0")
	w.ok("undo", "--steps", "2")
	w.is.Equal(w.sh("cat a b c d"), "1\n1\n2\n3\n")
}

func TestADeletionThatTheWatcherSavedIsPointedOut(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct{ remove, from, ask string }{
		"diff":             {"lib", ".", "diff"},
		"undo":             {"lib", ".", "undo"},
		"restore latest":   {"lib", ".", "restore latest"},
		"from a subfolder": {"lib", "docs", "diff"},
		"an awkward name":  {`./-it*`, ".", "diff"},
		"many paths":       {"lib/*", ".", "diff"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w := newWorld(t)
			w.creates("lib/1", "lib/2", "lib/3", "lib/4", "lib/5", "lib/6", "docs/a", "-it's $mine")
			before, watcher := w.tree(), w.startWatcher()
			// The watcher is held still so that it saves the whole deletion in one step.
			watcher.freeze()
			w.sh("rm -r " + c.remove)
			watcher.signal(syscall.SIGCONT)
			watcher.says(`"number":1`)
			here := w.in(c.from)
			said := here.try(strings.Fields(c.ask)...).stderr
			w.contains(said, "checkpoint 1", "deleted")
			here.follows(said, `run: (cairn .*)`)
			w.hasTree(before)
			w.is.Equal(w.exits(0, "diff").stderr, "")
		})
	}
}

func TestADeletionThatSomeoneSavedOnPurposeIsNotPointedOut(t *testing.T) {
	t.Parallel()
	for name, script := range map[string]string{
		"saved by hand":             "rm a; cairn save",
		"saved again with a reason": "cairn run -- rm a; cairn save -m 'Remove a, which nothing needs'",
		"only renamed":              "cairn run -- mv a b",
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w := newWorld(t)
			w.sh("echo 0 > a; cairn save; " + script)
			w.is.Equal(w.exits(0, "diff").stderr, "")
		})
	}
}

func TestLatestIsWhatWasLastSavedOnPurpose(t *testing.T) {
	t.Parallel()
	for _, script := range []string{"restore 0; cairn save -m start", "restore 0; cairn save", "restore 0; cairn save --name start", "restore 0 -- a; cairn save -m start"} {
		t.Run(script, func(t *testing.T) {
			t.Parallel()
			w := newWorld(t)
			w.sh("echo good > a; cairn save -m good; echo bad > a; cairn save -m bad; cairn " + script + "; echo edit > a; cairn restore latest")
			w.is.Equal(w.read("a"), "good\n")
			w.is.Equal(w.ok("show", "latest~1", "a"), "bad\n")
			w.sh(`rm -r "$CAIRN_HOME"/workspaces/*/cache`)
			w.is.Equal(w.ok("show", "latest", "a"), "good\n")
		})
	}
}

func TestAMessageShowsInTheLogAlthoughTheWatcherSavedFirst(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	watcher := w.startWatcher()
	w.creates("a")
	watcher.watcherSaves("a", "a")
	w.is.True(!decode[saveJSON](w, "save", "-m", "Chapter one is done").Created)
	w.save("-m", "Sent to the editor")
	w.contains(w.ok("log"), "Chapter one is done", "Sent to the editor")
	w.contains(w.ok("--json", "log"), "Chapter one is done", "Sent to the editor")
}
