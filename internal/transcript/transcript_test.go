package transcript_test

import (
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/matryer/is"

	"cairn/internal/checkpoint"
	"cairn/internal/fault"
	"cairn/internal/store"
	"cairn/internal/store/storetest"
	"cairn/internal/transcript"
	"cairn/ledger"
)

func TestMarkEndsAtTheLastWholeLine(t *testing.T) {
	f := storetest.New(t)
	f.Write("whole", "one\ntwo\n")
	f.Write("torn", "one\ntw")
	f.Write("long", "one\n"+strings.Repeat("x", 40_000))
	f.Write("unfinished", "on")
	is := is.New(t)
	is.NoErr(f.Store.View(t.Context(), 0, func(r *store.Reader) error {
		for name, marked := range map[string]string{"whole": "one\ntwo\n", "torn": "one\n", "long": "one\n", "unfinished": "", "missing": ""} {
			want := &ledger.TranscriptMark{Length: int64(len(marked)), SHA256: fmt.Sprintf("%x", sha256.Sum256([]byte(marked)))}
			is.Equal(transcript.Mark(r, f.Path(name)), want)
		}
		is.Equal(transcript.Mark(r, ""), nil)
		is.Equal(len(f.Warnings()), 0)
		is.Equal(transcript.Mark(r, f.Root), nil) // A folder cannot be read as a transcript.
		is.Equal(len(f.Warnings()), 1)
		return nil
	}))
}

func TestCheck(t *testing.T) {
	is, f := is.New(t), storetest.New(t)
	_, err := transcript.Check(f.Store, f.Root)
	is.Equal(fault.CodeOf(err), fault.Usage)

	path, err := transcript.Check(f.Store, f.Path("not-yet.jsonl"))
	is.NoErr(err)
	is.Equal(path, f.Path("not-yet.jsonl"))
	is.Equal(len(f.Warnings()), 1)
	is.True(strings.HasPrefix(f.Warnings()[0], "the transcript is inside the workspace"))
}

// In each case, the transcript is "1\n" at the checkpoint. Every step first gives it
// a text, then makes or undoes the same rewind, and then checks what it holds.
func TestRewind(t *testing.T) {
	type step struct {
		before string
		undo   bool
		after  string
	}
	cut := step{"1\n2\n3\n", false, "1\n"}
	for _, c := range []struct {
		why     string
		steps   []step
		warning string
	}{
		{"a cut, its undo and a redo", []step{cut, {"1\n", true, "1\n2\n3\n"}, cut}, ""},
		{"a repeated cut does not lose the end", []step{cut, {"1\n", false, "1\n"}, {"1\n", true, "1\n2\n3\n"}}, ""},
		{"a repeated undo adds nothing", []step{cut, {"1\n2\n3\n", true, "1\n2\n3\n"}}, ""},
		{"an interrupted undo is completed", []step{cut, {"1\n2", true, "1\n2\n3\n"}}, ""},
		{"lines added after the cut survive an undo and a redo", []step{cut, {"1\n4\n", true, "1\n2\n3\n4\n"}, {"1\n2\n3\n4\n", false, "1\n4\n"}}, ""},
		{"an undo without a cut does nothing", []step{{"1\n2\n", true, "1\n2\n"}}, ""},
		{"a rewritten beginning is left alone", []step{{"9\n2\n", false, "9\n2\n"}}, "it was rewritten since that checkpoint"},
		{"a rewritten end is left alone by a redo", []step{cut, {"1\n9\n", false, "1\n9\n"}}, "it was rewritten"},
	} {
		t.Run(c.why, func(t *testing.T) {
			is, f := is.New(t), storetest.New(t)
			path := filepath.Join(t.TempDir(), "transcript.jsonl")
			is.NoErr(os.WriteFile(path, []byte("1\n"), 0o600))
			is.NoErr(f.Store.Update(t.Context(), store.Create|store.UseGit, func(tx *store.Tx) error {
				saved, err := checkpoint.StartTask(tx, ledger.TaskStarted{}, path, checkpoint.Options{})
				is.NoErr(err)
				for _, step := range c.steps {
					is.NoErr(os.WriteFile(path, []byte(step.before), 0o600))
					_, err := transcript.Rewind(tx, &ledger.Rewind{ID: "r-1", Task: saved.Task, Checkpoint: saved.ID, Undone: step.undo})
					is.NoErr(err)
					text, err := os.ReadFile(path)
					is.NoErr(err)
					is.Equal(string(text), step.after)
				}
				return nil
			}))
			var warnings []string
			if c.warning != "" {
				warnings = []string{"the transcript " + path + " was left alone: " + c.warning}
			}
			is.Equal(f.Warnings(), warnings)
		})
	}
}
