package integration

import (
	"os"
	"strings"
	"testing"
)

// rootAndUser returns root and an ordinary user with one environment, as under sudo -E.
func rootAndUser(t *testing.T) (root, user *world) {
	t.Helper()
	if os.Geteuid() != 0 {
		t.Skip("only root can act as two users")
	}
	root = newWorld(t)
	return root, root.unprivileged()
}

func TestRootLeavesNothingInAUsersHome(t *testing.T) {
	t.Parallel()
	root, user := rootAndUser(t)
	const reason = "cairn runs as root"
	root.contains(root.exits(4, "save").stderr, reason, "CAIRN_HOME")
	root.is.True(!root.exists(root.cairnHome))

	user.sh(`mkdir ../other; echo 0 > a; cairn save; echo 1 > a; cairn save; rm -r "$CAIRN_HOME"/workspaces/*/cache; echo 2 > a`)
	before := root.in(root.cairnHome).tree()
	for _, line := range []string{
		"status", "save", "log", "show 1", "diff 0 1", "gc", "doctor --repair", "restore 0", "task export -o ../x", "-C ../other save",
		"config set color never", "config set --global color never", "workspace list", "workspace move . ../other", "workspace forget --yes",
	} {
		root.contains(root.exits(4, strings.Fields(line)...).stderr, reason)
	}
	root.contains(root.exits(125, "run", "--", "true").stderr, reason)
	event := `{"hook_event_name":"SessionStart","session_id":"s","cwd":"` + root.dir + `"}`
	root.contains(root.feeding(event).exits(0, "hook", "run", "claude").stderr, reason)
	root.ok("__complete", "bash", "cairn restore ", "")
	root.in(root.cairnHome).hasTree(before)
	root.is.Equal(root.sh(`find "$CAIRN_HOME" -user root`), "")

	root.sh(`mkdir ../roots; CAIRN_HOME=../roots cairn save`)
	user.sh("cairn save; cairn restore 0; cairn doctor; cairn -C ../other save")
}

func TestDoctorNamesWhatRootLeftAndHowToMendIt(t *testing.T) {
	t.Parallel()
	for _, path := range []string{"workspaces/*/shadow.git/objects/pack/*.pack", "workspaces/*/lock", "workspaces/*/cache", "workspaces/*", "workspaces", ""} {
		t.Run(path, func(t *testing.T) {
			t.Parallel()
			root, user := rootAndUser(t)
			user.sh("mkdir sub; echo 0 > a; cairn save")
			taken := strings.TrimSpace(root.sh(`set -- "$CAIRN_HOME"/` + path + `; chown root "$1"; echo "${1%/}"`))
			report := user.in("sub").exits(1, "doctor").stdout
			user.contains(report, `"`+taken+`"`, "another user")
			_, command, _ := strings.Cut(report, "run: sudo ")
			root.sh(command)
			user.sh("echo 1 > a; cairn save; cairn restore 0; cairn doctor")
		})
	}
}

func TestDoctorSaysHowToOpenAStoreThatNobodyCanEnter(t *testing.T) {
	t.Parallel()
	for _, closed := range []string{"$HOME/.local", "$HOME/.local/share/cairn"} {
		w := newWorld(t).unprivileged().with("CAIRN_HOME=")
		w.sh(`mkdir -p "` + closed + `"; chmod 600 "` + closed + `"`)
		w.contains(w.exits(6, "save").stderr, "cairn doctor")
		_, command, _ := strings.Cut(w.exits(1, "doctor").stdout, "run: ")
		w.sh(command)
		w.sh("cairn save; cairn doctor")
	}
}
