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
