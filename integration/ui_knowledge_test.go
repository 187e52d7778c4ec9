package integration

import (
	"os"
	"path/filepath"
	"strings"
)

// uiRecords has two candidates in files: "Count in words" and "Stop at three".
const uiRecords = uiStory + "; cairn decision add 'Stop at three' --why Enough; cairn episode close"

func knowledgeCases() []uiCase {
	return []uiCase{
		{"promotes, rejects and retires records", uiRecords, pageReviews, true},
		{"promotes only the text that it shows", uiRecords, pagePromotesWhatItShows, true},
		{"says that a record was reviewed elsewhere", uiRecords, pageSaysAReviewCameFirst, false},
		{"shows line breaks and broken records", `cairn save; cairn decision add "$(printf 'Two\nlines')" --why "$(printf 'one\ntwo')"; cairn episode close`, pageShowsRecordsWhole, false},
		{"searches records and shows the briefing", uiRecords, pageShowsTheBriefing, false},
	}
}

// recordTitled returns the id and the path of a record.
func (w *world) recordTitled(title string) (id, path string) {
	w.t.Helper()
	found := decode[struct{ Records []struct{ ID, Path string } }](w, "knowledge", "search", title).Records[0]
	return found.ID, found.Path
}

// recordCard is the selector of a record's card.
func recordCard(id string) string { return `.record:has(footer a[href$="` + id + `"])` }

// editsInPlace changes a file without replacing it, so that its folder stays as it is.
func (w *world) editsInPlace(path string, pairs ...string) {
	w.t.Helper()
	w.is.NoErr(os.WriteFile(w.path(filepath.FromSlash(path)), []byte(strings.NewReplacer(pairs...).Replace(w.read(path))), 0o644))
}

func pageReviews(tab *uiTab) {
	tab.mayBeRefused.Store(true)
	words, _ := tab.recordTitled("words")
	stop, _ := tab.recordTitled("Stop")
	tab.click("#to-knowledge")
	tab.shows("#queue-size", "2")
	tab.click(recordCard(words) + " .promote")
	tab.hasFocus("textarea")
	tab.types("   ")
	tab.agrees()
	tab.holds(`$("textarea:invalid") && !$("dialog .problem")`)
	tab.fills("textarea", "Agreed")
	tab.does(`$("dialog select").value = "lesson"`)
	tab.agrees()
	tab.shows("#queue-size", "1")
	tab.contains(tab.sh("cat .ai/repo/knowledge/curated/*.md"), "status: verified", "class: lesson", "Agreed")
	tab.hasFocus(recordCard(stop) + " .promote")

	tab.click(".reject")
	tab.fills("textarea", "Untrue")
	for by, want := range map[string]string{"no-such-id": "each record shows its id", stop: "cannot supersede itself"} {
		tab.fills("dialog input", by)
		tab.agrees()
		tab.shows("dialog .problem", want)
		tab.hasNoTerminalWording()
	}
	tab.fills("dialog input", " "+words+" ")
	tab.agrees()
	tab.shows("#no-records", "Nothing awaits review")
	tab.holds(`$("#knowledge-view").contains(document.activeElement)`)
	tab.contains(tab.ok("history", "--json", "--event", "knowledge.rejected"), "Untrue", words)

	tab.click("#shelf-rejected")
	tab.clickOn(".record .warning a", words)
	tab.shows(".record .markdown", "Agreed")
	tab.click(".retire")
	tab.fills("textarea", "Digits won")
	tab.agrees()
	tab.shows(".record .tag", "retired")
	tab.shows(".record .markdown", "Digits won")
	tab.contains(tab.ok("knowledge", "list", "--status", "retired"), "Count in words")
}

func pagePromotesWhatItShows(tab *uiTab) {
	tab.mayBeRefused.Store(true)
	id, path := tab.recordTitled("words")
	tab.click("#to-knowledge")
	tab.shows(recordCard(id), "Count in words")
	tab.editsInPlace(path, "class: convention", "class: constraint", "# Count in words\n", "# Count in words\n\nA *note* by hand.\n")
	tab.shows(recordCard(id)+" .tag", "constraint")
	tab.shows(recordCard(id)+" em", "note")

	tab.click(recordCard(id) + " .promote")
	tab.shows("dialog pre", "A *note* by hand.")
	tab.fills("textarea", "Read it")
	release := tab.takesLock()
	tab.agrees()
	tab.shows("dialog .status", "Waiting")
	tab.editsInPlace(path, "by hand", "by stealth")
	release()
	tab.shows("dialog .problem", "edited after it was shown")
	tab.contains(tab.read(path), "status: candidate")
	tab.shows("dialog pre", "by stealth")
	tab.agrees()
	tab.shows(".notice", "Promoted")
	tab.contains(tab.sh("cat .ai/repo/knowledge/curated/*.md"), "class: constraint", "by stealth", "Read it")
	tab.until(`$("#knowledge-view").contains(document.activeElement)`)
}

func pageSaysAReviewCameFirst(tab *uiTab) {
	id, path := tab.recordTitled("words")
	tab.click("#to-knowledge")
	tab.click(recordCard(id) + " .reject")
	tab.fills("textarea", "My reason")
	tab.ok("knowledge", "reject", id, "--reason", "The terminal's reason")
	tab.shows("dialog .reviewed", "is rejected now")
	tab.holds(`$('dialog [type="submit"]').ariaDisabled === "true" && $("textarea").value === "My reason" && !$(".notice")`)
	tab.lacks(tab.read(path), "My reason")
}

func pageShowsRecordsWhole(tab *uiTab) {
	_, path := tab.recordTitled("lines")
	tab.click("#to-knowledge")
	tab.shows(".record h2", "Two")
	tab.holds(`!$(".record").innerText.includes("\\n") && /one\s+two/.test($(".record").innerText)`)
	tab.click(".promote")
	tab.shows("dialog pre", "one")
	tab.holds(`!$("dialog").innerText.includes("\\n")`)
	tab.clickOn("dialog button", "Cancel")
	tab.editsInPlace(path, "status: candidate", "status: [candidate")
	tab.shows(".broken", path)
	tab.shows(".broken .problem", "yaml: line")
	tab.shows("#queue-size", "1")
}

func pageShowsTheBriefing(tab *uiTab) {
	id, _ := tab.recordTitled("words")
	tab.ok("knowledge", "promote", id, "--evidence", "Tried by the pelicans")
	tab.click("#to-knowledge")
	tab.fills("#record-search", "pelicans")
	tab.shows("#no-records", "No record here matches")
	tab.clickOn(`#shelf-promoted[href$="pelicans"]`, "1")
	tab.until(`$$(".record").length === 1 && $("#record-search").value === "pelicans"`)
	tab.fills("#record-search", " "+id+" ")
	tab.isAt(id)
	tab.shows(".record", "Count in words")

	tab.click("#shelf-briefing")
	tab.shows("#briefing pre", "Count in words")
	shown := uiValue[string](tab, `$("#briefing pre").textContent`)
	answer := tab.feeding(`{"hook_event_name":"SessionStart","source":"startup","session_id":"next","cwd":`+jsString(tab.dir)+`}`).ok("hook", "run", "claude", "--brief")
	tab.is.Equal(shown, parse[struct {
		HookSpecificOutput struct{ AdditionalContext string }
	}](tab.world, answer).HookSpecificOutput.AdditionalContext)
	tab.ok("config", "set", "briefing", "off")
	tab.shows("#briefing", "gets none")
}
