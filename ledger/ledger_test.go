package ledger_test

import (
	"bytes"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/matryer/is"

	"cairn/ledger"
)

func event(body ledger.Body) ledger.Event {
	at := time.Date(2026, 9, 12, 12, 20, 0, 0, time.FixedZone("", 2*60*60))
	return ledger.Event{Time: at, Head: ledger.NoHead, Branch: ledger.NoBranch, By: "cairn/1", Episode: "s-1", Body: body}
}

func message(task ledger.TaskID, text string) ledger.Body {
	return &ledger.MessageAdded{OfTask: ledger.OfTask{Task: task}, Role: "user", Text: text}
}

const (
	lead  = `{"ts":"2026-09-12T10:20:00Z","event":"message.added","head":"NONE","branch":"DETACHED","by":"cairn/1","session":"s-1"`
	hello = lead + `,"task_id":"t-1","role":"user","text":"<a> & é"}`
)

// texts returns the messages of a ledger, and the numbers of its broken lines.
func texts(t *testing.T, text string) (found []string, broken []int) {
	t.Helper()
	for line, err := range ledger.Scan(strings.NewReader(text)) {
		if bad, ok := errors.AsType[*ledger.LineError](err); ok {
			broken = append(broken, bad.Number)
		} else if err != nil {
			t.Fatal(err)
		} else if m, ok := line.Body.(*ledger.MessageAdded); ok {
			found = append(found, m.Text)
		}
	}
	return found, broken
}

func TestLinesAreCompactWithTheirKeysInOrder(t *testing.T) {
	t.Parallel()
	is := is.New(t)
	line, err := ledger.Encode(event(message("t-1", "<a> & é")))
	is.NoErr(err)
	is.Equal(string(line), hello+"\n")

	outside := event(&ledger.StoreRepaired{})
	outside.Episode = ""
	line, err = ledger.Encode(outside)
	is.NoErr(err)
	is.Equal(string(line), `{"ts":"2026-09-12T10:20:00Z","event":"store.repaired","head":"NONE","branch":"DETACHED","by":"cairn/1"}`+"\n")
}

func TestScanNumbersBrokenLinesAndGoesOn(t *testing.T) {
	t.Parallel()
	is := is.New(t)
	found, broken := texts(t, strings.Join([]string{
		"\ufeff" + hello + "\r", "", "{oops", `{"event":"unknown"}`, `{"ts":"soon","event":"message.added"}`, "[]",
		lead + ",\t\"new\": [1], \"text\": \"a\tb\\\\\"}", `{"torn`,
	}, "\n"))
	is.Equal(found, []string{"<a> & é", "a\tb\\"})
	is.Equal(broken, []int{3, 5, 6})
}

func TestATimeIsReadInAnyFormThatHasAZone(t *testing.T) {
	t.Parallel()
	is := is.New(t)
	for ts, want := range map[string]int{"2026-09-12 10:20:00Z": 1, "2026-09-12T12:20:00.5+0200": 1, "2026-09-12T10:20:00": 0, "9999-12-31T23:00:00-02:00": 0} {
		found, broken := texts(t, strings.Replace(hello, "2026-09-12T10:20:00Z", ts, 1))
		is.True(len(found) == want && len(broken) == 1-want)
	}
}

func TestAnUnreadableExitStatusIsNoSuccess(t *testing.T) {
	t.Parallel()
	is := is.New(t)
	for verify, want := range map[string]int{`{"exit":0}`: 0, `{"exit":"0"}`: 0, `{"exit":0.0}`: 0, `{"exit":0.5}`: -1, `{"exit":2}`: 2, `{}`: -1, `{"exit":null}`: -1, `"make"`: -1} {
		var exits []int
		for line, err := range ledger.Scan(strings.NewReader(`{"ts":"2026-09-12T10:20:00Z","event":"task.finished","verify":` + verify + "}\n")) {
			is.NoErr(err)
			exits = append(exits, line.Body.(*ledger.TaskFinished).Verify.Exit)
		}
		is.Equal(exits, []int{want})
	}
}

func TestAppendMendsATailTornAtAnyByte(t *testing.T) {
	t.Parallel()
	is := is.New(t)
	for _, cut := range []int{0, 1, 64, 65, len(hello) - 3, len(hello) - 1, len(hello)} {
		path := filepath.Join(t.TempDir(), "ledger")
		is.NoErr(os.WriteFile(path, []byte(hello+"\n"+hello[:cut]), 0o600))
		lines, err := ledger.Append(path, event(message("t-1", "next")))
		is.NoErr(err)
		data, err := os.ReadFile(path)
		is.NoErr(err)
		is.Equal(string(data[lines[0].Start:lines[0].End]), string(lines[0].Raw)+"\n")

		want := []string{"<a> & é", "next"}
		if aside, _ := os.ReadFile(path + ".torn"); cut == len(hello) {
			want = []string{"<a> & é", "<a> & é", "next"} // only its newline was missing
		} else {
			is.Equal(strings.TrimSpace(string(aside)), hello[:cut])
		}
		found, broken := texts(t, string(data))
		is.Equal(found, want)
		is.Equal(broken, nil)
	}
}

func TestRewindsTakeOutOnlyTheirOwnStretch(t *testing.T) {
	t.Parallel()
	is := is.New(t)
	of := ledger.OfTask{Task: "t-1"}
	var events []ledger.Event
	add := func(bodies ...ledger.Body) (marks string) {
		for _, body := range bodies {
			events = append(events, event(body))
		}
		for _, rewound := range ledger.Rewound(events) {
			marks += map[bool]string{true: "x", false: "."}[rewound]
		}
		return marks
	}
	add(&ledger.Checkpoint{OfTask: of, ID: "a"}, message("t-1", "1"), &ledger.Checkpoint{OfTask: of, ID: "b"}, message("t-2", "2"), message("t-1", "3"))
	inner := &ledger.TaskRewound{OfTask: of, Rewind: "inner", Checkpoint: "b"}
	is.Equal(add(inner, message("t-1", "4")), "....x..")
	is.Equal(add(&ledger.TaskUnwound{OfTask: of, Rewind: "inner"}), "........")
	is.Equal(add(inner), "....x....") // a redo spares what came after the first time
	is.Equal(add(&ledger.TaskRewound{OfTask: of, Rewind: "outer", Checkpoint: "a"}), ".xx.x.x...")
	is.Equal(add(&ledger.TaskUnwound{OfTask: of, Rewind: "outer"}), "....x......")
}

func FuzzScan(f *testing.F) {
	for _, seed := range []string{hello + "\n", "\ufeff" + hello + "\r\n\n{oops\n" + hello[:40], `{"event":"x","task_id":1}`, lead + ",\"text\":\"a\tb\"}"} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		is := is.New(t)
		var end int64
		for line, err := range ledger.Scan(bytes.NewReader(data)) {
			is.True(end <= line.Start && line.Start < line.End && line.End <= int64(len(data)))
			is.Equal(line.Number, bytes.Count(data[:line.Start], []byte{'\n'})+1)
			if end = line.End; err != nil {
				continue
			}
			// What was read can be written, and reads back the same.
			first, err := ledger.Encode(line.Event)
			is.NoErr(err)
			var second []byte
			for again, err := range ledger.Scan(bytes.NewReader(first)) {
				is.NoErr(err)
				second, err = ledger.Encode(again.Event)
				is.NoErr(err)
			}
			is.Equal(string(second), string(first))
		}
	})
}
