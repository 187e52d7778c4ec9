package integration

import (
	"encoding/json"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
	"time"
)

var screenshots = flag.String("screenshots", "", "write screenshots of every view of the page, and of each browser test that fails, into this `folder`")

// uiWindow is what the tests need of a browser's window. Keys are named as in chromedp's package kb.
type uiWindow interface {
	load(url string) error
	reload() error
	// evaluate returns the string that an expression's promise resolves to.
	evaluate(expression string) (string, error)
	clickAt(x, y float64) error
	press(keys string) error
	resize(width, height int64) error
	screenshot() ([]byte, error)
}

// uiBrowser opens a window that lasts as long as a world's test.
type uiBrowser func(w *world, onConsole func(message string)) uiWindow

// lacksForBrowser skips a browser test for want of something, unless those tests are required.
func lacksForBrowser(t testing.TB, what string) {
	t.Helper()
	if os.Getenv("CAIRN_TEST_BROWSER") == "required" {
		t.Fatal("CAIRN_TEST_BROWSER=required, but " + what)
	}
	t.Skip("skipped a browser test: " + what)
}

// browserProgram returns the path of the first of these programs that is installed.
func browserProgram(t *testing.T, names ...string) string {
	t.Helper()
	for _, name := range names {
		if path, err := exec.LookPath(name); err == nil {
			return path
		}
	}
	lacksForBrowser(t, names[0]+" is not on PATH")
	return ""
}

// uiTab is the page of a world's workspace. Anything on its console fails the test.
type uiTab struct {
	*world
	window uiWindow
	server *uiServer
	// mayBeRefused is set by a test in which the server answers with an error, or not at all, which Chromium logs.
	mayBeRefused atomic.Bool
}

func openUITab(browser uiBrowser, w *world) *uiTab {
	w.t.Helper()
	tab := &uiTab{world: w, server: w.serveUI("--no-open")}
	tab.window = browser(w, func(message string) {
		if !tab.mayBeRefused.Load() || !strings.Contains(message, "Failed to load resource") {
			w.t.Errorf("on the console: %s", message)
		}
	})
	w.t.Cleanup(func() {
		if w.t.Failed() {
			tab.photograph("failed-" + strings.ReplaceAll(w.t.Name(), "/", "-"))
		}
	})
	tab.resize(1280, 720)
	w.is.NoErr(tab.window.load(tab.server.url.String()))
	return tab
}

// photograph saves a screenshot, if the flag -screenshots asks for them.
func (tab *uiTab) photograph(name string) {
	tab.t.Helper()
	if *screenshots != "" {
		picture, err := tab.window.screenshot()
		tab.is.NoErr(err)
		tab.is.NoErr(os.WriteFile(filepath.Join(*screenshots, name+".png"), picture, 0o644))
	}
}

func (tab *uiTab) resize(width, height int64) {
	tab.t.Helper()
	tab.is.NoErr(tab.window.resize(width, height))
	tab.until(fmt.Sprint("innerWidth === ", width))
}

// opens loads the page afresh at a place, as a link from elsewhere does.
func (tab *uiTab) opens(place string) {
	tab.t.Helper()
	tab.is.NoErr(tab.window.load("about:blank"))
	tab.is.NoErr(tab.window.load(tab.server.url.String() + place))
}

func (tab *uiTab) place() string {
	tab.t.Helper()
	return uiValue[string](tab, "location.hash")
}

func (tab *uiTab) reloads() {
	tab.t.Helper()
	tab.is.NoErr(tab.window.reload())
}

// goesBack presses the browser's Back button.
func (tab *uiTab) goesBack() {
	tab.t.Helper()
	tab.does(`new Promise(done => { addEventListener("hashchange", done, {once: true}); history.back(); })`)
}

// uiValue evaluates an expression, and waits for it if it is a promise. In it, $ and $$ find elements
// that are not hidden, and top(e) is how far an element is from the top of the window.
func uiValue[T any](tab *uiTab, expression string) (value T) {
	tab.t.Helper()
	text, err := tab.window.evaluate(`(async () => {
		const $$ = s => [...document.querySelectorAll(s)].filter(e => (e.matches(".contents") ? e.parentNode : e).checkVisibility({visibilityProperty: true}));
		const $ = s => $$(s)[0], top = e => e.getBoundingClientRect().top;
		return JSON.stringify(await (` + expression + `) ?? null);
	})()`)
	if err == nil {
		err = json.Unmarshal([]byte(text), &value)
	}
	if err != nil {
		tab.t.Fatalf("%.500s: %v", expression, err)
	}
	return value
}

func (tab *uiTab) does(expression string) {
	tab.t.Helper()
	uiValue[json.RawMessage](tab, expression)
}

// holds requires that a condition is true now.
func (tab *uiTab) holds(condition string) {
	tab.t.Helper()
	if !uiValue[bool](tab, "Boolean("+condition+")") {
		tab.t.Fatalf("it is not so that %s; at %s the page has:\n%.3000s", condition, tab.place(), uiValue[string](tab, "document.body.innerText"))
	}
}

// until waits for a condition. While an element that it needs is missing, it counts as false.
func (tab *uiTab) until(condition string) {
	tab.t.Helper()
	for limit := time.Now().Add(time.Minute); time.Now().Before(limit); time.Sleep(40 * time.Millisecond) {
		if uiValue[bool](tab, "(() => { try { return Boolean("+condition+") } catch { return false } })()") {
			return
		}
	}
	tab.holds(condition)
}

// shows waits for a visible element with the text.
func (tab *uiTab) shows(selector, text string) {
	tab.t.Helper()
	tab.until(fmt.Sprintf("$$(%q).some(e => e.textContent.includes(%s))", selector, jsString(text)))
}

// hides waits until no visible element has the text.
func (tab *uiTab) hides(selector, text string) {
	tab.t.Helper()
	tab.until(fmt.Sprintf("!$$(%q).some(e => e.textContent.includes(%s))", selector, jsString(text)))
}

func jsString(text string) string {
	quoted, _ := json.Marshal(text) // Every string can be encoded.
	return string(quoted)
}

func (tab *uiTab) hasFocus(selector string) {
	tab.t.Helper()
	tab.until(fmt.Sprintf("document.activeElement.matches(%q)", selector))
}

// click waits until the mouse can reach the element, and clicks there.
func (tab *uiTab) click(selector string) {
	tab.t.Helper()
	tab.clickOn(selector, "")
}

// clickOn is click for the first such element that has a text, once that is enabled. If the
// element moves away just before the click, the page does not get that click, and it is made again.
func (tab *uiTab) clickOn(selector, text string) {
	tab.t.Helper()
	wanted := fmt.Sprintf(`$$(%s).find(e => e.textContent.includes(%s))`, strconv.Quote(selector), jsString(text))
	for range 20 {
		tab.until(`(e => {
			e.scrollIntoView({block: "nearest"});
			const box = e.getClientRects()[0];
			window.spot = [box.x + box.width / 2, box.y + box.height / 2];
			return e.ariaDisabled !== "true" && e.contains(document.elementFromPoint(...spot));
		})(` + wanted + `)`)
		spot := uiValue[[]float64](tab, `(() => {
			[window.guard, window.hit] = [new AbortController(), false];
			addEventListener("click", event => {
				hit = Boolean(`+wanted+`?.contains(event.target));
				if (hit) return guard.abort();
				event.stopImmediatePropagation();
				event.preventDefault();
			}, {capture: true, signal: guard.signal});
			return spot;
		})()`)
		tab.is.NoErr(tab.window.clickAt(spot[0], spot[1]))
		if uiValue[bool](tab, "(guard.abort(), hit)") {
			return
		}
	}
	tab.t.Fatalf("every click missed %s", selector)
}

func (tab *uiTab) types(keys string) {
	tab.t.Helper()
	tab.is.NoErr(tab.window.press(keys))
}

// fills replaces the text of a box by typing.
func (tab *uiTab) fills(selector, keys string) {
	tab.t.Helper()
	tab.click(selector)
	tab.does("document.activeElement.select()")
	tab.types(keys)
}

// chooses opens a menu and picks an item.
func (tab *uiTab) chooses(opener, item string) {
	tab.t.Helper()
	tab.click(opener)
	tab.click(fmt.Sprintf(".menu [name=%q]", item))
}

// agrees presses the button that carries a dialog's action out.
func (tab *uiTab) agrees() {
	tab.t.Helper()
	tab.click(`dialog [type="submit"]`)
}

// catchesUp waits until the page has shown what was stored before the call. It changes a setting, and waits for the page to be drawn twice.
func (tab *uiTab) catchesUp() {
	tab.t.Helper()
	for range 2 {
		tab.does("performance.clearResourceTimings()")
		tab.ok("config", "set", "keep-last", strconv.Itoa(1e6+time.Now().Nanosecond()))
		tab.until(`performance.getEntriesByType("resource").some(r => r.name.includes("/api/state"))`)
	}
}
