package web

import (
	"fmt"
	"net/http"
	"os"
	"slices"
	"strings"

	"cairn/internal/fault"
	"cairn/internal/history"
	"cairn/internal/knowledge"
	"cairn/internal/store"
	"cairn/internal/task"
	"cairn/internal/watchstate"
	"cairn/internal/workspace"
	"cairn/ledger"
)

// beat is the answer to the page's polling.
type beat struct {
	// Stamp changes whenever something on the page may have changed, apart from the workspace's files.
	Stamp string `json:"stamp"`
	// Waiting is set while a request is held up because another cairn has the lock.
	Waiting bool `json:"waiting"`
}

// pulse looks only at sizes and times, and reads neither the ledger nor a record.
func (s *Server) pulse(w http.ResponseWriter, _ *http.Request) {
	var stamp strings.Builder
	packs := s.ws.Path("shadow.git", "objects", "pack") // The store's size can change without a line in the ledger.
	for _, path := range []string{
		s.ws.Ledger(), string(s.ws.Settings()), string(s.ws.Home.Settings()), packs, store.AutoGCFile(s.ws), store.OwnIncludes(s.ws), store.GlobalIncludes(s.ws.Home),
	} {
		stamp.WriteString(stampOf(path) + "/")
	}
	watcher := watchstate.Read(s.ws)
	fmt.Fprint(&stamp, knowledge.Stamp(s.ws), watcher.Running, watcher.Died, watcher.Failing)
	writeJSON(w, http.StatusOK, beat{stamp.String(), s.waiting.Load() > 0})
}

// stampOf returns a text that changes whenever a file does.
func stampOf(path string) string {
	info, err := os.Stat(path)
	if err != nil {
		return ""
	}
	return fmt.Sprintf("%x.%x", info.Size(), info.ModTime().UnixNano())
}

// state is what every view of the page may show. Its size does not grow with the history.
type state struct {
	Workspace string `json:"workspace"`
	// Task is the one that a command would show, or "" if there is none.
	Task ledger.TaskID `json:"task"`
	// Position is the checkpoint that the files were last saved as or restored to. It is nil if there is none.
	Position *history.Ref `json:"position"`
	// Undo is the operation that an undo would take back. It is nil if there is none.
	Undo    *undoable        `json:"undo"`
	Space   store.Space      `json:"space"`
	Watcher watchstate.State `json:"watcher"`
	settings
}

type undoable struct {
	Action ledger.Action       `json:"action"`
	Safety ledger.CheckpointID `json:"safety"`
	// At tells two operations apart that have the same safety checkpoint.
	At int64 `json:"at"`
}

func undoableOf(t *store.Reader) *undoable {
	if last := t.Ledger.Undo; last != nil {
		return &undoable{last.Action, last.Safety, t.Ledger.UndoAt}
	}
	return nil
}

type settings struct {
	Enabled bool              `json:"enabled"`
	Values  []workspace.Value `json:"settings"`
}

func (c call) settings() settings {
	config := c.Config()
	return settings{config.Enabled, config.Values}
}

func readState(c call, _ none) (state, error) {
	out := state{Workspace: c.Workspace().Root, Space: c.Space(), Watcher: watchstate.Read(c.Workspace()), settings: c.settings()}
	err := c.View(c.ctx, 0, func(t *store.Reader) error {
		out.Position, out.Undo = history.RefOf(t, t.Ledger.Base), undoableOf(t)
		shown, err := t.ShownTask()
		if fault.CodeOf(err) == fault.NotFound { // The task that --task named may have been deleted since.
			if tasks := t.Ledger.Tasks(); len(tasks) > 0 {
				out.Task = tasks[len(tasks)-1].ID
			}
			return nil
		} else if err == nil {
			out.Task = shown.ID
		}
		return err
	})
	return out, err
}

// someTasks are the first tasks that match, newest first.
type someTasks struct {
	Tasks []task.Task `json:"tasks"`
	// More counts the others that match.
	More int `json:"more"`
}

// findTasks lists the tasks that have the words of "q" in their title, id, state or agent.
func findTasks(c call, _ none) (someTasks, error) {
	words, limit := c.query.words(), c.query.count("limit", 50)
	if c.query.err != nil {
		return someTasks{}, c.query.err
	}
	all, err := task.ListTasks(c.ctx, c.Store)
	found := slices.DeleteFunc(all.Tasks, func(t task.Task) bool {
		about := []string{t.Title, string(t.ID), t.Status, t.Agent}
		if t.Active {
			about = append(about, "active")
		}
		return !words.AreIn(strings.Join(about, "\n"))
	})
	slices.Reverse(found)
	limit = min(limit, len(found))
	return someTasks{found[:limit], len(found) - limit}, err
}
