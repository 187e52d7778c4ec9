package web

import (
	"io"
	"net/http"

	"cairn/internal/fault"
	"cairn/internal/history"
	"cairn/internal/knowledge"
	"cairn/internal/store"
	"cairn/internal/task"
	"cairn/ledger"
)

// The routes of this file answer with whole lists, for scripts. The page asks for pieces instead.

// summary is every task, with the settings.
type summary struct {
	Workspace string `json:"workspace"`
	// Task is the one that a command would show, or "" if there is none.
	Task  ledger.TaskID `json:"task"`
	Space store.Space   `json:"space"`
	task.List
	settings
}

func overview(c call, _ none) (out summary, err error) {
	out = summary{Workspace: c.Workspace().Root, Space: c.Space(), settings: c.settings()}
	if out.List, err = task.ListTasks(c.ctx, c.Store); err != nil {
		return out, err
	}
	if out.Task, err = task.ShownID(c.ctx, c.Store, ""); fault.CodeOf(err) == fault.NotFound {
		err = nil
	}
	return out, err
}

func writeLog(c call, h http.Header, w io.Writer) error {
	request := history.LogRequest{All: c.query.flag("all")}
	if c.query.err != nil {
		return c.query.err
	}
	h.Set("Content-Type", "application/json")
	return history.WriteLogJSON(c.ctx, c.Store, request, w)
}

func candidates(c call, _ none) (knowledge.Candidates, error) {
	return knowledge.ListCandidates(c.ctx, c.Store)
}
