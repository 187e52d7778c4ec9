package integration

import (
	"strings"
)

func timelineCases() []uiCase {
	return []uiCase{
		{"starts empty and shows markup as text", "", pageShowsMarkupAsText, true},
		{"shows Markdown, and nothing in it acts", "cairn save -q", pageShowsMarkdown, true},
		{"keeps right-to-left text in order and emoji whole", "", pageKeepsTextWhole, false},
		{"updates without moving the reader", uiStory + "; for i in 1 2 3; do seq 40 | cairn message add -; done", pageUpdatesInPlace, true},
		{"stays in an expanded reply", uiTwoTasks + "; seq 3000 | cairn message add -", pageStaysInAnExpandedReply, false},
		{"says that entries came behind a diff", uiStory, pageTellsOfEntriesBehindADiff, false},
		{"takes rewound entries for no news", uiStory + "; cairn restore 1 --rewind --yes; for i in 1 2 3; do seq 40 | cairn message add -; done", pageShowsRewoundEntries, false},
		{"counts the files that a card leaves out", "cairn save -q; touch a b c d e; cairn save -q", pageCountsUnnamedFiles, false},
	}
}

func pageShowsMarkupAsText(tab *uiTab) {
	const markup = `<img src=x onerror="document.title=1"><u>`
	tab.shows("#empty-view", "cairn save")
	tab.write(markup, markup+"\x1b[31m\n")
	tab.write("bidi\u202etxt\n", "")
	tab.write("café\xe9", "")
	tab.write("page.html", markup+"\u202e&amp;\n")
	tab.ok("task", "start", markup)
	tab.ok("message", "add", markup+"\u202e")
	tab.shows("#task-title", markup)
	tab.shows(".message", markup+"U+202E")
	tab.click(".view")
	tab.shows(".row", markup)
	tab.shows(".code.added", markup+"U+001B[31m")
	tab.shows(".code.added:has(.hljs-name)", markup+"U+202E&amp;")
	for _, name := range []string{markup, `bidiU+202Etxt\n`, `café\xE9`} {
		tab.shows(".file h3", name)
	}
	tab.fills("#search", "onerror")
	tab.shows(`[data-kind="Files"]`, markup)
	tab.shows(`[data-kind="Prompts and messages"]`, markup)
	tab.holds(`!document.querySelector("u, [onerror]") && !document.body.textContent.includes("\u202e")`)
}

func pageShowsMarkdown(tab *uiTab) {
	tab.ok("message", "add", "--role", "assistant", strings.Join([]string{
		"## Plan", "Edit __init__.py and `a<b`.", "1. first\n2. second", "| x | y |\n|---|---|\n| 1 | 2 |", "```go\nfunc main() {}\n```",
		"[site](https://example.test/a) [run](javascript:alert(1)) [here](/api/log) [data](data:text/html,x) <javascript:alert(2)>",
		"![cat](https://example.test/cat.png) <script>document.title = 1</script> &#x202e;", "[hidden]: https://example.test/note",
	}, "\n\n"))
	for selector, text := range map[string]string{
		".heading": "Plan", "strong": "init", "code": "a<b", "ol li": "second", "td": "2", "pre .hljs-keyword": "func", "p": "<script>document.title = 1</script> U+202E",
	} {
		tab.shows(".message .markdown "+selector, text)
	}
	tab.shows(".message", "[hidden]: https://example.test/note")
	tab.is.Equal(uiValue[[]string](tab, `$$(".markdown a").map(a => a.href + " " + a.rel)`),
		[]string{"https://example.test/a noopener noreferrer", "https://example.test/cat.png noopener noreferrer"})
	tab.holds(`!document.querySelector(".markdown :is(img, script)") && performance.getEntriesByType("resource").every(r => r.name.startsWith(location.origin))`)
	tab.click(".message .source")
	tab.shows(".message", "Edit __init__.py and `a<b`.")
}

func pageKeepsTextWhole(tab *uiTab) {
	const family = "👨\u200d👩\u200d👧"
	tab.ok("task", "start", "שלום עולם!")
	tab.ok("message", "add", "x"+strings.Repeat(family, 400))
	// In right-to-left text, the mark at the end stands to the left of the first letter.
	for _, selector := range []string{"#task-title", "#tasks .title"} {
		tab.shows(selector, "שלום עולם!")
		tab.until(`(node => {
			const left = at => { const r = new Range(); r.setStart(node, at); r.setEnd(node, at + 1); return r.getBoundingClientRect().left; };
			return left(node.length - 1) < left(0);
		})(document.createTreeWalker($(` + jsString(selector) + `), NodeFilter.SHOW_TEXT).nextNode())`)
	}
	isWhole := func(selector string) {
		tab.shows(selector, "…")
		tab.holds(`!/[\u200d\ufffd\\👨👩👧]/u.test($(` + jsString(selector) + `).textContent.replaceAll(` + jsString(family) + `, ""))`)
	}
	isWhole(".bubble")
	tab.chooses(card(0)+" .restore", "Files and task")
	isWhole("dialog .leaving")
}

func pageUpdatesInPlace(tab *uiTab) {
	tab.until(`$("#scroll").scrollTop > 1000`) // it opens at the end
	tab.until(`($('[data-number="2"] .view').focus(), $("#scroll").scrollTop = 60)`)
	tab.sh("echo four > a.txt; cairn save -m fourth")
	tab.shows(card(3), "fourth")
	tab.hasFocus(card(2) + " .view")
	tab.is.Equal(uiValue[int](tab, `Math.round($("#scroll").scrollTop)`), 60)
	tab.click("#newer")
	tab.until(`!$("#newer")`)
	tab.ok("message", "add", "the last word")
	tab.shows(".message", "the last word")
	tab.until(`$("#entries").lastChild.getBoundingClientRect().bottom <= $("#scroll").getBoundingClientRect().bottom`)
}

func pageStaysInAnExpandedReply(tab *uiTab) {
	other := decode[struct{ Tasks []struct{ ID string } }](tab.world, "task", "list").Tasks[0].ID
	tab.hides(".message", "2999")
	tab.click(".message .rest")
	tab.shows(".message", "2999")
	before := uiValue[int](tab, `Math.round(top($(".message")))`)
	tab.sh("echo c > c.txt; cairn save --task " + other)
	tab.shows("#position", "Count up")
	tab.catchesUp()
	tab.shows(".message", "2999")
	tab.is.Equal(uiValue[int](tab, `Math.round(top($(".message")))`), before)
	tab.holds(`!$("#newer")`)
}

func pageTellsOfEntriesBehindADiff(tab *uiTab) {
	tab.resize(960, 720)
	tab.click(card(1) + " .view")
	tab.hasRows("2||one", "|2|two")
	tab.holds(`!$("#chat") && !$(".newer")`)
	tab.ok("message", "add", "meanwhile")
	tab.click("#newer-behind")
	tab.shows(".message", "meanwhile")
	tab.until(`!$("#diff") && !$(".newer")`)
}

func pageShowsRewoundEntries(tab *uiTab) {
	tab.scrollsTo(card(0))
	tab.isAt("entry=")
	tab.clickOn("#rewound-choice", "3 rewound entries")
	tab.shows(".message.rewound", "Go on to three")
	tab.shows(".happening", "Rewound to checkpoint 1")
	tab.hasAtTop("#scroll", card(0))
	tab.holds(`!$("#newer")`)
	tab.reloads()
	tab.shows(".message.rewound", "Go on to three")
	tab.click("#show-rewound")
	tab.until(`!$(".rewound")`)
	tab.holds(`!$("#newer")`)
}

func pageCountsUnnamedFiles(tab *uiTab) {
	for _, width := range []int64{1280, 400} {
		tab.resize(width, 720)
		tab.shows(card(1)+" .paths", "a, b, c and 2\u00a0more")
	}
}
