package integration

import (
	"fmt"
	"os"
	"strings"
	"sync"
	"testing"
)

const followed = "its history has followed it"

func (w *world) workspacePaths() (paths []string) {
	w.t.Helper()
	for _, place := range decode[placesJSON](w, "workspace", "list").Workspaces {
		paths = append(paths, place.Path)
	}
	return paths
}

// forgetIdentities makes the stores like those of cairn 0.1.0, which knew a folder by its path alone.
func (w *world) forgetIdentities() {
	w.t.Helper()
	w.sh(`rm -r "$CAIRN_HOME"/folder-ids "$CAIRN_HOME"/workspaces/*/identity`)
}

func TestTheHistoryFollowsARenamedFolder(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct{ rename, root, from, command string }{
		"save":            {"mv top/old top/new", "top/new", ".", "save"},
		"parent":          {"mv top other", "other/old", ".", "log"},
		"subfolder":       {"mv top/old top/new", "top/new", "sub/deep", "status"},
		"named workspace": {"mv top/old new", "new", "..", "--workspace new diff"},
		"settings":        {"mv top/old new", "new", ".", "config get color"},
		"symlink left":    {"mv top/old new; ln -s ../new top/old", "new", ".", "doctor"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w := newWorld(t)
			old := w.in("top/old")
			old.sh("mkdir -p sub/deep; cairn config set max-files 77")
			ids, trees := old.threeCheckpoints()
			w.sh(c.rename)
			moved := w.in(c.root)
			first := moved.in(c.from)
			w.contains(first.exits(0, strings.Fields(c.command)...).stderr, followed, old.dir)
			w.is.Equal(first.exits(0, strings.Fields(c.command)...).stderr, "")
			w.is.Equal(w.workspacePaths(), []string{moved.dir})
			w.is.Equal(moved.ok("config", "get", "max-files"), "77\n")
			moved.ok("restore", ids[0])
			moved.hasTree(trees[0])
		})
	}
}

func TestACopyOrANewFolderIsNotAMove(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	old := w.in("old")
	old.threeCheckpoints()
	w.sh("cp -a old copy")
	w.is.Equal(w.in("copy").exits(0, "save").stderr, "")
	w.is.Equal(w.in("copy").numbersInLog(), "[0]")
	w.is.Equal(old.numbersInLog(), "[0 1 2]")
	// Most file systems give one of the new folders the inode of the deleted one.
	w.sh("rm -r old; mkdir new1 new2 new3")
	for _, name := range []string{"new1", "new2", "new3"} {
		w.is.Equal(w.in(name).exits(0, "save").stderr, "")
		w.is.Equal(w.in(name).numbersInLog(), "[0]")
	}
	w.is.Equal(w.in("old").numbersInLog(), "[0 1 2]")
}

func TestARemadeFolderKeepsItsHistoryAndCanBeRenamed(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.in("old").threeCheckpoints()
	w.sh("rm -r old; mkdir old; cairn -C old restore latest; mv old new")
	w.is.Equal(w.in("new").numbersInLog(), "[0 1 2 3]") // 3 is the restore's safety checkpoint
}

func TestTheHistoryGoesToWhicheverOfTwoFoldersIsUsedFirst(t *testing.T) {
	t.Parallel()
	for _, order := range [][2]string{{"proj", "proj.old"}, {"proj.old", "proj"}} {
		w := newWorld(t)
		w.in("proj").threeCheckpoints()
		w.sh("mv proj proj.old; mkdir proj")
		first, second := w.in(order[0]), w.in(order[1])
		w.is.Equal(first.numbersInLog(), "[0 1 2]")
		w.contains(second.exits(3, "restore", "latest").stderr, "cairn workspace move "+first.dir+"'")
		second.ok("workspace", "move", first.dir)
		w.is.Equal(second.numbersInLog(), "[0 1 2]")
	}
}

func TestARenameOntoAPathWithAHistoryLosesNeither(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.sh("mkdir a b; echo a > a/f; echo b > b/f")
	a, b := w.in("a"), w.in("b")
	ofA, ofB := a.save(), b.save()
	w.sh("rm -r a; mv b a")
	w.contains(a.exits(0, "log").stderr, "cairn workspace move "+b.dir)
	w.is.Equal(a.exits(0, "log").stderr, "")
	a.ok("workspace", "move", b.dir)
	w.is.Equal(a.ok("show", ofA, "f")+a.ok("show", ofB, "f"), "a\nb\n")
}

func TestAStoreWithoutAnIdentityGetsOneFromAnyCommand(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.in("old").threeCheckpoints()
	w.forgetIdentities()
	w.sh("cairn -C old log; mv old new")
	w.is.Equal(w.in("new").numbersInLog(), "[0 1 2]")
}

func TestRacingCommandsMoveTheHistoryOnce(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.in("0/sub")
	task := decode[saveJSON](w.in("0"), "save").Task
	for round := 1; round <= 5; round++ {
		w.sh(fmt.Sprint("mv ", round-1, " ", round))
		root := w.in(fmt.Sprint(round))
		results := make([]result, 6)
		var all sync.WaitGroup
		for i := range results {
			at := root.in([]string{".", "sub"}[i%2])
			all.Go(func() { results[i] = at.try("--json", []string{"save", "log", "status"}[i%3]) })
		}
		all.Wait()
		said := 0
		for _, r := range results {
			w.contains(r.stdout, task)
			said += strings.Count(r.stderr, followed)
		}
		w.is.Equal(said, 1)
		w.is.Equal(w.workspacePaths(), []string{root.dir})
	}
}

func TestCompletionReadsARenamedFoldersHistoryWithoutMovingIt(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.in("old").save("--name", "milestone")
	w.sh("mv old new")
	before := w.in(w.cairnHome).tree()
	w.contains(w.in("new").ok("__complete", "bash", "cairn restore mile", "mile"), "milestone")
	w.in(w.cairnHome).hasTree(before)
}

func TestWorkspaceMoveStillWorksAfterARename(t *testing.T) {
	t.Parallel()
	for name, script := range map[string]string{
		"at once":            "mv old new; cd new; cairn workspace move ../old",
		"from elsewhere":     "mv old new; cairn workspace move old new",
		"after the notice":   "mv old new; cd new; cairn save; cairn workspace move ../old",
		"after two renames":  "mv old between; cairn -C between log; mv between new; cairn workspace move old new",
		"with a symlink":     "mv old new; ln -s new old; cairn workspace move old new",
		"with the path used": "mv old new; cairn -C new log; mkdir old; cairn -C old save; cairn workspace move old new",
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w := newWorld(t)
			w.in("old").threeCheckpoints()
			w.contains(w.sh(script), "The history of "+w.path("old")+" now belongs to "+w.path("new"))
			w.is.Equal(w.in("new").numbersInLog(), "[0 1 2]")
		})
	}
}

func TestTheFirstSaveNamesAHistoryThatCouldNotFollow(t *testing.T) {
	t.Parallel()
	for name, move := range map[string]func(w *world){
		"another disk": func(w *world) { w.sh("cp -a old new; rm -r old") },
		"no identity":  func(w *world) { w.forgetIdentities(); w.sh("mv old new") },
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w := newWorld(t)
			old := w.in("old")
			ids, trees := old.threeCheckpoints()
			old.ok("config", "set", "max-files", "77")
			move(w)
			moved := w.in("new")
			advice := "cairn workspace move " + old.dir
			w.contains(moved.exits(0, "save", "-q").stderr, advice)
			moved.write("later", "work")
			later := moved.exits(0, "save", "-q")
			w.is.Equal(later.stderr, "")
			w.contains(moved.ok("doctor"), advice)

			w.contains(moved.sh(advice), "kept too")
			w.is.Equal(w.workspacePaths(), []string{moved.dir})
			w.is.Equal(moved.numbersInLog(), "[0 1 2]")
			w.is.Equal(moved.ok("config", "get", "max-files"), "77\n")
			moved.ok("gc")
			for i, id := range ids {
				moved.ok("restore", id)
				moved.hasTree(trees[i])
			}
			w.is.Equal(moved.ok("show", strings.TrimSpace(later.stdout), "later"), "work")
			w.lacks(moved.ok("doctor"), advice)
		})
	}
}

func TestAnInterruptedJoinCanBeRunAgain(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	old := w.in("old")
	old.threeCheckpoints()
	store := old.store()
	w.with("STORE=" + store).sh(`cp -a old new; rm -r old; cairn -C new save
		cp -a "$STORE" kept; cairn workspace move old new; mv kept "$STORE"`)
	moved := w.in("new")
	before := moved.ok("history", "--json")
	moved.ok("workspace", "move", old.dir)
	w.is.Equal(moved.ok("history", "--json"), before)
	w.is.Equal(w.workspacePaths(), []string{moved.dir})
}

func TestACommandThatOutlastsItsFoldersNameBeginsNoSecondHistory(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	old := w.in("old")
	old.save()
	r := old.exits(125, "run", "--", "sh", "-c", "mv ../old ../new; cairn log")
	w.contains(r.stderr, "start cairn again in its new place")
	w.is.Equal(w.workspacePaths(), []string{w.path("new")})
	w.in("new").ok("workspace", "forget", "--yes")
	left, err := os.ReadDir(w.cairnHome + "/folder-ids")
	w.is.NoErr(err)
	w.is.Equal(len(left), 0)
}
