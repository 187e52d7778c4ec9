package integration

import "testing"

func TestARollbackLeavesAloneAFileThatOnlyAnOlderCheckpointHeld(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.sh(`git init -q; echo old > .env; echo a > a; git add .env; cairn save
		git rm -q --cached .env; rm .env; cairn save; cairn restore 0; echo new > .env`)
	w.exits(1, "run", "--rollback", "--", "sh", "-c", "echo b > a; exit 1")
	w.is.Equal(w.read(".env")+w.read("a"), "new\na\n")
}

func TestASaveAfterARestoreHoldsTheFoldersThatStayed(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.sh(`cairn save; mkdir -p new/sub; echo l > new/sub/x.log; cairn restore 0; rm new/sub/x.log`)
	want := w.tree()
	w.ok("restore", w.save())
	w.hasTree(want)
}

func TestAProjectsExcludeFileAppliesFromItsOwnTop(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.sh(`git init -q; printf '/notes\n/p/secret\n*/wild\nanywhere\n/p/*.x\n!/p/kept.x\n**/d/deep\n' > .git/info/exclude
		mkdir -p p/d; cd p; touch notes secret wild anywhere a.x kept.x d/deep d/secret`)
	sub := w.in("p")
	sub.save("--workspace", ".")
	w.is.Equal(sub.ok("show", "0", "--name-status"), sub.sh(`git ls-files -o --exclude-standard | sed 's/^/A\t/'`))
}

func TestRulesThatCannotBeReadDoNotStopTheRestoreThatMendsThem(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.sh(`echo secret > .cairnignore; echo s > secret`)
	want := w.tree()
	w.save()
	w.sh(`head -c 3000000 /dev/zero > .cairnignore`)
	w.contains(w.exits(0, "restore", "0").stderr, ".cairnignore", "stay in force")
	w.hasTree(want)
	w.exits(3, "show", "1", "secret")
}

func TestALinkThatGitWouldNotRestoreIsSkipped(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.sh(`mkdir .gitmodules; ln -s x .gitmodules/l; echo a > a`)
	w.is.Equal(decode[saveJSON](w, "save").Skipped[0].Path, ".gitmodules/l")
	w.sh(`rm -r .gitmodules a; cairn restore 0`)
	w.is.Equal(w.read("a"), "a\n")
}

func TestARestoreSparesWhatASaveWithoutChangesSkipped(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.sh(`echo a > a; cairn save; head -c 5000 /dev/zero > big`)
	small := w.with("CAIRN_MAX_FILE_SIZE=1KiB")
	again := decode[saveJSON](small, "save")
	w.is.True(!again.Created)
	w.is.Equal(again.Skipped[0].Path, "big")
	history := w.ok("history")
	small.save()
	w.is.Equal(w.ok("history"), history) // it is noted once
	w.is.Equal(decode[restoreJSON](w, "restore", again.ID).Kept[0].Path, "big")
	w.is.True(w.exists("big"))
}

func TestRulesThatIgnoreThemselvesStillCountAsTheTargets(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.sh(`mkdir d; printf '.gitignore\n*.gen\n' > d/.gitignore; echo a > d/a; cairn save
		rm d/.gitignore; echo g > d/x.gen; echo n > d/new; cairn restore 0`)
	w.is.True(w.exists("d/x.gen"))
	w.is.True(!w.exists("d/new"))
}

func TestACloneInALeftOutFolderIsLeftOutWhole(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.sh(`git init -q; echo /lib/ > .gitignore; cairn save; git init -q lib; echo x > lib/x; git -C lib add x`)
	w.contains(w.ok("excludes", "check", "lib/x"), "left out", "/lib/")
	w.ok("restore", "0")
	w.is.Equal(w.read("lib/x"), "x\n")
	w.is.Equal(decode[statusJSON](w.in("lib"), "status").Workspace, w.path("lib"))
}

func TestARevertSparesWhatTheRulesBeforeItsStepLeftOut(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.sh(`echo x > c.x; cairn save; rm c.x; echo '*.x' > .gitignore; cairn save; echo mine > c.x; cairn restore 0; echo mine > c.x`)
	// The safety checkpoint's step added c.x, which was in the way.
	w.is.Equal(decode[restoreJSON](w, "revert", "2").Kept[0].Path, "c.x")
	w.is.Equal(w.read("c.x"), "mine\n")
}

func TestARevertMovesAFileBackIntoAFolderThatItsStepLeftOut(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.sh(`mkdir old; echo content > old/a`)
	want := w.tree()
	w.sh(`cairn save; mv old/a a; echo old/ > .gitignore; cairn save; cairn revert 1`)
	w.hasTree(want)
}
