package integration

import (
	"fmt"
	"image/color"
	"net/http"
	"strings"

	"github.com/chromedp/chromedp/kb"
)

func diffCases() []uiCase {
	return []uiCase{
		{"shows diffs in both layouts", uiStory, pageShowsDiffs, true},
		{"marks a diff with the workspace as stale", uiStory, pageMarksAStaleDiff, true},
		{"offers new checkpoints and marks rewound ones", uiStory + "; cairn restore 1 --rewind --yes", pageOffersCheckpoints, false},
		{"says that a diff's checkpoint is rewound or gone", uiStory + "; echo four > a.txt; cairn save", pageFollowsADiffsCheckpoint, false},
		{"tells a link from a file", "echo target > was-file; ln -s one link; cairn save; rm link was-file; ln -s two link; ln -s target was-file; cairn save", pageTellsLinks, false},
		{"tells deep paths apart", "", pageTellsDeepPathsApart, false},
		{"highlights syntax", `printf 'package a\n/* one\ntwo */\nvar x = "old"\n' > a.go; cairn save; sed s/old/new/ a.go > b; mv b a.go; cairn save`, pageHighlights, true},
		{"shows pictures before and after", "cairn include --group media", pageShowsPictures, true},
		{"opens a diff again that the server has closed", `seq 2000 > a; cairn save`, pageReopensADiff, false},
	}
}

func pageShowsDiffs(tab *uiTab) {
	tab.shows(card(0), "Initial checkpoint")
	tab.shows(".message.mine", "Go on to three")
	tab.shows(".decision", "They read well")
	tab.click(card(1) + " .view")
	tab.hasRows("2||one", "|2|two")
	tab.click("#split")
	defer tab.does(`localStorage.clear()`)
	tab.hasRows("2|one|2|two")
	tab.chooses("#against", "Another checkpoint…")
	tab.click(`dialog [data-number="2"]`)
	tab.hasRows("2|two|2|three")
	tab.shows("#diff-title", "Checkpoint 1 → checkpoint 2")
	tab.write("a.txt", "same\nunsaved\n")
	tab.chooses("#against", "The workspace")
	tab.hasRows("2|two|2|unsaved")

	tab.sh(`seq 30 > old; echo gone > gone; cairn task start Marks; mv old moved; rm gone; echo fresh > fresh; printf '\0' > blob; mkdir empty; cairn run -- true`)
	tab.click("#close-diff")
	tab.clickOn("#tasks a", "Marks")
	tab.shows(".command", "exit 0")
	tab.click(card(1) + " .view")
	for file, mark := range map[string]string{"moved": "renamed", "gone": "deleted", "fresh": "new", "blob": "binary", "empty/": "new"} {
		tab.shows(fmt.Sprintf(`.file[aria-label=%q] .tag`, file), mark)
	}
	tab.chooses("#against", "Another checkpoint…")
	tab.clickOn("dialog button", "Count up")
	tab.click(`dialog [data-number="2"]`)
	tab.shows("#diff-title", "Checkpoint 2 of “Count up” → checkpoint 1")
	tab.shows(".code.removed", "three")

	tab.resize(360, 640)
	tab.until(`$("main").scrollWidth <= 360 && document.body.scrollWidth <= 360 && !$("#chat")`)
	tab.click("#close-diff")
	tab.click("#choose-task")
	tab.clickOn("dialog a", "Count up")
	tab.shows(".message", "Go on to three")
}

func pageMarksAStaleDiff(tab *uiTab) {
	tab.write("a.txt", "same\nfour\n")
	tab.click("#unsaved")
	tab.hasRows("2||three", "|2|four")
	tab.catchesUp()
	tab.holds(`!$("#diff-stale")`)
	tab.write("a.txt", "same\nfive\n")
	tab.shows("#diff-stale", "has changed")
	tab.hasRows("2||three", "|2|four")
	tab.click("#reload-diff")
	tab.hasRows("2||three", "|2|five")
	tab.holds(`!$("#diff-stale")`)
	tab.save()
	tab.click("#reload-diff")
	tab.shows("#patches", "No differences")
}

func pageOffersCheckpoints(tab *uiTab) {
	tab.click(card(0) + " .view")
	tab.shows("#diff-totals", "1 file")
	tab.chooses("#against", "Another checkpoint…")
	tab.shows(`dialog [data-number="2"] .tag`, "rewound")
	tab.holds(`!$('dialog [data-number="1"] .tag') && !$('dialog [data-number="0"]')`)
	tab.sh(`echo late > a.txt; cairn save -m "came late"`)
	tab.shows(`dialog [data-number="3"]`, "came late")
	tab.fills("dialog input", "1")
	tab.until(`$$("dialog [data-number]").map(e => e.dataset.number).join() === "1"`)
	tab.types(kb.Tab + kb.Enter)
	tab.hasRows("2||one", "|2|two")
}

func pageFollowsADiffsCheckpoint(tab *uiTab) {
	tab.mayBeRefused.Store(true)
	tab.click(card(2) + " .view")
	tab.hasRows("2||two", "|2|three")
	tab.ok("restore", "1", "--rewind", "--yes")
	tab.shows("#diff-marks", "rewound")
	tab.ok("undo")
	tab.hides("#diff-marks", "rewound")
	tab.sh("for n in 5 6; do echo $n > a.txt; cairn save; cairn restore latest; done; cairn gc --keep-last 1 --yes")
	tab.shows("#patches", "Checkpoint 2 is gone")
	tab.opens("#file?path=a.txt")
	tab.shows("#versions a", "Earlier checkpoints are gone")
}

func pageTellsLinks(tab *uiTab) {
	tab.click(card(1) + " .view")
	tab.shows(`.file[aria-label="link"] .tag`, "link")
	tab.shows(`.file[aria-label="link"] .remark`, "A symbolic link")
	tab.shows(`.file[aria-label="was-file"] .remark`, "A file became a symbolic link")
	tab.shows("#file-0 .counts", "link")
	tab.click(`.file[aria-label="link"] .history`)
	tab.click("#show-content")
	tab.shows("#version-pane h3", "A symbolic link")
	tab.shows(".code", "two")
}

func pageTellsDeepPathsApart(tab *uiTab) {
	deep := strings.Repeat("some-long-folder/", 6)
	for _, path := range []string{deep + "north/index.js", deep + "south/index.js", "east/" + deep + "main.js", "west/" + deep + "main.js", deep + strings.Repeat("long-", 20) + "tail.txt"} {
		tab.write(path, "x\n")
	}
	tab.save()
	tab.click(".view")
	for _, word := range []string{"north", "south", "east", "west", "tail.txt"} {
		tab.until(fmt.Sprintf(`$$(".row bdi").some(e => {
			const node = e.firstChild, at = node.data.indexOf(%[1]q), range = new Range();
			if (at < 0) return false;
			range.setStart(node, at);
			range.setEnd(node, at + %[1]q.length);
			const word = range.getBoundingClientRect(), room = e.parentNode.getBoundingClientRect();
			return word.left >= room.left - 1 && word.right <= room.right + 1;
		})`, word))
	}
}

func pageHighlights(tab *uiTab) {
	tab.click(card(1) + " .view")
	tab.shows(".code.same .hljs-keyword", "package")
	tab.shows(".code.same .hljs-comment", "two */")
	tab.shows(".code.added mark .hljs-string", "new")
	tab.hasRows(`4||var x = "old"`, `|4|var x = "new"`)
	tab.holds(`getComputedStyle($(".hljs-keyword")).color !== getComputedStyle($(".code")).color`)
	licences := uiValue[string](tab, `fetch(document.querySelector('a[href*="licences"]').href).then(r => r.text())`)
	tab.contains(licences, "==== markdown-it", "==== @highlightjs", "BSD 3-Clause License", "Permission is hereby granted")
}

func pageShowsPictures(tab *uiTab) {
	const drawing = `<svg xmlns="http://www.w3.org/2000/svg" width="12" height="12"><rect width="9" height="9"/></svg>`
	tab.write("logo.png", pngOf(20, color.Black))
	tab.save()
	tab.write("logo.png", pngOf(30, color.White))
	tab.write("drawing.svg", drawing+"\n")
	tab.write("wrong.jpg", "\x00 is no picture")
	tab.shows(card(0), "Initial")
	tab.click("#unsaved")
	tab.shows(`.file[aria-label="drawing.svg"] figcaption`, "After 12 × 12")
	tab.shows(`.file[aria-label="drawing.svg"] .code`, drawing)
	tab.click("#file-1")
	tab.shows("figcaption", "Before 20 × 20")
	tab.shows("figcaption", "After 30 × 30")
	tab.click("#file-2")
	tab.shows(`.file[aria-label="wrong.jpg"]`, "cannot show this as a picture")
}

func pageReopensADiff(tab *uiTab) {
	tab.mayBeRefused.Store(true)
	tab.click(".view")
	tab.shows(".code", "1")
	for range 10 {
		tab.server.diff(`{"to":"0","step":true}`)
	}
	tab.is.Equal(tab.server.send(http.MethodGet, "/api/diff/page?diff=1&file=0", "").status, http.StatusNotFound)
	tab.fills(".line-box input", "1900"+kb.Enter)
	tab.hasAtTop("#patches", `[data-line="1900"]`)
}
