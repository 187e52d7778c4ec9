package integration

import (
	"context"
	"fmt"
	"os"
	"testing"
	"time"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/chromedp"
)

// startChromium starts a Chromium with a profile and a home of its own, which lasts as long as the test.
func startChromium(t *testing.T) uiBrowser {
	t.Helper()
	path, w := browserProgram(t, "chromium"), newWorld(t)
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
	return func(w *world, onConsole func(string)) uiWindow { return openChromiumWindow(browser, w, onConsole) }
}

type chromiumWindow struct{ ctx context.Context }

func openChromiumWindow(browser context.Context, w *world, onConsole func(string)) chromiumWindow {
	w.t.Helper()
	ctx, closeWindow := chromedp.NewContext(browser, chromedp.WithNewWindow(true))
	ctx, cancel := context.WithTimeout(ctx, 15*time.Minute)
	messages, done := chromedp.Console(ctx), make(chan struct{})
	go func() {
		defer close(done)
		for m, err := range messages {
			if err == nil {
				onConsole(fmt.Sprintf("%s (%s:%d)", m, m.URL, m.Line+1))
			}
		}
	}()
	w.t.Cleanup(func() {
		closeWindow()
		cancel()
		<-done
	})
	_, err := chromedp.Call(ctx, emulation.SetFocusEmulationEnabled, emulation.SetFocusEmulationEnabledParams{Enabled: true})
	w.is.NoErr(err)
	return chromiumWindow{ctx}
}

func (c chromiumWindow) load(url string) error { return chromedp.Do(c.ctx, chromedp.Navigate(url)) }

func (c chromiumWindow) reload() error { return chromedp.Do(c.ctx, chromedp.Reload()) }

func (c chromiumWindow) evaluate(expression string) (string, error) {
	return chromedp.Run(c.ctx, chromedp.Evaluate[string](expression, chromedp.EvalAwaitPromise))
}

func (c chromiumWindow) clickAt(x, y float64) error {
	return chromedp.Do(c.ctx, chromedp.MouseClickXY(x, y))
}

func (c chromiumWindow) press(keys string) error { return chromedp.Do(c.ctx, chromedp.KeyEvent(keys)) }

func (c chromiumWindow) resize(width, height int64) error {
	return chromedp.Do(c.ctx, chromedp.EmulateViewport(width, height))
}

func (c chromiumWindow) screenshot() ([]byte, error) {
	return chromedp.Run(c.ctx, chromedp.CaptureScreenshot())
}

// prefer makes the window ask for the colour scheme "light" or "dark".
func (c chromiumWindow) prefer(scheme string) error {
	_, err := chromedp.Call(c.ctx, emulation.SetEmulatedMedia, emulation.SetEmulatedMediaParams{Features: []*emulation.MediaFeature{{Name: "prefers-color-scheme", Value: scheme}}})
	return err
}
