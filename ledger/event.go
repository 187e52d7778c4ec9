// Package ledger reads and writes the append-only log of a workspace's events.
//
// A ledger is a JSON Lines file. Each line is an [Event]: a fixed set of leading keys,
// then the keys of its [Body]. Readers ignore events and keys that they do not know, so an
// older version can read a newer ledger. The caller makes sure that only one process
// writes at a time.
package ledger

import (
	"crypto/rand"
	"encoding/hex"
	"time"
)

// TaskID names a task: "t-", the UTC time, and four hex digits.
type TaskID string

// NoTask is the task of a decision or question recorded outside any task.
const NoTask TaskID = "none"

// EpisodeID names an episode: "s-", the UTC time, and four hex digits.
// Another program's ledger may use any text.
type EpisodeID string

// CheckpointID is the full commit id of a checkpoint.
type CheckpointID string

// Name is the value of a line's "event" key.
type Name string

// Values of [Event.Head] and [Event.Branch] when the project has none.
const (
	NoHead   = "NONE"
	NoBranch = "DETACHED"
)

// Event is one line of a ledger.
type Event struct {
	Time time.Time
	// Head and Branch are those of the project's own repository.
	Head, Branch string
	// By names the program that wrote the line.
	By      string
	Episode EpisodeID
	Body    Body
}

// Body holds the keys particular to one kind of event. It is always a pointer
// to one of this package's structs.
type Body interface{ Event() Name }

// OfTask is embedded in every body that belongs to a task.
type OfTask struct {
	Task TaskID `json:"task_id"`
}

func (o *OfTask) task() TaskID { return o.Task }

// Task returns the task that the event belongs to. It returns [NoTask] for an event that
// happened outside any task, and "" for a kind of event that never belongs to one.
func (e Event) Task() TaskID {
	b, ok := e.Body.(interface{ task() TaskID })
	switch {
	case !ok:
		return ""
	case b.task() == "":
		return NoTask
	}
	return b.task()
}

// NewTaskID returns a fresh id for a task that starts at now.
func NewTaskID(now time.Time) TaskID { return TaskID(newID("t-", now)) }

// NewEpisodeID returns a fresh id for an episode that opens at now.
func NewEpisodeID(now time.Time) EpisodeID { return EpisodeID(newID("s-", now)) }

func newID(prefix string, now time.Time) string {
	var random [2]byte
	_, _ = rand.Read(random[:]) // documented never to fail
	return prefix + now.UTC().Format("20060102150405-") + hex.EncodeToString(random[:])
}
