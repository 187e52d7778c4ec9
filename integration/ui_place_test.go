package integration

import (
	"fmt"

	"github.com/chromedp/chromedp/kb"
)

// uiTwoTasks follows the story with a second task, which is the active one.
const uiTwoTasks = uiStory + `; cairn task start -q "Other work"; echo b > b.txt; cairn save -q -m "add b"`

func placeCases() []uiCase {
	return []uiCase{
		{"keeps the task through Back, a visit and a reload", uiTwoTasks, pageKeepsTheTask, true},
		{"follows the active task only until one is picked", uiStory, pageFollowsTheActiveTask, false},
		{"says so if an address leads nowhere", uiStory, pageSaysWhatIsMissing, false},
		{"keeps the place in a diff", `for f in a b c; do seq 400 > $f; done; cairn save -q`, pageKeepsThePlaceInADiff, true},
		{"keeps the place in a timeline", `cairn save -q; for i in $(seq 40); do cairn message add -q "note $i"; done`, pageKeepsThePlaceInATimeline, true},
		{"keeps the place beside a diff, and for Tab", `cairn save -q; for i in $(seq 40); do echo $i > a; cairn save -q -m "$(seq -s ' ' 60)"; done`, pageKeepsThePlaceBesideADiff, true},
		{"keeps the place in an expanded reply", uiStory + "; seq 3000 | cairn message add -", pageKeepsThePlaceInAReply, false},
		{"keeps the place in a long folder", `for i in $(seq 100 399); do echo $i > f$i; done; cairn save -q`, pageKeepsThePlaceInAFolder, false},
		{"closes a dialog on Back", uiTwoTasks, pageClosesADialogOnBack, true},
		{"keeps a menu or dialog that is opened just after a move", uiStory, pageKeepsWhatOpensAfterAMove, true},
		{"opens a diff again that has only just been closed", uiStory, pageOpensAClosedDiffAgain, true},
		{"tells similar tasks apart on a phone", `for i in $(seq 39); do cairn task start -q "$(printf 'Make the importer of invoices cope with %.0s' 1 2 3 4)case $i."; done`, pageTellsTasksApart, false},
		{"explains an old token", uiStory, pageExplainsAnOldToken, true},
	}
}

func pageKeepsTheTask(tab *uiTab) {
	tab.shows("#task-title", "Other work")
	tab.clickOn("#tasks a", "Count up")
	tab.shows("#task-title", "Count up")
	tab.ok("task", "start", "A third")
	tab.goesBack()
	tab.shows("#task-title", "Other work")

	tab.clickOn("#tasks a", "Count up")
	tab.shows(card(1), "second")
	tab.click(card(1) + " .view")
	tab.chooses("#against", "The workspace")
	tab.shows("#diff-title", "Checkpoint 1 → workspace")
	tab.click("#to-knowledge")
	tab.shows("#knowledge-view", "Count in words")
	tab.reloads()
	tab.click("#to-timeline")
	tab.reloads()
	tab.shows("#task-title", "Count up")
	tab.shows("#diff-title", "Checkpoint 1 → workspace")
	tab.shows(".code.added", "three")
}

func pageFollowsTheActiveTask(tab *uiTab) {
	tab.shows("#task-title", "Count up")
	tab.ok("task", "start", "Second")
	tab.shows("#task-title", "Second")
	// An update that comes between a click and the page's hearing of it must not take the click back.
	tab.holds(`await import("/assets/core/place.js").then(({note}) => {
		const before = location.hash;
		location.hash = "#settings";
		return !note(before) && location.hash === "#settings";
	})`)
	tab.opens("")
	tab.click(card(0) + " .view")
	tab.shows("#diff-title", "Initial checkpoint")
	tab.ok("task", "start", "Third")
	tab.catchesUp()
	tab.shows("#task-title", "Second")
}

func pageSaysWhatIsMissing(tab *uiTab) {
	tab.mayBeRefused.Store(true)
	task := "#timeline/" + decode[logJSON](tab.world, "log").Task
	for place, want := range map[string]string{
		"#timeline/t-20200101000000-abcd": "No task", task + "?checkpoint=9": "no checkpoint 9", "#nonsense": "no such view",
		"#file?path=never": `had a file "never"`, "#files?path=%E9%": "has no",
	} {
		tab.opens(place)
		tab.shows("#lost-why", want)
		tab.holds(`!$(".checkpoint")`)
	}
	tab.clickOn("#lost-view a", "timeline")
	tab.shows("#task-title", "Count up")
	tab.opens(task + "?diff=1&against=gone")
	tab.shows("#patches", `No checkpoint "gone" in task “Count up”`)
}

func pageKeepsThePlaceInADiff(tab *uiTab) {
	tab.click(card(0) + " .view")
	tab.click("#file-1")
	tab.fills(`.file[aria-label="b"] .line-box input`, "250"+kb.Enter)
	const line = `.file[aria-label="b"] [data-line="%d"]`
	tab.hasAtTop("#patches", fmt.Sprintf(line, 250))
	tab.does(`$("#patches").scrollTop += 200`)
	tab.isAt("file=b&line=260")
	for _, leaveAndReturn := range []func(){
		func() {
			tab.click("#to-settings")
			tab.shows("#values", "max-size")
			tab.click("#to-timeline")
		},
		tab.reloads,
		func() { tab.click("#split") },
		func() { tab.click("#unified") },
	} {
		leaveAndReturn()
		tab.hasAtTop("#patches", fmt.Sprintf(line, 260))
		tab.shows(`.row[aria-selected="true"]`, "b")
	}
}

func pageKeepsThePlaceInATimeline(tab *uiTab) {
	tab.shows(".message", "note 40")
	place := uiValue[string](tab, `$$(".message")[9].dataset.place`)
	entry := fmt.Sprintf(`[data-place=%q]`, place)
	tab.scrollsTo(entry)
	tab.isAt("entry=" + place)
	tab.click("#to-files")
	tab.shows("#folder-remark", "empty")
	tab.goesBack()
	tab.hasAtTop("#scroll", entry)
	tab.reloads()
	tab.hasAtTop("#scroll", entry)
}

func pageKeepsThePlaceBesideADiff(tab *uiTab) {
	tab.click(card(39) + " .view")
	tab.shows("#diff-totals", "1 file")
	tab.scrollsTo(card(20))
	tab.isAt("entry=")
	tab.types(kb.Escape)
	tab.until(`!$("#diff")`)
	tab.hasFocus("#scroll")
	tab.catchesUp()
	tab.hasAtTop("#scroll", card(20))
	tab.types(kb.Tab)
	tab.hasFocus(card(20) + " .view")
}

func pageKeepsThePlaceInAReply(tab *uiTab) {
	tab.click(".message .rest")
	tab.shows(".message", "2999")
	tab.does(`$("#scroll").scrollTop += 20000`)
	tab.isAt("into=")
	before := uiValue[int](tab, `Math.round(top($$(".message").at(-1)))`)
	tab.reloads()
	tab.until(fmt.Sprintf(`Math.abs(top($$(".message").at(-1)) - %d) < 70`, before))
}

func pageKeepsThePlaceInAFolder(tab *uiTab) {
	tab.click("#to-files")
	tab.clickOn("#folder-list button", "100 more")
	tab.clickOn(".item", "f350")
	tab.shows(".code", "350")
	tab.goesBack()
	tab.until(`document.activeElement.textContent.startsWith("f350") && top(document.activeElement) < innerHeight`)
	tab.reloads()
	tab.until(`document.activeElement.textContent.startsWith("f350") && top(document.activeElement) < innerHeight`)
}

func pageClosesADialogOnBack(tab *uiTab) {
	tab.clickOn("#tasks a", "Count up")
	tab.shows(card(1), "second")
	tab.chooses(card(1)+" .restore", "Files and task")
	tab.shows("dialog", "leave the timeline")
	tab.goesBack()
	tab.until(`!$("dialog")`)
	tab.shows("#task-title", "Other work")
	tab.is.Equal(tab.read("a.txt"), "same\nthree\n")
}

// A busy browser handles the next key before it tells the page that the address has changed. One script does both here.
func pageKeepsWhatOpensAfterAMove(tab *uiTab) {
	restore := fmt.Sprintf("$(%q).click()", card(1)+" .restore")
	for _, c := range []struct{ opened, opens string }{
		{".menu:popover-open", restore},
		{"dialog[open]", restore + `; $('.menu [name="Files and task"]').click()`},
	} {
		tab.click(card(1) + " .view")
		tab.hasFocus("#diff-title")
		tab.does(`new Promise(done => {
			addEventListener("hashchange", () => setTimeout(done), {once: true});
			$("#close-diff").click();
			` + c.opens + `;
		})`)
		tab.holds(fmt.Sprintf("$(%q)", c.opened))
		tab.goesBack()
		tab.until(`!$(".menu, dialog")`)
		tab.hasFocus("#diff-title")
		tab.types(kb.Escape)
		tab.until(`!$("#diff")`)
	}
}

func pageOpensAClosedDiffAgain(tab *uiTab) {
	tab.click(card(1) + " .view")
	tab.shows(".code.added", "two")
	tab.does(fmt.Sprintf(`($("#close-diff").click(), $(%q).click())`, card(1)+" .view"))
	tab.shows(".code.added", "two")
	tab.hasFocus("#diff-title")
}

func pageTellsTasksApart(tab *uiTab) {
	tab.shows("#tasks a", "case 1.")
	tab.does(`$("#tasks input").focus()`)
	tab.types(kb.Tab)
	tab.hasFocus("#tasks [aria-current]")
	tab.types(kb.ArrowDown)
	tab.holds(`document.activeElement.textContent.includes("case 38.")`)
	tab.types(kb.Tab)
	tab.hasFocus("#scroll") // The whole list is one stop.

	tab.resize(400, 700)
	tab.click("#choose-task")
	tab.until(`new Set($$("dialog .title").map(e => e.textContent)).size === 39 && $$("dialog .title").every(e => e.scrollWidth <= e.clientWidth)`)
	tab.shows("dialog a", "Active")
	tab.shows("dialog a", uiValue[string](tab, "String(new Date().getFullYear())"))
	tab.fills("dialog input", "CASE 17.")
	tab.until(`$$("dialog a").length === 1`)
	tab.click("dialog a")
	tab.shows("#task-title", "case 17.")
	tab.until(`!$("dialog") && $("#task-title").scrollHeight <= $("#task-title").clientHeight + 2`)
}

func pageExplainsAnOldToken(tab *uiTab) {
	tab.mayBeRefused.Store(true)
	tab.shows("#task-title", "Count up")
	tab.server.stop()
	tab.shows("#trouble", "not answering")
	tab.serveUI("--no-open", "--port", tab.server.url.Port())
	tab.shows("#trouble", "token is missing or out of date")
	tab.reloads()
	tab.shows("h1", "out of date")
	tab.shows("main", "cairn ui")
}
