package integration

import (
	"fmt"
	"strings"
	"time"

	"github.com/chromedp/chromedp/kb"

	"cairn/ledger"
)

// These tests count what the page asks for and holds. The benchmark has the times and the server's memory.
func largeCases() []uiCase {
	return []uiCase{
		{"asks for only a part of 100,000 entries", "cairn save -q", pageShowsALongTimeline, true},
		{"loads 10,000 files as needed", "", pageLoadsFilesLazily, false},
		{"reads 50,000 changed lines anywhere", `seq 50000 > big.js; cairn save -q; seq 50000 | sed 's/^/new /' > big.js; cairn save -q`, pageReadsALongDiff, true},
	}
}

func uiEvent(at time.Time, body ledger.Body) ledger.Event {
	return ledger.Event{Time: at, Head: ledger.NoHead, Branch: ledger.NoBranch, By: "test", Episode: "s-20260101000000-aaaa", Body: body}
}

// addEvents appends to the ledger directly, which is much quicker than a command for each.
func (w *world) addEvents(events []ledger.Event) {
	w.t.Helper()
	file := w.store() + "/ledger.jsonl"
	defer w.takesLock()()
	_, err := ledger.Append(file, events...)
	w.is.NoErr(err)
}

// addMessages adds the messages "TEXT 0." and so on to the active task.
func (w *world) addMessages(count int, text string) {
	w.t.Helper()
	of, events := ledger.OfTask{Task: ledger.TaskID(decode[logJSON](w, "log").Task)}, make([]ledger.Event, count)
	for i := range events {
		events[i] = uiEvent(time.Now(), &ledger.MessageAdded{OfTask: of, Role: "assistant", Text: fmt.Sprint(text, " ", i, ".")})
	}
	w.addEvents(events)
}

// countsRequests begins to record the page's requests, for received.
func (tab *uiTab) countsRequests() {
	tab.does(`(window.seen = [], new PerformanceObserver(list => seen.push(...list.getEntries())).observe({type: "resource"}))`)
}

// received returns the number and the total size of the answers whose address has a part.
func (tab *uiTab) received(part string) (answers, bytes int) {
	sizes := uiValue[[]int](tab, fmt.Sprintf(`seen.filter(r => r.name.includes(%q)).map(r => r.decodedBodySize)`, part))
	for _, size := range sizes {
		bytes += size
	}
	return len(sizes), bytes
}

func pageShowsALongTimeline(tab *uiTab) {
	tab.shows(card(0), "Initial")
	tab.countsRequests()
	tab.addMessages(100_000, "message")
	tab.ok("message", "add", "the last word")
	tab.shows(".message", "the last word")
	tab.shows("#earlier", "99,")
	_, bytes := tab.received("/api/entries")
	tab.is.True(bytes > 0 && bytes < 200<<10)

	tab.fills("#search", "0"+kb.Enter)
	tab.shows(".singled-out", "Initial checkpoint")
	tab.until(`($("#scroll").scrollTop += 1500, $$(".message").some(e => e.textContent.includes("message 400.")))`)
	tab.holds(`$$("#entries [data-place]").length <= 200 && !$(".checkpoint")`)
	tab.holds(`$$(".message").every((e, i, all) => i === 0 || e.dataset.place - all[i - 1].dataset.place === 1)`)
	tab.until(`($("#scroll").scrollTop -= 1500, $(".checkpoint"))`)

	tab.countsRequests()
	tab.chooses(card(0)+" .restore", "Files and task")
	tab.shows("dialog", "100,001 entries leave")
	tab.shows("dialog .leaving", "message 0.")
	_, bytes = tab.received("/api/restore")
	tab.is.True(bytes > 0 && bytes < 20<<10)
	tab.clickOn("dialog button", "Cancel")

	tab.fills("#search", "message 54321.")
	tab.clickOn("#results a", "message 54321.")
	tab.shows(".singled-out", "message 54321.")
}

func pageLoadsFilesLazily(tab *uiTab) {
	for i := range 10_000 {
		tab.write(fmt.Sprintf("d%02d/f%04d", i/100, i), fmt.Sprintf("line of %d\n", i))
	}
	tab.write("huge", strings.Repeat("x", 5000)+"tail\n"+strings.Repeat("\n", 600)+"the end\n")
	tab.save()
	tab.countsRequests()
	tab.click(".view")
	tab.shows("#diff-totals", "10,001 files")
	tab.shows(".code", "line of 0")
	tab.until(`$("#patches").scrollTop = $("#patches").scrollHeight / 2`)
	tab.shows(".code", "line of 500")

	tab.isAt("file=d")
	tab.until(`($("#file-list").focus(), $("#file-list").scrollTop = 2500 * 28)`)
	tab.click("#file-2502")
	tab.shows(".code", "line of 2502")
	tab.until(`Math.abs(top($('.file[aria-label="d25/f2502"]')) - top($("#patches"))) < 2`)
	tab.types(kb.End)
	tab.click(".code .link")
	tab.shows(".code", "xtail")
	tab.until(`($("#patches").scrollTop = $("#patches").scrollHeight, $$(".code").some(e => e.textContent === "the end"))`)
	tab.until(`$$(".file").length <= 80 && $$(".row").length <= 50`)
	pages, _ := tab.received("/api/diff/page")
	tab.is.True(pages > 0 && pages < 100)

	tab.fills("#filter", "f2345")
	tab.shows(".code", "line of 2345")
	tab.until(`$$(".file").length === 1`)
	tab.reloads()
	tab.until(`$$(".file").length === 1 && $("#filter").value === "f2345"`)
}

func pageReadsALongDiff(tab *uiTab) {
	tab.click(card(1) + " .view")
	tab.shows("#diff-totals", "+50,000−50,000")
	tab.shows(".code.removed", "1")
	tab.countsRequests()
	tab.fills(".line-box input", "43210"+kb.Enter)
	tab.hasAtTop("#patches", `[data-line="43210"]`)
	tab.shows(`[data-line="43210"]`, "new 43210")
	tab.until(`($("#patches").scrollTop = $("#patches").scrollHeight, $('[data-line="50000"]'))`)
	tab.until(`$$("tr").length <= 800`)
	pages, _ := tab.received("/api/diff/page")
	tab.is.True(pages > 0 && pages <= 10)

	tab.click(".file .history")
	tab.click("#show-content")
	tab.shows("#version-pane h3", "50,000 lines")
	tab.fills(".line-box input", "31415"+kb.Enter)
	tab.hasAtTop("#version-pane", `[data-line="31415"]`)
	tab.reloads()
	tab.hasAtTop("#version-pane", `[data-line="31415"]`)
	tab.holds(`$$("tr").length <= 800`)
	tab.click("#older")
	tab.shows("#file-facts", "Version 1")
	tab.hasAtTop("#version-pane", `[data-line="31415"]`)
}
