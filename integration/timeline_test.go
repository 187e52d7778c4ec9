package integration

import (
	"strings"
	"testing"
)

func (w *world) startsTask(title string, args ...string) string {
	w.t.Helper()
	return strings.TrimSpace(w.ok(append([]string{"task", "start", "-q", title}, args...)...))
}

// timelineKinds returns the kinds of the log's entries, joined by spaces.
func (w *world) timelineKinds() string {
	w.t.Helper()
	var kinds []string
	for _, e := range decode[logJSON](w, "log").Entries {
		kinds = append(kinds, e.Kind)
	}
	return strings.Join(kinds, " ")
}

func TestWhatChangedBetweenTasksIsInNoTasksDiff(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	first := w.startsTask("first")
	w.sh(`echo 1 > one; cairn task finish --outcome completed; echo 2 > between; cairn task start second; echo 3 > two; cairn save`)
	w.is.Equal(w.ok("diff", "initial", "latest", "--name-status"), "A\ttwo\n")
	w.is.Equal(w.ok("diff", "initial", "latest", "--name-status", "--task", first), "A\tone\n")
	w.is.Equal(decode[logJSON](w.with("CAIRN_TASK="+first), "log").Task, first)
	w.exits(4, "save", "--task", first)
	w.exits(4, "task", "switch", first)
	w.contains(w.ok("task", "list"), "completed", "first", "open", "second")
}

func TestSwitchingTasksChangesNoFile(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	first := w.startsTask("first")
	w.sh(`echo 1 > one; cairn save; cairn task start second; echo 2 > two; cairn save`)
	files := w.tree()
	w.ok("task", "switch", first)
	w.hasTree(files)
	w.sh(`echo 3 > three; cairn save`)
	log := decode[logJSON](w, "log")
	w.is.Equal(log.Task, first)
	w.is.True(log.Entries[0].Initial && log.Entries[2].Outside)
	w.is.Equal(w.ok("show", "3", "--name-status"), "A\tthree\n")
}

func TestEntriesOutsideAnyTaskMakeNoTask(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.sh(`cairn decision add early; cairn question add 'Why?'`)
	w.contains(w.ok("task", "list"), "No tasks")
	w.exits(3, "log")
	w.exits(3, "task", "switch", "none")
	w.exits(3, "save", "--task", "none")
	w.save()
	w.is.Equal(w.ok("question", "add", "-q", "How?"), "2\n")
	w.ok("question", "resolve", "1", "--answer", "Because")
	w.exits(4, "question", "resolve", "1", "--answer", "Again")
	w.contains(w.ok("question", "list"), "resolved  Why?", "Because", "open      How?")
}

func TestAFailedVerificationLeavesTheTaskOpen(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	id := w.startsTask("verified")
	finish := []string{"task", "finish", "--json", "--outcome", "completed", "--reason", "done", "--verify", "echo checking; cairn save; test -e ready"}
	failed := w.exits(1, finish...)
	w.contains(failed.stderr, "checking", "stays open")
	w.hasKeys(failed.stdout, "task", "verify")
	w.is.Equal(decode[statusJSON](w, "status").Task, id)
	w.write("ready", "")
	w.ok(finish...)
	w.is.Equal(decode[statusJSON](w, "status").Task, "")
	w.contains(w.ok("history", "--json", "--event", "task.finished"), `"outcome":"completed","reason":"done","verify":{"command":"echo`, `"exit":0`)
}

const conversation = `echo 0 > a; cairn task start talk; cairn message add 'Try it'; echo 1 > a; cairn save
	cairn message add --role assistant 'Tried'; cairn decision add 'Keep it' --why 'it works'; echo 2 > a; cairn save`

const wholeConversation = "checkpoint message checkpoint message decision checkpoint"

func TestRestoringFilesKeepsTheConversation(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.sh(conversation)
	w.is.Equal(w.sh(`for n in 1 2 1; do cairn restore -q $n; cat a; done`), "1\n2\n1\n")
	w.is.Equal(w.timelineKinds(), wholeConversation+" restore restore restore")
	w.contains(w.ok("log"), "(initial)", "Try it", "assistant", "Why: it works", "1 modified: a")
}

func TestARewindCanBeUndoneAndRedone(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.sh(conversation + `; echo unsaved > a`)
	w.contains(w.exits(4, "restore", "1", "--rewind").stderr, "--yes")
	w.is.Equal(w.timelineKinds(), wholeConversation)
	w.ok("restore", "1", "--rewind", "--yes")
	for range 2 {
		w.is.Equal(w.read("a"), "1\n")
		w.is.Equal(w.timelineKinds(), "checkpoint message checkpoint")
		w.is.Equal(w.ok("show", "latest", "a"), "1\n")
		w.is.True(decode[logJSON](w, "log", "--all").of("decision")[0].Rewound)
		w.ok("undo")
		w.is.Equal(w.read("a"), "unsaved\n")
		w.is.Equal(w.timelineKinds(), wholeConversation+" checkpoint")
		w.ok("undo")
	}
	w.write("a", "next")
	w.is.Equal(decode[saveJSON](w, "save").Number, 4) // numbers are never used twice
}

func TestARewindAsksOnATerminal(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.sh(conversation)
	ask := func(meanwhile, keys string) int {
		term := w.onTerminal(w.command("restore", "1", "--rewind"))
		term.awaits("[y/N]")
		w.contains(term.screen(), "Tried", "Keep it")
		w.sh(meanwhile)
		term.types(keys)
		return term.ends()
	}
	w.is.Equal(ask("", "\n"), 4)
	w.is.Equal(ask("", "\x04"), 4)
	w.is.Equal(ask("", "\x03"), 130)
	w.is.Equal(ask("cairn message add unseen", "y\n"), 4)
	w.is.Equal(w.read("a"), "2\n")
	w.is.Equal(ask("", "y\n"), 0)
	w.is.Equal(w.timelineKinds(), "checkpoint message checkpoint")
}

func TestARewindReopensAFinishedTask(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.sh(conversation + `; cairn task finish --outcome failed; cairn restore 1 --rewind --yes`)
	w.is.True(decode[statusJSON](w, "status").Task != "")
	w.ok("undo")
	w.is.Equal(decode[statusJSON](w, "status").Task, "")
	w.contains(w.ok("task", "list"), "failed")
}

func TestARewindTakesBackANameThatMovedSince(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.sh(`for n in 0 1; do echo $n > a; cairn save --name good; done; cairn restore 0 --rewind --yes`)
	w.is.Equal(w.ok("show", "good", "a"), "0\n")
	w.ok("undo")
	w.is.Equal(w.ok("show", "good", "a"), "1\n")
}

func TestARewindCutsTheTranscript(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	const chat = "../chat.jsonl"
	w.startsTask("chat", "--transcript", chat)
	w.sh(`printf 'one\nhal' > ../chat.jsonl; echo 1 > a; cairn save; printf 'f\nthree\n' >> ../chat.jsonl; echo 2 > a; cairn save; cairn restore 1`)
	w.is.Equal(w.read(chat), "one\nhalf\nthree\n")
	w.contains(w.ok("restore", "1", "--rewind", "--yes"), "transcript")
	w.is.Equal(w.read(chat), "one\n")
	w.ok("undo")
	w.is.Equal(w.read(chat), "one\nhalf\nthree\n")

	w.sh(`cairn undo; echo later >> ../chat.jsonl; cairn undo`)
	w.is.Equal(w.read(chat), "one\nhalf\nthree\nlater\n")
	w.ok("undo")
	w.is.Equal(w.read(chat), "one\nlater\n")
	w.ok("restore", "0", "--rewind", "--yes")
	w.is.Equal(w.read(chat), "")
}

func TestARewrittenTranscriptIsLeftAlone(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.sh(`echo one > ../chat; cairn task start chat --transcript ../chat; echo 1 > a; printf 'ONE\ntwo\n' > ../chat`)
	w.contains(w.exits(0, "restore", "0", "--rewind", "--yes").stderr, "rewritten")
	w.is.True(!w.exists("a"))
	w.ok("undo")
	w.is.Equal(w.read("../chat"), "ONE\ntwo\n")
}

func TestATranscriptThatCannotBeWrittenDoesNotStopARewind(t *testing.T) {
	t.Parallel()
	w := newWorld(t).unprivileged()
	w.sh(`echo one > ../chat; cairn task start chat --transcript ../chat; cairn message add hello; echo two >> ../chat; chmod 444 ../chat`)
	w.contains(w.exits(0, "restore", "0", "--rewind", "--yes").stderr, "left alone", "permission denied")
	w.is.Equal(w.timelineKinds(), "checkpoint")
	w.sh(`chmod 644 ../chat; cairn undo`)
	w.is.Equal(w.read("../chat"), "one\ntwo\n")
}

func TestMessagesHaveALimit(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	long := strings.Repeat("a <line> of \"text\" & é\n", 3<<20/24) + "end"
	w.feeding(long+"\n").ok("message", "add", "-")
	w.contains(w.feeding(strings.Repeat("x", 16<<20+1)).exits(4, "message", "add", "-").stderr, "16 MiB")
	w.feeding("caf\xe9").exits(2, "message", "add", "-")
	w.exits(2, "message", "add", " ")
	w.ok("message", "add", "--", "- a list item")
	messages := decode[logJSON](w, "log").of("message")
	w.is.True(len(messages) == 2 && messages[0].Text == long)
}

func TestHistoryFilters(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	first := strings.TrimSpace(w.sh(`cairn episode start -q; cairn decision add -q one; cairn episode start -q >&2; cairn decision add -q two; cairn save >&2`))
	count := func(args ...string) int {
		return strings.Count(w.ok(append([]string{"history", "--json"}, args...)...), "\n")
	}
	w.is.Equal(count("--event", "decision.recorded"), 2)
	w.is.Equal(count("--event", "session"), 3)
	w.is.Equal(count("--episode", first), 4)
	w.is.Equal(count("--since", "1h"), count())
	w.is.Equal(count("--since", "2999-01-01"), 0)
	last := w.ok("history", "--event", "decision", "--limit", "1")
	w.contains(last, "two")
	w.lacks(last, "one\n")
}

func TestATornLedgerLosesNothing(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.ok("message", "add", "before")
	ledger := w.store() + "/ledger.jsonl"
	w.write(ledger, w.read(ledger)+`{"ts":"2026-09-12T10:20:00Z","event":"mess`)
	w.is.Equal(w.timelineKinds(), "checkpoint message")
	w.ok("message", "add", "after")
	w.is.Equal(w.timelineKinds(), "checkpoint message message")
	w.contains(w.ok("history"), "before", "after")
}

func TestABrokenLedgerLineIsReportedWithItsNumber(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.ok("decision", "add", "kept")
	ledger := w.store() + "/ledger.jsonl"
	good := w.read(ledger)
	broken := strings.Replace(good, "\n", "\n{oops\n", 1)
	w.write(ledger, broken)
	for _, args := range [][]string{{"history"}, {"save"}, {"knowledge", "derive"}} {
		w.contains(w.exits(6, args...).stderr, "line 2", ledger)
	}
	w.is.Equal(w.read(ledger), broken)
	w.write(ledger, good+`{"ts":"2026-09-12T10:20:00Z","event":"from.the.future","x":[1]}`+"\n")
	w.contains(w.ok("knowledge", "derive"), "written 1")
}
