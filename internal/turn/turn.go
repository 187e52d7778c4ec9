// Package turn works out which changes an agent's tools made in one turn of a conversation.
//
// The hooks note what the workspace held before and after each call. A change in between is
// the agent's for certain only if the tool names the file. author.go judges all other cases.
package turn

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"cairn/internal/english"
	"cairn/internal/fault"
	"cairn/internal/scan"
	"cairn/internal/store"
	"cairn/internal/timeline"
	"cairn/ledger"
	"cairn/shadow"
)

// Work is what an agent did in a turn.
type Work struct {
	timeline.Turn
	// Parts are the changes to take out, oldest first. First and Last are the checkpoints before and after them all.
	Parts       []shadow.Part
	First, Last ledger.CheckpointID
	// Uncertain lists the files of Parts that someone else may have changed.
	Uncertain []string
	// Others are the files with changes from the turn's time that were not the agent's.
	// Doubtful are those where cairn cannot tell, and that are not in Parts.
	Others, Doubtful []shadow.Skipped
}

// Find returns the work of a turn, or of the last one if number is 0. paths, if there
// are any, limit it. A doubtful change to one of them counts as the agent's.
func Find(r *store.Reader, tl *timeline.Timeline, number int, paths []string) (Work, error) {
	if len(tl.Turns) == 0 {
		return Work{}, fault.NotFound.Errorf("task %s has no prompt, so it has no turn to revert; 'cairn task list' shows the agents' conversations, and --task picks one", tl.Task.ID)
	} else if number < 0 || number > len(tl.Turns) {
		return Work{}, fault.NotFound.Errorf("there is no turn %d, since the task has %s; 'cairn log' shows their numbers", number, english.Count(len(tl.Turns), "turn"))
	}
	turn := tl.Turns[cmp.Or(number, len(tl.Turns))-1]
	own, err := ownCalls(r.Ledger, tl, turn)
	if err != nil {
		return Work{}, err
	} else if len(own) == 0 {
		return Work{}, errNoChange(r.Ledger, tl, turn)
	}
	others, err := othersCalls(r, tl.Task, own)
	if err != nil {
		return Work{}, err
	}
	f := finder{Reader: r, timeline: tl, work: Work{Turn: turn}, chosen: scan.SetOf(paths), authors: map[string][]author{}}
	for _, s := range spansOf(append(own, others...), func(id ledger.CheckpointID) bool { _, ok := f.snapshot(id); return ok }) {
		if err := f.judge(s); err != nil {
			return Work{}, err
		}
	}
	if err := f.addChangesBetweenCalls(); err != nil {
		return Work{}, err
	}
	f.sumUp()
	switch w := f.work; {
	case len(w.Parts) > 0:
		return w, nil
	case len(w.Doubtful) > 0:
		first := w.Doubtful[0]
		return w, fault.Refused.Errorf("cairn cannot tell who changed the files of turn %d, such as %q (%s). Nothing was changed", turn.Number, first.Path, first.Reason)
	case len(paths) > 0:
		return w, fault.NotFound.Errorf("in turn %d no tool of the agent changed %s; 'cairn revert --turn %d --dry-run' lists what they did change", turn.Number, english.QuoteAll(paths), turn.Number)
	}
	return Work{}, errNoChange(r.Ledger, tl, turn)
}

// errNoChange refuses a turn without changes, and points to the nearest earlier one that has some.
func errNoChange(l *timeline.Ledger, tl *timeline.Timeline, turn timeline.Turn) error {
	advice := "'cairn log' shows the turns and their steps"
	for _, earlier := range slices.Backward(tl.Turns[:turn.Number-1]) {
		if calls, err := ownCalls(l, tl, earlier); err != nil {
			return err
		} else if len(calls) > 0 {
			advice = fmt.Sprintf("'cairn revert --turn %d' takes out the last turn before it in which one did", earlier.Number)
			break
		}
	}
	return fault.NotFound.Errorf("in turn %d no tool of the agent changed a file; %s", turn.Number, advice)
}

type finder struct {
	*store.Reader
	timeline *timeline.Timeline
	work     Work
	chosen   map[string]bool
	// authors has, for each changed file, who made each of its changes.
	authors map[string][]author
}

// snapshot returns the files of a checkpoint of any task. It reports false if they are gone.
func (f *finder) snapshot(id ledger.CheckpointID) (shadow.Snapshot, bool) {
	c := f.timeline.ByID[id]
	if c == nil && id != "" {
		c, _, _ = f.Ledger.FindByID(string(id), f.timeline) // One that cannot be found is gone.
	}
	if c == nil || c.Dropped != "" {
		return shadow.Snapshot{}, false
	}
	return store.SnapshotOf(c.Base()), true
}

// changed lists the chosen paths that differ between two snapshots. files has those that are more than the folder of another.
func (f *finder) changed(before, after shadow.Snapshot) (paths []string, files map[string]bool, err error) {
	d, err := f.Repo.Diff(f.Ctx, before, after, slices.Collect(maps.Keys(f.chosen)))
	if err != nil {
		return nil, nil, err
	}
	defer d.Close()
	files = map[string]bool{}
	for _, c := range d.PlainChanges() {
		files[c.Path] = true
	}
	return d.Paths(), files, nil
}

// judge finds the author of each change in a span, and adds the agent's changes to the work.
func (f *finder) judge(s span) error {
	before, hasBefore := f.snapshot(s.from.checkpoint)
	after, hasAfter := f.snapshot(s.to.checkpoint)
	if !hasBefore || !hasAfter {
		return fault.Refused.Errorf("some checkpoints of turn %d are gone, so it is no longer known what the agent changed; revert a range of steps instead, or restore files by path", f.work.Number)
	}
	paths, files, err := f.changed(before, after)
	if err != nil {
		return err
	}
	part := shadow.Part{Before: before, After: after}
	for _, path := range paths {
		by := authorOf(path, s.underway)
		if len(f.chosen) > 0 && (by == eitherConversation || by == perhapsAgent) {
			by = likelyAgent
		}
		if files[path] {
			f.authors[path] = append(f.authors[path], by)
		}
		if by == agent || by == likelyAgent {
			part.Paths = append(part.Paths, path)
		}
	}
	if len(part.Paths) > 0 {
		f.work.Parts = append(f.work.Parts, part)
		f.work.First, f.work.Last = cmp.Or(f.work.First, s.from.checkpoint), s.to.checkpoint
	}
	return nil
}

// addChangesBetweenCalls notes the files that changed in the turn while no tool ran. That
// may have been the user, or a command that the agent left running in the background.
func (f *finder) addChangesBetweenCalls() error {
	var first, last ledger.CheckpointID
	for _, c := range f.timeline.Checkpoints {
		if c.At < f.work.From && !c.Rewound {
			first = c.ID
		} else if c.At < f.work.To && !c.Rewound && (c.FollowsTool || c.EndsTurn) {
			last = c.ID
		}
	}
	before, hasBefore := f.snapshot(first)
	after, hasAfter := f.snapshot(last)
	if !hasBefore || !hasAfter {
		return nil
	}
	_, files, err := f.changed(before, after)
	for path := range files {
		if f.authors[path] == nil {
			f.authors[path] = []author{nobodyKnown}
		}
	}
	return err
}

// sumUp lists the files that people must be told about.
func (f *finder) sumUp() {
	w := &f.work
	for _, path := range slices.Sorted(maps.Keys(f.authors)) {
		by := func(a author) bool { return slices.Contains(f.authors[path], a) }
		doubt := func(why string) {
			advice := fmt.Sprintf("to take that change out too, run: cairn revert --turn %d -- %s", w.Number, f.PathsToType([]string{path}))
			w.Doubtful = append(w.Doubtful, shadow.Skipped{Path: path, Reason: why + "; " + advice})
		}
		if by(likelyAgent) {
			w.Uncertain = append(w.Uncertain, path)
		}
		switch {
		case by(eitherConversation):
			doubt("it changed while a tool of another conversation ran too")
		case by(perhapsAgent):
			doubt("it changed after a tool was interrupted or refused")
		case by(agent) || by(likelyAgent):
		case by(otherConversation):
			w.Others = append(w.Others, shadow.Skipped{Path: path, Reason: "another conversation changed it"})
		default:
			w.Others = append(w.Others, shadow.Skipped{Path: path, Reason: "changed during the turn, but by none of its tool calls"})
		}
	}
}
