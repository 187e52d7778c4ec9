package timeline

import (
	"fmt"
	"time"

	"cairn/ledger"
)

// Kind is the kind of a timeline entry.
type Kind string

// The kinds of entry.
const (
	KindCheckpoint Kind = "checkpoint"
	KindSave       Kind = "save" // a save with a message, for which an existing checkpoint was reused
	KindMessage    Kind = "message"
	KindDecision   Kind = "decision"
	KindQuestion   Kind = "question"
	KindAnswer     Kind = "answer"
	KindCommand    Kind = "command"
	KindRestore    Kind = "restore"
	KindFinish     Kind = "finish"
)

// Entry is one item of a timeline. Which fields are set depends on its kind.
type Entry struct {
	Kind    Kind      `json:"kind"`
	Time    time.Time `json:"time"`
	Text    string    `json:"text"`
	Rewound bool      `json:"rewound,omitempty"`
	*CheckpointEntry
	Role ledger.Role `json:"role,omitempty"`
	// Turn is the number of the turn that a prompt to an agent begins.
	Turn int `json:"turn,omitempty"`
	// Why is the reason for a decision or an outcome.
	Why string `json:"why,omitempty"`
	// Question is the number of a question, and Asked the text that an answer is to.
	Question int    `json:"question,omitempty"`
	Asked    string `json:"asked,omitempty"`
	// Exit is a command's status.
	Exit   *int                `json:"exit,omitempty"`
	Action ledger.Action       `json:"action,omitempty"`
	Target ledger.CheckpointID `json:"target,omitempty"`
	// TargetNumber is the number of the checkpoint that a save reused.
	TargetNumber *int                 `json:"target_number,omitempty"`
	Outcome      ledger.Outcome       `json:"outcome,omitempty"`
	Verify       *ledger.Verification `json:"verify,omitempty"`
}

// CheckpointEntry has the fields of a checkpoint's entry.
type CheckpointEntry struct {
	ID      ledger.CheckpointID `json:"id"`
	Number  int                 `json:"number"`
	Branch  string              `json:"branch"`
	Head    string              `json:"head"`
	Cause   ledger.Cause        `json:"cause"`
	Initial bool                `json:"initial"`
	Safety  bool                `json:"safety"`
	Outside bool                `json:"outside"`
	// Current marks the checkpoint that the next step starts from.
	Current bool `json:"current"`
	// Name is the newest of Names.
	Name    string              `json:"name,omitempty"`
	Names   []string            `json:"names,omitempty"`
	Parent  ledger.CheckpointID `json:"parent,omitempty"`
	Changes ledger.Summary      `json:"changes"`
	// CountedFrom is set if Changes are since that checkpoint and not since Parent: across a gap, or in a log of all tasks.
	CountedFrom ledger.CheckpointID `json:"counted_from,omitempty"`
	// Thinned is set if Parent is gone, so that the step stands for several.
	Thinned bool `json:"thinned,omitempty"`
	// ParentElsewhere is set if Parent is not in the task's timeline, which therefore cannot tell whether it is gone.
	ParentElsewhere bool `json:"-"`
	// MayHideRenames is set if an earlier version counted the changes, and may have
	// taken a file that was moved and edited for one deleted and one added.
	MayHideRenames bool `json:"-"`
}

// PathsInSummary is the most paths that a step's summary names.
const PathsInSummary = 3

// WithMorePaths returns the summary with the count of the paths that it does not name.
func WithMorePaths(s ledger.Summary) ledger.Summary {
	s.MorePaths = max(s.Added+s.Modified+s.Deleted+s.Renamed+s.Folders-len(s.Paths), 0)
	return s
}

// HasEntry reports whether the log shows the line at a place. It shows a rewind itself only withRewinds.
func (tl *Timeline) HasEntry(place int, withRewinds bool) bool {
	switch b := tl.Lines[place].Gist.(type) {
	case *Core:
		return tl.retains(b.ID)
	case *ledger.CheckpointResaved:
		return tl.retains(b.ID) && b.Message != "" && int(tl.ByID[b.ID].textAt) != place
	case *ledger.RestoreFinished:
		// Of a bisect in place, the log shows only the return. An operation on only some paths shows as the checkpoint of its result.
		backAtTarget := b.Action == ledger.ActionUndo && b.Base.ID == b.Target
		return !b.Underway && (!IsPartial(b.Restore) || backAtTarget) && (b.Rewind == nil || withRewinds)
	case *ledger.MessageAdded, *ledger.DecisionRecorded, *ledger.QuestionOpened, *ledger.QuestionResolved, *ledger.CommandRan, *ledger.TaskFinished:
		return true
	}
	return false
}

func (tl *Timeline) retains(id ledger.CheckpointID) bool {
	c := tl.ByID[id]
	return c != nil && c.Dropped == ""
}

// CheckpointAt returns the checkpoint that the line at a place added, or nil if it is another kind of line.
func (tl *Timeline) CheckpointAt(place int) *Checkpoint {
	if core, ok := tl.Lines[place].Gist.(*Core); ok {
		return tl.ByID[core.ID]
	}
	return nil
}

// Entry returns the entry at a place for which [Timeline.HasEntry] is true. A message's entry
// lacks its text, since texts can be most of a ledger and not every caller needs them. See [Ledger.EntryWithText].
func (l *Ledger) Entry(tl *Timeline, place int) (Entry, error) {
	line := tl.Lines[place]
	e := Entry{Time: line.Time(), Rewound: tl.Rewound[place]}
	if m, ok := line.Gist.(*ledger.MessageAdded); ok {
		e.Kind, e.Role, e.Turn = KindMessage, m.Role, tl.turnBegunAt(place)
		return e, nil
	}
	whole, err := l.Whole(line)
	switch b := whole.Body.(type) {
	case *ledger.Checkpoint:
		return l.checkpointEntry(Details{b, whole}, tl.Task, tl.StandingOf(tl.ByID[b.ID]))
	case *ledger.CheckpointResaved:
		e.Kind, e.Text, e.Target, e.TargetNumber = KindSave, b.Message, b.ID, &tl.ByID[b.ID].Number
	case *ledger.DecisionRecorded:
		e.Kind, e.Text, e.Why = KindDecision, b.Decision, b.Why
	case *ledger.QuestionOpened:
		e.Kind, e.Text, e.Question = KindQuestion, b.Question, b.Number
	case *ledger.QuestionResolved:
		e.Kind, e.Text, e.Question, e.Asked = KindAnswer, b.Answer, b.Number, b.Question
	case *ledger.CommandRan:
		e.Kind, e.Text, e.Exit = KindCommand, b.Command, &b.Exit
	case *ledger.TaskFinished:
		e.Kind, e.Text, e.Outcome, e.Why, e.Verify = KindFinish, string(b.Outcome), b.Outcome, b.Reason, b.Verify
	case *ledger.RestoreFinished:
		e.Kind, e.Text, e.Action, e.Target = KindRestore, restoreText(b, tl.Task.ID), b.Action, b.Target
	}
	return e, err
}

// EntryWithText is like [Ledger.Entry], but a message has its text.
func (l *Ledger) EntryWithText(tl *Timeline, place int) (Entry, error) {
	e, err := l.Entry(tl, place)
	if err != nil || e.Kind != KindMessage {
		return e, err
	}
	m, err := l.MessageAt(tl, place)
	e.Text = m.Text
	return e, err
}

// Standing is what the other lines of a task add to a checkpoint's entry. It is small, and
// refers to no timeline, so it can be kept for every checkpoint after their timelines are gone.
type Standing struct {
	// names is nil if it has none.
	names *[]string
	// If a later save gave the checkpoint its message, messageAt is the offset of that save's line. Otherwise it is 0.
	messageAt                           int64
	rewound, parentKnown, parentDropped bool
}

// StandingOf returns the standing of one of the timeline's checkpoints.
func (tl *Timeline) StandingOf(c *Checkpoint) Standing {
	parent := tl.ByID[c.Parent]
	s := Standing{rewound: c.Rewound, parentKnown: parent != nil, parentDropped: parent != nil && parent.Dropped != ""}
	if len(c.Names) > 0 {
		s.names = new(c.Names)
	}
	if int(c.textAt) != c.At {
		s.messageAt = tl.Lines[c.textAt].Start
	}
	return s
}

// CheckpointEntryAt reads the entry of the checkpoint whose line starts at an offset.
func (l *Ledger) CheckpointEntryAt(offset int64, s Standing) (Entry, error) {
	line, err := l.lineAt(offset)
	whole, ok := line.Body.(*ledger.Checkpoint)
	if err != nil || !ok || l.Task(line.Task()) == nil {
		return Entry{}, l.errChanged()
	}
	return l.checkpointEntry(Details{whole, line.Event}, l.Task(line.Task()), s)
}

func (l *Ledger) checkpointEntry(c Details, task *Task, s Standing) (entry Entry, err error) {
	e := &CheckpointEntry{
		ID: c.ID, Number: c.Number, Branch: c.Line.Branch, Head: c.Line.Head, Cause: c.Cause,
		Initial: c.Cause == ledger.CauseInitial, Safety: c.Cause == ledger.CauseSafety, Outside: c.Cause == ledger.CauseOutside,
		Current: c.ID == task.Base.ID, Parent: c.Parent, Changes: WithMorePaths(c.Changes),
		MayHideRenames: c.TakenNano == 0 && c.Changes.Added > 0 && c.Changes.Deleted > 0,
	}
	// A later checkpoint has no parent if that was gone before it was taken.
	e.Thinned = s.parentDropped || c.Parent == "" && c.Number > 0 && c.Cause != ledger.CauseInitial
	e.ParentElsewhere = !s.parentKnown && c.Parent != ""
	if s.names != nil {
		e.Names = *s.names
		e.Name = e.Names[len(e.Names)-1]
	}
	entry = Entry{Kind: KindCheckpoint, Time: c.Line.Time, Text: c.Message, Rewound: s.rewound, CheckpointEntry: e}
	if s.messageAt != 0 {
		entry.Text, err = l.TextAt(s.messageAt)
	}
	return entry, err
}

func restoreText(b *ledger.RestoreFinished, task ledger.TaskID) string {
	verb := map[ledger.Action]string{
		ledger.ActionRewind: "Rewound to ", ledger.ActionRollback: "Rolled back to ", ledger.ActionUndo: "Undo: returned to ",
		ledger.ActionBisect: "Bisected in place, and returned to ",
	}[b.Action]
	if verb == "" {
		verb = "Restored "
	}
	if b.Base.Task == "" { // An import by an older cairn kept only the id of a checkpoint that did not travel with the task.
		return fmt.Sprintf("%scheckpoint %.9s, which was not exported with this task", verb, b.Target)
	}
	return verb + Label(b.Base, task)
}
