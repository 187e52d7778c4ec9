package integration

import (
	"testing"

	"github.com/fsnotify/fsnotify"
)

func TestRestoreDoesNotRewindARepositoryUnderAnotherName(t *testing.T) {
	t.Parallel()
	for name, start := range map[string]string{
		"bare":      "git init -q --bare repo; git init -q; git remote add origin repo",
		"separated": "git init -q --separate-git-dir repo; git remote add origin repo",
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w := newWorld(t)
			w.sh(start + "; echo 1 > a")
			first := w.save()
			w.sh("echo 2 > a; git add a; git commit -qm later; git push -q origin HEAD:refs/heads/pushed")
			repository := w.in("repo").tree()
			w.ok("restore", first)
			w.is.Equal(w.read("a"), "1\n")
			w.in("repo").hasTree(repository)
		})
	}
}

func TestTrackedBareRepositoryIsRestoredAsTestData(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.sh("git init -q; git init -q --bare fixture; git add fixture")
	w.roundTrip(func() { w.write("fixture/description", "edited") })
}

func TestUndoLeavesALeftOutFileThatTheRestoreDidNotTouch(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.write("conf", "first")
	first := w.save()
	w.sh("rm conf; echo conf > .gitignore")
	without := w.save()
	w.write("conf", "second")
	w.ok("restore", first)
	w.ok("undo") // to a checkpoint that holds conf against its own rules
	w.write("conf", "third")
	w.ok("restore", without)
	w.ok("undo")
	w.is.Equal(w.read("conf"), "third")
}

func TestRestoreClosesAPrivateFolderBeforeFillingIt(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.sh("mkdir -m 700 d; echo secret > d/a")
	private, first := w.tree(), w.save()
	w.sh("rm d/a; chmod 755 d")
	events, err := fsnotify.NewWatcher()
	w.is.NoErr(err)
	defer func() { _ = events.Close() }()
	w.is.NoErr(events.Add(w.path("d")))
	w.ok("restore", first)
	w.hasTree(private)
	w.is.Equal((<-events.Events).Op, fsnotify.Chmod)
}
