package integration

import (
	"fmt"
	"os"
	"strings"
	"testing"
)

type placesJSON struct {
	Workspaces []struct {
		Path       string `json:"path"`
		Exists     bool   `json:"exists"`
		StoreBytes int64  `json:"store_bytes"`
	} `json:"workspaces"`
}

func TestAMovedWorkspaceGetsItsHistoryBack(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	old := w.in("parent/project")
	ids, trees := old.threeCheckpoints()
	w.sh("cp -a parent renamed; rm -r parent") // as a move to another disk does
	moved := w.in("renamed/project")
	moved.contains(moved.exits(3, "restore", "0").stderr, "cairn workspace move "+old.dir)
	w.contains(w.ok("workspace", "list"), old.dir+" (missing)")
	moved.ok("workspace", "move", old.dir)
	moved.ok("restore", ids[0])
	moved.hasTree(trees[0])
	places := decode[placesJSON](w, "workspace", "list").Workspaces
	w.is.True(len(places) == 1 && places[0].Path == moved.dir && places[0].Exists && places[0].StoreBytes > 0)
	moved.exits(3, "workspace", "move", old.dir)
	moved.exits(2, "workspace", "move", moved.dir)
}

func TestAMoveNeverReplacesAHistory(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	from, to := w.in("from"), w.in("to")
	from.save()
	ids, _ := to.threeCheckpoints()
	store := to.store()
	to.exits(4, "workspace", "move", from.dir)
	w.is.NoErr(os.Remove(store + "/ledger.jsonl"))
	to.exits(4, "workspace", "move", from.dir)
	to.ok("doctor", "--repair")
	w.is.Equal(to.ok("show", ids[1], "a"), "one")
}

func TestADeletedWorkspaceIsRestoredIntoANewFolder(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.sh("mkdir -p d/empty; echo a > d/a; chmod 600 d/a; ln -s d/a link")
	want := w.tree()
	w.sh("git init -q; cairn save; cd ..; rm -rf work; mkdir work")
	w.ok("restore", "latest")
	w.hasTree(want)
}

func TestForgettingAsksAndLeavesTheFiles(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	_, trees := w.threeCheckpoints()
	w.contains(w.exits(4, "workspace", "forget").stderr, "--yes")
	term := w.onTerminal(w.command("workspace", "forget"))
	term.awaits("[y/N]")
	term.types("y\n")
	w.is.Equal(term.ends(), 0)
	w.is.Equal(len(w.storeGlob("*")), 0)
	w.hasTree(trees[2])
	w.exits(3, "workspace", "forget", "--yes")
}

func TestWhatAKilledForgetLeftIsNotListed(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.save()
	store := w.store()
	w.is.NoErr(os.Rename(store, store+".forgotten"))
	w.is.Equal(len(decode[placesJSON](w, "workspace", "list").Workspaces), 0)
	w.is.Equal(len(w.storeGlob("*")), 0)
}

func TestASaveThatWaitedForAForgottenStoreStartsAProperOne(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.save()
	store := w.store()
	// This stands for a forget: it takes the store away while it holds the lock.
	forget := w.program("flock", store+"/lock", "sh", "-c", `touch ../held; read -r _; rm -rf "$0"`, store)
	goOn, err := forget.StdinPipe()
	w.is.NoErr(err)
	w.is.NoErr(forget.Start())
	w.eventually("the lock is held", func() bool { return w.exists("../held") })
	w.write("a", "a")
	var printed strings.Builder
	save := w.command("save", "-q")
	save.Stdout = &printed
	w.is.NoErr(save.Start())
	w.eventually("the save waits", func() bool {
		return strings.Contains(w.read("/proc/locks"), fmt.Sprintf(" WRITE %d ", save.Process.Pid))
	})
	w.is.NoErr(goOn.Close())
	w.is.NoErr(forget.Wait())
	w.is.NoErr(save.Wait())
	w.is.Equal(w.ok("show", strings.TrimSpace(printed.String()), "a"), "a")
	w.is.Equal(len(decode[placesJSON](w, "workspace", "list").Workspaces), 1)
}
