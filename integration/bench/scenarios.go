//go:build linux

package main

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

// arena is one tree with every tool at work on its own copy.
type arena struct {
	*bench
	editor
	cairn     cairn
	reference reference
	tools     []tool
	// firstReference is the reference's first checkpoint, which is also how it starts every task.
	firstReference score
	notes          []string
}

func (b *bench) treeScenarios(name, source string) {
	dir := b.copyOf(source, "cairn")
	a := &arena{bench: b, editor: b.newEditor(source), cairn: b.newCairn(dir, dir+".store")}
	a.reference = reference{b.newShadowGit("reference", b.copyOf(source, "reference"))}
	a.tools = []tool{a.cairn, a.reference, &opencode{shadowGit: b.newShadowGit("opencode", b.copyOf(source, "opencode"))}}
	if b.jj {
		dir := b.copyOf(source, "jujutsu")
		check(os.Rename(dir+"/.git", dir+gitAside)) // or it would write into the project's repository
		a.tools = append(a.tools, jujutsu{site{b.at(dir), "jujutsu", dir + "/.jj"}})
	}
	// git reads a file again while its time is in the same second as its index's.
	time.Sleep(time.Second)
	b.at(a.tools[2].place().dir).output("git", "update-index", "-q", "--really-refresh", "--force-write-index")

	tableHead(name+" tree, ms", "cairn", "Reference", "Ratio", "opencode", "Jujutsu", "Floor", "cairn MB", "Reference MB")
	a.firstCheckpoints()
	for _, s := range []struct {
		title string
		run   func() map[string]score
	}{
		{"Another task", a.anotherTask},
		{"Save, nothing changed", func() map[string]score { return a.saves(0) }},
		{"Save, 1 file changed", func() map[string]score { return a.saves(1) }},
		{"Save, 1 file changed, `watch` running", a.watchedSave},
		{"`status`, 1 file changed", func() map[string]score { return a.looks(tool.status) }},
		{"`diff`, 1 file changed", func() map[string]score { return a.looks(tool.diff) }},
		{"Restore 1 file", func() map[string]score { return a.restores(1) }},
		{"`run -- true`", a.runTrue},
		{"One hook call, 1 file changed", a.hookCall},
		{"Save, 1,000 files changed", func() map[string]score { return a.saves(1000) }},
		{"Restore 1,000 files", func() map[string]score { return a.restores(1000) }},
		{"Save 1 file, 50,000 in `node_modules`", a.ignoredBulk},
		{"Save 1 file in one of 20 nested repositories", a.nestedSave},
	} {
		if b.only.MatchString(s.title) {
			for _, t := range a.tools {
				t.save()
			}
			a.row(s.title, s.run())
		}
	}
	say("\n%s", strings.Join(a.notes, " "))
}

func (a *arena) row(title string, s map[string]score) {
	against := ""
	if s["reference"].time > 0 {
		against = "**" + ratio(s["cairn"].time, s["reference"].time) + "**"
	}
	tableRow(title, milliseconds(s["cairn"].time), milliseconds(s["reference"].time), against, milliseconds(s["opencode"].time),
		milliseconds(s["jujutsu"].time), milliseconds(s["floor"].time), megabytes(s["cairn"].memory), megabytes(s["reference"].memory))
}

func (a *arena) firstCheckpoints() {
	var entrants []entrant
	for _, t := range a.tools {
		entrants = append(entrants, entrant{name: t.place().name, timed: t.start, before: func(int) {
			t.place().wipe()
			a.at(a.dir).output("sync")
		}})
	}
	if !a.only.MatchString("First checkpoint") {
		a.firstReference = race(1, entrants)["reference"]
		a.checkCoverage(a.tools)
		return
	}
	plain := a.newCairn(a.cairn.dir, a.cairn.store+".plain")
	git, aside := a.cairn.dir+"/.git", a.cairn.dir+gitAside
	entrants = append(entrants, entrant{name: "plain", timed: plain.start,
		before: func(int) {
			plain.wipe()
			check(os.Rename(git, aside))
			a.at(a.dir).output("sync")
		},
		after: func(int) { check(os.Rename(aside, git)) },
	})
	scores := race(3, entrants)
	a.firstReference = scores["reference"]
	a.row("First checkpoint, git project", scores)
	a.row("First checkpoint, plain folder", map[string]score{"cairn": scores["plain"], "reference": scores["reference"], "jujutsu": scores["jujutsu"]})

	plain.name = "cairn of a plain folder"
	a.checkCoverage(append(slices.Clone(a.tools), plain))
	plain.wipe()
}

// checkCoverage insists that the tools' first checkpoints hold the same files, and notes their sizes.
func (a *arena) checkCoverage(tools []tool) {
	files := slices.Sorted(slices.Values(a.reference.list(a.reference.head())))
	var sizes []string
	for _, t := range tools {
		insist(slices.Equal(slices.Sorted(slices.Values(t.list(t.head()))), files), "%s covers other files than the reference", t.place().name)
		sizes = append(sizes, t.place().name+" "+megabytes(diskUsage(t.place().store)))
	}
	a.notes = append(a.notes, fmt.Sprintf("%d files. Store after the first checkpoint, MB: %s.", len(files)-1, strings.Join(sizes, ", ")))
}

func (a *arena) anotherTask() map[string]score {
	before := diskUsage(a.cairn.store)
	const rounds = 11 // too few for a packer to change the size
	scores := race(rounds, []entrant{{name: "cairn", timed: func() { a.cairn.run("task", "start", "another") }}})
	a.notes = append(a.notes, fmt.Sprintf("Another task adds %d KB.", (diskUsage(a.cairn.store)-before)/(rounds+1)/1000))
	scores["reference"] = a.firstReference
	return scores
}

// saving is an entrant that edits files, saves by the given means, and checks that the edit is in the checkpoint.
func saving(t tool, files func(round int) []string, save func()) entrant {
	var line string
	return entrant{name: t.place().name, timed: save,
		before: func(round int) { line = edit(t.place().dir, files(round)) },
		after: func(round int) {
			if edited := files(round); len(edited) > 0 {
				insist(strings.HasSuffix(t.cat(t.head(), edited[len(edited)-1]), line), "%s did not save the change", t.place().name)
			}
		},
	}
}

func (a *arena) some(n int) func(round int) []string {
	return func(round int) []string { return a.pick(n, round) }
}

func (a *arena) roundsFor(files int) int {
	if files > 1 {
		return max(a.rounds/3, 5)
	}
	return a.rounds
}

func (a *arena) floor() entrant {
	return entrant{name: "floor", timed: func() { a.reference.output("git", "diff-files", "--name-only") }}
}

func (a *arena) saves(n int) map[string]score {
	entrants := []entrant{a.floor()}
	for _, t := range a.tools {
		entrants = append(entrants, saving(t, a.some(n), t.save))
	}
	return race(a.roundsFor(n), entrants)
}

// duel races cairn's way to save one file against the reference's save.
func (a *arena) duel(files func(int) []string, save func()) map[string]score {
	return race(a.rounds, []entrant{saving(a.cairn, files, save), saving(a.reference, files, a.reference.save)})
}

func (a *arena) watchedSave() map[string]score {
	// It must take no checkpoint of its own, or the timed save would have nothing to do.
	cmd := a.cairn.command(a.cairn.program, "watch", "--settle", "1h", "--max-wait", "1h")
	stderr := must(cmd.StderrPipe())
	check(cmd.Start())
	defer func() {
		check(cmd.Process.Signal(os.Interrupt))
		must(io.Copy(io.Discard, stderr))
		check(cmd.Wait())
	}()
	line := must(bufio.NewReader(stderr).ReadString('\n'))
	insist(strings.Contains(line, "watching"), "the watcher says: %s", line)
	return a.duel(a.some(1), a.cairn.save)
}

func (a *arena) looks(look func(tool) string) map[string]score {
	entrants := []entrant{a.floor()}
	for _, t := range a.tools {
		var seen string
		entrants = append(entrants, entrant{name: t.place().name, timed: func() { seen = look(t) },
			before: func(round int) {
				if j, ok := t.(jujutsu); ok {
					j.settle()
				}
				edit(t.place().dir, a.pick(1, round))
			},
			after: func(round int) {
				insist(strings.Contains(seen, a.pick(1, round)[0]), "%s did not see the change", t.place().name)
				t.save()
			},
		})
	}
	return race(a.rounds, entrants)
}

// restores brings back files with unsaved edits, which cairn must first save.
func (a *arena) restores(n int) map[string]score {
	var entrants []entrant
	for _, t := range a.tools {
		var line string
		var files []string
		id, dir := t.head(), t.place().dir
		entrants = append(entrants, entrant{name: t.place().name, timed: func() { t.restore(id, files) },
			before: func(round int) {
				files = a.pick(n, round)
				line = edit(dir, files)
			},
			after: func(int) {
				for _, path := range files {
					insist(!strings.Contains(string(must(os.ReadFile(filepath.Join(dir, path)))), line), "%s did not restore %s", t.place().name, path)
				}
				t.save()
			},
		})
	}
	return race(a.roundsFor(n), entrants)
}

func (a *arena) runTrue() map[string]score {
	return race(a.rounds, []entrant{
		{name: "cairn", timed: func() { a.cairn.run("run", "--", "true") }},
		{name: "reference", timed: func() {
			a.reference.save()
			a.reference.output("true")
			a.reference.save()
		}},
	})
}

func (a *arena) hookCall() map[string]score {
	call := func(event string) {
		payload := must(json.Marshal(map[string]string{
			"hook_event_name": event, "session_id": "bench", "cwd": a.cairn.dir, "prompt": "go", "tool_name": "Edit",
		}))
		a.cairn.feeding(string(payload)).output(a.cairn.program, "hook", "run", "claude")
	}
	call("UserPromptSubmit")
	return a.duel(a.some(1), func() { call("PostToolUse") })
}

func (a *arena) ignoredBulk() map[string]score {
	bulk := filepath.Join(a.dir, "node_modules")
	if _, err := os.Stat(bulk); err != nil {
		for i := range 50_000 {
			writeFile(fmt.Sprintf("%s/package%d/lib/file%d.js", bulk, i/25, i), "module.exports = {}\n")
		}
	}
	for _, t := range a.tools {
		a.at(a.dir).output("cp", "-al", bulk, t.place().dir)
	}
	return a.saves(1)
}

// nestedSave leaves the other tools out: they stop saving a folder that holds a
// .git. The reference goes on only because it had the files already.
func (a *arena) nestedSave() map[string]score {
	var repos, files []string
	for _, path := range a.pick(400, 0) {
		if parts := strings.Split(path, "/"); len(parts) > 2 && len(repos) < 20 && !slices.Contains(repos, parts[0]+"/"+parts[1]) {
			repos, files = append(repos, parts[0]+"/"+parts[1]), append(files, path)
		}
	}
	insist(len(repos) == 20, "the tree has too few folders")
	for _, t := range []tool{a.cairn, a.reference} {
		for _, repo := range repos {
			a.at(filepath.Join(t.place().dir, repo)).output("git", "init", "-q")
		}
		t.save()
	}
	return a.duel(func(round int) []string { return files[round%len(files):][:1] }, a.cairn.save)
}
