package outline

import (
	"strings"

	"cairn/internal/timeline"
	"cairn/ledger"
)

// note is what an [Outline] keeps of one ledger line about a checkpoint. It has no text that
// could be long, so the notes of a whole ledger load in a few milliseconds.
type note struct {
	// Core is complete only in the note of a new checkpoint. The others use its task, its id, HappenedHere and HasMessage.
	// In them, GivenName is a checkpoint's name or the id of a rewind.
	*timeline.Core
	// at is where the line starts in the ledger, and time is its Unix time.
	at, time int64
	// dropped is set only in the note of dropped checkpoints. One line can name thousands.
	dropped *ledger.CheckpointsDropped
	kind    noteKind

	// Only the note of a new checkpoint has the remaining fields.

	// detour is set if it was taken while a bisect in place had put an old checkpoint into the workspace.
	detour bool
	// before is the checkpoint that the workspace was at before this one.
	before ledger.CheckpointID
	// prompt and command are where the lines that led to the step start, or 0 if there is none.
	prompt, command int64
}

type noteKind uint8

const (
	noteCheckpoint noteKind = iota
	noteMarked
	noteResaved
	noteDropped
	noteRewound
	noteUnwound
)

// notebook holds the notes of the ledger's first lines, and all that is needed to go on with the next line.
type notebook struct {
	notes []note
	// base is the checkpoint that the workspace was last saved as or restored to.
	base ledger.CheckpointID
	// bisecting is set while a bisect in place has not returned.
	bisecting bool
	tasks     map[ledger.TaskID]*taskState
	held      Held
}

// Held are timelines that are in memory anyway. An outline that shares their checkpoints takes half as much memory.
type Held map[ledger.TaskID]*timeline.Timeline

// keep returns an equal core that one of the timelines holds. Otherwise it returns a copy, which refers to
// no larger piece of memory such as a cache's text. before is the core of the note before it, or nil.
func (h Held) keep(c timeline.Core, before *timeline.Core) *timeline.Core {
	if tl := h[c.Task]; tl != nil {
		if same := tl.ByID[c.ID]; same != nil && *same.Core == c {
			return same.Core
		}
	}
	own := c
	own.Task, own.ID, own.Cause, own.Parent = clone(c.Task), clone(c.ID), clone(c.Cause), clone(c.Parent)
	own.Content, own.GivenName = clone(c.Content), clone(c.GivenName)
	own.ShareWith(before)
	return &own
}

func clone[T ~string](text T) T { return T(strings.Clone(string(text))) }

// taskState says what will have led to a task's next step.
type taskState struct {
	// byAgent is set if hooks write the task, so that its turns have known ends.
	byAgent bool
	// prompt is where the last prompt starts in the ledger, and replied says whether that was answered.
	prompt  int64
	replied bool
	// command is where the last command's line starts, until a checkpoint follows it. lastCommand stays set after that.
	command, lastCommand int64
	// settled counts the notes that are too old to belong to a command which is still running.
	settled int
}

func (n *notebook) stateOf(task ledger.TaskID) *taskState {
	if n.tasks[task] == nil {
		n.tasks[task] = &taskState{}
	}
	return n.tasks[task]
}

// add takes in the ledger's next line.
func (n *notebook) add(line ledger.Line) {
	task := line.Task()
	if task == "" || task == ledger.NoTask {
		return
	}
	state, here := n.stateOf(task), timeline.HappenedHere(line.Event)
	take := func(kind noteKind, id ledger.CheckpointID, name string) *note {
		core := &timeline.Core{OfTask: ledger.OfTask{Task: task}, ID: id, HappenedHere: here, GivenName: name}
		n.notes = append(n.notes, note{Core: core, kind: kind, at: line.Start, time: line.Time.Unix()})
		return &n.notes[len(n.notes)-1]
	}
	switch b := line.Body.(type) {
	case *ledger.TaskStarted:
		state.byAgent = b.Key != ""
	case *ledger.Checkpoint:
		n.describe(take(noteCheckpoint, b.ID, b.Name), b, state)
		n.moveBase(b.ID, here)
	case *ledger.CheckpointMarked:
		take(noteMarked, b.ID, b.Name)
		n.moveBase(b.ID, here)
	case *ledger.CheckpointResaved:
		take(noteResaved, b.ID, "").HasMessage = b.Message != ""
	case *ledger.CheckpointsDropped:
		take(noteDropped, "", "").dropped = b
	case *ledger.TaskRewound:
		take(noteRewound, b.Checkpoint, string(b.Rewind))
		state.prompt = 0
	case *ledger.TaskUnwound:
		take(noteUnwound, "", string(b.Rewind))
	case *ledger.RestoreFinished:
		// What a failed command did is in the safety checkpoint of its rollback.
		if last := len(n.notes) - 1; b.Action == ledger.ActionRollback && last >= 0 && n.notes[last].ID == b.Safety && n.notes[last].at > state.lastCommand {
			n.notes[last].command = state.lastCommand
		}
		n.moveBase(b.Base.ID, here)
		if here {
			n.bisecting = b.Underway
		}
		state.command, state.settled = 0, len(n.notes)
	case *ledger.MessageAdded:
		switch b.Role {
		case "user":
			state.prompt, state.replied = line.Start, false
		case "assistant":
			state.replied = true
		}
	case *ledger.CommandRan:
		n.creditCommand(b, line.Start, state)
	}
}

func (n *notebook) moveBase(id ledger.CheckpointID, happenedHere bool) {
	if happenedHere {
		n.base = id
	}
}

// describe fills in the note of a new checkpoint.
func (n *notebook) describe(to *note, c *ledger.Checkpoint, state *taskState) {
	var last *timeline.Core
	if count := len(n.notes); count > 1 {
		last = n.notes[count-2].Core
	}
	to.Core = n.held.keep(timeline.CoreOf(c, to.HappenedHere), last)
	to.before = to.Parent
	if to.HappenedHere {
		n.bisecting = n.bisecting && c.Cause != ledger.CauseSave // Whoever saves on purpose accepts the files as they are.
		to.detour = n.bisecting
	}
	// The parent of these two skips the work of other tasks, but the workspace went through that work.
	if to.HappenedHere && n.base != "" && (c.Cause == ledger.CauseInitial || c.Cause == ledger.CauseOutside) {
		to.before = n.base
	}
	if c.Cause == ledger.CauseHook && (c.Message == timeline.MessageBeforePrompt || c.Message == timeline.MessageResumed) {
		state.prompt = 0
	}
	switch c.Cause {
	case ledger.CauseInitial, ledger.CauseOutside, ledger.CauseRestore, ledger.CauseRevert:
		// No prompt wrote these steps.
	case ledger.CauseHook:
		to.prompt, state.byAgent = state.prompt, true
	default:
		if turnIsOver := state.byAgent && state.replied; !turnIsOver {
			to.prompt = state.prompt
		}
	}
	// If a command changed nothing, no checkpoint follows its line, and the next one may be that before another
	// command. In the lines of earlier versions, only the message tells the two apart.
	if c.AfterCommand || c.Cause == ledger.CauseRun && !strings.HasPrefix(c.Message, timeline.MessageBeforeRun) {
		to.command = state.command
	}
	state.command = 0
}

// creditCommand notes a command as the cause of the next checkpoint, and of those that were taken
// while it ran, as a watcher does. A checkpoint that an inner command has claimed stays with that one.
func (n *notebook) creditCommand(ran *ledger.CommandRan, at int64, state *taskState) {
	state.command, state.lastCommand = at, at
	since := n.notes[min(state.settled, len(n.notes)):]
	first := len(since)
	for first > 0 && (since[first-1].kind != noteCheckpoint || since[first-1].ID != ran.Before) {
		first--
	}
	if first == 0 && state.settled == 0 {
		return // The checkpoint before the command is not in the ledger.
	}
	for i := first; i < len(since); i++ {
		if c := &since[i]; c.kind == noteCheckpoint && c.Task == ran.Task && c.command == 0 {
			c.command = at
		}
	}
}
