//go:build linux

package main

import (
	"crypto/rand"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"time"

	"cairn/ledger"
)

// otherScenarios compares cairn with itself, or with a bound, rather than with another tool.
func (b *bench) otherScenarios() {
	tableHead("Work", "ms", "Against, ms", "Ratio", "MB")
	for _, s := range []struct {
		title string
		run   func()
	}{
		{"Start-up", b.startUp}, {"Large store", b.largeStore}, {"History", b.history}, {"Deriving", b.deriving}, {"Briefing", b.briefing},
		{"Memory", b.memory}, {"Large files", b.largeFiles}, {"Shapes", b.shapes}, {"Long task", b.longTask},
		{"Page with prompts", b.pageWithPrompts}, {"Page with checkpoints", b.pageWithCheckpoints},
	} {
		if b.only.MatchString(s.title) {
			s.run()
		}
	}
}

func versus(title string, s map[string]score) {
	tableRow(title, milliseconds(s["a"].time), milliseconds(s["b"].time), ratio(s["a"].time, s["b"].time), megabytes(s["a"].memory))
}

func (b *bench) startUp() {
	empty, sh := b.build("emptykong", "./integration/bench/testdata/emptykong"), b.at(b.dir)
	versus("`--version`, against an empty kong program", race(10*b.rounds, []entrant{
		{name: "a", timed: func() { sh.output(b.cairn, "--version") }},
		{name: "b", timed: func() { sh.output(empty, "--version") }},
	}))
}

func (b *bench) freshCairn(dir, store string) cairn {
	c := b.newCairn(dir, filepath.Join(b.dir, store))
	c.wipe()
	check(os.MkdirAll(dir, 0o755))
	c.start()
	return c
}

func (b *bench) largeStore() {
	source := b.prepareTree("go")
	e := b.newEditor(source)
	stores := map[string]cairn{"a": b.freshCairn(b.copyOf(source, "cairn"), "large"), "b": b.freshCairn(b.copyOf(source, "reference"), "small")}
	fill(stores["a"], 200, 50, withPrompts(9, somePrompt))
	for _, c := range stores {
		c.run("task", "start", "small")
		c.run("gc")
	}
	for _, command := range []string{"save", "status", "log"} {
		var entrants []entrant
		for name, c := range stores {
			racer := saving(c, func(round int) []string { return e.pick(1, round) }, func() { c.run(command) })
			if racer.name = name; command != "save" {
				racer.after = func(int) { c.save() }
			}
			entrants = append(entrants, racer)
		}
		versus("`"+command+"` with 10,000 checkpoints and 100,000 ledger lines, against a new store", race(b.rounds, entrants))
	}
}

// stepLines returns the ledger's lines for one step, given a plain checkpoint.
type stepLines func(ledger.Checkpoint) []ledger.Body

// withPrompts follows each checkpoint with some prompts.
func withPrompts(count int, prompt string) stepLines {
	return func(c ledger.Checkpoint) []ledger.Body {
		bodies := []ledger.Body{&c}
		for range count {
			bodies = append(bodies, &ledger.MessageAdded{OfTask: c.OfTask, Role: "user", Text: prompt})
		}
		return bodies
	}
}

// byAnAgent gives a checkpoint all that an agent's hook records with it.
func byAnAgent(c ledger.Checkpoint) []ledger.Body {
	c.Cause, c.Message, c.TakenNano = ledger.CauseHook, "Edit notes", time.Now().UnixNano()
	c.Changes = ledger.Summary{Modified: 1, Paths: []string{"notes"}}
	c.Transcript = &ledger.TranscriptMark{Length: int64(c.Number), SHA256: fmt.Sprintf("%064x", c.Number)}
	return []ledger.Body{&c, &ledger.ToolUsed{
		OfTask: c.OfTask, Tool: c.Message, Before: c.Parent, After: c.ID, BeganNano: c.TakenNano, EndedNano: c.TakenNano, Editor: true, Paths: c.Changes.Paths,
	}}
}

// fill adds finished tasks, each in an episode of its own. It writes the commits
// with one import, since ten thousand saves would take minutes.
func fill(c cairn, tasks, checkpoints int, linesOf stepLines) {
	git := func(stdin string, args ...string) string {
		return c.feeding(stdin).output(append([]string{"git", "--git-dir", c.inStore("shadow.git")}, args...)...)
	}
	base := strings.Fields(git("", "rev-parse", c.head()+"^", c.head()+"^{tree}"))
	began := time.Now().Add(-24 * time.Hour)
	var stream strings.Builder
	ids := make([]ledger.TaskID, tasks)
	for t := range ids {
		ids[t] = ledger.NewTaskID(began.Add(time.Duration(t) * time.Second))
		for n := range checkpoints {
			text := fmt.Sprintln(ids[t], n)
			fmt.Fprintf(&stream, "commit refs/tasks/%s/%d\nmark :1\ncommitter b <b> 0 +0000\ndata 0\nfrom %s\nM 040000 %s \"\"\nM 100644 inline notes\ndata %d\n%s\nget-mark :1\n",
				ids[t], n, base[0], base[1], len(text), text)
		}
	}
	commits := strings.Fields(git(stream.String(), "fast-import", "--quiet"))
	for t, id := range ids {
		of := ledger.OfTask{Task: id}
		bodies := []ledger.Body{&ledger.EpisodeStarted{}, &ledger.TaskStarted{OfTask: of, Title: "An earlier task"}}
		var parent ledger.CheckpointID
		for n, commit := range commits[t*checkpoints:][:checkpoints] {
			bodies = append(bodies, linesOf(ledger.Checkpoint{OfTask: of, ID: ledger.CheckpointID(commit), Number: n, Cause: ledger.CauseSave, Content: commit, Parent: parent})...)
			parent = ledger.CheckpointID(commit)
		}
		appendEpisode(c, began.Add(time.Duration(t)*time.Second), append(bodies, &ledger.TaskFinished{OfTask: of, Outcome: ledger.Partial}, &ledger.EpisodeClosed{}))
	}
}

func appendEpisode(c cairn, at time.Time, bodies []ledger.Body) {
	id, events := ledger.NewEpisodeID(at), make([]ledger.Event, len(bodies))
	for i, body := range bodies {
		events[i] = ledger.Event{Time: at, Head: ledger.NoHead, Branch: ledger.NoBranch, By: "bench", Episode: id, Body: body}
	}
	must(ledger.Append(c.inStore("ledger.jsonl"), events...))
}

// withRecords returns a new workspace that has a record for each of some decisions.
func (b *bench) withRecords(dir string, records int) cairn {
	c := b.freshCairn(dir, filepath.Base(dir)+"-records-store")
	bodies := []ledger.Body{&ledger.EpisodeStarted{}}
	for i := range records {
		bodies = append(bodies, &ledger.DecisionRecorded{OfTask: ledger.OfTask{Task: ledger.NoTask}, Decision: fmt.Sprint("Decision ", i)})
	}
	appendEpisode(c, time.Now(), bodies)
	c.run("knowledge", "derive")
	return c
}

func (b *bench) briefing() {
	var entrants []entrant
	source := b.prepareTree("go")
	for _, side := range []struct {
		name, copy string
		records    int
	}{{"a", "cairn", 5000}, {"b", "reference", 0}} {
		c := b.withRecords(b.copyOf(source, side.copy), side.records)
		defer func() { check(os.RemoveAll(c.dir + "/.ai")) }()
		c.run("episode", "close")
		start := func() {
			payload := fmt.Sprintf(`{"hook_event_name":"SessionStart","session_id":"bench","cwd":%q}`, c.dir)
			answer := c.feeding(payload).output(c.program, "hook", "run", "claude", "--brief")
			insist(strings.Contains(answer, "Decision") == (side.records > 0), "the briefing is: %s", answer)
		}
		start()
		entrants = append(entrants, entrant{name: side.name, timed: start})
	}
	versus("A hook call that prints the briefing, with 5,000 records, against one with none", race(b.rounds, entrants))
}

func (b *bench) deriving() {
	var entrants []entrant
	for name, size := range map[string]int{"a": 5000, "b": 500} {
		dir := filepath.Join(b.dir, "derive-"+name)
		check(os.RemoveAll(dir))
		c := b.withRecords(dir, size)
		entrants = append(entrants, entrant{name: name, timed: func() {
			insist(strings.Contains(c.run("knowledge", "derive"), fmt.Sprint("unchanged ", size)), "records changed")
		}})
	}
	versus("Deriving 5,000 records again, against 500", race(5, entrants))
}

func (b *bench) memory() {
	once := func(title string, c cairn, args ...string) {
		var took time.Duration
		peak := peakMemory(2*time.Millisecond, func() {
			began := time.Now()
			c.into(io.Discard, nil, append([]string{c.program}, args...)...)
			took = time.Since(began)
		})
		tableRow(title, milliseconds(took), "", "", megabytes(peak))
	}
	dir := filepath.Join(b.dir, "big-file")
	check(os.RemoveAll(dir))
	c := b.freshCairn(dir, "big-file-store")
	scramble := func() {
		f := must(os.Create(dir + "/big.bin"))
		must(io.CopyN(f, rand.Reader, 90e6))
		check(f.Close())
	}
	scramble()
	once("Save a 90 MB file of random bytes", c, "save")
	scramble()
	once("`status` after it changed", c, "status")
	once("`diff` of it, piped (a binary patch)", c, "diff")
	once("Restore it", c, "restore", "latest")
	for _, tree := range []string{"linux", "go"} {
		if _, err := os.Stat(filepath.Join(b.dir, tree, "source")); err == nil {
			whole := b.freshCairn(b.copyOf(filepath.Join(b.dir, tree, "source"), "cairn"), "whole-tree-store")
			once("`show initial`: the whole "+tree+" tree as one patch", whole, "show", "initial")
			break
		}
	}
}
