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

func TestRulesThatIgnoreThemselvesStillCountAsTheTargets(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.sh(`mkdir d; printf '.gitignore\n*.gen\n' > d/.gitignore; echo a > d/a; cairn save
		rm d/.gitignore; echo g > d/x.gen; echo n > d/new; cairn restore 0`)
	w.is.True(w.exists("d/x.gen"))
	w.is.True(!w.exists("d/new"))
}

func TestARevertMovesAFileBackIntoAFolderThatItsStepLeftOut(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.sh(`mkdir old; echo content > old/a`)
	want := w.tree()
	w.sh(`cairn save; mv old/a a; echo old/ > .gitignore; cairn save; cairn revert 1`)
	w.hasTree(want)
}
