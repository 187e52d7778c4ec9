package timeline

import (
	"crypto/sha256"
	"encoding/hex"
	"slices"

	"cairn/internal/rows"
	"cairn/internal/usertext"
	"cairn/ledger"
)

// apply adds one line to the index.
func (x *Index) apply(line ledger.Line) {
	x.End = line.End
	if line.Episode != "" {
		x.applyToEpisode(line)
	}
	if id := line.Task(); id != "" {
		task := x.Task(id)
		if task == nil { // Unless this line starts the task, the line that did has been lost.
			task = &Task{ID: id, Title: "Recovered task", Started: line.Time}
			rows.Put(&x.rows, taskRow, string(id), task)
		}
		task.Spans = task.Spans.with(line.Start, line.End)
		if line.Time.After(task.Updated) { // A recovered line, or a clock that was set back, gives an earlier time.
			task.Updated = line.Time
		}
		x.applyToTask(task, line.Event)
		x.applyToCheckpoints(task, line)
	}
	x.applyToStore(line)
}

func (x *Index) applyToEpisode(line ledger.Line) {
	episode := x.EpisodeByID(line.Episode)
	if episode == nil {
		episode = &Episode{ID: line.Episode, Started: line.Time}
		rows.Put(&x.rows, episodeRow, string(episode.ID), episode)
		x.LastEpisode = episode.ID
	}
	episode.Events, episode.Spans = episode.Events+1, episode.Spans.with(line.Start, line.End)
	switch b := line.Body.(type) {
	case *ledger.EpisodeStarted:
		episode.Conversation = b.Conversation
		if task := x.TaskOf(b.Conversation); task != nil {
			task.Episode = episode.ID
		}
		// An agent's episode does not displace one that is already open.
		if byAgent := b.Key != ""; !byAgent || x.Episode == "" {
			x.Episode = episode.ID
		}
	case *ledger.EpisodeClosed:
		episode.Closed, x.LastEpisode = line.Time, episode.ID
		if x.Episode == episode.ID {
			x.Episode = ""
		}
	}
}

// applyToTask handles the lines that start, switch, finish, rewind or delete a task, and those of its conversation.
func (x *Index) applyToTask(task *Task, e ledger.Event) {
	switch b := e.Body.(type) {
	case *ledger.TaskStarted:
		*task = Task{ID: task.ID, Title: b.Title, Started: e.Time, Updated: e.Time, Conversation: b.Conversation, Imported: b.Imported, Spans: task.Spans}
		if b.Key != "" {
			task.Episode = e.Episode
			rows.Put(&x.rows, conversationRow, b.Agent+" "+b.Key, &task.ID)
		}
		if !b.Background {
			x.Active, x.Last = task.ID, task.ID
		}
	case *ledger.TaskTitled:
		task.Title = b.Title
	case *ledger.TaskSwitched:
		x.Active, x.Last, x.Episode = task.ID, task.ID, e.Episode
	case *ledger.TranscriptTied:
		task.Transcript = b.Path
	case *ledger.TaskFinished:
		task.Outcome = b.Outcome
		x.deactivate(task)
	case *ledger.TaskDeleted:
		task.Deleted = true
		x.deactivate(task)
	case *ledger.TaskPurged:
		task.NextCheckpoint, task.LastQuestion = max(task.NextCheckpoint, b.NextCheckpoint), max(task.LastQuestion, b.NextQuestion-1)
		task.Retained = b.Retained
	case *ledger.TaskRewound, *ledger.TaskUnwound:
		task.EverRewound, task.EntriesSinceCheckpoint = true, true
		task.LastMessage, task.Latest = "", ""
		x.rewoundTasks = append(x.rewoundTasks, task.ID)
	case *ledger.MessageAdded:
		task.EntriesSinceCheckpoint, task.LastMessage = true, MessageDigest(b)
		if b.Role == "user" {
			task.LastPrompt, task.PromptEpisode = task.LastMessage, e.Episode
		}
	case *ledger.QuestionOpened:
		task.EntriesSinceCheckpoint, task.LastQuestion = true, max(task.LastQuestion, b.Number)
	case *ledger.DecisionRecorded, *ledger.QuestionResolved, *ledger.CommandRan:
		task.EntriesSinceCheckpoint = true
	}
}

// applyToCheckpoints handles the lines of saves and restores.
func (x *Index) applyToCheckpoints(task *Task, line ledger.Line) {
	here := HappenedHere(line.Event)
	switch b := line.Body.(type) {
	case *ledger.Checkpoint:
		task.NextCheckpoint, task.Retained = max(task.NextCheckpoint, b.Number+1), task.Retained+1
		task.EntriesSinceCheckpoint, task.LastLeftOut = false, LeftOutKey(b.ID, b.LeftOut)
		x.moveBase(task, BaseOf(b), here)
		if !Incidental(b.Cause) {
			task.Latest, task.LatestMessage = b.ID, TextDigest(b.Message)
		}
		if here {
			x.trackDeletions(b)
		}
		if here && b.Cause == ledger.CauseSave {
			x.Interrupted = nil // Whoever saves on purpose accepts the files as they are.
		}
	case *ledger.CheckpointResaved:
		task.Latest, task.LatestMessage = b.ID, TextDigest(b.Message)
		if here {
			x.Deletions = nil
		}
	case *ledger.CheckpointMarked:
		if base := task.Base; base.ID == b.ID {
			base.Incidental = false
			x.moveBase(task, base, here)
		}
	case *ledger.CheckpointSkipped:
		if b.LeftOut != "" {
			task.LastLeftOut = LeftOutKey(b.ID, b.LeftOut)
		} else {
			task.LastSkipped = SkippedDigest(b)
		}
	case *ledger.CheckpointsDropped:
		task.Retained -= len(b.IDs)
		x.forget(b.IDs)
	case *ledger.RestoreStarted:
		x.Undo, x.Interrupted = &b.Restore, &b.Restore
		if !b.Resumes {
			x.UndoAt = line.Start
		}
	case *ledger.RestoreFinished:
		x.moveBase(task, b.Base, here)
		if here {
			x.Undo, x.Interrupted = &b.Restore, nil
			if b.Underway {
				x.Interrupted = x.Undo
			}
		}
	}
}

// applyToStore handles the lines of failures, repairs and purges.
func (x *Index) applyToStore(line ledger.Line) {
	switch b := line.Body.(type) {
	case *ledger.HookFailed:
		x.addFailure(Failure{line.Time, b.Provider + " " + b.ProviderEvent, b.Reason})
	case *ledger.KnowledgeFailed:
		x.addFailure(Failure{line.Time, "deriving " + string(b.Episode), b.Reason})
	case *ledger.KnowledgeDerived:
		before := len(x.Recent)
		x.Recent = slices.DeleteFunc(x.Recent, func(f Failure) bool { return f.Source == "deriving "+string(b.Episode) })
		x.Failures -= before - len(x.Recent)
	case *ledger.StoreRepaired:
		x.Failures, x.Recent = 0, nil
	case *ledger.StorePurged:
		// A purge may have removed earlier operations, so an undo of several steps could
		// miscount. From here on, it can go back only as far as the latest operation.
		x.Active, x.UndoFrom = b.Active, x.UndoAt
		if !b.Undo {
			x.Undo, x.Interrupted, x.UndoFrom = nil, nil, line.Start
		}
	}
}

// maxDeletionAge is the number of checkpoints after which a deletion is taken to have been meant.
const maxDeletionAge = 10

// trackDeletions keeps the list of recent automatic checkpoints that deleted files.
// A save on purpose empties it, because whoever saves accepts the files as they are.
func (x *Index) trackDeletions(c *ledger.Checkpoint) {
	for i := range x.Deletions {
		x.Deletions[i].Age++
	}
	x.Deletions = slices.DeleteFunc(x.Deletions, func(d Deletion) bool { return d.Age > maxDeletionAge || c.Cause == ledger.CauseSave })
	if IsAutomatic(c.Cause) && c.Changes.Deleted > 0 {
		x.Deletions = append(x.Deletions, Deletion{ID: c.ID})
	}
}

func (x *Index) addFailure(f Failure) {
	const maxRecent = 5
	f.Reason = usertext.Headline(f.Reason, 300)
	x.Failures++
	x.Recent = append(x.Recent, f)
	x.Recent = x.Recent[max(len(x.Recent)-maxRecent, 0):]
}

// moveBase sets where a task's next step starts. It moves the workspace's base too, unless
// the line was imported or recovered: such a line says nothing about the files that are here.
func (x *Index) moveBase(task *Task, base ledger.Base, happenedHere bool) {
	task.Base = base
	if happenedHere {
		x.Base = base
	}
}

func (x *Index) deactivate(task *Task) {
	if x.Active == task.ID {
		x.Active = ""
	}
}

// forget drops every reference to checkpoints that are gone.
func (x *Index) forget(ids []ledger.CheckpointID) {
	bases := []*ledger.Base{&x.Base}
	for _, task := range rows.All[Task](&x.rows, taskRow) {
		bases = append(bases, &task.Base)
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

// Incidental reports whether checkpoints of this cause are a by-product of a restore. "latest" passes over them.
func Incidental(cause ledger.Cause) bool {
	return cause == ledger.CauseSafety || cause == ledger.CauseRestore
}

// IsAutomatic reports whether checkpoints of this cause are taken by the watcher, a hook or 'cairn run'.
func IsAutomatic(cause ledger.Cause) bool {
	return cause == ledger.CauseWatch || cause == ledger.CauseHook || cause == ledger.CauseRun
}

// IsBisecting reports whether a bisect in place has left and not returned.
func (x *Index) IsBisecting() bool {
	return x.Interrupted != nil && x.Interrupted.Action == ledger.ActionBisect
}

// BaseOf returns a new checkpoint as something that a next step can start from.
func BaseOf(c *ledger.Checkpoint) ledger.Base {
	return ledger.Base{Task: c.Task, ID: c.ID, Number: c.Number, Content: c.Content, Incidental: Incidental(c.Cause)}
}

// TextDigest returns a short hash of a text, by which the index recognises the same text again.
func TextDigest(text string) string {
	sum := sha256.Sum256([]byte(text))
	return hex.EncodeToString(sum[:8])
}

// MessageDigest is equal for two messages with the same role, turn and text. The index has the digests
// of masked texts, so a new message must be masked before it is compared.
func MessageDigest(m *ledger.MessageAdded) string {
	return TextDigest(string(m.Role) + "\x00" + m.Turn + "\x00" + m.Text)
}

// SkippedDigest is equal for two lines that list the same paths for the same checkpoint.
func SkippedDigest(s *ledger.CheckpointSkipped) string {
	return TextDigest(string(s.ID) + string(s.Paths))
}

// LeftOutKey joins a checkpoint with the digest of what built-in rules left out of it.
func LeftOutKey(id ledger.CheckpointID, digest string) string { return ShortID(id) + " " + digest }
