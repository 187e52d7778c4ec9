package integration

import (
	"fmt"
	"strings"
	"testing"
)

func thesisFolder(t *testing.T) *world {
	t.Helper()
	w := newWorld(t)
	w.creates("thesis.md", "figs/a.png", "talk.mp3", "study.sqlite", "src/build/steps.py")
	return w
}

func TestSaveAndStatusNameWhatBuiltInRulesLeaveOut(t *testing.T) {
	t.Parallel()
	w := thesisFolder(t)
	names := []string{"figs/a.png", "talk.mp3", "study.sqlite", "src/build/", "cairn include"}
	notice := w.exits(0, "save").stderr
	w.contains(notice, names...)
	w.is.True(strings.Count(notice, "\n") <= 2)
	w.contains(w.ok("status"), names...)
	const listed = "figs/a.png=*.png src/build=build/ study.sqlite=*.sqlite talk.mp3=*.mp3"
	w.is.Equal(decode[gapsJSON](w, "save").leftOut(), listed)
	w.is.Equal(decode[gapsJSON](w, "status").leftOut(), listed)
}

func TestALeftOutPathIsAnnouncedOnce(t *testing.T) {
	t.Parallel()
	for _, command := range []string{"save", "save -q", "save --json", "run -- true"} {
		t.Run(command, func(t *testing.T) {
			t.Parallel()
			w, args := thesisFolder(t), strings.Fields(command)
			w.ok("status")
			first := w.exits(0, args...)
			w.contains(first.stderr, "figs/a.png")
			w.lacks(first.stdout, "cairn include")
			w.write("thesis.md", "more")
			w.write("figs/a.png", "redrawn")
			w.is.Equal(w.exits(0, args...).stderr, "")
			w.creates("figs/b.png")
			notice := w.exits(0, args...).stderr
			w.contains(notice, "figs/b.png", "cairn include")
			w.lacks(notice, "a.png")
			w.is.Equal(w.exits(0, "save").stderr, "")
		})
	}
}

func TestASaveThatNobodyReadsDoesNotUseUpTheNotice(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.sh("echo 0 > a; cairn save; echo 1 > a; echo picture > b.png")
	said := w.exits(0, "restore", "0").stderr + w.exits(0, "save").stderr
	w.is.Equal(strings.Count(said, "b.png"), 1)
}

func TestAWatcherAnnouncesANewPicture(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.creates("a")
	watcher := w.startWatcher()
	w.creates("b.png", "c")
	watcher.watcherSaves("c", "c")
	watcher.says("b.png")
	w.is.Equal(decode[gapsJSON](w, "save").leftOut(), "b.png=*.png")
}

func TestCachesDoNotBuryPicturesOrNag(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	for i := range 30 {
		w.creates(fmt.Sprintf("p%d/node_modules/x/logo.png", i), fmt.Sprintf("p%d/__pycache__/x.pyc", i))
	}
	w.creates("z/holiday.jpg")
	notice := w.exits(0, "save").stderr
	w.contains(notice, "z/holiday.jpg", "--group media")
	w.lacks(notice, "node_modules", "logo.png")
	status := w.ok("status")
	w.contains(status, "z/holiday.jpg")
	w.is.Equal(strings.Count(status, "node_modules"), 1)
	w.is.Equal(len(decode[gapsJSON](w, "status").LeftOut), 61)
	w.creates("new/__pycache__/y.pyc")
	w.is.Equal(w.exits(0, "save").stderr, "")
}

func TestAnEditorsScratchFilesAreNoReasonToWarn(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.sh("echo 0 > a; cairn save; echo 1 > a; touch .a.swp .DS_Store; cairn save; rm .a.swp .DS_Store; echo 2 > a")
	w.is.Equal(w.exits(0, "restore", "1").stderr, "")
}

func TestWhatPeopleIgnoreThemselvesIsNotAnnounced(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.sh(`git init -q; printf '*.png\nout/\n' > .gitignore; echo '*.mp3' > .cairnignore; echo '*.zip' >> .git/info/exclude`)
	w.creates("a.png", "b.mp3", "c.zip", "out/d.jpg", "tracked.jpg")
	w.sh("git add tracked.jpg")
	r := w.exits(0, "--json", "save")
	w.is.Equal(r.stderr, "")
	w.contains(r.stdout, `"left_out":[]`)
}

func TestFilesOfSecretsAreLeftOutButTheirExamplesAreSaved(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	for _, name := range []string{"prod.env", ".envrc", "deploy/.env.local", ".netrc", "keys/id_ed25519"} {
		w.write(name, pastedSecret)
	}
	w.creates(".env.example", "sample.env", "keys/id_ed25519.pub", "env.go")
	w.contains(w.exits(0, "save").stderr, "prod.env", ".envrc", "--group secrets")
	w.is.Equal(w.filesIn(w.save()), ".env.example env.go keys/id_ed25519.pub sample.env")
	w.is.Equal(len(w.placesOfSecret()), 0)
}

func TestARestoreNamesWhatItCannotBringBack(t *testing.T) {
	t.Parallel()
	w := thesisFolder(t)
	w.save()
	w.is.Equal(w.notRestoredBy("restore", "0"), "")
	w.creates("figs/later.png")
	w.sh("cairn save; rm -r ./*")
	const lost = "figs/a.png figs/later.png src/build study.sqlite talk.mp3"
	w.is.Equal(w.notRestoredBy("restore", "0", "--dry-run"), lost)
	w.is.Equal(w.notRestoredBy("restore", "0", "--", "figs"), "figs/a.png figs/later.png")
	w.is.Equal(w.notRestoredBy("restore", "0", "--", "thesis.md"), "")
	w.contains(w.exits(0, "restore", "-q", "0").stderr, append(strings.Fields(lost), "cairn include")...)
	w.contains(w.exits(3, "restore", "0", "--", "talk.mp3").stderr, "was not saved", "cairn include")
}

func TestARestoreNamesALeftOutPictureThatHasChanged(t *testing.T) {
	t.Parallel()
	w := thesisFolder(t)
	w.save()
	w.sh("echo ruined > figs/a.png; touch -d '+1 minute' figs/a.png")
	w.is.Equal(w.notRestoredBy("restore", "0"), "figs/a.png")
}

func TestAnUndoDoesNotMournFilesThatWereGoneBeforeTheRestore(t *testing.T) {
	t.Parallel()
	w := thesisFolder(t)
	w.sh("cairn save; rm talk.mp3; cairn save; cairn restore 0")
	w.is.Equal(w.notRestoredBy("undo"), "")
}

func TestAPictureThatWasDeletedBeforeASaveIsNotMissedByItsRestore(t *testing.T) {
	t.Parallel()
	w := thesisFolder(t)
	w.sh("cairn save; rm talk.mp3; echo more > thesis.md; cairn save; echo worse > thesis.md")
	w.is.Equal(w.notRestoredBy("restore", "latest"), "")
}
