package restore

import (
	"crypto/rand"
	"fmt"
	"slices"
	"strings"

	"cairn/internal/fault"
	"cairn/internal/store"
	"cairn/internal/timeline"
	"cairn/internal/transcript"
	"cairn/internal/usertext"
	"cairn/ledger"
)

// prepareRewind turns a restore into a rewind, and returns the entries that will leave the timeline, with their number.
func prepareRewind(t *store.Tx, op *operation, r Request) (leaving []timeline.Entry, count int, err error) {
	target, tl := op.target, op.timeline
	if target.Rewound {
		return nil, 0, fault.Refused.Errorf("checkpoint %d is already rewound; restore its files without --rewind, or take the rewind back with 'cairn undo'", target.Number)
	}
	if err := checkInterrupted(t.Ledger.Interrupted, *op); err != nil {
		return nil, 0, err
	}
	if !r.CountOnly {
		leaving = make([]timeline.Entry, 0, len(tl.Lines)-target.At)
	}
	read := t.Ledger.EntryWithText
	if r.ShortTexts && !r.DryRun {
		read = t.Ledger.Entry
	}
	var last int64
	for i := target.At + 1; i < len(tl.Lines); i++ {
		if !tl.HasEntry(i, false) || tl.Rewound[i] {
			continue
		}
		count, last = count+1, tl.Lines[i].Start
		if r.CountOnly {
			continue
		}
		e, err := read(tl, i)
		if err != nil {
			return nil, 0, err
		}
		if r.ShortTexts && e.Kind == timeline.KindMessage {
			e.Text = shorten(e.Text)
		}
		leaving = append(leaving, e)
	}
	if r.Confirmed != nil && *r.Confirmed != count {
		return nil, 0, fault.Refused.Errorf("the timeline changed after the rewind was shown. Nothing was changed; ask for it again")
	}
	op.besides = fmt.Sprint(count, last)
	op.action, op.task = ledger.ActionRewind, tl.Task
	op.rewinds = []ledger.Rewind{{ID: ledger.RewindID("r-" + strings.ToLower(rand.Text()[:12])), Task: tl.Task.ID, Checkpoint: target.ID}}
	if last := t.Ledger.Interrupted; last != nil && last.Action == ledger.ActionRewind && last.Target == target.ID {
		op.rewinds = timeline.RewindsOf(*last) // The cut end of the transcript is kept under the interrupted rewind's id.
	}
	return leaving, count, nil
}

// shorten keeps more of a text's start than one line of a report can show.
func shorten(text string) string {
	const keep = 300
	if trimmed := strings.TrimSpace(text); len(trimmed) > keep {
		return usertext.Start(trimmed, keep) + "…"
	}
	return text
}

// checkInterrupted refuses a rewind that would hide an interrupted operation, or finish it in another way than it began.
func checkInterrupted(last *ledger.Restore, op operation) error {
	switch {
	case last == nil:
	case op.keepFiles && !last.KeepFiles:
		return fault.Refused.Errorf("%s. Do that before a rewind that keeps the files", timeline.InterruptedAdvice(last))
	case !op.keepFiles && last.KeepFiles && last.Action == ledger.ActionRewind && last.Target == op.target.ID:
		return fault.Refused.Errorf("a rewind to checkpoint %d that keeps the files was interrupted; add --keep-files to finish it, or take it back with 'cairn undo'", op.target.Number)
	}
	return nil
}

// finish makes an operation's rewinds, and appends its closing lines.
func finish(t *store.Tx, op operation, finished *ledger.RestoreFinished, out *Result) error {
	var lines []ledger.Body
	for _, rewind := range op.rewinds {
		report, err := transcript.Rewind(t, &rewind)
		if err != nil {
			return err
		}
		line, note := rewindLine(rewind, op.action)
		lines = append(lines, line)
		if rewind.Undone {
			finished.Base.Rewound = false
		}
		if note != "" {
			out.Notes = appendNew(out.Notes, note)
		}
		out.addReport(report)
	}
	if err := t.Append(append(lines, finished)...); err != nil || len(op.rewinds) == 0 {
		return err
	}
	// If the rewind took away the line that finished the task, the task is open again.
	// It becomes the active one unless another is.
	if task := t.Ledger.Task(op.rewinds[len(op.rewinds)-1].Task); t.Ledger.Active == "" && task.Outcome == "" {
		return t.Append(&ledger.TaskSwitched{OfTask: ledger.OfTask{Task: task.ID}})
	}
	return nil
}

// rewindLine returns the ledger line for a change to a timeline, and what to tell people about it.
func rewindLine(rewind ledger.Rewind, action ledger.Action) (line ledger.Body, note string) {
	of := ledger.OfTask{Task: rewind.Task}
	if rewind.Undone {
		return &ledger.TaskUnwound{OfTask: of, Rewind: rewind.ID}, "The rewound entries are back in the timeline."
	}
	if action == ledger.ActionUndo {
		note = "The timeline is rewound again."
	}
	return &ledger.TaskRewound{OfTask: of, Rewind: rewind.ID, Checkpoint: rewind.Checkpoint}, note
}

// previewRewinds says what a dry run's rewinds would mean for the timeline and the conversation.
func previewRewinds(t *store.Tx, op operation, out *Result) error {
	for _, rewind := range op.rewinds {
		if rewind.Undone {
			out.Notes = appendNew(out.Notes, "The rewound entries would come back into the timeline.")
		} else if op.action == ledger.ActionUndo {
			out.Notes = appendNew(out.Notes, "The timeline would be rewound again.")
		}
	}
	reports, err := transcript.Preview(t, op.rewinds)
	for _, report := range reports {
		out.addReport(report)
	}
	return err
}

func (r *Result) addReport(report transcript.Report) {
	r.Notes, r.Warnings = appendNew(r.Notes, report.Notes...), appendNew(r.Warnings, report.Warnings...)
}

// appendNew appends the texts that the list lacks, so that an undo of several steps says each thing once.
func appendNew(list []string, texts ...string) []string {
	for _, text := range texts {
		if !slices.Contains(list, text) {
			list = append(list, text)
		}
	}
	return list
}
