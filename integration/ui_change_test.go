package integration

import (
	"github.com/chromedp/chromedp/kb"
	"github.com/gofrs/flock"
)

func changeCases() []uiCase {
	return []uiCase{
		{"restores files and undoes that", "git init -q -b main; git commit -q --allow-empty -m first" + uiStory, pageRestoresFiles, true},
		{"rewinds by keyboard after asking", uiStory, pageRewindsByKeyboard, true},
		{"shows where the files are across tasks", uiTwoTasks, pageShowsWhereTheFilesAre, true},
		{"asks before an undo takes later work", uiStory, pageAsksBeforeUndo, true},
		{"lists all that a rewind takes, and keeps that current", "", pageListsARewind, false},
		{"reverts a step after a preview", `seq 20 > a; cairn save; sed s/^2$/two/ a > b; mv b a; echo x > new; cairn save; echo later >> a`, pageRevertsAStep, true},
		{"reverts an agent's turn", "", pageRevertsATurn, true},
		{"says that it waits for another cairn", uiStory, pageSaysItWaits, false},
		{"takes notices away that are no longer true", uiStory, pageDropsNotices, false},
	}
}

// takesLock takes the workspace's lock as another cairn would, until release is called or the test ends.
func (w *world) takesLock() (release func()) {
	w.t.Helper()
	lock := flock.New(w.store() + "/lock")
	w.is.NoErr(lock.Lock())
	release = func() { w.is.NoErr(lock.Unlock()) }
	w.t.Cleanup(release)
	return release
}

func pageRestoresFiles(tab *uiTab) {
	tab.sh("git switch -qc other; echo unsaved > a.txt")
	tab.chooses(card(0)+" .restore", "Files only")
	tab.shows(".notice", "Restored checkpoint 0")
	tab.shows(".notice", "branch main")
	tab.shows(".notice", "Your unsaved work is in checkpoint 3")
	tab.is.Equal(tab.read("a.txt"), "same\none\n")
	tab.shows(card(3), "safety")
	tab.shows(".happening", "Restored checkpoint 0; unsaved work went into checkpoint 3")
	tab.shows(".message", "Go on to three")
	tab.click(".notice .primary")
	tab.shows(".notice", "Returned to checkpoint 3")
	tab.is.Equal(tab.read("a.txt"), "unsaved\n")
	tab.click("#undo-last")
	tab.agrees()
	tab.shows(".notice", "Returned to checkpoint 0")
	tab.is.Equal(tab.read("a.txt"), "same\none\n")
}

func pageRewindsByKeyboard(tab *uiTab) {
	tab.shows(".message", "Go on to three")
	tab.types(kb.Tab + kb.Enter) // The first stop skips to the content.
	for presses := 0; !uiValue[bool](tab, `document.activeElement.matches('[data-number="1"] .view:focus-visible')`); presses++ {
		tab.is.True(presses < 4) // Tab reaches the button
		tab.types(kb.Tab)
	}
	tab.types(kb.Enter)
	tab.hasFocus("#diff-title")
	tab.types(kb.Escape)
	tab.hasFocus(card(1) + " .view")

	tab.types(kb.Tab + kb.Tab + kb.Enter + kb.ArrowDown + kb.Enter)
	tab.shows("dialog", "3 entries")
	tab.shows("dialog", "Count in words")
	tab.types(kb.Escape)
	tab.until(`!$("dialog")`)
	tab.hasFocus(card(1) + " .restore")
	tab.is.Equal(tab.read("a.txt"), "same\nthree\n")

	tab.types(kb.Enter + kb.ArrowDown + kb.Enter)
	tab.hasFocus("dialog button")
	tab.until(`$('dialog [type="submit"][aria-disabled="false"]')`)
	tab.types(kb.Tab + kb.Enter)
	tab.shows(".notice", "Rewound to checkpoint 1")
	tab.until(`!$(".message")`)
	tab.is.Equal(tab.read("a.txt"), "same\ntwo\n")
	tab.is.Equal(len(decode[logJSON](tab.world, "log").of("message")), 0)
	tab.shows("#rewound-choice", "rewound entries")

	tab.hasFocus(".notice .primary")
	tab.does(`$("#show-rewound").click()`)
	tab.shows(".message.rewound", "Go on to three")
	tab.types(kb.Enter)
	tab.shows(".message:not(.rewound)", "Go on to three")
	tab.is.Equal(tab.read("a.txt"), "same\nthree\n")
}

func pageShowsWhereTheFilesAre(tab *uiTab) {
	tab.clickOn("#tasks a", "Count up")
	tab.shows("#position", "checkpoint 1 of “Other work”")
	tab.holds(`!$("[data-current]")`)
	tab.chooses(card(1)+" .restore", "Files only")
	tab.shows(card(1), "current")
	tab.holds(`$$("[data-current]").length === 1 && $("#position a").textContent === "checkpoint 1"`)
	tab.click(".notice .primary")
	tab.shows(".notice", "Returned to checkpoint 1 of “Other work”")
	tab.shows("#position", "checkpoint 1 of “Other work”")
	tab.holds(`!$("[data-current]")`)
	tab.click("#position a")
	tab.shows(card(1)+"[data-current]", "add b")
	tab.shows(".happening", "Restored checkpoint 1 of “Count up”")
	tab.chooses(card(0)+" .restore", "Files and task")
	tab.shows("dialog .leaving", "Restored checkpoint 1 of task “Count up”")
}

func pageAsksBeforeUndo(tab *uiTab) {
	tab.shows(card(2), "third")
	tab.holds(`$("#undo-last").disabled`)
	tab.chooses(card(0)+" .restore", "Files only")
	tab.shows(".notice", "Restored")
	tab.sh(`for n in 1 2 3; do echo $n > new$n; cairn save -m "later $n"; done`)
	before := tab.tree()
	for _, button := range []string{".notice .primary", "#undo-last"} {
		tab.click(button)
		for _, text := range []string{"This goes back to checkpoint 2", "3 later saves", "later 1", "later 3", "new2is deleted"} {
			tab.shows("dialog", text)
		}
		tab.hasNoTerminalWording()
		tab.clickOn("dialog button", "Cancel")
		tab.until(`!$("dialog")`)
		tab.hasTree(before)
	}
	tab.click("#undo-last")
	tab.agrees()
	tab.shows(".notice", "Returned to checkpoint 2")
	tab.is.Equal(tab.sh("ls"), "a.txt\n")
}

func pageListsARewind(tab *uiTab) {
	tab.mayBeRefused.Store(true)
	tab.sh(`echo start > ../talk; cairn task start -q Talk --transcript ../talk; for i in $(seq 110); do touch f$i; done; echo more >> ../talk; cairn save -q`)
	tab.addMessages(130, "filler")
	tab.ok("message", "add", "the newest")
	tab.opens("#timeline?checkpoint=0")
	tab.chooses(card(0)+" .restore", "Files and task")
	tab.shows("dialog", "The transcript would be cut back")
	tab.shows("dialog", "110 files will change")
	tab.shows("dialog", "132 entries leave")
	tab.until(`($$(".listing").forEach(l => l.scrollTop = l.scrollHeight), $$("dialog .leaving").length === 132 && $$("dialog .path").length === 110)`)
	tab.shows("dialog .leaving", "the newest")

	tab.ok("message", "add", "one more")
	tab.shows("dialog", "133 entries leave")
	tab.shows("dialog .warning", "This has changed")

	// The lock holds the rewind up, so the page cannot have learnt of this file.
	tab.until(`$('dialog [type="submit"][aria-disabled="false"]')`)
	release := tab.takesLock()
	tab.write("unseen", "work")
	tab.agrees()
	release()
	tab.shows("dialog .problem", "Nothing was changed")
	tab.is.Equal(tab.read("unseen"), "work")
	tab.shows("dialog", "111 files will change")
	tab.ok("message", "add", "and another")
	tab.shows("dialog .warning", "This keeps changing")
	tab.agrees()
	tab.shows(".notice", "134 entries left the timeline")
	tab.is.Equal(tab.read("../talk"), "start\n")
}

func pageRevertsAStep(tab *uiTab) {
	tab.mayBeRefused.Store(true)
	tab.chooses(card(1)+" .restore", "Revert this step")
	tab.shows("dialog", "newis deleted")
	tab.hasRows("2||two", "|2|2", "1||x")
	tab.contains(tab.read("a"), "two")
	tab.agrees()
	tab.shows(".notice", "Reverted checkpoint 1")
	tab.is.Equal(tab.sh("ls; cat a"), "a\n"+tab.sh("seq 20")+"later\n")

	tab.click(".notice .primary")
	tab.shows(".notice", "Returned to")
	tab.sh(`sed s/two/deux/ a > b; mv b a`)
	tab.chooses(card(1)+" .restore", "Revert this step")
	tab.shows("dialog .problem", `conflict with the revert in "a"`)
	tab.hasNoTerminalWording()
	tab.holds(`$('dialog [type="submit"]').ariaDisabled === "true"`)
}

func pageRevertsATurn(tab *uiTab) {
	tab.mayBeRefused.Store(true)
	for _, name := range []string{"first", "second"} {
		tab.agentIsAsked("Write " + name)
		tab.agentRuns("make "+name, func() { tab.write(name, name+"\n") })
		tab.agentSays("Stop", `"last_assistant_message":"Done"`)
	}
	tab.agentIsAsked("Only talk")
	tab.write("mine", "by hand\n")
	tab.clickOn(".revert", "turn 3")
	tab.shows("dialog .problem", "turn 2 is the last turn before it")
	tab.hasNoTerminalWording()
	tab.clickOn("dialog button", "Cancel")

	tab.clickOn(".revert", "turn 1")
	tab.shows("dialog", "“Write first”")
	tab.hasRows("1||first")
	tab.hasNoTerminalWording()
	tab.agrees()
	tab.shows(".notice", "Reverted turn 1")
	tab.is.Equal(tab.sh("ls"), "mine\nsecond\n")
}

func pageSaysItWaits(tab *uiTab) {
	tab.shows(card(2), "third")
	release := tab.takesLock()
	tab.chooses(card(0)+" .restore", "Files only")
	tab.shows("#trouble", "Another cairn is at work")
	tab.chooses(card(1)+" .restore", "Files only")
	tab.shows(".notice.failed", "That was not started")
	release()
	tab.shows(".notice", "Restored checkpoint 0")
	tab.hides("#trouble", "Another cairn")
	tab.hides(".notice", "Working")
	tab.is.Equal(tab.read("a.txt"), "same\none\n")

	tab.click("#to-knowledge")
	tab.click(".promote")
	tab.fills("textarea", "Agreed")
	release = tab.takesLock()
	tab.agrees()
	tab.shows("dialog .status", "cannot be called off. Waiting for another cairn")
	tab.types(kb.Escape + kb.Escape + kb.Escape)
	tab.does(`$("dialog footer button").click()`)
	tab.holds(`$("dialog[open]")`)
	release()
	tab.shows(".notice", "Promoted")
}

func pageDropsNotices(tab *uiTab) {
	tab.chooses(card(0)+" .restore", "Files only")
	tab.shows(".notice", "Restored checkpoint 0")
	tab.ok("undo")
	tab.until(`!$(".notice")`)

	tab.chooses(card(1)+" .restore", "Files only")
	tab.shows(".notice", "Restored checkpoint 1")
	tab.click("#to-settings")
	tab.until(`!$(".notice") && $("#values dt")`)
	tab.click("#enabled")
	tab.shows(".notice", "are off")
	tab.ok("config", "set", "enabled", "true")
	tab.until(`!$(".notice") && $("#enabled").checked`)
}
