package integration

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"strconv"
	"testing"
	"time"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/chromedp"
)

// startChromium returns a browser with a profile and a home of its own, which lasts as long as the test.
func startChromium(t *testing.T) context.Context {
	t.Helper()
	path, err := exec.LookPath("chromium")
	if err != nil && os.Getenv("CAIRN_TEST_BROWSER") == "required" {
		t.Fatal("CAIRN_TEST_BROWSER=required, but chromium is not on PATH")
	} else if err != nil {
		t.Skip("skipped the browser tests: chromium is not on PATH")
	}
	w := newWorld(t)
	options := []chromedp.ExecAllocatorOption{
		chromedp.ExecPath(path), chromedp.UserDataDir(w.base + "/profile"), chromedp.NoInheritEnv, chromedp.Env(w.env...),
		chromedp.Flag("no-sandbox", os.Geteuid() == 0),
	}
	for _, flag := range []string{"headless", "disable-gpu", "disable-quic", "no-first-run", "disable-background-networking", "disable-component-update", "disable-sync"} {
		options = append(options, chromedp.Flag(flag, true))
	}
	allocator, release := chromedp.NewExecAllocator(context.Background(), options...)
	t.Cleanup(release)
	browser, quit := chromedp.NewContext(allocator)
	t.Cleanup(quit)
	w.is.NoErr(chromedp.Do(browser))
	return browser
}

// uiTab is the page of a world's workspace. Anything on its console fails the test.
type uiTab struct {
	*world
	ctx context.Context
}

func openUITab(browser context.Context, w *world) *uiTab {
	w.t.Helper()
	s := w.serveUI("--no-open")
	ctx, closeTab := chromedp.NewContext(browser, chromedp.WithNewWindow(true))
	ctx, cancel := context.WithTimeout(ctx, 5*time.Minute)
	tab, done := &uiTab{w, ctx}, make(chan struct{})
	messages := chromedp.Console(ctx)
	go func() {
		defer close(done)
		for m, err := range messages {
			if err == nil {
				w.t.Errorf("on the console: %s (%s:%d)", m, m.URL, m.Line+1)
			}
		}
	}()
	w.t.Cleanup(func() {
		closeTab()
		cancel()
		<-done
	})
	tab.do(chromedp.EmulateViewport(1280, 720))
	_, err := chromedp.Call(ctx, emulation.SetFocusEmulationEnabled, emulation.SetFocusEmulationEnabledParams{Enabled: true})
	w.is.NoErr(err)
	tab.do(chromedp.Navigate(s.url.String()))
	return tab
}

func (tab *uiTab) do(steps ...chromedp.Action[chromedp.Void]) {
	tab.t.Helper()
	tab.is.NoErr(chromedp.Do(tab.ctx, steps...))
}

// uiValue evaluates an expression, in which $ and $$ find elements.
func uiValue[T any](tab *uiTab, expression string) T {
	tab.t.Helper()
	value, err := chromedp.Run(tab.ctx, chromedp.Evaluate[T](`(($, $$) => (`+expression+`))(s => document.querySelector(s), s => [...document.querySelectorAll(s)])`))
	if err != nil {
		tab.t.Fatalf("%s: %v", expression, err)
	}
	return value
}

func (tab *uiTab) until(condition string) {
	tab.t.Helper()
	for limit := time.Now().Add(time.Minute); !uiValue[bool](tab, "Boolean("+condition+")"); time.Sleep(40 * time.Millisecond) {
		if time.Now().After(limit) {
			tab.t.Fatalf("gave up waiting until %s; the page has:\n%.3000s", condition, uiValue[string](tab, "document.body.innerText"))
		}
	}
}

// shows waits for a visible element with the text.
func (tab *uiTab) shows(selector, text string) {
	tab.t.Helper()
	tab.until(fmt.Sprintf("$$(%q).some(e => e.checkVisibility() && e.textContent.includes(%s))", selector, strconv.Quote(text)))
}

func (tab *uiTab) hasFocus(selector string) {
	tab.t.Helper()
	tab.until(fmt.Sprintf("document.activeElement.matches(%q)", selector))
}

// click waits until the mouse can reach the element, and clicks there.
func (tab *uiTab) click(selector string) {
	tab.t.Helper()
	tab.until(fmt.Sprintf(`(e => {
		if (!e) return false;
		e.scrollIntoView({block: "nearest"});
		const box = e.getBoundingClientRect();
		window.spot = [box.x + box.width / 2, box.y + box.height / 2];
		return e.contains(document.elementFromPoint(...spot));
	})($(%q))`, selector))
	spot := uiValue[[]float64](tab, "spot")
	tab.do(chromedp.MouseClickXY(spot[0], spot[1]))
}

func (tab *uiTab) types(keys string) {
	tab.t.Helper()
	tab.do(chromedp.KeyEvent(keys))
}

// picks chooses the option whose text begins so.
func (tab *uiTab) picks(selector, text string) {
	tab.t.Helper()
	tab.is.True(uiValue[bool](tab, fmt.Sprintf(`(e => {
		e.value = [...e.options].find(o => o.text.startsWith(%q)).value;
		return e.dispatchEvent(new Event("change"));
	})($(%q))`, text, selector)))
}
