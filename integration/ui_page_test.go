package integration

import (
	"fmt"
	"slices"
	"strings"
	"testing"
)

// uiCase is a browser test. The script runs before the page is opened. The main cases run in Firefox too.
type uiCase struct {
	name, script string
	test         func(*uiTab)
	main         bool
}

func uiCases() []uiCase {
	return slices.Concat(placeCases(), timelineCases(), diffCases(), changeCases(), fileCases(), searchCases(), knowledgeCases(), protectionCases(), largeCases())
}

func (c uiCase) run(t *testing.T, browser uiBrowser) {
	w := newWorld(t)
	w.sh(c.script)
	c.test(openUITab(browser, w))
}

func TestPageInChromium(t *testing.T) {
	t.Parallel()
	browser := startChromium(t)
	for _, c := range uiCases() {
		t.Run(c.name, func(t *testing.T) {
			t.Parallel()
			c.run(t, browser)
		})
	}
}

func TestPageInFirefox(t *testing.T) {
	t.Parallel()
	browser := startFirefox(t)
	for _, c := range uiCases() {
		if c.main {
			t.Run(c.name, func(t *testing.T) { c.run(t, browser) })
		}
	}
}

// card is the selector of a checkpoint in the timeline.
func card(number int) string { return fmt.Sprintf(`.checkpoint[data-number="%d"]`, number) }

// hasRows waits for the changed rows of the diff, each as its cells joined by "|".
func (tab *uiTab) hasRows(rows ...string) {
	tab.t.Helper()
	tab.until(fmt.Sprintf(`$$("tr:has(.added, .removed)").map(r => [...r.cells].map(c => c.textContent).join("|")).join(" ") === %q`, strings.Join(rows, " ")))
}

// hasAtTop waits until an element is at the top of a scrolling one, or just below the heading that sticks there.
func (tab *uiTab) hasAtTop(scroller, selector string) {
	tab.t.Helper()
	tab.until(fmt.Sprintf(`(offset => offset > -25 && offset < 80)(top($(%q)) - top($(%q)))`, selector, scroller))
}

// scrollsTo scrolls an element's list so that it is at the top.
func (tab *uiTab) scrollsTo(selector string) {
	tab.t.Helper()
	tab.until(fmt.Sprintf(`($(%q).scrollIntoView(), true)`, selector))
}

// isAt waits until the address has a part.
func (tab *uiTab) isAt(part string) {
	tab.t.Helper()
	tab.until(fmt.Sprintf("location.hash.includes(%q)", part))
}

// hasNoTerminalWording requires that no message names a flag, or a task by its id.
func (tab *uiTab) hasNoTerminalWording() {
	tab.t.Helper()
	tab.holds(`!$$(".notice, .problem, .warning, #lost-why").some(e => /--[a-z]|'-- PATH| -p\b|\bt-\d{14}/.test(e.textContent))`)
}
