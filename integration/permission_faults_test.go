package integration

import "testing"

func TestUnreadableAndOversizedFilesAreNamedAndNoRestoreHarmsThem(t *testing.T) {
	t.Parallel()
	w := newWorld(t).unprivileged().with("CAIRN_MAX_FILE_SIZE=1000")
	w.sh("echo 0 > a; cairn save; echo old > locked; echo old > large; cairn save")
	w.sh("echo 2 > a; echo new > locked; chmod 0 locked; seq 1000 > large; mkdir closed; echo new > closed/f; chmod 0 closed")
	saved := decode[saveJSON](w, "save")
	var skipped []string
	for _, s := range saved.Skipped {
		skipped = append(skipped, s.Path+": "+s.Reason)
	}
	w.is.Equal(skipped, []string{"closed: unreadable", "large: larger than max-file-size", "locked: unreadable"})
	w.exits(1, "save", "--strict")
	w.exits(4, "restore", "1")
	w.is.Equal(w.read("a"), "2\n")
	w.ok("restore", "0")
	w.is.Equal(w.read("a"), "0\n")
	w.ok("restore", saved.ID)
	w.is.Equal(w.sh("chmod 700 locked closed; cat a locked closed/f; tail -1 large"), "2\nnew\nnew\n1000\n")
}

func TestReadOnlyFoldersAndRepositoriesRoundTrip(t *testing.T) {
	t.Parallel()
	w := newWorld(t).unprivileged()
	w.sh("git init -q --template= in; mkdir d; echo 0 | tee in/a in/gone d/gone > d/a; chmod 444 d/a; chmod 555 in d")
	w.roundTrip(func() {
		w.sh("chmod 755 in d; chmod 644 d/a; rm in/gone d/gone; echo 1 | tee in/a in/new d/new > d/a; chmod 400 d/a; chmod 555 in; chmod 500 d")
	})
}

func TestAReadOnlyStoreCanBeReadAndSaysWhyItTakesNoSave(t *testing.T) {
	t.Parallel()
	w := newWorld(t).unprivileged()
	w.sh(`echo 0 > a; cairn save; echo 1 > a; chmod -R a-w "$CAIRN_HOME"`)
	w.is.Equal(w.ok("show", "0", "a"), "0\n")
	w.ok("log")
	w.contains(w.exits(6, "save").stderr, "ermission")
	w.exits(6, "restore", "0")
	w.is.Equal(w.read("a"), "1\n")
	w.sh(`chmod -R u+w "$CAIRN_HOME"`)
	w.roundTrip(func() { w.write("b", "") })
	w.ok("doctor")
}

func TestAnUnreadablePackIsNotTakenForADamagedOne(t *testing.T) {
	t.Parallel()
	w := newWorld(t).unprivileged()
	w.sh("echo 0 > a; cairn save; echo 1 > a; cairn save")
	w.inShadow("chmod 0 objects/pack/*; rm ../cache/stat")
	w.contains(w.exits(6, "save").stderr, "permission")
	w.contains(w.exits(6, "doctor", "--repair").stderr, "permission")
	w.inShadow("chmod 400 objects/pack/*")
	w.is.Equal(w.ok("show", "0", "a"), "0\n")
	w.ok("doctor")
}
