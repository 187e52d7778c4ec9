package timeline

import (
	"fmt"
	"time"

	"cairn/ledger"
)

// Line is what a timeline keeps of one line of the ledger. It is small, so that a long task fits into
// memory. [Ledger.Whole] gives the rest.
type Line struct {
	// Start and End are its offsets in the ledger.
	Start, End int64
	// Gist is the line's body without the parts that make a ledger large. For a checkpoint, it is a [*Core].
	// For a message, a decision, a question, an answer, a command, a tool's call and the start of a restore,
	// it is a body of that type which has only the task, and a message's role. Any other body is complete,
	// except that a placeholder stands for the message of a [ledger.CheckpointResaved].
	Gist ledger.Body

	unixMicro int64
	// decoded saves reading the line a second time. It is nil for a message, and in a timeline that is kept between operations.
	decoded *ledger.Event
}

// LineFromGist returns a line of which only the gist is known. [Ledger.Whole] fails for it.
func LineFromGist(start int64, written time.Time, gist ledger.Body) Line {
	return Line{Start: start, End: start, Gist: gist, unixMicro: written.UnixMicro()}
}

// Time returns when the line was written.
func (l Line) Time() time.Time { return time.UnixMicro(l.unixMicro).UTC() }

// Core is the part of a checkpoint's line that has no text which could be long. [Ledger.Details] reads the rest.
type Core struct {
	ledger.OfTask
	ID      ledger.CheckpointID
	Number  int
	Cause   ledger.Cause
	Content string
	Parent  ledger.CheckpointID
	// FollowsTool is set if an agent's hook took it when a tool had finished, and EndsTurn if its message says that a turn ended.
	FollowsTool, EndsTurn bool
	// HappenedHere is set if its line was written in this workspace, and did not come from an import or a repair.
	HappenedHere bool
	HasMessage   bool
	// GivenName is the name that it was taken with, which another checkpoint may have by now.
	GivenName string
	// TakenNano is 0 in the lines of earlier versions. See [Checkpoint.Taken].
	TakenNano int64
}

// CoreOf returns the core of a checkpoint's line.
func CoreOf(c *ledger.Checkpoint, happenedHere bool) Core {
	return Core{
		OfTask: c.OfTask, ID: c.ID, Number: c.Number, Cause: c.Cause, Content: c.Content, Parent: c.Parent,
		FollowsTool: followsTool(c), EndsTurn: c.Message == MessageTurnEnd, HappenedHere: happenedHere,
		HasMessage: c.Message != "", GivenName: c.Name, TakenNano: c.TakenNano,
	}
}

// Event makes a Core a [ledger.Body].
func (*Core) Event() ledger.Name { return new(ledger.Checkpoint).Event() }

// Base returns the checkpoint as its own line describes it, without what later lines say.
func (c *Core) Base() ledger.Base {
	return BaseOf(&ledger.Checkpoint{OfTask: c.OfTask, ID: c.ID, Number: c.Number, Cause: c.Cause, Content: c.Content})
}

// AnyMessage is the placeholder for a message that a gist leaves out.
const AnyMessage = "…"

// Shortener makes a [Line] of each of one task's lines. What they have in common, it keeps only once. The zero value is ready.
type Shortener struct {
	// last is the last checkpoint that it has seen.
	last  *Core
	gists map[gistKey]ledger.Body
}

type gistKey struct {
	event ledger.Name
	role  ledger.Role
}

// Shorten returns what a timeline keeps of the task's next line.
func (s *Shortener) Shorten(line ledger.Line) Line {
	return Line{Start: line.Start, End: line.End, Gist: s.gistOf(line.Event), unixMicro: line.Time.UnixMicro()}
}

// shortenWithEvent is [Shortener.Shorten] for a timeline that serves only one operation, and so can afford
// to keep the decoded event. A message's event lacks its text, so keeping that would gain nothing.
func (s *Shortener) shortenWithEvent(line ledger.Line) Line {
	short := s.Shorten(line)
	if _, isMessage := line.Body.(*ledger.MessageAdded); !isMessage {
		short.decoded = new(line.Event)
	}
	return short
}

func (s *Shortener) gistOf(e ledger.Event) ledger.Body {
	of := ledger.OfTask{Task: e.Task()}
	switch b := e.Body.(type) {
	case *ledger.Checkpoint:
		core := CoreOf(b, HappenedHere(e))
		core.ShareWith(s.last)
		s.last = &core
		return s.last
	case *ledger.CheckpointResaved:
		if b.Message != "" {
			return &ledger.CheckpointResaved{OfTask: of, ID: b.ID, Message: AnyMessage}
		}
	case *ledger.MessageAdded:
		return s.shared(&ledger.MessageAdded{OfTask: of, Role: b.Role}, b.Role)
	case *ledger.DecisionRecorded:
		return s.shared(&ledger.DecisionRecorded{OfTask: of}, "")
	case *ledger.QuestionOpened:
		return s.shared(&ledger.QuestionOpened{OfTask: of}, "")
	case *ledger.QuestionResolved:
		return s.shared(&ledger.QuestionResolved{OfTask: of}, "")
	case *ledger.CommandRan:
		return s.shared(&ledger.CommandRan{OfTask: of}, "")
	case *ledger.ToolUsed:
		return s.shared(&ledger.ToolUsed{OfTask: of}, "")
	case *ledger.RestoreStarted:
		return s.shared(&ledger.RestoreStarted{Restore: ledger.Restore{OfTask: of}}, "")
	}
	return e.Body
}

// shared returns the first gist of the same kind that it was given.
func (s *Shortener) shared(gist ledger.Body, role ledger.Role) ledger.Body {
	key := gistKey{gist.Event(), role}
	if s.gists == nil {
		s.gists = map[gistKey]ledger.Body{}
	}
	if s.gists[key] == nil {
		s.gists[key] = gist
	}
	return s.gists[key]
}

// ShareWith saves memory by reusing the previous checkpoint's strings wherever they equal this one's. before may be nil.
func (c *Core) ShareWith(before *Core) {
	if before != nil {
		share(&c.Task, before.Task)
		share(&c.Cause, before.Cause)
		share(&c.Parent, before.ID)
	}
}

func share[T ~string](text *T, held T) {
	if *text == held {
		*text = held
	}
}

// Whole returns the event of a timeline's line, with all of its texts.
func (l *Ledger) Whole(line Line) (ledger.Event, error) { return l.eventOf(line, ledger.Decode) }

// Skimmed is like [Ledger.Whole], but leaves the text of a message empty, which is quicker.
func (l *Ledger) Skimmed(line Line) (ledger.Event, error) { return l.eventOf(line, ledger.Skim) }

// eventOf decodes a line from the file, unless it is decoded already. It fails if the file
// now has another kind of line there, or that of another checkpoint.
func (l *Ledger) eventOf(line Line, decode func([]byte) (ledger.Line, error)) (ledger.Event, error) {
	if line.decoded != nil {
		return *line.decoded, nil
	}
	raw := make([]byte, line.End-line.Start)
	if _, err := l.file.ReadAt(raw, line.Start); err != nil {
		return ledger.Event{}, fmt.Errorf("cannot read the ledger: %w", err)
	}
	read, err := decode(raw)
	if err != nil || read.Body.Event() != line.Gist.Event() {
		return ledger.Event{}, l.errChanged()
	}
	if core, ok := line.Gist.(*Core); ok {
		if c, ok := read.Body.(*ledger.Checkpoint); !ok || c.ID != core.ID {
			return ledger.Event{}, l.errChanged()
		}
	}
	return read.Event, nil
}

// Details are all that a checkpoint's line says.
type Details struct {
	*ledger.Checkpoint
	// Line is the event whose body that is.
	Line ledger.Event
}

// Details returns the line that added a checkpoint.
func (l *Ledger) Details(c *Checkpoint) (Details, error) {
	e, err := l.Whole(*c.line)
	whole, _ := e.Body.(*ledger.Checkpoint)
	return Details{whole, e}, err
}

// MessageAt reads the message at a place in a timeline, with its text. It is empty if that line is no message.
func (l *Ledger) MessageAt(tl *Timeline, place int) (*ledger.MessageAdded, error) {
	e, err := l.Whole(tl.Lines[place])
	if m, ok := e.Body.(*ledger.MessageAdded); ok {
		return m, err
	}
	return &ledger.MessageAdded{}, err
}
