package render

import (
	"errors"
	"fmt"

	"cairn/internal/checkpoint"
	"cairn/internal/english"
	"cairn/internal/history"
	"cairn/internal/outline"
	"cairn/internal/timeline"
	"cairn/ledger"
)

// Log shows a log like a chat history, one entry at a time.
type Log struct {
	Printer Printer
	// FilesPerStep is the most files to list for one step of a log of paths, or 0 for all.
	FilesPerStep int

	// day and task are those of the entry before.
	day  string
	task ledger.TaskID
	// Entries counts the entries so far.
	Entries int
}

// Head begins the log.
func (l *Log) Head(h history.Head) {
	p := l.Printer
	if !h.AllTasks {
		l.task = h.Task
		p.Linef("%s  %s", p.paint(bold, oneLine(h.Title, 200)), p.paint(faint, fmt.Sprintf("%s, %s", Escape(string(h.Task)), Escape(h.Status))))
	}
	if h.MoreIsMinimum {
		p.Linef("%s", p.paint(faint, "… older entries not shown"))
	} else if h.More > 0 {
		p.Linef("%s", p.paint(faint, "… "+english.Count(h.More, "older entry")+" not shown"))
	}
}

// Entry shows the next entry. It fails once nobody reads the output any more.
func (l *Log) Entry(e history.Entry) error {
	p := l.Printer
	newTask := e.Task != "" && e.Task != l.task
	if newTask {
		if l.task != "" {
			p.Linef("")
		}
		l.task = e.Task
		p.Linef("%s  %s", p.paint(bold, oneLine(e.TaskTitle, 200)), p.paint(faint, Escape(string(e.Task))))
	}
	if today := e.Time.Local().Format("Monday, 2 January 2006"); today != l.day {
		l.day = today
		p.Linef("\n%s", p.paint(faint, today))
	}
	if e.PreviousBranch != "" {
		p.Linef("%s%s", gutter, p.paint(cyan, fmt.Sprintf("⎇ now on %s, was on %s", branchName(e.Branch), branchName(e.PreviousBranch))))
	}
	l.Entries++
	if e.Files == nil {
		p.Entry(e.Entry)
	} else {
		p.stepOfPaths(e.Entry, outline.Origin{Prompt: e.Prompt, Command: e.Command}, checkpoint.Changes{Files: e.Files, Folders: e.Folders}, l.FilesPerStep)
	}
	if e.WritePatch == nil {
		return p.Err()
	}
	patch := p.Patch()
	return errors.Join(e.WritePatch(patch), patch.Close(), p.Flush())
}

// End closes the log, and says how many rewound entries it has passed over.
func (l *Log) End(hidden int) {
	if p := l.Printer; hidden > 0 {
		p.Linef("\n%s", p.paint(faint, english.Count(hidden, "rewound entry")+" hidden; 'cairn log --all' shows everything."))
	}
}

func branchName(branch string) string {
	if branch == ledger.NoBranch {
		return "no branch"
	}
	return "branch " + Escape(branch)
}

// stepOfPaths shows a checkpoint with what led to it, and with up to limit of the given changes.
func (p Printer) stepOfPaths(e timeline.Entry, origin outline.Origin, changes checkpoint.Changes, limit int) {
	p.entryText(e)
	p.origin(gutter+"  ", origin)
	p.indented(gutter).Changes(changes, limit)
}

// origin shows the prompt and the command that led to a step, each on one line.
func (p Printer) origin(indent string, o outline.Origin) {
	if o.Prompt != "" {
		p.Linef("%s%s %s", indent, p.paint(blue, "prompt:"), oneLine(o.Prompt, 200))
	}
	if o.Command != "" {
		p.Linef("%s%s %s", indent, p.paint(blue, "command:"), oneLine(o.Command, 200))
	}
}
