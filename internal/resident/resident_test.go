package resident_test

import (
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"testing"
	"time"

	"github.com/matryer/is"

	"cairn/internal/resident"
	"cairn/internal/timeline"
	"cairn/ledger"
)

func TestAKeptTimelineEqualsOneThatIsReadAfresh(t *testing.T) {
	is, random, dir := is.New(t), rand.New(rand.NewPCG(1, 2)), t.TempDir()
	files := timeline.Files{Ledger: filepath.Join(dir, "ledger.jsonl"), Cache: filepath.Join(dir, "index")}
	open := func() *timeline.Ledger {
		l, err := timeline.Open(files)
		is.NoErr(err)
		return l
	}
	event := func(body ledger.Body) ledger.Event {
		return ledger.Event{Time: time.Unix(1e9, 0).UTC(), Head: ledger.NoHead, Branch: fmt.Sprint("b", random.IntN(2)), Episode: "s-1", Body: body}
	}
	var cache resident.Timelines
	agrees := func(l *timeline.Ledger) {
		for _, task := range l.Tasks() {
			want, err := l.Timeline(task)
			is.NoErr(err)
			got, err := cache.Timeline(l, task)
			is.NoErr(err)
			is.Equal(got, want)
			is.True(got.Task == task)
		}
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
		switch random.IntN(8) {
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
			target := ledger.CheckpointID(fmt.Sprintf("%040x", random.IntN(i+1)))
			is.NoErr(w.Append(event(&ledger.TaskRewound{OfTask: of, Rewind: ledger.RewindID(id), Checkpoint: target})))
		case 3, 4:
			is.NoErr(w.Append(event(&ledger.MessageAdded{OfTask: of, Role: "user", Text: string(tasks[0])})))
		default:
			is.NoErr(w.Append(event(&ledger.Checkpoint{OfTask: of, ID: id, Number: i, Cause: ledger.CauseSave, Name: "n"})))
		}
		agrees(l)
	}
}
