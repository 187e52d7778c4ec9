package history_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"cairn/internal/history"
	"cairn/internal/task"
	"cairn/internal/timeline"
)

// These tests compare the answers that come in pieces with the whole log, on random histories.

func (w *world) talk() {
	for _, text := range []string{"Größe of the \"Box\"", "a box of tools", "nothing"} {
		_, _ = task.AddMessage(w.t.Context(), w.Store, "user", text) // It is refused if no task is open, which is a history like any other.
	}
}

func describeEntry(e timeline.Entry) string { return fmt.Sprint(e.Kind, e.Time, e.Text, e.Rewound) }

func TestWindowsAddUpToTheLog(t *testing.T) {
	forEachHistory(t, nil, func(w *world) {
		w.talk()
		for _, all := range []bool{false, true} {
			log, err := history.ReadLog(w.t.Context(), w.Store, history.LogRequest{All: all})
			w.check(err)
			var got, want []string
			for _, e := range log.Entries {
				want = append(want, describeEntry(e.Entry))
			}
			for next, later := 0, 1; later > 0; {
				window, err := history.ReadWindow(w.t.Context(), w.Store, history.WindowRequest{Place: &next, After: 3, All: all, TextBytes: 1000})
				w.check(err)
				w.same("the count of earlier entries", []string{fmt.Sprint(window.Earlier)}, []string{fmt.Sprint(len(got))})
				for _, p := range window.Entries {
					got, next = append(got, describeEntry(p.Entry)), p.Place+1
				}
				later = window.Later
			}
			w.same("the entries", got, want)
		}
	})
}

func TestASearchFindsWhatTheLogFinds(t *testing.T) {
	forEachHistory(t, nil, func(w *world) {
		w.talk()
		for _, text := range []string{"BOX", "größe", `"box"`, "absent"} {
			log, err := history.ReadLog(w.t.Context(), w.Store, history.LogRequest{All: true, Grep: text})
			w.check(err)
			words, err := history.ParseWords(text)
			w.check(err)
			found, err := history.Search(w.t.Context(), w.Store, history.SearchRequest{Words: words, Limit: 100})
			w.check(err)
			var got, want []string
			for _, e := range log.Entries {
				want = append(want, fmt.Sprint(e.Task, e.Text))
			}
			for _, hit := range slices.Backward(found.Hits) {
				got = append(got, fmt.Sprint(hit.Task, hit.Excerpt))
			}
			w.same("the entries with "+text, got, want)
		}
	})
}

func TestTheVersionThatACheckpointHoldsHasItsContent(t *testing.T) {
	forEachHistory(t, nil, func(w *world) {
		for _, p := range w.kept() {
			for _, name := range p.files.paths() {
				listed, err := history.ListVersions(w.t.Context(), w.Store, history.VersionsRequest{Path: name, At: p.ID})
				w.check(err)
				version := listed.Versions[listed.Chosen]
				got := w.point(version.Checkpoint.ID).files[version.File.Path.Path]
				w.same(name+" in "+w.label(p.ID), []string{version.File.Path.Path, fmt.Sprint(got)}, []string{name, fmt.Sprint(p.files[name])})
			}
		}
	})
}

func TestAFileThatWasReplacedKeepsItsOwnVersions(t *testing.T) {
	w := newWorld(t, 1)
	long := strings.Repeat("line\n", 20)
	for _, step := range []func(){
		func() { w.Write("conf", "first\n"); w.Write("old", long) },
		func() { w.Write("old", long+"more\n") },
		func() { w.Remove("conf") },
		func() { w.Remove("old"); w.Write("conf", long+"more\n") },
	} {
		step()
		w.save()
	}
	for name, want := range map[string]string{"": "conf 0", "old": "old 1"} {
		listed, err := history.ListVersions(t.Context(), w.Store, history.VersionsRequest{Path: "conf", At: w.points[1].ID, Name: name, Around: 9})
		w.check(err)
		chosen := listed.Versions[listed.Chosen]
		w.same("the version", []string{fmt.Sprint(chosen.File.Path.Path, " ", chosen.Checkpoint.Number), fmt.Sprint(len(listed.Versions))}, []string{want, "5"})
	}
}

func TestOpeningEachFolderListsEveryFile(t *testing.T) {
	forEachHistory(t, nil, func(w *world) {
		p := oneOf(w, w.kept())
		var got []string
		for folders := []string{""}; len(folders) > 0; folders = folders[1:] {
			opened, err := history.Open(w.t.Context(), w.Store, string(p.ID), folders[0], 100)
			w.check(err)
			for _, item := range opened.Items {
				if item.Kind == history.FolderItem {
					folders = append(folders, item.Path.Path)
				} else {
					got = append(got, item.Path.Path)
				}
			}
		}
		slices.SortFunc(got, strings.Compare)
		w.same("the files of "+w.label(p.ID), got, p.files.paths())
	})
}
