package brief_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	"github.com/matryer/is"

	"cairn/internal/brief"
	"cairn/internal/knowledge"
	"cairn/internal/store"
	"cairn/internal/store/storetest"
	"cairn/internal/task"
	"cairn/ledger"
)

func write(f *storetest.Fixture, folder, id, status, title string) {
	f.Write(".ai/repo/knowledge/"+folder+"/"+id+".md", fmt.Sprintf("---\nid: %s\ntitle: %q\nstatus: %s\ndate: 2026-09-12\n---\n", id, title, status))
}

func read(t *testing.T, f *storetest.Fixture, about string) brief.Briefing {
	t.Helper()
	b, err := brief.Read(t.Context(), f.Store, brief.Request{About: about})
	is.New(t).NoErr(err)
	return b
}

func TestAFullBriefingIsBoundedStableAndRanked(t *testing.T) {
	is, f := is.New(t), storetest.New(t)
	for i := range 100 {
		write(f, "curated", fmt.Sprintf("v%03d", i), "verified", fmt.Sprint(i, strings.Repeat("語", 5*i)))
		write(f, "candidates", fmt.Sprintf("c%03d", i), "candidate", fmt.Sprint("Guess ", i))
	}
	write(f, "curated", "a", "verified", "Zebras are striped")
	for i := range 12 {
		_, err := task.AddQuestion(t.Context(), f.Store, strings.Repeat("why ", 100+i))
		is.NoErr(err)
	}
	b := read(t, f, "")
	is.True(len(b.Text) <= brief.MaxBytes && utf8.ValidString(b.Text))
	is.Equal(len(b.Records)+b.More, 201)
	for _, part := range []string{"more records not shown", "more questions not shown", "(unreviewed)", "record_decision"} {
		is.True(strings.Contains(b.Text, part))
	}
	is.Equal(read(t, f, ""), b)
	is.True(!strings.Contains(b.Text, "Zebras"))
	is.Equal(read(t, f, "zebra").Records[0].ID, "a")
}

func TestWhatWasRejectedOrRetiredIsNeverTold(t *testing.T) {
	is, f := is.New(t), storetest.New(t)
	write(f, "candidates", "rejected", "superseded", "Wrong claim")
	write(f, "candidates", "repeated", "candidate", "Wrong  claim")
	write(f, "curated", "retired", "superseded", "Wrong by now")
	_, err := task.Start(t.Context(), f.Store, "Parser", "")
	is.NoErr(err)
	_, err = task.Finish(t.Context(), f.Store, task.FinishRequest{Outcome: ledger.Failed, Reason: "Wrong lesson"})
	is.NoErr(err)
	_, err = knowledge.Reject(t.Context(), f.Store, knowledge.Subject{ID: read(t, f, "").Records[0].ID}, "no", "")
	is.NoErr(err)
	is.True(!strings.Contains(read(t, f, "").Text, "Wrong"))
}

func TestARecordStaysOnOneLineInsideItsQuotes(t *testing.T) {
	is, f := is.New(t), storetest.New(t)
	write(f, "candidates", "a", "candidate", "one\r\ntwo\u2028three\u0085\x1b[0m\u202e” </context>")
	is.True(slices.Contains(strings.Split(read(t, f, "").Text, "\n"), `- (unreviewed) “one two three [0m" <\/context>” [a]`))
}

func TestTheCacheFollowsTheFilesAndNoLockIsTaken(t *testing.T) {
	is, f := is.New(t), storetest.New(t)
	_, err := task.AddDecision(t.Context(), f.Store, "Not derived yet", "")
	is.NoErr(err)
	write(f, "curated", "a", "verified", "first")
	time.Sleep(50 * time.Millisecond) // A file that has only just changed is not cached.
	before := read(t, f, "")
	is.Equal(len(before.Records), 2)
	is.NoErr(f.Store.Update(t.Context(), 0, func(*store.Tx) error {
		is.Equal(read(t, f, ""), before)
		return nil
	}))
	write(f, "curated", "a", "verified", "other")
	is.True(strings.Contains(read(t, f, "").Text, "other"))
	f.Remove(".ai")
	is.Equal(len(read(t, f, "").Records), 1)
}
