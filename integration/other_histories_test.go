package integration

import "testing"

func TestARestoreKeepsMercurialCommits(t *testing.T) {
	t.Parallel()
	w := newWorld(t).with("HGUSER=test", "HGRCPATH=")
	w.needsProgram("hg")
	w.sh("hg init; echo one > a; hg commit -Aqm one; cp -R . ../then")
	id := w.save()
	w.is.Equal(w.filesIn(id), "a")
	w.sh("echo two > a; hg commit -qm two")
	history := w.in(".hg").tree()
	w.is.Equal(w.notRestoredBy("restore", id), "")
	w.is.Equal(w.read("a"), "one\n")
	w.in(".hg").hasTree(history)

	w.is.Equal(w.notRestoredBy("restore", w.importsEarlierCheckpoint()), ".hg")
	w.in(".hg").hasTree(history)
	w.is.Equal(w.sh("hg log -T '{desc} '"), "two one ")
}

func TestTheFoldersOfOtherVersionControlSystemsAreNeverSavedOrChanged(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	histories := []string{".svn/wc", ".jj/repo/op", "sub/.hg/store", ".bzr/branch", "_darcs/patch", ".fslckout", "CVS/Entries", ".sl/requires"}
	w.creates(histories...)
	w.creates("jobs/CVS/mine.txt")
	w.ok("include", ".svn", "sub")
	id := w.save()
	w.is.Equal(w.filesIn(id), "jobs/CVS/mine.txt")
	w.sh("cp -R . ../then")
	for _, path := range append(histories, "later/.hg/store") {
		w.write(path, "later")
	}
	before := w.tree()
	w.ok("restore", id)
	w.hasTree(before)
	earlier := w.importsEarlierCheckpoint()
	w.ok("restore", earlier)
	w.hasTree(before)
	w.is.Equal(w.notRestoredBy("restore", earlier, "--", ".svn/wc"), ".svn")
	w.hasTree(before)
}

const committedProject = "git init -q -b main; echo one > a; git add a; git commit -qm one\n"

func TestARestoreLeavesAnotherWorktreeAloneAndNamesIt(t *testing.T) {
	t.Parallel()
	const place = ".claude/worktrees/x"
	w := newWorld(t)
	w.sh(committedProject + "cairn save; git worktree add -q " + place + "; echo work > " + place + "/new; echo two > a")
	other := w.in(place)
	before := other.tree()
	w.contains(w.exits(0, "save").stderr, place, "worktree")
	w.is.Equal(w.exits(0, "save").stderr, "")
	w.contains(w.ok("status"), place)
	w.is.Equal(w.filesIn(w.save()), "a")

	w.is.Equal(w.namedIn(decode[gapsJSON](w, "restore", "0").Kept), place)
	w.is.Equal(w.read("a"), "one\n")
	other.hasTree(before)
	w.contains(w.ok("restore", "0"), place)

	w.write("../then/a", "earlier")
	w.write("../then/"+place+"/a", "earlier")
	w.write("../then/"+place+"/gone", "earlier")
	w.is.Equal(w.namedIn(decode[gapsJSON](w, "restore", w.importsEarlierCheckpoint()).Kept), place)
	w.is.Equal(w.read("a"), "earlier")
	other.hasTree(before)

	other.roundTrip(func() { other.write("new", "more work") })
	w.is.Equal(decode[statusJSON](other, "status").Workspace, other.dir)
}

func TestARollbackLeavesAloneAWorktreeThatItsCommandMade(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.sh(committedProject)
	w.is.Equal(w.notRolledBackAfter("git worktree add -q x; echo work > x/new; echo two > a"), "x")
	w.is.Equal(w.read("x/new")+w.read("a"), "work\none\n")
}
