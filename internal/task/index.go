package task

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"slices"
	"time"

	"cairn/ledger"
)

// index is what the ledger's lines add up to. It lets a command start without
// reading them, and is always the result of applying each in order.
type index struct {
	// Active is the active task, and Last the one that was last at work.
	Active, Last ledger.TaskID
	// Episode is the open episode of the terminal's commands.
	Episode, LastEpisode ledger.EpisodeID
	// Base is the last save or restore in any task.
	Base ledger.Base
	// Undo is what an undo takes back. Interrupted is the same, if it never finished.
	Undo, Interrupted *ledger.Restore
	// UndoAt is where the lines of that operation start in the ledger. Those of the earliest
	// operation that an undo of several steps may go back to start at or after UndoFrom.
	UndoAt, UndoFrom int64
	// Deletions are the recent automatic checkpoints whose steps deleted files.
	Deletions []recentDeletion
	// Failures counts those of hooks and derivations since the last repair; Recent has the last few.
	Failures int
	Recent   []Failure

	records records
	// reopened lists the tasks whose outcome a rewind may have changed.
	reopened []ledger.TaskID
}

type recentDeletion struct {
	ID ledger.CheckpointID
	// Age counts the checkpoints that came after it.
	Age int
}

// maxDeletionAge is the number of checkpoints after which a deletion is taken to have been meant.
const maxDeletionAge = 10

// Failure is something that went wrong where nobody was looking.
type Failure struct {
	Time   time.Time `json:"time"`
	Source string    `json:"source"`
	Reason string    `json:"reason"`
}

type taskInfo struct {
	ID               ledger.TaskID
	Title            string
	Started, Updated time.Time
	Outcome          ledger.Outcome
	Conversation     ledger.Conversation
	Transcript       string
	// Episode is the last episode of the task's conversation.
	Episode                   ledger.EpisodeID
	Deleted, Imported         bool
	Next, Questions, Retained int
	Base                      ledger.Base
	// Talked is set if something was said since the last checkpoint. Said digests the last message since any rewind.
	Talked bool
	Said   string
	// Skipped digests the last note of skipped paths.
	Skipped string
	// LeftOut names the checkpoint whose left-out paths were last recorded, with their digest.
	LeftOut string
	// Latest is the checkpoint that "latest" names, or "" if a rewind has made that uncertain.
	// LatestSaid digests the last message that it was saved with.
	Latest     ledger.CheckpointID
	LatestSaid string
	Rewinds    bool
	Spans      spans
}

type episodeInfo struct {
	ID              ledger.EpisodeID
	Started, Closed time.Time
	Conversation    ledger.Conversation
	Events          int
	Spans           spans
}

func (e *episodeInfo) open() bool { return e != nil && e.Closed.IsZero() }

// spans are the parts of the ledger that hold a task's or an episode's lines, among others.
type spans [][2]int64

func (s spans) with(start, end int64) spans {
	const gap = 16 << 10 // cheaper to read than to list
	if n := len(s); n > 0 && start-s[n-1][1] <= gap {
		s[n-1][1] = max(s[n-1][1], end)
		return s
	}
	return append(s, [2]int64{start, end})
}

func (x *index) task(id ledger.TaskID) *taskInfo {
	return lookup[taskInfo](&x.records, "t", string(id))
}

func (x *index) episodeNamed(id ledger.EpisodeID) *episodeInfo {
	return lookup[episodeInfo](&x.records, "e", string(id))
}

// conversation returns the task of an agent's conversation, or nil.
func (x *index) conversation(c ledger.Conversation) *taskInfo {
	if id := lookup[ledger.TaskID](&x.records, "c", c.Agent+" "+c.Key); id != nil {
		if info := x.task(*id); info != nil && !info.Deleted {
			return info
		}
	}
	return nil
}

// allTasks returns the tasks that are not deleted, oldest first.
func (x *index) allTasks() []*taskInfo {
	return slices.DeleteFunc(x.everyTask(), func(info *taskInfo) bool { return info.Deleted })
}

func (x *index) everyTask() []*taskInfo {
	all := lookupAll[taskInfo](&x.records, "t")
	all = slices.DeleteFunc(all, func(info *taskInfo) bool { return info.ID == ledger.NoTask })
	slices.SortFunc(all, func(a, b *taskInfo) int { return cmp.Compare(a.Spans[0][0], b.Spans[0][0]) })
	return all
}

func (x *index) apply(line ledger.Line) {
	if line.Episode != "" {
		x.applyToEpisode(line)
	}
	if id := line.Task(); id != "" {
		info := x.task(id)
		if info == nil { // its first line was lost, if this is not it
			info = &taskInfo{ID: id, Title: "Recovered task", Started: line.Time}
			x.records.put("t", string(id), info)
		}
		info.Updated, info.Spans = line.Time, info.Spans.with(line.Start, line.End)
		x.applyToTask(info, line.Event)
	}
	switch b := line.Body.(type) {
	case *ledger.HookFailed:
		x.fail(Failure{line.Time, b.Provider + " " + b.ProviderEvent, b.Reason})
	case *ledger.KnowledgeFailed:
		x.fail(Failure{line.Time, "deriving " + string(b.Episode), b.Reason})
	case *ledger.KnowledgeDerived:
		before := len(x.Recent)
		x.Recent = slices.DeleteFunc(x.Recent, func(f Failure) bool { return f.Source == "deriving "+string(b.Episode) })
		x.Failures -= before - len(x.Recent)
	case *ledger.StoreRepaired:
		x.Failures, x.Recent = 0, nil
	case *ledger.RestoreStarted:
		if !b.Resumes {
			x.UndoAt = line.Start
		}
	case *ledger.Checkpoint:
		if line.Episode != "" {
			x.noteDeletions(b)
		}
	case *ledger.CheckpointResaved:
		x.Deletions = nil // Whoever saves on purpose accepts the files as they are.
	case *ledger.StorePurged:
		// Purged lines leave holes among the earlier operations, so no undo counts back past the last one.
		if x.Active, x.UndoFrom = b.Active, x.UndoAt; !b.Undo {
			x.Undo, x.Interrupted, x.UndoFrom = nil, nil, line.Start
		}
	}
}

func (x *index) noteDeletions(c *ledger.Checkpoint) {
	for i := range x.Deletions {
		x.Deletions[i].Age++
	}
	x.Deletions = slices.DeleteFunc(x.Deletions, func(d recentDeletion) bool { return d.Age > maxDeletionAge || c.Cause == ledger.CauseSave })
	if automatic := c.Cause == ledger.CauseWatch || c.Cause == ledger.CauseHook || c.Cause == ledger.CauseRun; automatic && c.Changes.Deleted > 0 {
		x.Deletions = append(x.Deletions, recentDeletion{ID: c.ID})
	}
}

func (x *index) fail(f Failure) {
	f.Reason = headline(f.Reason, 300)
	x.Failures, x.Recent = x.Failures+1, append(x.Recent[max(len(x.Recent)-4, 0):], f)
}

func (x *index) applyToEpisode(line ledger.Line) {
	info := x.episodeNamed(line.Episode)
	if info == nil {
		info = &episodeInfo{ID: line.Episode, Started: line.Time}
		x.records.put("e", string(info.ID), info)
		x.LastEpisode = info.ID
	}
	info.Events, info.Spans = info.Events+1, info.Spans.with(line.Start, line.End)
	switch b := line.Body.(type) {
	case *ledger.EpisodeStarted:
		info.Conversation = b.Conversation
		if task := x.conversation(b.Conversation); task != nil {
			task.Episode = info.ID
		}
		if b.Key == "" || x.Episode == "" {
			x.Episode = info.ID
		}
	case *ledger.EpisodeClosed:
		if info.Closed, x.LastEpisode = line.Time, info.ID; x.Episode == info.ID {
			x.Episode = ""
		}
	}
}

func (x *index) applyToTask(info *taskInfo, e ledger.Event) {
	// A line outside any episode was imported or recovered: it did not happen in this workspace.
	here := e.Episode != ""
	switch b := e.Body.(type) {
	case *ledger.TaskStarted:
		*info = taskInfo{ID: info.ID, Title: b.Title, Started: e.Time, Updated: e.Time, Conversation: b.Conversation, Imported: b.Imported, Spans: info.Spans}
		if b.Key != "" {
			info.Episode = e.Episode
			x.records.put("c", b.Agent+" "+b.Key, &info.ID)
		}
		if !b.Background {
			x.Active, x.Last = info.ID, info.ID
		}
	case *ledger.TaskSwitched:
		x.Active, x.Last, x.Episode = info.ID, info.ID, e.Episode
	case *ledger.TranscriptTied:
		info.Transcript = b.Path
	case *ledger.TaskFinished:
		info.Outcome = b.Outcome
		x.leave(info)
	case *ledger.TaskDeleted:
		info.Deleted = true
		x.leave(info)
	case *ledger.TaskPurged:
		info.Next, info.Questions = max(info.Next, b.NextCheckpoint), max(info.Questions, b.NextQuestion-1)
		info.Retained = b.Retained
	case *ledger.TaskRewound, *ledger.TaskUnwound:
		info.Rewinds, info.Talked, info.Said, x.reopened = true, true, "", append(x.reopened, info.ID)
		info.Latest = ""
	case *ledger.MessageAdded:
		info.Talked, info.Said = true, digestOf(b)
	case *ledger.QuestionOpened:
		info.Talked, info.Questions = true, max(info.Questions, b.Number)
	case *ledger.DecisionRecorded, *ledger.QuestionResolved, *ledger.CommandRan:
		info.Talked = true
	case *ledger.Checkpoint:
		info.Next, info.Retained, info.Talked = max(info.Next, b.Number+1), info.Retained+1, false
		x.moveBase(info, baseOf(b), here)
		if info.LeftOut = leftOutKey(b.ID, b.LeftOut); !incidental(b.Cause) {
			info.Latest, info.LatestSaid = b.ID, digestOfText(b.Message)
		}
	case *ledger.CheckpointResaved:
		info.Latest, info.LatestSaid = b.ID, digestOfText(b.Message)
	case *ledger.CheckpointMarked:
		if base := info.Base; base.ID == b.ID {
			base.Incidental = false
			x.moveBase(info, base, here)
		}
	case *ledger.CheckpointSkipped:
		if b.LeftOut != "" {
			info.LeftOut = leftOutKey(b.ID, b.LeftOut)
		} else {
			info.Skipped = skipDigest(b)
		}
	case *ledger.CheckpointsDropped:
		info.Retained -= len(b.IDs)
		x.forget(b.IDs)
	case *ledger.RestoreStarted:
		x.Undo, x.Interrupted = &b.Restore, &b.Restore
	case *ledger.RestoreFinished:
		if x.moveBase(info, b.Base, here); here {
			x.Undo, x.Interrupted = &b.Restore, nil
		}
	}
	if b, ok := e.Body.(*ledger.Checkpoint); ok && here && b.Cause == ledger.CauseSave {
		x.Interrupted = nil // whoever saves on purpose accepts the files as they are
	}
}

func skipDigest(s *ledger.CheckpointSkipped) string {
	return digestOfText(string(s.ID) + string(s.Paths))
}

func digestOf(m *ledger.MessageAdded) string {
	return digestOfText(string(m.Role) + "\x00" + m.Turn + "\x00" + m.Text)
}

func digestOfText(text string) string {
	sum := sha256.Sum256([]byte(text))
	return hex.EncodeToString(sum[:8])
}

func incidental(cause ledger.Cause) bool {
	return cause == ledger.CauseSafety || cause == ledger.CauseRestore
}

func baseOf(c *ledger.Checkpoint) ledger.Base {
	return ledger.Base{Task: c.Task, ID: c.ID, Number: c.Number, Content: c.Content, Incidental: incidental(c.Cause)}
}

func (x *index) moveBase(info *taskInfo, base ledger.Base, here bool) {
	if info.Base = base; here {
		x.Base = base
	}
}

func (x *index) leave(info *taskInfo) {
	if x.Active == info.ID {
		x.Active = ""
	}
}

// forget drops every reference to checkpoints that are gone.
func (x *index) forget(ids []ledger.CheckpointID) {
	bases := []*ledger.Base{&x.Base}
	for _, info := range x.everyTask() {
		bases = append(bases, &info.Base)
	}
	for _, base := range bases {
		if slices.Contains(ids, base.ID) {
			*base = ledger.Base{}
		}
	}
	if x.Undo != nil && slices.Contains(ids, x.Undo.Safety) {
		x.Undo, x.Interrupted = nil, nil
	}
}
