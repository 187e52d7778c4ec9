package integration

import (
	"fmt"
	"os"
)

func protectionCases() []uiCase {
	return []uiCase{
		{"lists what is left out, and includes it", `echo k > .env; echo p > 'a*.png'; echo q > ab.png; mkdir out; echo x > out/x; echo out/ > .gitignore; cairn save`, pageIncludes, true},
		{"says whether hooks and the watcher are alive", "cairn save", pageShowsHooksAndWatcher, false},
		{"shows the store's size and retention", "cairn save; for i in 1 2 3; do head -c 200000 /dev/urandom > a$i; cairn save; rm a$i; done; cairn save", pageWarnsAboutSpace, false},
		{"says that automatic checkpoints are off", uiStory, pageSetsTheCheckbox, true},
		{"says that a setting is not saved while the server is suspended", uiStory, pageNoticesASuspendedServer, false},
	}
}

func pageIncludes(tab *uiTab) {
	tab.click("#to-protection")
	tab.shows("#gaps-remark", "4 paths")
	tab.shows("#gaps li", "out/An ignore rule of yours")
	tab.sh("cairn config set max-file-size 1KiB; head -c 2000 /dev/zero > large")
	tab.shows("#gaps li:not(:has(button))", "largeCannot be saved")

	tab.click(`[aria-label="Include .env"]`)
	tab.shows(".notice", "It may hold credentials")
	tab.click(`[aria-label="Include a*.png"]`)
	tab.shows(".notice", "Included a*.png")
	tab.shows("#gaps-remark", "3 paths")
	tab.clickOn(".notice button", "Save now")
	tab.shows(".notice", "Saved as checkpoint 1")
	tab.shows(".notice", "Not saved: large")
	saved := tab.ok("ls")
	tab.contains(saved, ".env", "a*.png")
	tab.lacks(saved, "ab.png")

	tab.clickOn("#included li:first-child button", "Stop including")
	tab.shows("#gaps li", ".env")
}

func pageShowsHooksAndWatcher(tab *uiTab) {
	tab.mayBeRefused.Store(true)
	tab.click("#to-protection")
	tab.shows("#takers .line", "Agents’ hooks")
	tab.shows("#takers .line:has(.tag.plain)", "Watcher")
	tab.ok("hook", "install", "claude")
	tab.shows("#takers .line:has(.tag.bad)", "Hooks of Claude Code")
	tab.agentIsAsked("Hello")
	tab.shows("#takers .line:has(.tag.good)", "Hooks of Claude CodeLast called")
	tab.sh("cairn config set max-files 1; touch x y z")
	capture(tab.feeding(`{"hook_event_name":"Stop","session_id":"page","cwd":`+jsString(tab.dir)+`}`).command("hook", "run", "claude"))
	tab.shows("#takers .line:has(.tag.bad) .problem", "more than 1 new file")
	tab.shows("#takers .tag", "has failed")
	tab.shows("#gaps-remark", "more than 1 new file")

	tab.ok("config", "set", "max-files", "0")
	tab.ok("watch", "--detach")
	tab.t.Cleanup(func() { tab.try("watch", "--stop") })
	tab.shows("#takers .line:has(.tag.good)", "WatcherSince")
	watcher, err := os.FindProcess(decode[struct{ Watcher struct{ PID int } }](tab.world, "status").Watcher.PID)
	tab.is.NoErr(err)
	tab.is.NoErr(watcher.Kill())
	tab.shows("#takers .tag", "died")
	tab.click("#to-timeline")
	tab.shows("#space", "The watcher has died")
}

func pageWarnsAboutSpace(tab *uiTab) {
	tab.shows(card(4), "1\u00a0deleted")
	tab.click("#to-protection")
	tab.shows("#keeping", "5 checkpoints in 1 task")
	tab.shows("#keeping", "keeps everything")
	tab.hides("#space", "max-size")
	tab.ok("config", "set", "max-size", "100KiB")
	tab.shows("#keeping .tag.bad", "KiB of 100 KiB")
	tab.shows("#keeping", "only when you run cairn gc")
	tab.click("#to-timeline")
	tab.shows("#space", "more than its max-size of 100 KiB")
	tab.shows("#space", "run 'cairn gc'")
	tab.ok("gc", "--yes")
	tab.hides("#space", "max-size")
	tab.shows(card(4), "several steps")
	tab.shows(card(4), "No changes")
}

func pageSetsTheCheckbox(tab *uiTab) {
	tab.shows(card(2), "third")
	tab.holds(`!$("#automatic-off")`)
	tab.click("#to-settings")
	tab.until(`$("#enabled").checked`)
	tab.click("#enabled")
	tab.shows(".notice", "are off")
	tab.is.Equal(tab.ok("config", "get", "enabled"), "false\n")
	tab.click("#to-timeline")
	tab.shows("#automatic-off", "Automatic checkpoints are off")
	tab.ok("config", "set", "enabled", "true")
	tab.until(`!$("#automatic-off")`)
}

func pageNoticesASuspendedServer(tab *uiTab) {
	tab.needsLinux("a signal that suspends")
	signal := func(name string) { tab.sh(fmt.Sprint("kill -", name, " ", tab.server.cmd.Process.Pid)) }
	tab.click("#to-settings")
	tab.until(`$("#enabled").checked`)
	signal("STOP")
	defer signal("CONT")
	tab.click("#enabled")
	tab.shows("#enabled-saving", "Not saved yet")
	tab.shows("#trouble", "not answering")
	tab.is.Equal(tab.ok("config", "get", "enabled"), "true\n")
	signal("CONT")
	tab.shows(".notice", "are off")
	tab.hides("#trouble, #enabled-saving", "t ")
	tab.is.Equal(tab.ok("config", "get", "enabled"), "false\n")
}
