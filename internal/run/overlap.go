package run

import (
	"bytes"
	"crypto/rand"
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gofrs/flock"

	"cairn/internal/english"
	"cairn/internal/fault"
	"cairn/internal/store"
	"cairn/internal/timeline"
	"cairn/internal/usertext"
	"cairn/ledger"
)

// runsVariable is the environment variable that gives a command the ids of the runs
// that it is inside of, outermost first. By it a nested 'cairn run' knows its parents.
const runsVariable = "CAIRN_RUNS"

// runNote is a line of the file "notes" in a run's folder. The first line is about
// the run itself, and the others are about the runs that overlap it.
type runNote struct {
	ID string
	// Inside has the ids of the runs whose commands started this one.
	Inside  []string
	Command string
	Task    ledger.TaskID
	// Before is the checkpoint that the run would roll back to.
	Before ledger.CheckpointID
	// Earlier is set if the run began before the one whose file this is.
	Earlier bool
	// Harmless is set once the run has ended without leaving a change.
	Harmless bool
}

// liveRun is a run in progress. It has a folder in the store, whose lock shows
// that it is alive. Runs write to each other's files under the workspace's lock.
type liveRun struct {
	runNote
	dir   string
	alive *flock.Flock
}

func notesIn(dir string) []runNote {
	text, _ := os.ReadFile(filepath.Join(dir, "notes")) // a run that has just ended has none
	var notes []runNote
	for line := range bytes.Lines(text) {
		var n runNote
		if json.Unmarshal(line, &n) == nil {
			notes = append(notes, n)
		}
	}
	return notes
}

func (n runNote) appendTo(dir string) error {
	f, err := os.OpenFile(filepath.Join(dir, "notes"), os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o600)
	if errors.Is(err, os.ErrNotExist) {
		return nil // that run has just ended
	} else if err != nil {
		return err
	}
	return errors.Join(json.NewEncoder(f).Encode(n), f.Close())
}

// StartsOfLiveRuns returns the checkpoints that the runs in progress would roll back to.
func StartsOfLiveRuns(t *store.Tx) []ledger.CheckpointID {
	var starts []ledger.CheckpointID
	for _, note := range sweepRuns(t) {
		starts = append(starts, note.Before)
	}
	return starts
}

// sweepRuns clears away the folders of runs that were killed, and returns the runs that are still in progress.
func sweepRuns(t *store.Tx) []runNote {
	var live []runNote
	entries, _ := os.ReadDir(t.Workspace.Path("runs"))
	for _, e := range entries {
		dir := t.Workspace.Path("runs", e.Name())
		lock := flock.New(filepath.Join(dir, "alive"))
		if dead, err := lock.TryLock(); dead || err != nil {
			_ = lock.Unlock()
			_ = os.RemoveAll(dir)
		} else if notes := notesIn(dir); len(notes) > 0 {
			live = append(live, notes[0])
		}
	}
	return live
}

func enclosingIDs() []string { return strings.Fields(os.Getenv(runsVariable)) }

// enclosingRun returns the innermost run of this workspace that the process is inside of, or the zero note.
func enclosingRun(t *store.Tx) runNote {
	for _, id := range slices.Backward(enclosingIDs()) {
		if notes := notesIn(t.Workspace.Path("runs", filepath.Base(id))); len(notes) > 0 {
			return notes[0]
		}
	}
	return runNote{}
}

// announceRun makes a folder for a new run, and exchanges notes with each run in progress.
func announceRun(t *store.Tx, command string, task ledger.TaskID, before ledger.CheckpointID) (*liveRun, error) {
	others := sweepRuns(t)
	note := runNote{ID: rand.Text()[:12], Inside: enclosingIDs(), Command: usertext.Headline(command, 100), Task: task, Before: before}
	dir := t.Workspace.Path("runs", note.ID)
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return nil, err
	}
	run := &liveRun{runNote: note, dir: dir, alive: flock.New(filepath.Join(dir, "alive"))}
	err := errors.Join(run.alive.Lock(), note.appendTo(dir))
	for _, other := range others {
		if !slices.Contains(note.Inside, other.ID) { // a run inside another is part of it
			other.Earlier = true
			err = errors.Join(err, other.appendTo(dir), note.appendTo(t.Workspace.Path("runs", other.ID)))
		}
	}
	return run, err
}

// environment returns the variables to add to the command's environment. r may be nil.
func (r *liveRun) environment() []string {
	if r == nil {
		return nil
	}
	return []string{runsVariable + "=" + strings.Join(append(r.Inside, r.ID), " ")}
}

// refuseOverlap fails if a rollback could take away another run's work. cairn cannot know which
// process changed a file, so it refuses whenever an overlapping run may have changed one.
func (r *liveRun) refuseOverlap(before ledger.CheckpointID) error {
	notes := notesIn(r.dir)
	if len(notes) == 0 {
		return fault.Refused.Errorf("the rollback was refused, because the record of overlapping runs is gone; 'cairn restore %s' goes back anyway", timeline.ShortID(before))
	}
	var commands []string
	for _, n := range notes[1:] {
		harmless := slices.ContainsFunc(notes, func(m runNote) bool { return m.ID == n.ID && m.Harmless })
		// An earlier run that left no change may have had files in progress when this run's first
		// checkpoint was taken. A rollback to that checkpoint would bring those files back.
		if !harmless || n.Earlier && n.Before != before {
			commands = append(commands, n.Command)
		}
	}
	if len(commands) == 0 {
		return nil
	}
	return fault.Refused.Errorf("the rollback was refused, because another run overlapped this one (%s) and its work would go too. "+
		"The changes of both are kept; 'cairn restore %s -- PATH' takes back single paths", english.QuoteAll(commands[:min(len(commands), 3)]), timeline.ShortID(before))
}

// finish tells the overlapping runs whether this one left a change, and ends it.
func (r *liveRun) finish(changed bool) {
	if notes := notesIn(r.dir); !changed && len(notes) > 1 {
		for _, other := range notes[1:] {
			// If this fails, that run refuses a rollback that it could have made.
			_ = runNote{ID: r.ID, Harmless: true}.appendTo(filepath.Join(filepath.Dir(r.dir), other.ID))
		}
	}
	r.close()
}

// close removes the run's folder. It may be called more than once, and r may be nil.
func (r *liveRun) close() {
	if r != nil {
		_ = r.alive.Unlock()
		_ = os.RemoveAll(r.dir)
	}
}
