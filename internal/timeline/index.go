package timeline

import (
	"cmp"
	"slices"
	"time"

	"cairn/internal/rows"
	"cairn/ledger"
)

// Index is what the ledger's lines add up to. It lets a command start without
// reading them, and is always the result of applying each line in order.
type Index struct {
	// Active is the active task, and Last the task that was active most recently, even if it is finished.
	Active, Last ledger.TaskID
	// Episode is the open episode to which commands add their events. LastEpisode is the one that began or closed last.
	Episode, LastEpisode ledger.EpisodeID
	// Base is the checkpoint that the workspace was last saved as or restored to, in any task.
	Base ledger.Base
	// Undo is the operation that an undo takes back. Interrupted is the same operation if it never finished.
	Undo, Interrupted *ledger.Restore
	// UndoAt is where the lines of that operation start in the ledger. An undo of
	// several steps counts back no further than UndoFrom.
	UndoAt, UndoFrom int64
	// Deletions are the recent automatic checkpoints whose steps deleted files.
	Deletions []Deletion
	// Failures counts the failed hooks and derivations since the last repair. Recent has the last few of them.
	Failures int
	Recent   []Failure
	// These let a saved index catch up with later lines. End is the offset at which its last line ends.
	// Summed is what End was when the index was last saved, and Sum is the CRC-32 of the ledger up to there.
	End, Summed int64
	Sum         uint32

	// rows is the part of the index that grows with the store.
	rows rows.Table
	// rewoundTasks lists the tasks whose outcome, title and last prompt must be worked out again.
	rewoundTasks []ledger.TaskID
}

// The kinds of row in the index.
const (
	taskRow         rows.Kind = "t"
	episodeRow      rows.Kind = "e"
	conversationRow rows.Kind = "c"
)

// Deletion is an automatic checkpoint whose step deleted files.
type Deletion struct {
	ID ledger.CheckpointID
	// Age counts the checkpoints that came after it.
	Age int
}

// Failure is a hook or a derivation that failed in the background, where nobody saw its error.
type Failure struct {
	Time   time.Time `json:"time"`
	Source string    `json:"source"`
	Reason string    `json:"reason"`
}

// Task sums up the lines of one task.
type Task struct {
	ID               ledger.TaskID
	Title            string
	Started, Updated time.Time
	// Outcome is "" while the task is open.
	Outcome      ledger.Outcome
	Conversation ledger.Conversation
	Transcript   string
	// Episode is the last episode of the task's conversation.
	Episode           ledger.EpisodeID
	Deleted, Imported bool
	// NextCheckpoint is the number for the next checkpoint, and LastQuestion the highest that a question has had.
	// Retained counts the checkpoints that are still in the store.
	NextCheckpoint, LastQuestion, Retained int
	// Base is the checkpoint that the task's next step starts from.
	Base ledger.Base
	// EntriesSinceCheckpoint is set if the timeline has grown or been rewound since the last checkpoint.
	EntriesSinceCheckpoint bool
	// LastMessage is the [MessageDigest] of the last message, or "" after a rewind.
	LastMessage string
	// LastPrompt is the [MessageDigest] of the user's last message in the timeline, or "" if there is none.
	LastPrompt string
	// PromptEpisode is the episode that had the last prompt.
	PromptEpisode ledger.EpisodeID
	// LastSkipped is the [SkippedDigest] of the last line about skipped paths.
	LastSkipped string
	// LastLeftOut is the [LeftOutKey] of the last line that listed what built-in rules left out.
	LastLeftOut string
	// Latest is the checkpoint that "latest" names, or "" if a rewind has made that uncertain.
	// LatestMessage is the [TextDigest] of the last message that it was saved with.
	Latest        ledger.CheckpointID
	LatestMessage string
	// EverRewound is set once the task has been rewound, even if that was undone.
	EverRewound bool
	Spans       Spans
}

// Episode sums up the lines of one episode.
type Episode struct {
	ID              ledger.EpisodeID
	Started, Closed time.Time
	Conversation    ledger.Conversation
	Events          int
	Spans           Spans
}

// Open reports whether the episode has not been closed. e may be nil.
func (e *Episode) Open() bool { return e != nil && e.Closed.IsZero() }

// Spans are the parts of the ledger that hold a task's or an episode's lines, as
// pairs of byte offsets. They may hold other lines too.
type Spans [][2]int64

// with returns the spans extended to cover one more line.
func (s Spans) with(start, end int64) Spans {
	const gap = 16 << 10 // Reading over a gap of this size is cheaper than listing another span.
	if n := len(s); n > 0 && start-s[n-1][1] <= gap {
		s[n-1][1] = max(s[n-1][1], end)
		return s
	}
	return append(s, [2]int64{start, end})
}

// Task returns the task with this id, deleted or not, or nil.
func (x *Index) Task(id ledger.TaskID) *Task { return rows.Find[Task](&x.rows, taskRow, string(id)) }

// EpisodeByID returns the episode with this id, or nil.
func (x *Index) EpisodeByID(id ledger.EpisodeID) *Episode {
	return rows.Find[Episode](&x.rows, episodeRow, string(id))
}

// Episodes returns every episode, in no particular order.
func (x *Index) Episodes() []*Episode { return rows.All[Episode](&x.rows, episodeRow) }

// TaskOf returns the task of an agent's conversation, or nil.
func (x *Index) TaskOf(c ledger.Conversation) *Task {
	if id := rows.Find[ledger.TaskID](&x.rows, conversationRow, c.Agent+" "+c.Key); id != nil {
		if task := x.Task(*id); task != nil && !task.Deleted {
			return task
		}
	}
	return nil
}

// Tasks returns the tasks that are not deleted, oldest first.
func (x *Index) Tasks() []*Task {
	return slices.DeleteFunc(x.TasksWithDeleted(), func(task *Task) bool { return task.Deleted })
}

// TasksWithDeleted also returns the deleted tasks that gc has yet to purge.
func (x *Index) TasksWithDeleted() []*Task {
	all := slices.DeleteFunc(rows.All[Task](&x.rows, taskRow), func(task *Task) bool { return task.ID == ledger.NoTask })
	slices.SortFunc(all, func(a, b *Task) int { return cmp.Compare(a.Spans[0][0], b.Spans[0][0]) })
	return all
}
