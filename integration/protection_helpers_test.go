package integration

import (
	"os"
	"os/exec"
	"slices"
	"strings"
)

// gapsJSON has the fields in which commands say what they have not protected.
type gapsJSON struct {
	LeftOut []struct {
		Path string `json:"path"`
		Rule string `json:"rule"`
	} `json:"left_out"`
	Skipped       []skippedJSON `json:"skipped"`
	Kept          []skippedJSON `json:"kept"`
	NotRestored   []skippedJSON `json:"not_restored"`
	NotRolledBack []skippedJSON `json:"not_rolled_back"`
}

// leftOut returns each left-out path with its rule, on one line.
func (g gapsJSON) leftOut() string {
	var pairs []string
	for _, l := range g.LeftOut {
		pairs = append(pairs, l.Path+"="+l.Rule)
	}
	return strings.Join(pairs, " ")
}

// namedIn returns the sorted paths of a list on one line. Each must come with a reason.
func (w *world) namedIn(list []skippedJSON) string {
	w.t.Helper()
	var paths []string
	for _, s := range list {
		if s.Reason == "" {
			w.t.Fatalf("%q is named without a reason", s.Path)
		}
		paths = append(paths, s.Path)
	}
	slices.Sort(paths)
	return strings.Join(paths, " ")
}

// notRestoredBy runs a command, which must succeed, and returns the paths that it could not restore.
func (w *world) notRestoredBy(args ...string) string {
	w.t.Helper()
	return w.namedIn(decode[gapsJSON](w, args...).NotRestored)
}

// filesIn returns the paths of a checkpoint's files on one line.
func (w *world) filesIn(id string) string {
	w.t.Helper()
	return strings.Join(strings.Fields(w.inShadow("git ls-tree -r --name-only "+id)), " ")
}

// creates makes files that each hold their own name.
func (w *world) creates(names ...string) {
	w.t.Helper()
	for _, name := range names {
		w.write(name, name)
	}
}

// needsProgram skips the test where a program is missing, unless CAIRN_TEST_TOOLS=required.
func (w *world) needsProgram(name string) {
	w.t.Helper()
	if _, err := exec.LookPath(name); err != nil && os.Getenv("CAIRN_TEST_TOOLS") == "required" {
		w.t.Fatal(err)
	} else if err != nil {
		w.t.Skip("this test needs the program " + name)
	}
}

// importsEarlierCheckpoint imports a checkpoint as an earlier version of cairn wrote them: it holds
// every file of the folder ../then, and records the given paths as left out. It returns the checkpoint's id.
func (w *world) importsEarlierCheckpoint(leftOut ...string) string {
	w.t.Helper()
	f := newForge(w)
	files := strings.TrimSpace(f.with("FILES=" + w.path("../then")).sh(`git --work-tree="$FILES" add -Af; git write-tree`))
	var record string
	for _, path := range leftOut {
		record += path + "\x00"
	}
	meta := f.commit(f.treeOf("100644 layout", f.object("blob", "usual 644 755 755\x00"), "100644 left-out", f.object("blob", record)), "")
	id := f.commit(files, "parent "+meta+"\n")
	const noTranscript = `"transcript":{"length":0,"sha256":"e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855"}`
	text := "cairn task 1\n" + forgedLine("task.started", `"title":"earlier"`) +
		forgedLine("task.checkpoint", `"number":0,"cause":"initial","id":"`+id+`",`+noTranscript)
	manifest := f.commit(f.treeOf("100644 manifest", f.object("blob", text)), "")
	f.sh(`git update-ref refs/cairn/manifest ` + manifest + `; git update-ref refs/cairn/files ` + id + `
		{ printf '# v2 git bundle\n` + manifest + ` refs/cairn/manifest\n\n'; git pack-objects -q --all --stdout < /dev/null; } > ../earlier.cairn`)
	w.ok("task", "import", "../earlier.cairn")
	return id
}
