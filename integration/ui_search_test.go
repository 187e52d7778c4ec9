package integration

import (
	"fmt"
	"time"

	"github.com/chromedp/chromedp/kb"

	"cairn/ledger"
)

func searchCases() []uiCase {
	const otters = `echo o > otter.txt; cairn task start -q "Feed the otters"; cairn message add -q --role user "Do Otters eat FISH?"
		cairn message add -q --role assistant "An otter does."; cairn decision add -q "Buy fish for each otter"; rm otter.txt; cairn save -q -m "no otter left"` + uiStory
	return []uiCase{
		{"searches tasks, messages, paths and knowledge at once", otters, pageSearches, true},
		{"jumps to a number, a name or a time", uiStory + "; cairn save -q --name good", pageJumps, true},
	}
}

func pageSearches(tab *uiTab) {
	tab.shows("#task-title", "Count up")
	tab.types("/")
	tab.hasFocus("#search")
	tab.fills("#search", "otter")
	for kind, texts := range map[string][]string{
		"Tasks": {"Feed the otters"}, "Prompts and messages": {"Do Otters eat", "An otter does", "no otter left", "Buy fish"}, "Files": {"otter.txtdeleted"}, "Knowledge": {"Buy fish"},
	} {
		for _, text := range texts {
			tab.shows(fmt.Sprintf("[data-kind=%q] a", kind), text)
		}
	}
	tab.clickOn(`[data-kind="Knowledge"] a`, "Buy fish")
	tab.until(`$$(".record h2").map(e => e.textContent).join() === "Buy fish for each otter"`)
	tab.goesBack()
	tab.fills("#search", "fish eat")
	tab.isAt("q=fish%20eat")
	tab.reloads()
	tab.until(`$$('[data-kind="Prompts and messages"] mark').map(e => e.textContent).join() === "eat,FISH"`)
	tab.clickOn("#results a", "Prompt")
	tab.shows("#task-title", "Feed the otters")
	tab.shows(".message.singled-out", "Do Otters eat FISH?")
	tab.fills("#search", "walrus")
	tab.shows("#search-remark", "Nothing matches")
}

func pageJumps(tab *uiTab) {
	task := decode[logJSON](tab.world, "log").Task
	start := time.Now().UTC().Truncate(time.Hour).Add(2 * time.Hour)
	var events []ledger.Event
	for minute := range 300 {
		events = append(events, uiEvent(start.Add(time.Duration(minute)*time.Minute), &ledger.MessageAdded{OfTask: ledger.OfTask{Task: ledger.TaskID(task)}, Role: "user", Text: fmt.Sprint("minute ", minute, ".")}))
	}
	tab.addEvents(events)
	tab.shows(".message", "minute 299.")
	for text, want := range map[string]string{"1": "second", "good": "third", "turn 1": "Go on to three", start.Add(100*time.Minute + 30*time.Second).Format(time.DateTime): "minute 100."} {
		tab.fills("#search", text+kb.Enter)
		tab.shows(".singled-out", want)
		tab.hasFocus(".singled-out")
		tab.holds(`top($(".singled-out")) >= top($("#scroll")) && top($(".singled-out")) < innerHeight - 100`)
	}
}
