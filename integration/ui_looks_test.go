package integration

import (
	"bytes"
	"fmt"
	"image"
	"image/color"
	"image/png"
	"os"
	"strings"
	"testing"
)

// pngOf returns a picture of a disc on a clear ground.
func pngOf(size int, fill color.Color) string {
	picture := image.NewRGBA(image.Rect(0, 0, size, size))
	for y := range size {
		for x := range size {
			if dx, dy := x-size/2, y-size/2; dx*dx+dy*dy < size*size/5 {
				picture.Set(x, y, fill)
			}
		}
	}
	var out bytes.Buffer
	_ = png.Encode(&out, picture) // A buffer takes every write.
	return out.String()
}

// agentSays gives cairn an event of a conversation with Claude Code.
func (w *world) agentSays(event, fields string) {
	w.t.Helper()
	w.feeding(fmt.Sprintf(`{"hook_event_name":%q,"session_id":"page","cwd":%s,%s}`, event, jsString(w.dir), fields)).ok("hook", "run", "claude")
}

func (w *world) agentIsAsked(prompt string) {
	w.t.Helper()
	w.agentSays("UserPromptSubmit", `"prompt":`+jsString(prompt))
}

// agentRuns has the agent's shell tool do some work.
func (w *world) agentRuns(command string, work func()) {
	w.t.Helper()
	call := fmt.Sprintf(`"tool_name":"Bash","tool_use_id":%[1]s,"tool_input":{"command":%[1]s}`, jsString(command))
	w.agentSays("PreToolUse", call)
	work()
	w.agentSays("PostToolUse", call)
}

const shortenerSource = `package main

import (
	"log"
	"net/http"
)

// main serves short links until it is stopped.
func main() {
	store := openStore("links.db")
	mux := http.NewServeMux()
	mux.Handle("POST /links", create(store))
	mux.Handle("GET /{code}", redirect(store))
	log.Fatal(http.ListenAndServe(":8080", mux))
}
`

// tellShortener makes a small project with some of everything that the page can show.
func tellShortener(w *world) {
	w.write("server.go", shortenerSource)
	w.write("static/logo.png", pngOf(96, color.RGBA{200, 90, 40, 255}))
	w.sh(`printf '# shortly\n\nA small link shortener.\n' > README.md; echo 'TODO: throttle clients' > NOTES.txt
		echo KEY=1 > .env; echo data > links.db; mkdir out; echo x > out/x; echo out/ > .gitignore
		cairn include -q static; cairn hook install -q claude; cairn task start -q "Serve short links from one small binary"
		cairn decision add -q "Keep links in one SQLite file" --why "It needs no server, and a backup is a **copy**."
		cairn task finish -q --outcome completed; cairn episode close -q
		cairn knowledge promote -q "$(cairn knowledge search --json SQLite | sed 's/.*"id":"\([^"]*\)".*/\1/')" --evidence "In use since the first release."`)
	w.agentIsAsked("Limit how fast links are created. One client made 40,000 last night.")
	w.agentRuns("make limiter", func() {
		w.write("server.go", strings.NewReplacer("\t\"net/http\"\n", "\t\"net/http\"\n\t\"time\"\n", "\tmux := ", "\tlimiter := newLimiter(30, time.Minute)\n\tmux := ",
			"create(store))", "limiter.Wrap(create(store)))").Replace(shortenerSource))
		w.write("static/logo.png", pngOf(120, color.RGBA{20, 120, 100, 255}))
		w.write("throttle.go", "package main\n\nimport \"time\"\n\n// A limiter gives each client a bucket of tokens.\ntype limiter struct {\n\tburst int\n\tevery time.Duration\n}\n")
		w.sh("rm NOTES.txt")
	})
	w.agentSays("Stop", `"last_assistant_message":"I put a limiter in front of `+"`POST /links`"+`:\n\n- each address gets **30 links a minute**\n- redirects are left alone"`)
	w.sh(`cairn decision add -q "Use a token bucket for each client address" --why "It allows short bursts and needs no new service."
		cairn run -q -- true; sed s/30/60/ server.go > new; mv new server.go; cairn save -q -m "Allow bursts of 60" --name bursts; echo more >> README.md`)
}

// uiView is a state of the page. It opens at an address, in which TASK stands for the agent's task, and is ready once a selector matches.
type uiView struct {
	name, place string
	then        func(*uiTab)
	ready       string
}

func uiViews() []uiView {
	const timeline = "#timeline/TASK"
	menu := func(number int, item string) func(*uiTab) {
		return func(tab *uiTab) { tab.chooses(fmt.Sprintf(`[data-number="%d"] .restore`, number), item) }
	}
	clicks := func(selector string) func(*uiTab) { return func(tab *uiTab) { tab.click(selector) } }
	return []uiView{
		{"timeline", timeline, nil, ".checkpoint"},
		{"menu", timeline, clicks(`[data-number="2"] .restore`), ".menu"},
		{"diff", timeline + "?diff=1", nil, ".code .hljs-keyword"},
		{"diff-split", timeline + "?diff=1&file=static/logo.png", clicks("#split"), ".canvas img"},
		{"picker", timeline + "?diff=1", func(tab *uiTab) {
			tab.click("#unified")
			tab.shows("#diff-totals", "files")
			tab.chooses("#against", "Another checkpoint…")
		}, "dialog [data-number]"},
		{"tasks", timeline, func(tab *uiTab) {
			tab.shows(".checkpoint", "")
			tab.does(`document.getElementById("choose-task").click()`)
		}, "dialog .choices a"},
		{"rewind", timeline, menu(0, "Files and task"), "dialog .leaving"},
		{"revert", timeline, menu(2, "Revert this step"), "dialog .code"},
		{"files", "#files", nil, ".is-folder"},
		{"files-deleted", "#files?deleted=true", nil, ".item"},
		{"file-lines", "#file?path=server.go", nil, ".author"},
		{"file-author", "#file?path=throttle.go", clicks(".author button"), "dialog .quoted"},
		{"file-changes", "#file?path=server.go&show=changes", nil, ".code.added"},
		{"file-hunks", "#file?path=README.md&show=workspace", nil, ".take"},
		{"file-picture", "#file?path=static/logo.png", nil, ".canvas img"},
		{"search", "#search?q=client", nil, `[data-kind="Knowledge"] a`},
		{"knowledge", "#knowledge/all", nil, ".record"},
		{"promote", "#knowledge", clicks(".promote"), "dialog pre"},
		{"briefing", "#knowledge/briefing", nil, "#briefing pre"},
		{"protection", "#protection", nil, ".include"},
		{"store", "#protection", func(tab *uiTab) {
			tab.shows(".include", "")
			tab.scrollsTo("#keeping .line")
		}, "#keeping .line"},
		{"settings", "#settings", nil, "#values dt"},
		{"notice", "#settings", func(tab *uiTab) {
			tab.shows("#values", "")
			tab.click("#enabled")
			tab.shows(".notice", "off")
			tab.click("#enabled")
			tab.shows(".notice", "are on")
		}, ".notice"},
		{"lost", "#timeline/t-missing", nil, "#lost-why"},
		{"refused", "x", nil, "main h1"}, // The letter spoils the token.
	}
}

// TestEveryViewIsAccessibleAndFits runs axe-core, whose axe.min.js is named by CAIRN_TEST_AXE.
func TestEveryViewIsAccessibleAndFits(t *testing.T) {
	t.Parallel()
	axe, err := os.ReadFile(os.Getenv("CAIRN_TEST_AXE"))
	if err != nil {
		lacksForBrowser(t, "CAIRN_TEST_AXE does not name axe.min.js")
	}
	w := newWorld(t).in("shortly")
	tellShortener(w)
	task := decode[logJSON](w, "log").Task
	tab := openUITab(startChromium(t), w)
	tab.mayBeRefused.Store(true)
	check := func(name, ready string) {
		tab.until(fmt.Sprintf(`$(%q) && $$("img").every(i => i.complete)`, ready))
		tab.does("(() => {" + string(axe) + "\n})()")
		for _, scheme := range []string{"light", "dark"} {
			tab.is.NoErr(tab.window.(chromiumWindow).prefer(scheme))
			for _, problem := range uiValue[[]string](tab, `axe.run({resultTypes: ["violations"], preload: false}).then(({violations}) =>
				violations.filter(v => ["serious", "critical"].includes(v.impact)).flatMap(v => v.nodes.map(n => v.id + " at " + n.target + ": " + n.failureSummary)))`) {
				t.Errorf("%s-%s: %s", name, scheme, problem)
			}
			tab.photograph(name + "-" + scheme)
		}
		if wide := uiValue[[]string](tab, `$$("body, .view-frame, .bar, #tabs, #scroll, .patches, dialog, .dialog-body").filter(e => e.scrollWidth > e.clientWidth).map(e => e.id || e.className || e.tagName)`); len(wide) > 0 {
			t.Errorf("%s: too wide for their room: %v", name, wide)
		}
	}
	for _, width := range []int64{400, 960, 1400} {
		tab.resize(width, 980)
		for _, view := range uiViews() {
			if tab.opens(strings.ReplaceAll(view.place, "TASK", task)); view.then != nil {
				view.then(tab)
			}
			check(fmt.Sprint(view.name, "-", width), view.ready)
		}
		tab.is.NoErr(tab.window.load(newWorld(t).serveUI("--no-open").url.String()))
		check(fmt.Sprint("empty-", width), "#empty-view")
	}
}
