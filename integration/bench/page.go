//go:build linux

package main

import (
	"bufio"
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"syscall"
)

// pageServer is a running 'cairn ui', and the workspace that it serves.
type pageServer struct {
	cairn
	cmd *exec.Cmd
	// origin and token are the two halves of its address.
	origin, token string
	// long is the task with many entries, and lastOfLong the id of its last checkpoint.
	long, lastOfLong string
	// diff is the id of the open diff with a long patch.
	diff string
}

// pageWithPrompts times the page for a task of 10,000 checkpoints and 90,000 prompts of 2 KB.
func (b *bench) pageWithPrompts() {
	b.page(10_000, withPrompts(9, strings.Repeat("The parser fails on \"quoted\" names, so path/to/file.go needs a test.\n", 29)))
}

// pageWithCheckpoints times the page for a task of 100,000 checkpoints, which takes the most memory.
func (b *bench) pageWithCheckpoints() { b.page(100_000, byAnAgent) }

// page times the requests that the page makes, with a large history against one of a hundredth of its size.
// The MB column is the most that the large one's server has held since it started, without git.
func (b *bench) page(checkpoints int, linesOf stepLines) {
	servers := map[string]*pageServer{"a": b.servePage("page-large", 100, checkpoints, linesOf), "b": b.servePage("page-small", 1, checkpoints/100, linesOf)}
	defer func() {
		for _, s := range servers {
			check(s.cmd.Process.Signal(syscall.SIGTERM))
			check(s.cmd.Wait())
		}
	}()
	newest := func(s *pageServer) { s.ask("GET", "entries?before=50&task="+s.long, "") }
	addNews := func(s *pageServer) { s.run("message", "add", "news") }
	for _, step := range []struct {
		title         string
		rounds        int
		before, timed func(*pageServer)
	}{
		{"The newest entries, the first time", 1, nil, newest},
		{"The same after a change", b.rounds, addNews, newest},
		{"Entries around a checkpoint", b.rounds, nil, func(s *pageServer) { s.ask("GET", "entries?checkpoint=50&before=50&after=50&task="+s.long, "") }},
		{"A step's diff", b.rounds, nil, func(s *pageServer) { s.ask("POST", "diff?task="+s.long, `{"to":"50","step":true}`) }},
		{"A search that finds nothing", 5, nil, func(s *pageServer) { s.ask("GET", "search/entries?q=absent", "") }},
		{"A file's versions, the first time", 1, nil, func(s *pageServer) { s.ask("GET", "file/versions?path=notes", "") }},
		{"The same again", 5, nil, func(s *pageServer) { s.ask("GET", "file/versions?path=notes", "") }},
		{"The same after a change", 5, addNews, func(s *pageServer) { s.ask("GET", "file/versions?path=notes", "") }},
		{"Who wrote that file", 1, nil, func(s *pageServer) {
			s.ask("GET", "file/lines?path=notes&checkpoint="+s.lastOfLong, "")
		}},
		{"All searches at once, after a change", 5, addNews, func(s *pageServer) {
			s.askAtOnce("search/entries?q=notes", "search/paths?q=notes", "jump?q=yesterday&task="+s.long, "entries?before=50&task="+s.long)
		}},
		{"The preview of a rewind of the whole task", 3, nil, func(s *pageServer) {
			s.ask("POST", "restore?task="+s.long, `{"checkpoint":"0","rewind":true,"dry_run":true}`)
		}},
		{"The list of 10,000 changed files", 5, nil, func(s *pageServer) {
			var list struct{ Diff string }
			check(json.Unmarshal(s.ask("POST", "diff", `{"to":"2","step":true}`), &list))
			s.diff = list.Diff
		}},
		{"The first page of 50,000 changed lines", 1, nil, func(s *pageServer) { s.ask("GET", "diff/page?file=0&diff="+s.diff, "") }},
		{"A later page", b.rounds, nil, func(s *pageServer) { s.ask("GET", "diff/page?file=0&page=4&diff="+s.diff, "") }},
		{"Who wrote those lines", 1, nil, func(s *pageServer) { s.ask("GET", "file/lines?path=a-long-file&count=200", "") }},
		{"`/api/log`", 3, nil, func(s *pageServer) { s.askInto(io.Discard, "GET", "log?task="+s.long, "") }},
	} {
		var entrants []entrant
		for name, s := range servers {
			e := entrant{name: name, timed: func() { step.timed(s) }}
			if step.before != nil {
				e.before = func(int) { step.before(s) }
			}
			entrants = append(entrants, e)
		}
		scores := race(step.rounds, entrants)
		scores["a"] = score{scores["a"].time, servers["a"].peak()}
		versus(step.title, scores)
	}
}

// servePage serves a new workspace with a long task, each of whose checkpoints changes the same file.
// At the size 100, checkpoint 2 of the active task changes 10,000 files and 50,000 lines of one.
func (b *bench) servePage(name string, size, checkpoints int, linesOf stepLines) *pageServer {
	dir := filepath.Join(b.dir, name)
	check(os.RemoveAll(dir))
	s := &pageServer{cairn: b.freshCairn(dir, name+"-store")}
	check(os.WriteFile(filepath.Join(dir, "first"), nil, 0o644))
	s.save()
	fill(s.cairn, 1, checkpoints, linesOf)
	s.output("git", "--git-dir", s.inStore("shadow.git"), "pack-refs", "--all") // The background packer does this between real saves.
	var list struct{ Tasks []struct{ ID, Status string } }
	check(json.Unmarshal([]byte(s.run("task", "list", "--json")), &list))
	for _, task := range list.Tasks {
		if task.Status != "open" {
			s.long = task.ID
		}
	}
	s.lastOfLong = strings.TrimSpace(s.output("git", "--git-dir", s.inStore("shadow.git"), "rev-parse", fmt.Sprintf("refs/tasks/%s/%d", s.long, checkpoints-1)))
	s.run("task", "start", "Change much")
	for _, word := range []string{"old", "new"} {
		var long strings.Builder
		for i := range 500 * size {
			fmt.Fprintln(&long, word, "line", i)
		}
		check(os.WriteFile(filepath.Join(dir, "a-long-file"), []byte(long.String()), 0o644))
		for i := range 100 * size {
			folder := filepath.Join(dir, fmt.Sprint("folder", i/100))
			check(os.MkdirAll(folder, 0o755))
			check(os.WriteFile(filepath.Join(folder, fmt.Sprint("file", i)), fmt.Appendln(nil, word, i), 0o644))
		}
		s.save()
	}

	s.cmd = s.command(s.program, "ui", "--no-open")
	address := bufio.NewReader(must(s.cmd.StdoutPipe()))
	check(s.cmd.Start())
	s.origin, s.token, _ = strings.Cut(strings.TrimSpace(must(address.ReadString('\n'))), "?")
	return s
}

// ask makes a request as the page does, and returns the answer.
func (s *pageServer) ask(method, target, body string) []byte {
	var answer bytes.Buffer
	s.askInto(&answer, method, target, body)
	return answer.Bytes()
}

// askAtOnce makes several GET requests side by side.
func (s *pageServer) askAtOnce(targets ...string) {
	var all sync.WaitGroup
	for _, target := range targets {
		all.Go(func() { s.ask("GET", target, "") })
	}
	all.Wait()
}

func (s *pageServer) askInto(w io.Writer, method, target, body string) {
	route, query, _ := strings.Cut(target, "?")
	request := must(http.NewRequest(method, s.origin+"api/"+route+"?"+s.token+"&"+query, strings.NewReader(body)))
	request.Header.Set("Cairn-Reader", "page")
	response, err := (&http.Transport{DisableKeepAlives: true}).RoundTrip(request)
	check(err)
	defer func() { _ = response.Body.Close() }()
	insist(response.StatusCode == http.StatusOK, "%s %s: %s", method, target, response.Status)
	must(io.Copy(w, response.Body))
}

// peak returns the most memory that the server has had resident, in bytes.
func (s *pageServer) peak() int64 {
	_, rest, _ := strings.Cut(string(must(os.ReadFile(fmt.Sprintf("/proc/%d/status", s.cmd.Process.Pid)))), "VmHWM:")
	return must(strconv.ParseInt(strings.Fields(rest)[0], 10, 64)) << 10
}
