// Package history answers questions about what was recorded: the log, a checkpoint's files,
// where a file or a text last was, and which step wrote a line. No answer takes the workspace's lock.
//
// People think in files and times, not in tasks. So a question about a path, a time or
// a text covers every task of the workspace, unless someone has chosen one task.
package history

import (
	"cmp"
	"context"
	"io"
	"strings"
	"time"

	"cairn/internal/checkpoint"
	"cairn/internal/fault"
	"cairn/internal/outline"
	"cairn/internal/steps"
	"cairn/internal/store"
	"cairn/internal/timeline"
	"cairn/ledger"
	"cairn/shadow"
)

// LogRequest picks the entries of a log. The zero request gives the timeline of the shown task.
type LogRequest struct {
	// All includes the rewound entries, which are otherwise only counted.
	All bool
	// AllTasks covers every task even if nothing else in the request does.
	AllTasks bool
	// Limit, if set, is the number of entries to keep, counted from the newest.
	Limit *int
	// Since and Until, unless they are zero, are the first and the last time to keep.
	Since, Until time.Time
	// Grep keeps the entries that have this text, in any case, in a message, a prompt or a command.
	Grep string
	// Paths keep only the steps that changed them. They are relative to the workspace.
	Paths []string
	// CountLines fills in the counts of lines of [Entry.Files], for which git has to read those files.
	CountLines bool
	// Patches fills in [Entry.WritePatch].
	Patches bool
}

func (r LogRequest) validate(o store.Options) error {
	switch {
	case r.Limit != nil && *r.Limit < 0:
		return fault.Usage.Errorf("the number of entries cannot be %d; give one such as 10", *r.Limit)
	case !r.Until.IsZero() && r.Until.Before(r.Since):
		return fault.Usage.Errorf("--since (%s) is after --until (%s), so no entry could match; swap them", r.Since.Local().Format(time.DateTime), r.Until.Local().Format(time.DateTime))
	case r.AllTasks && o.Task != "":
		return fault.Usage.Errorf("--all-tasks cannot go with --task or CAIRN_TASK; leave out one or the other")
	}
	return nil
}

// isQuestion reports whether the request asks about a path, a time or a text, and not for one task's timeline.
func (r LogRequest) isQuestion() bool {
	return len(r.Paths) > 0 || !r.Since.IsZero() || !r.Until.IsZero() || r.Grep != ""
}

func (r LogRequest) keepsTime(t time.Time) bool {
	return !t.Before(r.Since) && (r.Until.IsZero() || !t.After(r.Until))
}

// keepsText reports whether any of an entry's texts has what the request looks for.
func (r LogRequest) keepsText(texts ...string) bool {
	wanted := strings.ToLower(r.Grep)
	for _, text := range texts {
		if wanted == "" || strings.Contains(strings.ToLower(text), wanted) {
			return true
		}
	}
	return false
}

// Head is what a log says before its entries.
type Head struct {
	// Task, Title and Status are those of the shown task, even if the entries come from all tasks.
	Task   ledger.TaskID `json:"task"`
	Title  string        `json:"title"`
	Status string        `json:"status"`
	// AllTasks is set if the log covers every task.
	AllTasks bool `json:"all_tasks,omitempty"`
	// More counts the older entries that the limit has cut off. MoreIsMinimum is set if still older tasks were not even read.
	More          int  `json:"more,omitempty"`
	MoreIsMinimum bool `json:"more_is_minimum,omitempty"`
}

// Entry is one item of a log.
type Entry struct {
	timeline.Entry
	// Task is set in a log of all tasks or of paths.
	Task      ledger.TaskID `json:"task,omitempty"`
	TaskTitle string        `json:"-"`
	// PreviousBranch is set on a checkpoint that was taken on another branch than the one before it in the log.
	PreviousBranch string `json:"previous_branch,omitempty"`

	// A log of paths has the step's changes to those paths, and what led to the step.
	Files   []checkpoint.File `json:"files,omitzero"`
	Folders []checkpoint.File `json:"folders,omitzero"`
	Prompt  string            `json:"prompt,omitempty"`
	Command string            `json:"command,omitempty"`

	// Patch is the step's patch. Only [ReadLog] and [WriteLogJSON] fill it in.
	Patch string `json:"patch,omitempty"`
	// WritePatch, if it is set, streams the step's patch. It can be called only while the entry is being delivered.
	WritePatch func(io.Writer) error `json:"-"`
}

// readPatch fills in Patch, if the entry has one.
func (e *Entry) readPatch() error {
	if e.WritePatch == nil {
		return nil
	}
	var patch strings.Builder
	err := e.WritePatch(&patch)
	e.Patch, e.WritePatch = patch.String(), nil
	return err
}

// Log is a whole log.
type Log struct {
	Head
	Entries []Entry `json:"entries"`
	// Hidden counts the rewound entries that are not among them.
	Hidden int `json:"hidden"`
}

// Receiver takes a log piece by piece: first its head, and then each entry, oldest first.
type Receiver struct {
	Head  func(Head)
	Entry func(Entry) error
}

// ReadLog returns a log whole.
func ReadLog(ctx context.Context, s *store.Store, r LogRequest) (log Log, err error) {
	log.Entries = []Entry{}
	log.Hidden, err = StreamLog(ctx, s, r, Receiver{
		Head: func(h Head) { log.Head = h },
		Entry: func(e Entry) error {
			err := e.readPatch()
			log.Entries = append(log.Entries, e)
			return err
		},
	})
	return log, err
}

// StreamLog delivers a log as it is read, and returns the number of rewound entries that it passed over.
func StreamLog(ctx context.Context, s *store.Store, r LogRequest, to Receiver) (hidden int, err error) {
	if err := r.validate(s.Options()); err != nil {
		return 0, err
	}
	var need store.Needs
	if len(r.Paths) > 0 || r.Patches {
		need = store.UseGit
	}
	err = s.View(ctx, need, func(t *store.Reader) error {
		shown, err := t.ShownTask()
		if err != nil {
			return err
		}
		l := &logger{Reader: t, request: r, to: to, head: Head{
			Task: shown.ID, Title: shown.Title, Status: cmp.Or(string(shown.Outcome), "open"),
			AllTasks: r.AllTasks || r.isQuestion() && t.Options.Task == "",
		}}
		if len(r.Paths) > 0 {
			err = l.logPaths()
		} else {
			err = l.logTimelines(shown)
		}
		hidden = l.hidden
		return err
	})
	return hidden, err
}

// logger delivers one log.
type logger struct {
	*store.Reader
	request LogRequest
	to      Receiver
	head    Head
	hidden  int
	// history is nil until it is needed.
	history *steps.History
	// branch is that of the last checkpoint that was delivered.
	branch string
}

// hides reports whether the log passes over an entry because it is rewound, and counts it if so.
func (l *logger) hides(rewound bool) bool {
	if rewound && !l.request.All {
		l.hidden++
	}
	return rewound && !l.request.All
}

// newest cuts a list to the request's limit, and delivers the head, which says how much was cut.
func newest[T any](l *logger, list []T) []T {
	if limit := l.request.Limit; limit != nil {
		l.head.More = max(len(list)-*limit, 0)
	}
	l.to.Head(l.head)
	return list[l.head.More:]
}

func (l *logger) loadHistory() (err error) {
	if l.history == nil {
		if _, err = l.Git(); err == nil {
			l.history, err = steps.Load(l.Reader)
		}
	}
	return err
}

func (l *logger) deliver(e Entry) error {
	if c := e.CheckpointEntry; c != nil {
		if c.Branch != l.branch {
			e.PreviousBranch = l.branch
		}
		l.branch = c.Branch
		if l.head.AllTasks && steps.SkipsOtherTasks(c) && l.loadHistory() == nil { // Without git, the task's own counts have to do.
			l.history.CountInWorkspace(c)
		}
	}
	return cmp.Or(context.Cause(l.Ctx), l.to.Entry(e))
}

// patchWriter returns a function that streams the patch between two checkpoints. from may be nil.
func (l *logger) patchWriter(from, to *outline.Step, paths []string) func(io.Writer) error {
	return func(w io.Writer) error {
		var start ledger.Base
		if from != nil {
			start = from.Base()
		}
		d, err := l.Repo.Diff(l.Ctx, store.SnapshotOf(start), store.SnapshotOf(to.Base()), paths)
		if err != nil {
			return err
		}
		defer d.Close()
		return d.Patch(l.Ctx, w, shadow.PatchOptions{})
	}
}
