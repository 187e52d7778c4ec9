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

func TestARestoreNamesADeletedRepository(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.sh("git init -q clone; echo a > clone/a; mkdir .hg; echo x > .hg/requires; cairn save; rm -rf clone .hg")
	w.is.Equal(w.notRestoredBy("restore", "0"), ".hg clone/.git")
	w.is.Equal(w.read("clone/a"), "a\n")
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

func TestARestoreWarnsOfAGitCommandThatIsHalfDone(t *testing.T) {
	t.Parallel()
	const diverged = committedProject + "git checkout -qb side; echo side > a; git commit -qam side; git checkout -q main; echo main > a; git commit -qam main\n"
	for name, c := range map[string]struct{ folder, command, word string }{
		"merge":            {".", "git merge side", "merge"},
		"rebase":           {".", "git rebase side", "rebase"},
		"rebase by apply":  {".", "git rebase --apply side", "rebase"},
		"cherry-pick":      {".", "git cherry-pick side", "cherry-pick"},
		"merge in a clone": {"clone", "git merge side", "merge"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w := newWorld(t)
			repo := w.in(c.folder)
			repo.sh(diverged)
			w.save()
			repo.sh("! " + c.command)
			warning := "git " + c.word + " is in progress in " + repo.dir
			w.contains(w.ok("--json", "restore", "0", "--dry-run"), warning)
			w.contains(w.exits(0, "restore", "0").stderr, warning)
			repo.sh("git add a; git " + c.word + " --abort")
			w.lacks(w.exits(0, "restore", "0").stderr, "in progress")
		})
	}
}
