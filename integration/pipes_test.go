package integration

import (
	"bytes"
	"crypto/rand"
	"io"
	"os"
	"strings"
	"testing"
	"time"
)

// saveMoreThanAPipeHolds saves a file named "large" that does not compress, and returns its text.
func (w *world) saveMoreThanAPipeHolds() string {
	w.t.Helper()
	var text strings.Builder
	for text.Len() < 1<<20 {
		text.WriteString(rand.Text() + "\n")
	}
	w.write("large", text.String())
	w.save()
	return text.String()
}

// stall starts cairn and reads only the first byte of its output. rest reads on, and returns all of it.
func (w *world) stall(args ...string) (rest func() string) {
	w.t.Helper()
	cmd := w.command(args...)
	out, err := cmd.StdoutPipe()
	w.is.NoErr(err)
	w.is.NoErr(cmd.Start())
	w.t.Cleanup(func() { _ = out.Close() })
	var all bytes.Buffer
	_, err = io.CopyN(&all, out, 1)
	w.is.NoErr(err)
	return func() string {
		w.t.Helper()
		_, err := io.Copy(&all, out)
		w.is.NoErr(err)
		w.is.NoErr(cmd.Wait())
		return all.String()
	}
}

// impatient returns the same user, whose commands fail rather than wait for the lock.
func (w *world) impatient() *world { return w.with("CAIRN_LOCK_TIMEOUT=1ms") }

func TestNoLockIsHeldWhileOutputWaitsForItsReader(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.feeding(w.saveMoreThanAPipeHolds()).ok("message", "add", "-")
	w.write("large", "small")
	for _, line := range []string{"diff 0", "show 0", "show 0 large", "log", "history --json", "task export -o -"} {
		rest := w.stall(strings.Fields(line)...)
		w.impatient().save("--allow-empty")
		w.is.True(len(rest()) > 1<<18)
	}
}

func TestAnExportSurvivesTheCollectionOfItsTask(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	text := w.saveMoreThanAPipeHolds()
	task := decode[statusJSON](w, "status").Task
	export := w.pauseAtGit("bundle", false, "task", "export", "-o", "../task.cairn")
	w.impatient().sh("rm large; cairn task start next; cairn task delete --yes " + task + "; cairn gc")
	w.is.Equal(export.resume().code, 0)
	w.is.Equal(len(w.storeGlob("tmp/*")), 0)
	far := w.in("../far")
	far.ok("task", "import", "../task.cairn")
	w.is.True(far.ok("--task", task, "show", "0", "large") == text)
}

func TestNoLockIsHeldWhileAnImportWaitsForItsWriter(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	text := w.saveMoreThanAPipeHolds()
	task, export := decode[statusJSON](w, "status").Task, w.ok("task", "export", "-o", "-")
	far := w.in("../far")
	cmd := far.command("task", "import", "-")
	in, err := cmd.StdinPipe()
	w.is.NoErr(err)
	defer func() { _ = in.Close() }()
	w.is.NoErr(cmd.Start())
	_, err = io.WriteString(in, export[:len(export)/2]) // more than a pipe holds, so the import has begun
	w.is.NoErr(err)
	far.impatient().sh("cairn save; cairn gc")
	_, err = io.WriteString(in, export[len(export)/2:])
	w.is.NoErr(err)
	w.is.NoErr(in.Close())
	w.is.NoErr(cmd.Wait())
	w.is.True(far.ok("--task", task, "show", "0", "large") == text)
	far.ok("doctor")
}

func TestNoLockIsHeldWhileAWarningWaitsForItsReader(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.sh(`echo 0 > a; cairn save; echo 1 > a`)
	w.inShadow("chmod u+w objects/pack/*; truncate -s 20 objects/pack/*.pack") // the next save warns of this
	reader, writer, err := os.Pipe()
	w.is.NoErr(err)
	defer func() { _ = reader.Close() }()
	// The write fills the pipe, and then stops at its deadline.
	for filled := 0; filled == 0; {
		w.is.NoErr(writer.SetWriteDeadline(time.Now().Add(100 * time.Millisecond)))
		filled, _ = writer.Write(make([]byte, 4<<20))
	}
	save := w.command("save", "--name", "second")
	save.Stderr = writer
	w.is.NoErr(save.Start())
	w.is.NoErr(writer.Close())
	w.eventually("the save is recorded", func() bool { return strings.Contains(w.ok("log"), "second") })
	w.ok("message", "add", "the lock is free")
	said, err := io.ReadAll(reader)
	w.is.NoErr(err)
	w.is.NoErr(save.Wait())
	w.contains(strings.TrimLeft(string(said), "\x00"), "warning:")
}
