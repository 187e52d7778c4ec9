package integration

import (
	"github.com/chromedp/chromedp/kb"
)

func fileCases() []uiCase {
	return []uiCase{
		{"browses a checkpoint's files", `mkdir -p src/deep; echo old > src/deep/f; echo top > top; cairn save; rm -r src; cairn save`, pageBrowsesFiles, true},
		{"steps through a file's versions and names each line's prompt", "", pageStepsThroughVersions, true},
		{"brings a deleted file back", `printf 'keep\n' > "$(printf 'caf\351 [1]&#?.txt')"; echo o > other; cairn save; rm caf*; cairn save; echo edited > other`, pageBringsBackADeletedFile, true},
		{"brings one hunk back", `seq 40 > f; cairn save; sed 's/^3$/three/; s/^30$/thirty/' f > g; mv g f`, pageBringsBackAHunk, true},
	}
}

func pageBrowsesFiles(tab *uiTab) {
	tab.click("#to-files")
	tab.shows("#folder-list", "top4 bytes")
	tab.hides("#folder-list", "src")
	tab.click("#choose-checkpoint")
	tab.click(`dialog [data-number="0"]`)
	tab.shows("#folder-list", "src/")

	tab.click("#to-timeline")
	tab.click(card(0) + " .browse")
	tab.clickOn(".item", "src/")
	tab.clickOn(".item", "deep/")
	tab.shows("#folder-title", "Files / src / deep")
	tab.reloads()
	tab.clickOn(".item", "f")
	tab.shows("#file-facts", "Version 1 of 2")
	tab.shows(".code", "old")
	tab.is.Equal(uiValue[string](tab, `fetch($("#version-pane a[download]").href).then(r => r.text())`), "old\n")
	tab.goesBack()
	tab.shows("#folder-title", "Files / src / deep")
}

func pageStepsThroughVersions(tab *uiTab) {
	tab.sh("seq 20 > old.txt; cairn task start Begin")
	tab.agentIsAsked("Add a **greeting**")
	tab.agentRuns("echo hello", func() { tab.sh("echo hello >> old.txt") })
	tab.agentIsAsked("Rename it")
	tab.agentRuns("mv", func() { tab.sh("mv old.txt new.txt; echo bye >> new.txt") })
	tab.click("#to-files")
	tab.clickOn(".item", "new.txt")
	tab.shows("#file-facts", "Version 3 of 3: renamed from old.txt")
	tab.shows(`[data-line="22"]`, "Rename it")
	tab.clickOn(`[data-line="21"] .author button`, "Add a")
	tab.shows("dialog strong", "greeting")
	tab.shows("dialog code", "echo hello")
	tab.clickOn("dialog a", "timeline")
	tab.shows(".checkpoint.singled-out", "echo hello")
	tab.goesBack()

	tab.click("#show-changes")
	tab.hasRows("|22|bye")
	tab.click("#older")
	tab.hasRows("|21|hello")
	tab.reloads()
	tab.hasRows("|21|hello")
	tab.click("#older")
	tab.shows("#file-facts", "Version 1 of 3: added in checkpoint 0 of “Begin”")
	tab.hasFocus(`#older[aria-disabled="true"]`)
	tab.sh("echo more >> new.txt; cairn save")
	tab.shows("#file-facts", "Version 1 of 4")
	tab.shows(".code.added", "20")
}

func pageBringsBackADeletedFile(tab *uiTab) {
	tab.click("#to-files")
	tab.click("#only-deleted")
	tab.hides(".item", "other")
	tab.fills("#path-search", "CAF")
	tab.isAt("q=CAF")
	tab.clickOn(".item", `caf\xE9 [1]&#?.txt`)
	tab.shows("#file-facts", "deleted in checkpoint 1")
	tab.reloads()
	tab.shows(".code", "keep")
	tab.click(".bring-back")
	tab.shows("dialog", "comes back")
	tab.agrees()
	tab.shows(".notice", "Brought back")
	tab.is.Equal([]string{tab.read("caf\xe9 [1]&#?.txt"), tab.read("other")}, []string{"keep\n", "edited\n"})
}

func pageBringsBackAHunk(tab *uiTab) {
	tab.mayBeRefused.Store(true)
	tab.opens("#file?path=f")
	tab.click("#show-workspace")
	tab.hasRows("3||three", "|3|3", "30||thirty", "|30|30")

	// The page lists the hunks once more after its first scan. From then on, the lock keeps it from learning of the edit.
	tab.until(`(names => names.lastIndexOf("/api/hunks") > names.indexOf("/api/survey") && names.includes("/api/survey"))(
		performance.getEntriesByType("resource").map(r => new URL(r.name).pathname))`)
	release := tab.takesLock()
	tab.sh(`sed s/thirty/trente/ f > g; mv g f`)
	tab.click(".hunk-card:last-child .take")
	release()
	tab.shows(".notice.failed", "changed after this hunk was shown")
	tab.contains(tab.read("f"), "three", "trente")

	tab.hasRows("3||three", "|3|3", "30||trente", "|30|30")
	tab.click(".hunk-card:last-child .take")
	tab.shows(".notice", "Brought back a hunk of f")
	tab.is.Equal(tab.read("f"), tab.sh("seq 40 | sed s/^3$/three/"))
	tab.hasRows("3||three", "|3|3")
	tab.types(kb.Enter) // The notice's Undo has the focus.
	tab.hasRows("3||three", "|3|3", "30||trente", "|30|30")
	tab.sh("seq 40 > f")
	tab.shows("#version-pane", "The file in the workspace is the same")
}
