package integration

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/chromedp/chromedp/kb"
	"github.com/coder/websocket"
	"github.com/coder/websocket/wsjson"
)

// firefoxSettings keep Firefox from looking up any host. The page's own address needs no look-up.
const firefoxSettings = `user_pref("network.dns.disabled", true);
user_pref("network.trr.mode", 5);
user_pref("network.captive-portal-service.enabled", false);
user_pref("network.connectivity-service.enabled", false);
user_pref("general.smoothScroll", false);
`

// firefox is driven through WebDriver BiDi, one command at a time. So its tests cannot run in parallel.
type firefox struct {
	connection *websocket.Conn
	commands   int
	// onConsole is that of the window that is open.
	onConsole func(string)
}

// startFirefox starts a Firefox with a profile and a home of its own, which lasts as long as the test.
func startFirefox(t *testing.T) uiBrowser {
	t.Helper()
	path, w := browserProgram(t, "firefox-esr", "firefox"), newWorld(t)
	w.write("profile/user.js", firefoxSettings)
	cmd := w.program(path, "--headless", "--no-remote", "--profile", w.path("profile"), "--remote-debugging-port", "0")
	endsWithTests(cmd, syscall.SIGKILL)
	w.is.NoErr(cmd.Start())
	f := &firefox{onConsole: func(string) {}}
	t.Cleanup(func() {
		if f.connection == nil || f.call("browser.close", struct{}{}, nil) != nil {
			_ = cmd.Process.Kill()
		}
		_ = cmd.Wait()
	})
	var server struct {
		Port int `json:"ws_port"`
	}
	w.eventually("Firefox listens", func() bool {
		text, err := os.ReadFile(w.path("profile/WebDriverBiDiServer.json"))
		return err == nil && json.Unmarshal(text, &server) == nil
	})
	connection, _, err := websocket.Dial(t.Context(), fmt.Sprintf("ws://127.0.0.1:%d/session", server.Port), nil) //nolint:bodyclose // The library closes it.
	w.is.NoErr(err)
	connection.SetReadLimit(-1)
	f.connection = connection
	w.is.NoErr(f.call("session.new", object{"capabilities": object{}}, nil))
	w.is.NoErr(f.call("session.subscribe", object{"events": []string{"log.entryAdded"}}, nil))
	return f.openWindow
}

type object = map[string]any

// call sends a command, and decodes its result into out unless that is nil. It passes on what the console gets meanwhile.
func (f *firefox) call(method string, params, out any) error {
	ctx, cancel := context.WithTimeout(context.Background(), 2*time.Minute)
	defer cancel()
	f.commands++
	if err := wsjson.Write(ctx, f.connection, object{"id": f.commands, "method": method, "params": params}); err != nil {
		return err
	}
	for {
		var answer struct {
			ID             int
			Error, Message string
			Params         struct{ Text string }
			Result         json.RawMessage
		}
		switch err := wsjson.Read(ctx, f.connection, &answer); {
		case err != nil:
			return err
		case answer.ID != f.commands:
			f.onConsole(answer.Params.Text)
		case answer.Error != "":
			return fmt.Errorf("%s: %s: %s", method, answer.Error, answer.Message)
		case out == nil:
			return nil
		default:
			return json.Unmarshal(answer.Result, out)
		}
	}
}

type firefoxWindow struct {
	*firefox
	Context string
}

func (f *firefox) openWindow(w *world, onConsole func(string)) uiWindow {
	w.t.Helper()
	window := firefoxWindow{firefox: f}
	f.onConsole = onConsole
	w.is.NoErr(f.call("browsingContext.create", object{"type": "tab"}, &window))
	w.t.Cleanup(func() {
		w.is.NoErr(f.call("browsingContext.close", object{"context": window.Context}, nil))
		f.onConsole = func(string) {}
	})
	return window
}

func (f firefoxWindow) load(url string) error {
	return f.call("browsingContext.navigate", object{"context": f.Context, "url": url, "wait": "complete"}, nil)
}

func (f firefoxWindow) reload() error {
	return f.call("browsingContext.reload", object{"context": f.Context, "wait": "complete"}, nil)
}

func (f firefoxWindow) evaluate(expression string) (string, error) {
	var out struct {
		Result           struct{ Value string }
		ExceptionDetails *struct{ Text string }
	}
	err := f.call("script.evaluate", object{"expression": expression, "target": object{"context": f.Context}, "awaitPromise": true}, &out)
	if err == nil && out.ExceptionDetails != nil {
		err = errors.New(out.ExceptionDetails.Text)
	}
	return out.Result.Value, err
}

func (f firefoxWindow) perform(device string, actions ...object) error {
	return f.call("input.performActions", object{"context": f.Context, "actions": []object{{"type": device, "id": device, "actions": actions}}}, nil)
}

func (f firefoxWindow) clickAt(x, y float64) error {
	return f.perform("pointer", object{"type": "pointerMove", "x": int(x), "y": int(y)}, object{"type": "pointerDown", "button": 0}, object{"type": "pointerUp", "button": 0})
}

func (f firefoxWindow) press(keys string) error {
	names := strings.NewReplacer(kb.Tab, "\ue004", kb.Enter, "\ue006", kb.Escape, "\ue00c", kb.End, "\ue010", kb.ArrowDown, "\ue015", kb.Backspace, "\ue003")
	var actions []object
	for _, key := range names.Replace(keys) {
		actions = append(actions, object{"type": "keyDown", "value": string(key)}, object{"type": "keyUp", "value": string(key)})
	}
	return f.perform("key", actions...)
}

func (f firefoxWindow) resize(width, height int64) error {
	return f.call("browsingContext.setViewport", object{"context": f.Context, "viewport": object{"width": width, "height": height}}, nil)
}

func (f firefoxWindow) screenshot() ([]byte, error) {
	var out struct{ Data []byte }
	err := f.call("browsingContext.captureScreenshot", object{"context": f.Context}, &out)
	return out.Data, err
}
