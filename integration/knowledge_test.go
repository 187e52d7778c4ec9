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

func TestAnEpisodeClosesEvenIfItsRecordsCannotBeWritten(t *testing.T) {
	t.Parallel()
	w := newWorld(t).unprivileged()
	w.sh(`cairn decision add kept; mkdir -p ` + candidatesFolder + `; chmod 555 ` + candidatesFolder)
	w.contains(w.exits(6, "knowledge", "derive").stderr, "permission denied", "candidates")
	w.contains(w.exits(0, "episode", "close").stderr, "permission denied", "cairn knowledge derive")
	w.contains(w.ok("history"), "knowledge.failed", "session.closed")
	w.contains(w.sh(`chmod 755 `+candidatesFolder+`; cairn knowledge derive`), "written 1")
}
