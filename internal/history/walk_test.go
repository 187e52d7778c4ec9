package history_test

import (
	"fmt"
	"os"
	"path"
	"slices"
	"strings"
	"testing"

	"cairn/internal/fault"
	"cairn/internal/history"
	"cairn/internal/scan"
	"cairn/internal/steps"
	"cairn/internal/store"
	"cairn/internal/task"
	"cairn/ledger"
)

// compareFind holds Find against a look at each file of each checkpoint. only is "" for all tasks.
func (w *world) compareFind(r history.FindRequest, only ledger.TaskID, matches func(name string) bool) {
	w.t.Helper()
	var got, want []string
	w.check(history.Find(w.t.Context(), w.inTask(only), r, func(f history.Found) error {
		got = append(got, fmt.Sprint(f.Path.Path, " ", w.label(f.Last), " ", f.Deleted))
		return nil
	}))
	now, seen := w.disk(), map[string]bool{}
	for _, p := range slices.Backward(w.kept()) {
		for _, name := range p.files.paths() {
			_, exists := now[name]
			if seen[name] || only != "" && p.Task != only || r.Deleted && exists || !matches(name) ||
				r.Containing != nil && !strings.Contains(p.files[name].text, *r.Containing) {
				continue
			}
			seen[name], want = true, append(want, fmt.Sprint(strings.ToValidUTF8(name, "\ufffd"), " ", w.label(p.ID), " ", !exists))
		}
	}
	for i := range got {
		got[i] = strings.ToValidUTF8(got[i], "\ufffd")
	}
	w.same(fmt.Sprintf("find %+v in task %q", r, only), got, want)
}

func TestFindAgreesWithAWalkOfEveryCheckpoint(t *testing.T) {
	forEachHistory(t, nil, func(w *world) {
		w.change()
		all := func(string) bool { return true }
		for _, only := range []ledger.TaskID{"", oneOf(w, w.tasks)} {
			w.compareFind(history.FindRequest{}, only, all)
			w.compareFind(history.FindRequest{Deleted: true}, only, all)
			w.compareFind(history.FindRequest{Glob: "*.go"}, only, func(name string) bool { return path.Ext(name) == ".go" })
			w.compareFind(history.FindRequest{Glob: "[id].tsx"}, only, func(name string) bool { return name == "[id].tsx" })
			w.compareFind(history.FindRequest{Glob: "b"}, only, func(name string) bool { return scan.Within(name, "a/b") })
			w.compareFind(history.FindRequest{Folder: new("a")}, only, func(name string) bool { return scan.Within(name, "a") })
			for _, text := range []string{"needle1 ", "needle22 ", "}\n}", "\x00\x01", "target1"} {
				w.compareFind(history.FindRequest{Containing: &text, Deleted: w.random.IntN(3) == 0}, only, all)
			}
		}
	})
}

func TestHoldersAndNearestAgreeWithAWalkOfEveryCheckpoint(t *testing.T) {
	forEachHistory(t, nil, func(w *world) {
		w.view(func(r *store.Reader) {
			h, err := steps.Load(r)
			w.check(err)
			kept := w.kept()
			for _, name := range append([]string{"docs", "sr", "never"}, names...) {
				var got, want []string
				for i, holds := range h.Holders(name) {
					var nearest ledger.CheckpointID
					if s := h.Nearest(h.Steps[i], name); s != nil {
						nearest = s.ID
					}
					got = append(got, fmt.Sprint(w.label(h.Steps[i].ID), " ", holds, " ", w.label(nearest)))
				}
				for i, p := range kept {
					var nearest ledger.CheckpointID
					least := len(kept)
					for j, other := range kept {
						if distance := max(i-j, j-i); distance < least && other.files.hold(name) {
							least, nearest = distance, other.ID
						}
					}
					want = append(want, fmt.Sprint(w.label(p.ID), " ", p.files.hold(name), " ", w.label(nearest)))
				}
				w.same(fmt.Sprintf("the holders of %q", name), got, want)
			}
		})
	})
}

// difference is a file that a step changed. old is set if the step renamed it.
type difference struct{ path, old, added, removed string }

// differences returns what git sees in a step, and the changes to permission bits that git does not see.
func (w *world) differences(p *point) (list []difference) {
	fields := strings.Split(w.git("", "diff-tree", "--root", "--no-commit-id", "-r", "-M", "-z", "--numstat", p.commit), "\x00")
	for ; len(fields) > 1; fields = fields[1:] {
		parts := strings.SplitN(fields[0], "\t", 3)
		d := difference{path: parts[2], added: strings.Replace(parts[0], "-", "0", 1), removed: strings.Replace(parts[1], "-", "0", 1)}
		if d.path == "" {
			d.old, d.path, fields = fields[1], fields[2], fields[2:]
		}
		list = append(list, d)
	}
	for name, f := range p.files {
		if before := p.before(); before != nil && before.files[name] != f && !slices.ContainsFunc(list, func(d difference) bool { return d.path == name }) {
			list = append(list, difference{path: name, added: "0", removed: "0"})
		}
	}
	return list
}

func (d difference) String() string {
	return strings.ToValidUTF8(d.old+">"+d.path+" +"+d.added+" -"+d.removed, "\ufffd")
}

func TestTheLogOfAPathAgreesWithAWalkOfEveryCheckpoint(t *testing.T) {
	forEachHistory(t, nil, func(w *world) {
		changed := map[*point][]difference{}
		for _, p := range w.kept() {
			changed[p] = w.differences(p)
		}
		for _, name := range append([]string{"docs", "sr"}, names...) {
			var got, want []string
			followed := map[string]bool{name: true}
			for _, p := range slices.Backward(w.kept()) {
				var lines, olds []string
				for _, d := range changed[p] {
					if scan.Covers(followed, d.path) || d.old != "" && scan.Covers(followed, d.old) {
						lines, olds = append(lines, d.String()), append(olds, d.old)
					}
				}
				for _, old := range olds {
					if old != "" {
						followed[old] = true
					}
				}
				if slices.Sort(lines); len(lines) > 0 {
					want = append(want, fmt.Sprint(w.label(p.ID), lines))
				}
			}
			log, err := history.ReadLog(w.t.Context(), w.Store, history.LogRequest{All: true, CountLines: true, Paths: []string{name}})
			if len(want) == 0 && fault.CodeOf(err) == fault.NotFound {
				continue
			}
			w.check(err)
			for _, e := range slices.Backward(log.Entries) {
				var lines []string
				for _, f := range e.Files {
					lines = append(lines, difference{f.Path.Path, f.OldPath, fmt.Sprint(f.Added), fmt.Sprint(f.Removed)}.String())
				}
				if slices.Sort(lines); len(lines) > 0 || len(e.Folders) == 0 {
					got = append(got, fmt.Sprint(w.label(e.ID), lines))
				}
			}
			w.same(fmt.Sprintf("the log of %q", name), got, want)
		}
	})
}

// describeSteps returns all that the outline and the steps' changes say, a line for each step.
func (w *world) describeSteps() (lines []string) {
	w.view(func(r *store.Reader) {
		h, err := steps.Load(r)
		w.check(err)
		for _, s := range h.Steps {
			var from, builtOn ledger.CheckpointID
			if s.From != nil {
				from = s.From.ID
			}
			if s.BuiltOn != nil {
				builtOn = s.BuiltOn.ID
			}
			origin, err := h.Origin(s)
			w.check(err)
			entry, err := h.Entry(s)
			w.check(err)
			line := fmt.Sprintln(w.label(s.ID), w.label(from), w.label(builtOn), s.Order, s.Thinned, s.Foreign, s.Rewound, entry.Names, origin, entry.Text, entry.Time)
			for c := range h.Changes(s) {
				line += fmt.Sprintln(c.Status, c.Path, c.OldPath, c.Folder, c.Mode, c.ID, c.Bits)
			}
			lines = append(lines, line)
		}
	})
	return lines
}

func TestCachesThatGrewWithTheHistoryEqualOnesBuiltFromNothing(t *testing.T) {
	forEachHistory(t, func(w *world) {
		if w.random.IntN(3) == 0 {
			_, err := task.AddMessage(w.t.Context(), w.Store, "user", fmt.Sprint("prompt ", len(w.points)))
			w.check(err)
		}
		w.describeSteps()
	}, func(w *world) {
		grown := w.describeSteps()
		for _, cache := range []string{"outline", "steps"} {
			w.check(os.Remove(w.Store.Workspace().Path("cache", cache)))
		}
		w.same("the history", grown, w.describeSteps())
	})
}

func TestEachStepStartsWhereTheWorkspaceWas(t *testing.T) {
	forEachHistory(t, nil, func(w *world) {
		var got, want []string
		for _, line := range w.describeSteps() {
			got = append(got, strings.Join(strings.Fields(line)[:2], " from "))
		}
		for _, p := range w.kept() {
			var from ledger.CheckpointID
			if p.before() != nil {
				from = p.before().ID
			}
			want = append(want, w.label(p.ID)+" from "+w.label(from))
		}
		w.same("the outline", got, want)
	})
}
