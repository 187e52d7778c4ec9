package integration

import (
	"strings"
	"testing"
)

// fiveSteps saves the file n five times. The file bug is there from checkpoint 3 on.
const fiveSteps = `for i in 0 1 2 3 4; do seq $i > n; [ $i != 3 ] || : > bug; cairn save; done`

func TestABisectGivesEachCheckpointTheLeftOutFilesThatItLacks(t *testing.T) {
	t.Parallel()
	for _, mode := range []string{"--in-place=false", "--in-place"} {
		t.Run(mode, func(t *testing.T) {
			t.Parallel()
			w := newWorld(t)
			w.sh(`mkdir conf; echo old | tee local.cfg > conf/local; cairn save
				printf 'local.cfg\nconf/local\n' > .gitignore; echo today | tee local.cfg > conf/local; ` + fiveSteps)
			began := w.tree()
			r := w.exits(0, "bisect", mode, "--json", "--", "sh", "-c", `cat local.cfg conf/local >> ~/seen && ! test -f bug`)
			w.is.Equal(parse[bisectJSON](w, r.stdout).FirstBad, w.idOf("4"))
			w.is.Equal(strings.Join(strings.Fields(w.read(w.home+"/seen")), " "), "today today old old today today today today today today")
			w.lacks(r.stderr, "files changed")
			w.hasTree(began)
		})
	}
}

func (w *world) idOf(ref string) string {
	w.t.Helper()
	return decode[struct{ ID string }](w, "ls", ref).ID
}

func TestABisectInPlaceKeepsTheFolderThatItRunsIn(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.sh(fiveSteps + "; mkdir sub; echo unsaved > sub/f")
	w.contains(w.sh(`cd sub; cairn bisect --in-place -- sh -c '! test -f ../bug'; cat f`), "The first to fail is checkpoint 3 ", "unsaved")
}

func TestCheckpointsFromABisectInPlaceDoNotPassForTheNewest(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.sh(fiveSteps + `; cairn bisect --in-place -- sh -c 'cairn run -- sh -c "echo $$ > art"; ! test -f bug'`)
	newest := w.idOf("4")
	w.is.Equal(w.idOf("latest"), newest)
	w.is.Equal(w.idOf("@{now}"), newest)
	w.contains(w.ok("find", "n"), "cairn restore 4 -- n")
	w.contains(w.ok("find", "art"), "deleted  art")
	w.contains(w.ok("log"), "Bisected in place, and returned to checkpoint 4")
}

func TestABisectInPlaceNamesAnOutputThatItCannotTakeAway(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.sh(`echo out/ > .gitignore; cairn save; rm .gitignore; : > bug; cairn save`)
	r := w.exits(0, "bisect", "--in-place", "--", "sh", "-c", `! test -f bug && mkdir -p out && : > out/junk`)
	w.contains(r.stderr, "out: it appeared during the bisect, and stays")
	w.is.True(w.exists("out/junk"))
}

func TestABisectSaysThatGCDeletedItsCheckpoints(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.sh(fiveSteps + "; cairn task start later")
	args := []string{"bisect", "--task", w.ok("task", "list", "--json")[len(`{"tasks":[{"id":"`):][:21], "--", "sh", "-c", `cairn -C "$0" gc --max-size 1 --yes; false`, w.dir}
	w.contains(w.exits(3, args...).stderr, "was deleted while the bisect ran")
}

func TestABisectThatCannotReturnSaysSoThoughGCRanMeanwhile(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.sh(`echo x > a; cairn save; echo y > a; cairn save; cairn restore 0 --rewind --yes; echo z > a; cairn save`)
	// Once the workspace is at the good end, gc deletes the rewound checkpoint, and the way back is then lost.
	command := `grep -q x a || exit 1; cairn gc --purge-rewound --yes && rm -rf "$0"/objects/pack/* "$0"/objects/??`
	r := w.exits(6, "bisect", "--in-place", "--", "sh", "-c", command, w.store()+"/shadow.git")
	w.contains(r.stderr, "the workspace is not back where the bisect began")
}
