package integration

import (
	"bufio"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
)

// smallDisk is a tmpfs of 2 MiB in a mount namespace that lasts as long as the test.
type smallDisk struct {
	// Commands of the world run inside the namespace through sh. view is the disk as this process sees it.
	*world
	holder, view string
}

func (w *world) mountSmallDisk(at string) *smallDisk {
	w.t.Helper()
	w.is.NoErr(os.MkdirAll(at, 0o700))
	cmd := w.program("unshare", "--user", "--map-root-user", "--mount", "sh", "-c", `mount -t tmpfs -o size=2m tmpfs "$0" && echo mounted && exec cat`, at)
	stdin, err := cmd.StdinPipe()
	w.is.NoErr(err)
	stdout, err := cmd.StdoutPipe()
	w.is.NoErr(err)
	if err := cmd.Start(); err != nil {
		w.t.Skip("a full disk needs the unshare program:", err)
	}
	w.t.Cleanup(func() {
		_ = stdin.Close()
		_ = cmd.Wait()
	})
	if line, _ := bufio.NewReader(stdout).ReadString('\n'); line != "mounted\n" {
		w.t.Skip("this user may not mount a tmpfs in a private namespace")
	}
	holder := strconv.Itoa(cmd.Process.Pid)
	return &smallDisk{world: w, holder: holder, view: filepath.Join("/proc", holder, "root", at)}
}

func (d *smallDisk) run(script string) result {
	return capture(d.program("nsenter", "--target", d.holder, "--user", "--mount", "--preserve-credentials", "sh", "-ec", `umask 022; cd "$0"; `+script, d.dir))
}

func (d *smallDisk) must(script string) string {
	d.t.Helper()
	r := d.run(script)
	if r.code != 0 {
		d.t.Fatalf("%s: %+v", script, r)
	}
	return strings.TrimSpace(r.stdout)
}

// fill leaves so many pages of the disk free.
func (d *smallDisk) fill(pages int) {
	d.t.Helper()
	filler := d.view + "/filler"
	d.is.True(os.WriteFile(filler, make([]byte, 3<<20), 0o600) != nil)
	info, err := os.Stat(filler)
	d.is.NoErr(err)
	d.is.NoErr(os.Truncate(filler, info.Size()-int64(pages*os.Getpagesize())))
}

func (d *smallDisk) free() { d.is.NoErr(os.Remove(d.view + "/filler")) }

func TestAFullDiskUnderTheStoreFailsCleanlyAtEveryStep(t *testing.T) {
	t.Parallel()
	for _, command := range []string{"save", "restore 0", "gc", "doctor --repair"} {
		t.Run(command, func(t *testing.T) {
			t.Parallel()
			w := newWorld(t)
			disk := w.mountSmallDisk(w.cairnHome)
			w.sh("git init -q --template= in; echo zero > in/a")
			first := w.tree()
			disk.must("cairn save; echo one > in/a; cairn save; head -c 9000 /dev/urandom > in/big")
			unsaved := w.tree()
			// One more page each time lets the command get one step further.
			for pages := 0; ; pages++ {
				disk.fill(pages)
				r := disk.run("cairn " + command)
				if disk.free(); r.code == 0 {
					w.is.True(pages > 0)
					break
				}
				if r.code != 6 || !strings.Contains(r.stderr, "the disk is full") || pages > 40 {
					t.Fatalf("with %d pages free: %+v", pages, r)
				}
				if strings.Contains(r.stderr, "interrupted") {
					disk.must("cairn undo")
				}
				w.hasTree(unsaved)
			}
			if command == "restore 0" {
				disk.must("cairn undo")
			}
			id := disk.must("cairn save -q")
			disk.must("cairn restore 0")
			w.hasTree(first)
			disk.must("cairn restore " + id + "; cairn doctor")
			w.hasTree(unsaved)
		})
	}
}

func TestAFirstSaveOnAFullDiskCanBeRepeated(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	disk := w.mountSmallDisk(w.cairnHome)
	w.write("a", "zero")
	for pages, done := 0, false; !done; pages++ {
		disk.fill(pages)
		r := disk.run("cairn save")
		if done = r.code == 0; !done && (r.code != 6 || !strings.Contains(r.stderr, "the disk is full") || pages > 40) {
			t.Fatalf("with %d pages free: %+v", pages, r)
		}
		disk.free()
		w.is.Equal(disk.must(`cairn save >&2; cairn doctor >&2; cairn show latest a; rm -rf "$CAIRN_HOME"/*`), "zero")
	}
}

func TestARestoreThatFillsTheWorkspacesDiskCanBeFinishedOrUndone(t *testing.T) {
	t.Parallel()
	for _, pages := range []int{0, 8} {
		t.Run(fmt.Sprint(pages, " pages free"), func(t *testing.T) {
			t.Parallel()
			w := newWorld(t)
			disk := w.mountSmallDisk(w.dir)
			inside := *w
			inside.dir = disk.view + "/project"
			disk.must("mkdir project; cd project; git init -q --template= in; echo zero > in/a; head -c 200000 /dev/urandom > in/big")
			target := inside.tree()
			disk.must("cd project; cairn save; rm in/big; echo unsaved > in/a")
			unsaved := inside.tree()
			disk.fill(pages)
			r := disk.run("cd project; cairn restore 0")
			w.is.Equal(r.code, 6)
			w.contains(r.stderr, "Nothing is lost", "cairn undo")
			w.is.True(inside.exists("in/.git/HEAD") && !inside.exists("in/.git_disabled"))
			if disk.free(); pages > 0 {
				disk.must("cd project; cairn restore 0")
				inside.hasTree(target)
			}
			disk.must("cd project; cairn undo")
			inside.hasTree(unsaved)
		})
	}
}
