package resident_test

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/matryer/is"

	"cairn/internal/outline"
	"cairn/internal/resident"
	"cairn/internal/timeline"
	"cairn/ledger"
)

func filesIn(dir string) timeline.Files {
	return timeline.Files{Ledger: filepath.Join(dir, "ledger.jsonl"), Cache: filepath.Join(dir, "index")}
}

func notesOf(files timeline.Files) string { return files.Ledger + ".outline" }

// outlineOf reads the outline through the ledger's cache, if that is set.
func outlineOf(l *timeline.Ledger, files timeline.Files) (*outline.Outline, error) {
	if cache, ok := l.Cache.(*resident.Timelines); ok {
		return cache.Outline(l, notesOf(files))
	}
	return outline.Read(l, notesOf(files), nil)
}

func asJSON(is *is.I, values ...any) string {
	text, err := json.Marshal(values)
	is.NoErr(err)
	return string(text)
}

// describe returns all that a ledger's timelines and its outline tell.
func describe(is *is.I, l *timeline.Ledger, files timeline.Files) (all []string) {
	for _, task := range l.Tasks() {
		tl, err := l.Timeline(task)
		is.NoErr(err)
		is.True(tl.Task == task)
		all = append(all, asJSON(is, tl.Lines, tl.Rewound, tl.Turns, tl.Checkpoints, tl.ByID, tl.Find("n"), tl.Latest(1)))
		for place, line := range tl.Lines {
			whole, err := l.Whole(line)
			is.NoErr(err)
			skimmed, err := l.Skimmed(line)
			is.NoErr(err)
			all = append(all, asJSON(is, line.Time(), whole, skimmed))
			if tl.HasEntry(place, true) {
				entry, err := l.EntryWithText(tl, place)
				is.NoErr(err)
				all = append(all, asJSON(is, entry))
			}
		}
	}
	o, err := outlineOf(l, files)
	is.NoErr(err)
	for _, s := range o.Steps {
		entry, err := o.Entry(s)
		is.NoErr(err)
		origin, err := o.Origin(s)
		is.NoErr(err)
		all = append(all, asJSON(is, s.Core, s.Base(), s.Order, s.Thinned, entry, origin))
	}
	return all
}

func TestWhatIsKeptEqualsWhatIsReadAfresh(t *testing.T) {
	is, random, files := is.New(t), rand.New(rand.NewPCG(1, 2)), filesIn(t.TempDir())
	open := func() *timeline.Ledger {
		l, err := timeline.Open(files)
		is.NoErr(err)
		return l
	}
	event := func(body ledger.Body) ledger.Event {
		return ledger.Event{Time: time.Unix(1e9+random.Int64N(99), 0).UTC(), Head: ledger.NoHead, Branch: fmt.Sprint("b", random.IntN(2)), Episode: "s-1", Body: body}
	}
	var cache resident.Timelines
	agrees := func(l *timeline.Ledger) {
		want := describe(is, l, files)
		l.Cache = &cache
		is.Equal(describe(is, l, files), want)
		l.Cache = nil
	}

	tasks := []ledger.TaskID{"t-20260912101500-aaaa", "t-20260912101600-bbbb"}
	l := open()
	defer l.Close()
	w := timeline.NewWriter(l)
	for _, id := range tasks {
		is.NoErr(w.Append(event(&ledger.TaskStarted{OfTask: ledger.OfTask{Task: id}})))
	}
	for i := range 120 {
		of, id := ledger.OfTask{Task: tasks[random.IntN(2)]}, ledger.CheckpointID(fmt.Sprintf("%040x", i+1))
		earlierID, text := ledger.CheckpointID(fmt.Sprintf("%040x", max(i-random.IntN(6), 0))), fmt.Sprint("text ", i)
		switch random.IntN(12) {
		case 0: // A purge moves every later line, and the ledger then grows beyond its old size.
			is.NoErr(w.Rewrite(func(line ledger.Line, err error) (bool, error) { return line.Number <= 2 || random.IntN(9) > 0, err },
				event(&ledger.MessageAdded{OfTask: of, Role: "user", Text: fmt.Sprintf("%3000d", i)})))
		case 1: // An operation that opened the ledger earlier must not see the later line.
			earlier := open()
			is.NoErr(w.Append(event(&ledger.DecisionRecorded{OfTask: of, Decision: "later"})))
			agrees(l)
			agrees(earlier)
			earlier.Close()
		case 2:
			is.NoErr(w.Append(event(&ledger.TaskRewound{OfTask: of, Rewind: ledger.RewindID(id), Checkpoint: earlierID})))
		case 3, 4:
			is.NoErr(w.Append(event(&ledger.MessageAdded{OfTask: of, Role: "user", Text: string(tasks[0])})))
		case 5:
			is.NoErr(w.Append(event(&ledger.CommandRan{OfTask: of, Command: text, Exit: i}), event(&ledger.ToolUsed{OfTask: of, Paths: []string{text}}),
				event(&ledger.QuestionOpened{OfTask: of, Question: text}), event(&ledger.QuestionResolved{OfTask: of, Question: text, Answer: text})))
		case 6:
			is.NoErr(w.Append(event(&ledger.Checkpoint{OfTask: of, ID: id, Number: i, Cause: ledger.CauseWatch}),
				event(&ledger.CheckpointResaved{OfTask: of, ID: id, Message: text}), event(&ledger.CheckpointResaved{OfTask: of, ID: id, Message: "again"})))
		case 7:
			is.NoErr(w.Append(event(&ledger.CheckpointsDropped{OfTask: of, IDs: []ledger.CheckpointID{earlierID}, Reason: text})))
		default:
			is.NoErr(w.Append(event(&ledger.Checkpoint{OfTask: of, ID: id, Number: i, Cause: ledger.CauseSave, Name: "n", Message: text, Parent: earlierID})))
		}
		agrees(l)
	}
}

func TestALineThatWasHalfWrittenStaysOutOfAnEarlierLedger(t *testing.T) {
	is, files := is.New(t), filesIn(t.TempDir())
	of := ledger.OfTask{Task: "t-20260912101500-aaaa"}
	_, err := ledger.Append(files.Ledger, ledger.Event{Body: &ledger.TaskStarted{OfTask: of}},
		ledger.Event{Body: &ledger.Checkpoint{OfTask: of, ID: ledger.CheckpointID(strings.Repeat("a", 40))}})
	is.NoErr(err)
	whole, err := os.ReadFile(files.Ledger)
	is.NoErr(err)
	is.NoErr(os.Truncate(files.Ledger, int64(len(whole)-9)))
	var cache resident.Timelines
	earlier, err := timeline.OpenWithCache(files, &cache)
	is.NoErr(err)
	defer earlier.Close()
	is.NoErr(os.WriteFile(files.Ledger, whole, 0o600))
	later, err := timeline.OpenWithCache(files, &cache)
	is.NoErr(err)
	defer later.Close()

	withCheckpoint := describe(is, later, files)
	notes, err := os.ReadFile(notesOf(files))
	is.NoErr(err)
	got := describe(is, earlier, files)
	notesAfter, err := os.ReadFile(notesOf(files))
	is.NoErr(err)
	is.Equal(notesAfter, notes) // The earlier ledger must not set the cache back.

	earlier.Cache = nil
	is.NoErr(os.Remove(notesOf(files)))
	is.Equal(got, describe(is, earlier, files))
	is.True(len(got) < len(withCheckpoint))
}

func heapInUse() int {
	var stats runtime.MemStats
	runtime.GC()
	runtime.ReadMemStats(&stats)
	return int(stats.HeapAlloc)
}

// The page's server has 100 MiB for a history of 100,000 entries, and needs a quarter of that for its answers.
func TestAnEntryTakesLittleMemoryHoweverLongItsTexts(t *testing.T) {
	const mostBytes = 750
	of, long := ledger.OfTask{Task: "t-20260912101500-aaaa"}, strings.Repeat("long ", 200)
	idOf := func(number int) ledger.CheckpointID { return ledger.CheckpointID(fmt.Sprintf("%040x", number+1)) }
	for kind, c := range map[string]struct {
		entries int
		linesOf func(int) []ledger.Body
	}{
		"checkpoints": {12_000, func(i int) []ledger.Body {
			return []ledger.Body{&ledger.Checkpoint{
				OfTask: of, ID: idOf(i), Number: i, Cause: ledger.CauseHook, Message: long[:200], Content: string(idOf(i)), Parent: idOf(i - 1),
				Changes: ledger.Summary{Paths: []string{"a/path", "another/path"}}, Transcript: &ledger.TranscriptMark{SHA256: long[:64]},
			}, &ledger.ToolUsed{OfTask: of, Before: idOf(i - 1), After: idOf(i), Paths: []string{"a/path"}}}
		}},
		"decisions": {1000, func(int) []ledger.Body { return []ledger.Body{&ledger.DecisionRecorded{OfTask: of, Decision: long}} }},
		"commands":  {1000, func(int) []ledger.Body { return []ledger.Body{&ledger.CommandRan{OfTask: of, Command: long}} }},
	} {
		t.Run(kind, func(t *testing.T) {
			is, files := is.New(t), filesIn(t.TempDir())
			events := []ledger.Event{{Body: &ledger.TaskStarted{OfTask: of}}}
			for i := range c.entries {
				for _, body := range c.linesOf(i) {
					events = append(events, ledger.Event{Episode: "s-1", Body: body})
				}
			}
			_, err := ledger.Append(files.Ledger, events...)
			is.NoErr(err)
			l, err := timeline.Open(files)
			is.NoErr(err)
			defer l.Close()
			l.Cache = &resident.Timelines{}

			before := heapInUse()
			_, err = outlineOf(l, files) // This one cannot share with the timeline yet, so it has to be replaced.
			is.NoErr(err)
			tl, err := l.Timeline(l.Task(of.Task))
			is.NoErr(err)
			_, err = outlineOf(l, files)
			is.NoErr(err)
			if each := (heapInUse() - before) / c.entries; each > mostBytes {
				t.Errorf("an entry takes %d bytes", each)
			}
			is.Equal(len(tl.Lines), len(events))
			runtime.KeepAlive(events)
		})
	}
}
