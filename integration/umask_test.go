package integration

import (
	"fmt"
	"testing"
)

func TestTheStoreWorksUnderAnyUmask(t *testing.T) {
	t.Parallel()
	for _, mask := range []string{"0177", "0277", "0477", "0777"} {
		t.Run(mask, func(t *testing.T) {
			t.Parallel()
			w := newWorld(t).unprivileged().with("CAIRN_HOME=")
			w.sh(`mkdir d ../far; echo 0 > d/a; git init -q --template= d/clone; echo 0 > d/clone/a`)
			want := w.tree()
			w.sh(`masked() { (umask ` + mask + `; "$@"); }
				masked cairn save; masked cairn config set color never; masked cairn config set --global color never
				echo 1 > d/clone/a; rm d/a; masked cairn diff; masked cairn run -- true
				masked cairn task export -o ../task.cairn; masked cairn -C ../far task import ../task.cairn
				echo '{"hook_event_name":"SessionStart","session_id":"s"}' | masked cairn -C ../far hook run claude
				masked cairn restore 0; masked cairn gc; masked cairn doctor --repair; masked cairn -C ../far doctor`)
			w.hasTree(want)
			// git 2.34 also sets the setgid bit on its folders, which gives nobody any access.
			w.is.Equal(w.sh(`find ~/.local \( -type d ! -perm 700 ! -perm 2700 -o -type f ! -perm 600 ! -perm 400 \) -print`), "")
			w.contains(w.ok("doctor"), "all whole")
		})
	}
}

func TestTheUsersCommandsKeepTheUsersUmask(t *testing.T) {
	t.Parallel()
	for _, mask := range []string{"0022", "0277"} {
		w := newWorld(t).unprivileged()
		w.is.Equal(w.sh("umask "+mask+`; cairn run -- sh -c umask; cairn task finish -q --outcome completed --verify umask 2>&1 >/dev/null`), mask+"\n"+mask+"\n")
	}
}

func TestFilesForTheUserFollowTheUsersUmask(t *testing.T) {
	t.Parallel()
	for _, mask := range []int{0o002, 0o027, 0o277} {
		w := newWorld(t).unprivileged()
		w.sh(fmt.Sprintf("umask %o; cairn run --report ../report -- true; cairn decision add tabs; cairn episode close", mask))
		w.is.Equal(w.sh("stat -c %a ../report .ai/repo/knowledge/candidates/*"), fmt.Sprintf("%o\n%o\n", 0o666&^mask, 0o644&^mask))
	}
}
