package integration

import (
	"path/filepath"
	"strings"
	"sync"
	"testing"
)

const candidatesFolder = ".ai/repo/knowledge/candidates"

// candidateFiles lists all that is in the folder of candidates.
func (w *world) candidateFiles() []string {
	paths, err := filepath.Glob(w.path(candidatesFolder + "/*"))
	w.is.NoErr(err)
	return paths
}

func TestASecondDerivationChangesNothing(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.sh(`git init -q; cairn decision add 'Records are one assertion each'`)
	w.contains(w.ok("knowledge", "derive", "--dry-run"), "would write "+candidatesFolder)
	w.is.True(!w.exists(".ai"))
	w.contains(w.ok("knowledge", "derive"), "written "+candidatesFolder, "-762019b3a082.md")
	const stat = `stat -c '%i %y' ` + candidatesFolder + `/*`
	before := w.sh(`git add -A; git commit -qm knowledge; ` + stat)
	w.contains(w.ok("knowledge", "derive"), "unchanged "+candidatesFolder)
	w.is.Equal(w.sh(`git status --porcelain`), "")

	history := w.ok("history", "--json")
	w.ok("knowledge", "derive", "--dry-run")
	w.is.Equal(w.ok("history", "--json"), history)
	w.contains(strings.Split(w.ok("history", "--event", "knowledge.derived"), "\n")[1], "written 0, unchanged 1")

	w.sh(`cairn episode compact; cairn decision add 'Records are one assertion each'; cairn episode close; cairn knowledge derive`)
	w.is.Equal(len(w.candidateFiles()), 1)
	w.is.Equal(w.sh(stat+`; git status --porcelain`), before)
	last := strings.Split(w.ok("history", "--limit", "3"), "\n")
	w.contains(last[0], "knowledge.derived")
	w.contains(last[1], "session.closed")
	w.contains(w.ok("episode", "status"), "No episode is open") // deriving opened none
	w.exits(3, "episode", "close")
}

func TestOnlyEvidenceBecomesARecord(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.sh(`cairn task start parser; cairn message add chatter; cairn question add 'Open?'; cairn question add 'Paged?'; cairn question resolve 2 --answer Yes
		cairn task finish --outcome blocked --reason 'no API'; cairn task start unverified; cairn task finish --outcome completed`)
	w.contains(w.ok("episode", "compact"), "written 2, unchanged 0")
	w.sh(`cairn task start verified; cairn episode close; cairn task finish --outcome completed --verify true`)
	w.contains(w.ok("episode", "close"), "written 1, unchanged 0")
	list := w.ok("knowledge", "candidates")
	w.contains(list, "Paged?", "Yes", "lesson", "parser", "no API", "verified")
	w.lacks(list, "chatter", "Open?", "unverified")
	w.contains(w.ok("knowledge", "check"), "3 records: 0 problems")
}

// foreignLedger is late in the UTC day, so a local date would differ.
const foreignLedger = `{"ts":"2020-09-12T23:50:00Z","event":"task.started","head":"NONE","branch":"DETACHED","by":"majordomus/0.4","session":"s-20260912101500-ab12","task_id":"t-20260912101500-ab12","title":"Écrire"}
{"ts":"2020-09-12T23:51:00Z","event":"decision.recorded","session":"s-20260912101500-ab12","task_id":"t-20260912101500-ab12","decision":"Records are\tone assertion each","why":"--- \"yes\": no"}
{"ts":"2020-09-12T23:52:00Z","event":"something.else","session":"s-20260912101500-ab12","decision":7}
{"ts":"2020-09-12T23:53:00Z","event":"task.finished","session":"s-20260912101500-ab12","task_id":"t-20260912101500-ab12","outcome":"blocked","reason":"İ","verify":null}
`

func TestTheSameEvidenceGivesTheSameBytesAnywhere(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	derive := func(w *world, name, text string) tree {
		w, file := w.in(w.base+"/"+name), w.base+"/"+name+".jsonl"
		w.write(file, text)
		w.sh(`cairn knowledge derive --ledger '` + file + `'`)
		w.is.Equal(w.read(file), text)
		w.is.Equal(strings.Count(w.ok("history"), "\n"), 1) // knowledge.derived, and no episode
		return w.tree()
	}
	want := derive(w, "plain", foreignLedger)
	w.contains(w.read(w.base+"/plain/"+candidatesFolder+"/s-20260912101500-ab12-34c68fc83379.md"), "2020-09-12")
	w.is.True(w.exists(w.base + "/plain/" + candidatesFolder + "/s-20260912101500-ab12-ad32493bb1af.md"))
	elsewhere := w.with("TZ=Pacific/Kiritimati", "LC_ALL=tr_TR.UTF-8", "LANG=tr_TR.UTF-8", "USER=other")
	for name, text := range map[string]string{
		"another place":    foreignLedger,
		"byte-order mark":  "\ufeff" + foreignLedger,
		"CRLF and blanks":  "\r\n" + strings.ReplaceAll(foreignLedger, "\n", "\r\n \r\n"),
		"spaces":           strings.NewReplacer(`","`, `" , "`, `":"`, "\" :\t\"").Replace(foreignLedger),
		"raw tabs":         strings.ReplaceAll(foreignLedger, `\t`, "\t"),
		"no final newline": strings.TrimSpace(foreignLedger),
		"torn":             foreignLedger + `{"ts":"20`,
	} {
		w.is.Equal(derive(elsewhere, name, text).differences(want), nil)
	}
}

func TestAnotherLedgersOpenEpisodeIsTheDefault(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	line := func(event, episode string) string {
		return `{"ts":"2026-09-12T10:20:00Z","event":"` + event + `","session":"` + episode + `","decision":"d"}` + "\n"
	}
	short := line("session.started", "short") + line("session.closed", "short")
	for text, want := range map[string]string{
		line("session.started", "long") + short + line("decision.recorded", "long"): "long",
		line("session.started", "long") + short + line("session.closed", "long"):    "short",
		line("session.started", "abandoned") + short:                                "short",
		line("session.started", "long") + line("decision.recorded", "bare"):         "bare",
	} {
		w.contains(w.feeding(text).ok("knowledge", "derive", "-n", "--ledger", "/dev/stdin"), "Episode "+want)
	}
}

func TestABrokenForeignLedgerDerivesNothing(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.write("../other.jsonl", foreignLedger+"{oops\n")
	w.contains(w.exits(6, "knowledge", "derive", "--ledger", "../other.jsonl").stderr, "line 5")
	w.write("../other.jsonl", foreignLedger)
	w.exits(3, "knowledge", "derive", "--ledger", "../other.jsonl", "--episode", "nope")
	w.contains(w.exits(2, "knowledge", "derive", "--ledger", ".").stderr, "folder")
	w.hasTree(tree{})
}

func TestDeriversAtOnceLeaveOneCopy(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.ok("decision", "add", "once")
	var results [4]result
	var group sync.WaitGroup
	for i := range results {
		group.Go(func() { results[i] = w.try("knowledge", "derive") })
	}
	group.Wait()
	written := 0
	for _, r := range results {
		w.is.Equal(r.code, 0)
		written += strings.Count(r.stdout, "written 1")
	}
	w.is.Equal(written, 1)
	w.is.Equal(len(w.candidateFiles()), 1)
}

func TestReviewedRecordsAreSkippedAndEditedCandidatesWrittenOver(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.sh(`for d in one two three; do cairn decision add $d; done; cairn knowledge derive`)
	paths := w.candidateFiles()
	id := func(i int) string { return strings.TrimSuffix(filepath.Base(paths[i]), ".md") }
	original := w.read(paths[2])
	w.write(paths[2], original+"edited\n")

	teammate := w.with("CAIRN_HOME=" + w.base + "/teammate")
	teammate.exits(2, "knowledge", "promote", id(0))
	teammate.exits(3, "knowledge", "reject", "../../../a", "--reason", "r")
	teammate.feeding("seen in review\n").ok("knowledge", "promote", id(0)[len(id(0))-8:], "--class", "constraint")
	teammate.ok("knowledge", "reject", id(1), "--reason", "outdated", "--by", id(0))
	w.contains(w.read(".ai/repo/knowledge/curated/"+id(0)+".md"), "status: verified", "class: constraint", "# Evidence", "seen in review")
	w.contains(w.read(paths[1]), "status: superseded", "superseded_by: "+id(0), "# Rejected", "outdated")

	r := w.exits(0, "knowledge", "derive")
	w.contains(r.stdout, "(promoted)", "(rejected)", "written 1, unchanged 0, skipped 2")
	w.contains(r.stderr, "written over")
	w.is.Equal(w.read(paths[2]), original)
	w.ok("knowledge", "check")
	w.write(paths[2], "no front matter")
	w.contains(w.exits(1, "knowledge", "check").stdout, id(2))
}

func TestARewindWithdrawsCandidatesAndARestoreDoesNot(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.sh(`git init -q; cairn save; cairn decision add doubtful; cairn episode close; git add -A`)
	w.is.True(!decode[saveJSON](w, "save").Created)
	records := w.in(".ai").tree()
	w.ok("restore", "0")
	episode := parse[struct{ Episode string }](w, w.ok("history", "--json", "--event", "knowledge.derived")).Episode
	w.ok("restore", "0", "--rewind", "--yes")
	w.in(".ai").hasTree(records)
	w.contains(w.ok("knowledge", "derive", "--episode", episode), "withdrawn "+candidatesFolder)
	w.is.Equal(len(w.candidateFiles()), 0)
	w.ok("undo")
	w.ok("knowledge", "derive", "--episode", episode)
	w.in(".ai").hasTree(records)
}

func TestRecordsNameTheCommitsOfTheirEpisodeAlone(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	const commit = `commit() { mkdir -p $(dirname "$1"); echo x > "$1"; git add "$1"; git commit -qm x; git rev-parse HEAD; }; `
	ids := strings.Fields(w.sh(commit + `git init -q; commit .ai/repo/rules/before.md; cairn decision add -q rule
		commit '.ai/repo/adrs/é 1.md'; commit src/other; cairn episode close -q >&2; commit .ai/repo/rules/after.md`))
	w.contains(w.ok("knowledge", "derive"), "unchanged 1")
	record := w.read(w.candidateFiles()[0])
	w.contains(record, "commit:"+ids[1], "relates_to", "file:.ai/repo/adrs/é 1.md")
	w.lacks(record, ids[0], ids[2], ids[3], "before.md", "after.md")
}

func TestAnEpisodeClosesEvenIfItsRecordsCannotBeWritten(t *testing.T) {
	t.Parallel()
	w := newWorld(t).unprivileged()
	w.sh(`cairn decision add kept; mkdir -p ` + candidatesFolder + `; chmod 555 ` + candidatesFolder)
	w.contains(w.exits(6, "knowledge", "derive").stderr, "permission denied", "candidates")
	w.contains(w.exits(0, "episode", "close").stderr, "permission denied", "cairn knowledge derive")
	w.contains(w.ok("history"), "knowledge.failed", "session.closed")
	w.contains(w.sh(`chmod 755 `+candidatesFolder+`; cairn knowledge derive`), "written 1")
}
