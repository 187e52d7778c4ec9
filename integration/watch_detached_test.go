package integration

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/gofrs/flock"

	"cairn/internal/watchstate"
)

func (w *world) watcher() watchstate.State {
	w.t.Helper()
	return decode[struct{ Watcher watchstate.State }](w, "status").Watcher
}

// detach starts a detached watcher, and returns its process.
func (w *world) detach(flags ...string) *os.Process {
	w.t.Helper()
	return w.adopt(decode[struct{ Watcher watchstate.State }](w, append([]string{"watch", "--detach"}, flags...)...).Watcher)
}

// adopt makes sure that a watcher ends with the test. The process has a handle, so a reused id is never signalled.
func (w *world) adopt(state watchstate.State) *os.Process {
	w.t.Helper()
	w.is.True(state.Running && state.Detached && state.PID > 0)
	p, err := os.FindProcess(state.PID)
	w.is.NoErr(err)
	w.t.Cleanup(func() {
		_ = p.Kill()
		w.hasEnded(p)
	})
	return p
}

func (w *world) hasEnded(p *os.Process) {
	w.t.Helper()
	if onWindows {
		_, _ = p.Wait() // This fails only if it has been waited for already.
		return
	}
	w.eventually("the watcher ends", func() bool {
		if !onLinux {
			return p.Signal(syscall.Signal(0)) != nil
		}
		// Nobody may reap it, so it can remain as a zombie. Its locks are free only once its last thread has ended.
		status, err := os.ReadFile(fmt.Sprintf("/proc/%d/status", p.Pid))
		return err != nil || strings.Contains(string(status), "State:\tZ") && strings.Contains(string(status), "Threads:\t1\n")
	})
}

func TestADetachedWatcherHoldsNothingOfItsCallerAndSavesWhenStopped(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.needsLinux("/proc")
	w.write("sub/a", "first")
	w.write(".env", "secret")
	// cat ends only when no process holds the pipe, as stdout or as another descriptor.
	said := w.in("sub").sh(`cairn --workspace .. watch --detach --settle 1h --max-wait 1h 2>&1 7>&1 | cat`)
	p := w.adopt(w.watcher())
	w.contains(said, "in the background", ".env")
	folder, err := os.Readlink(fmt.Sprintf("/proc/%d/cwd", p.Pid))
	w.is.NoErr(err)
	w.is.Equal(folder, "/")
	stat := w.read(fmt.Sprintf("/proc/%d/stat", p.Pid))
	w.is.Equal(strings.Fields(stat[strings.LastIndex(stat, ")"):])[4], fmt.Sprint(p.Pid)) // It leads a session of its own.
	w.contains(w.read(fmt.Sprintf("/proc/%d/cmdline", p.Pid)), "--settle=1h", "--max-wait=1h")
	w.contains(w.ok("status"), "running detached since")
	w.contains(w.exits(4, "watch", "--detach").stderr, "already watching", "cairn watch --stop")
	w.exits(4, "watch")

	w.write("sub/a", "last")
	w.write("id_rsa", "key")
	w.is.True(decode[watchstate.Stopped](w, "watch", "--stop").Stopped)
	w.is.Equal(w.ok("show", "latest", "sub/a"), "last")
	w.is.Equal(w.watcher(), watchstate.State{})
	w.contains(w.exits(0, "save").stderr, "id_rsa") // Nobody saw the watcher leave it out, so it is still news.
	w.contains(w.ok("watch", "--stop"), "No watcher was running")
}

func TestStopEndsAWatcherInTheForeground(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	j := w.startWatcher("--settle", "1h", "--max-wait", "1h")
	w.is.Equal(w.watcher().PID, j.cmd.Process.Pid)
	j.signal(sigStop)
	w.contains(w.exits(5, "watch", "--stop", "--lock-timeout", "50ms").stderr, "has not ended")
	j.signal(sigCont)
	w.write("a", "last")
	w.contains(w.ok("watch", "--stop"), "Stopped watching")
	w.is.Equal(w.ok("show", "latest", "a"), "last")
	j.exits(0)
}

func TestAWatcherOfAnEarlierVersionIsSeenButNotAskedToStop(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	p := w.detach()
	w.is.NoErr(p.Kill()) // Its report stays, and must not be taken for that of the other one.
	w.hasEnded(p)
	earlier := flock.New(filepath.Join(w.store(), "watch.lock"))
	w.is.NoErr(earlier.Lock())
	defer func() { w.is.NoErr(earlier.Unlock()) }()
	w.is.Equal(w.watcher(), watchstate.State{Running: true})
	w.contains(w.exits(4, "watch", "--stop").stderr, "an earlier version")
	w.exits(4, "watch")
}

func TestAWatcherThatCannotStartIsTheCommandsError(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.sh("touch a b c")
	w.exits(2, "watch", "--detach", "--settle", "0s")
	w.exits(2, "watch", "--detach", "--stop")
	w.contains(w.with("CAIRN_MAX_FILES=1").exits(4, "watch", "--detach").stderr, "nothing was saved")
	w.save()
	w.is.NoErr(os.Mkdir(filepath.Join(w.store(), "watch.json"), 0o700)) // Only the new process stumbles over this.
	w.contains(w.exits(6, "watch", "--detach", "--json").stdout, `{"error":`, "watch.json")
	w.is.Equal(w.watcher(), watchstate.State{})
}

func TestStatusTellsOfADetachedWatcherThatDied(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.needsUnix("signals")
	for signal, reason := range map[syscall.Signal]string{syscall.SIGKILL: "was killed", syscall.SIGTERM: "on a signal"} {
		p := w.detach()
		w.is.NoErr(p.Signal(signal))
		w.hasEnded(p)
		w.is.True(w.watcher().Died)
		w.contains(w.ok("status"), "has died", reason, "cairn watch --detach")
		w.contains(w.ok("watch", "--stop"), "No watcher was running", reason)
		w.is.Equal(w.watcher(), watchstate.State{})
	}
}

func TestAWatchersFailuresShowInStatusAndInStop(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.ok("config", "set", "max-file-size", "1MiB")
	w.detach("--settle", "20ms")
	settings := filepath.Join(w.store(), "config.toml")
	report := filepath.Join(w.store(), "watch.json")
	breakSettings := func() {
		w.is.NoErr(os.WriteFile(settings, []byte("broken ="), 0o600))
		w.write("a", "changed")
		w.eventually("the watcher fails", func() bool { return strings.Contains(w.read(report), `"failing":true`) })
	}
	breakSettings()
	w.is.NoErr(os.Remove(settings))
	w.eventually("the watcher recovers", func() bool { return !w.watcher().Failing })
	w.contains(w.ok("status"), "of the watcher (it works again)", "config.toml")
	breakSettings()
	w.contains(w.exits(6, "watch", "--stop").stderr, "without its last save", "config.toml")
}

func TestAWatcherReportsAFullDiskAndCanBeStoppedOnIt(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	at := w.path("../small")
	disk := w.with("CAIRN_HOME=" + at + "/home").mountSmallDisk(at)
	w.write("a", "first")
	w.adopt(parse[struct{ Watcher watchstate.State }](w, disk.run("cairn watch --detach --settle 20ms --json").stdout).Watcher)
	disk.run("cat /dev/zero > " + at + "/filler")
	w.write("a", "second")
	w.eventually("the watcher says that the disk is full", func() bool {
		return strings.Contains(disk.run("cat "+at+"/home/workspaces/*/watch.json").stdout, "disk is full")
	})
	w.contains(disk.run("cairn status").stderr, "but it cannot save", "disk is full")
	w.contains(disk.run("cairn watch --stop").stderr, "without its last save", "disk is full")
}

func TestAWatcherReportsAStoreThatCannotBeWritten(t *testing.T) {
	t.Parallel()
	w := newWorld(t).unprivileged()
	w.detach("--settle", "20ms")
	store := w.with("STORE=" + w.store())
	store.sh(`chmod -R a-w "$STORE"; echo 1 > a`)
	w.eventually("the watcher fails", func() bool { return w.watcher().Failing })
	w.contains(w.exits(6, "watch", "--stop").stderr, "without its last save")
	w.exits(6, "watch", "--detach")
	store.sh(`chmod -R u+w "$STORE"`)
}

func TestAWatcherDoesNotBringAForgottenWorkspaceBack(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	p, store := w.detach("--settle", "1ms"), w.store()
	w.ok("workspace", "forget", "--yes", ".")
	w.write("a", "later")
	w.hasEnded(p)
	w.is.True(!w.exists(store))
}

func TestAWatcherEndsWhenItsHistoryFollowsTheFolder(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.write("a", "first")
	p := w.detach()
	w.is.NoErr(os.Rename(w.dir, w.dir+"-moved"))
	moved := w.in(w.dir + "-moved")
	warning := moved.exits(0, "log").stderr
	w.hasEnded(p)
	if onWindows { // There the store cannot move while the watcher runs.
		w.contains(warning, "was stopped")
	} else {
		w.contains(moved.ok("status"), "has died", "was moved")
	}
	moved.detach()
	moved.ok("watch", "--stop")
}

func TestTheWatcherOfADeletedFolderCanBeStopped(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.needsUnix("a folder that is gone at once although it is watched")
	w.write("a", "first")
	p, outside := w.detach(), w.in("..")
	w.is.NoErr(os.RemoveAll(w.dir))
	w.contains(outside.exits(6, "watch", "--stop", "--workspace", w.dir).stderr, "without its last save")
	w.hasEnded(p)
}

func TestAWatcherThatItsEnvironmentTurnsOffSaysSo(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.save()
	w.with("CAIRN_ENABLED=false").detach()
	w.is.True(w.watcher().Off)
	w.contains(w.ok("status"), "it saves nothing")
	w.contains(w.exits(0, "watch", "--stop").stderr, "'cairn status' shows what is unsaved")
}
