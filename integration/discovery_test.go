package integration

import "testing"

func (w *world) workspaceRoot(args ...string) string {
	w.t.Helper()
	return decode[statusJSON](w, append(args, "status")...).Workspace
}

func TestTheWorkspaceIsFoundFromAnyFolderThatItCovers(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.sh(`mkdir -p plain/deep node_modules/dep; git init -q repo; mkdir repo/deep; ln -s work ../link`)
	w.is.Equal(w.in("plain/deep").workspaceRoot(), w.path("plain/deep"))
	w.is.Equal(w.in("repo/deep").workspaceRoot(), w.path("repo"))
	w.save()
	w.is.Equal(w.in("plain/deep").workspaceRoot(), w.dir)
	w.is.Equal(w.in("repo/deep").workspaceRoot(), w.dir)
	w.is.Equal(w.in("node_modules/dep").workspaceRoot(), w.path("node_modules/dep"))
	w.is.Equal(w.workspaceRoot("--workspace", "repo"), w.path("repo"))
	w.is.Equal(w.workspaceRoot("--workspace", "../link"), w.dir)
	w.is.Equal(w.in("../link").with("PWD="+w.base+"/link").workspaceRoot(), w.dir)
}

func TestARepositoryInTheHomeFolderClaimsNoProject(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.sh(`git init -q ~`)
	w.is.Equal(w.in(w.home+"/project").workspaceRoot(), w.home+"/project")
}

func TestTheHomeFolderAndTheRootAreRefused(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.contains(w.in(w.home).exits(4, "save").stderr, "home folder")
	w.contains(w.exits(4, "-C", "/", "status").stderr, "whole file system")
	w.is.True(!w.exists(w.cairnHome))
	w.in(w.home).ok("config", "set", "--global", "color", "never")
}

func TestAStoreInsideTheWorkspaceIsNotSavedIntoItself(t *testing.T) {
	t.Parallel()
	for _, place := range []string{"deep/store", "."} {
		w := newWorld(t)
		w = w.with("CAIRN_HOME=" + w.path(place))
		w.sh(`echo '!*' > .gitignore; echo 1 > a; cairn save`)
		w.is.True(!decode[saveJSON](w, "save").Created)
		w.sh(`echo 2 > a; cairn save; cairn restore 0; cairn undo`)
		w.is.Equal(w.ok("show", "0", "--name-status"), "A\t.gitignore\nA\ta\n")
		w.is.Equal(w.read("a"), "2\n")
	}
}

func TestStoresDefaultToThePlatformsDataFolder(t *testing.T) {
	t.Parallel()
	w := newWorld(t).with("CAIRN_HOME=")
	w.save()
	w.contains(w.store(), w.home+"/.local/share/cairn/")
	w.contains(w.with("XDG_DATA_HOME="+w.base+"/data").store(), w.base+"/data/cairn/")
}

func TestAStoreOfANewerFormatIsRefused(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.save()
	store := w.in(w.store())
	store.write("format", "99\n")
	before := store.read("ledger.jsonl")
	for _, args := range [][]string{{"save"}, {"log"}, {"restore", "0"}, {"gc"}} {
		w.contains(w.exits(4, args...).stderr, "upgrade cairn")
	}
	w.is.Equal(store.read("ledger.jsonl"), before)
}
