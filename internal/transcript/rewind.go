package transcript

import (
	"bytes"
	"errors"
	"slices"

	"cairn/internal/agent"
	"cairn/internal/store"
	"cairn/internal/timeline"
	"cairn/ledger"
)

// Rewind cuts the task's transcript back to the rewind's checkpoint. If r.Undone is set, it puts
// the cut end back instead. Either direction can be repeated after a crash. A transcript that
// cannot be changed safely is left alone, with a warning.
func Rewind(t *store.Tx, r *ledger.Rewind) (Report, error) { return rewind(t, *r, nil) }

// Preview reports what [Rewind] would do for each of the rewinds in turn, and changes nothing.
func Preview(t *store.Tx, rewinds []ledger.Rewind) ([]Report, error) {
	var reports []Report
	pretended := map[string][]byte{}
	for _, r := range rewinds {
		report, err := rewind(t, r, pretended)
		if err != nil {
			return nil, err
		}
		reports = append(reports, report)
	}
	return reports, nil
}

// rewinder makes or undoes one rewind of one transcript.
type rewinder struct {
	ledger.Rewind
	t      *store.Tx
	tl     *timeline.Timeline
	agent  agent.Name
	format format
	path   string
	// pretended is nil unless this is a dry run. It has the transcripts as the earlier rewinds would leave them.
	pretended map[string][]byte
	report    Report
}

func rewind(t *store.Tx, r ledger.Rewind, pretended map[string][]byte) (Report, error) {
	task := t.Ledger.Task(r.Task)
	name := agent.Name(task.Conversation.Agent)
	tl, err := t.Ledger.Timeline(task)
	if err != nil {
		return Report{}, err
	}
	w := &rewinder{Rewind: r, t: t, tl: tl, agent: name, format: formatOf(name), pretended: pretended}
	if task.Transcript == "" {
		w.warnNoTranscript()
		return w.report, nil
	}
	w.path = w.choosePath()
	earlier, err := w.loadCut(r.ID, r.Checkpoint)
	switch {
	case err != nil:
	case earlier != nil:
		w.repeatOrUndo(earlier)
	case !r.Undone:
		err = w.cutFirst()
	}
	return w.report, err
}

// choosePath returns the task's newest transcript that holds a conversation. Gemini CLI names a
// file of its own when it resumes, which it never uses and mostly deletes, and a task may be tied to that.
func (w *rewinder) choosePath() string {
	for _, path := range slices.Backward(tiedBefore(w.tl, len(w.tl.Lines))) {
		if text, err := w.read(path); err == nil && !w.format.isUnused(text) {
			return path
		}
	}
	return w.tl.Task.Transcript
}

// tiedBefore lists the transcripts that were tied to the task before one of its lines, oldest first.
func tiedBefore(tl *timeline.Timeline, at int) (paths []string) {
	for _, line := range tl.Lines[:at] {
		if tied, ok := line.Gist.(*ledger.TranscriptTied); ok {
			paths = append(paths, tied.Path)
		}
	}
	return paths
}

func (w *rewinder) read(path string) ([]byte, error) {
	if text, found := w.pretended[path]; found {
		return text, nil
	}
	return read(path)
}

func (w *rewinder) loadCut(id ledger.RewindID, checkpoint ledger.CheckpointID) (*cut, error) {
	var mark *ledger.TranscriptMark
	if at := w.tl.ByID[checkpoint]; at != nil {
		details, err := w.t.Ledger.Details(at)
		if err != nil {
			return nil, err
		}
		mark = details.Transcript
	}
	return loadCut(cutFile(w.t.Workspace, w.Task, id), mark)
}

var (
	errNoMark    = errors.New("that checkpoint does not say how long it was")
	errRewritten = errors.New("it was rewritten since that checkpoint")
)

// cutFirst makes a rewind that has not cut anything yet.
func (w *rewinder) cutFirst() error {
	at := w.tl.ByID[w.Checkpoint]
	if at == nil {
		w.warnLeftAlone(errNoMark)
		return nil
	}
	details, err := w.t.Ledger.Details(at)
	if err != nil {
		return err
	} else if details.Transcript == nil {
		w.warnLeftAlone(errNoMark)
		return nil
	}
	text, err := w.read(w.path)
	if err != nil {
		w.warnLeftAlone(err)
		return nil
	}
	steps := stepsOf(w.format, text)
	marked, found := w.findMark(at, *details.Transcript, text, steps)
	if !found {
		w.warnLeftAlone(errRewritten)
		return nil
	}
	place, midTool := placeFor(steps, marked, at, details.Message, w.tl)
	cutAt, kept := withoutLaterCalls(text, steps, marked, place, at.Taken())
	head, end := text[:cutAt], text[cutAt:]
	c := &cut{Head: new(markAt(head)), Filler: append(kept, w.format.filler(text[:place], text[place:])...), end: end}
	if !w.dryRun() { // The end must be on disk in the store before it leaves the transcript.
		if err := c.save(w.t.Workspace, cutFile(w.t.Workspace, w.Task, w.ID)); err != nil {
			return err
		}
	}
	if w.change(edit{path: w.path, head: head, have: end, want: c.Filler, isStored: true}, noteCut) && midTool {
		w.warnMidTool(at)
	}
	return nil
}

// findMark returns how much of the text there was when a checkpoint was taken.
func (w *rewinder) findMark(at *timeline.Checkpoint, mark ledger.TranscriptMark, text []byte, steps []step) (place int, found bool) {
	if tied := tiedBefore(w.tl, at.At); w.agent == agent.Gemini && len(tied) > 0 && tied[len(tied)-1] != w.path {
		// The mark is that of the file that Gemini CLI never used.
		if place, found := placeByTime(steps, at.Taken()); found {
			return place, true
		}
	}
	if holds(text, mark) {
		return int(mark.Length), true
	}
	// An undo may have put an end back in front of the lines that the checkpoint saw.
	for _, line := range w.tl.Lines[:at.At] {
		if b, ok := line.Gist.(*ledger.TaskRewound); ok {
			if c, err := w.loadCut(b.Rewind, b.Checkpoint); err == nil && c != nil {
				if place, found := c.placeOf(mark, text); found {
					return place, true
				}
			}
		}
	}
	return 0, false
}

// repeatOrUndo exchanges a cut's end and its filler. Lines that were appended after either one stay.
func (w *rewinder) repeatOrUndo(c *cut) {
	text, err := w.read(w.path)
	switch {
	case c.Head == nil:
		err = errNoMark
	case err == nil && !holds(text, *c.Head):
		err = errRewritten
	}
	if err != nil {
		w.warnLeftAlone(err)
		return
	}
	head, rest := text[:c.Head.Length], text[c.Head.Length:]
	later, known := c.linesAfter(rest)
	e := edit{path: w.path, head: head, have: rest, isStored: len(later) == 0}
	switch {
	case w.Undone:
		e.want = slices.Concat(c.end, later)
		if w.change(e, noteBack) && !w.format.reaches(head, c.end, later) {
			w.warnOutOfReach()
		}
	case known:
		e.want = slices.Concat(c.Filler, later)
		w.change(e, noteCutAgain)
	default:
		w.warnLeftAlone(errors.New("it was rewritten"))
	}
}

// change makes an edit, or pretends to, and reports whether the transcript is as wanted afterwards.
// A failure is only a warning, because the files are already restored and the rewind must go on.
func (w *rewinder) change(e edit, n note) bool {
	if bytes.Equal(e.have, e.want) {
		return true
	}
	err := e.check()
	if err == nil && !w.dryRun() {
		err = e.apply()
	}
	if err != nil {
		w.warnLeftAlone(err)
		return false
	}
	if w.dryRun() {
		w.pretended[w.path] = slices.Concat(e.head, e.want)
	}
	w.tell(n)
	return true
}

func (w *rewinder) dryRun() bool { return w.pretended != nil }
