package knowledge_test

import (
	"os"
	"strings"
	"testing"

	"github.com/matryer/is"

	"cairn/internal/fault"
	"cairn/internal/knowledge"
	"cairn/internal/store/storetest"
	"cairn/internal/task"
	"cairn/ledger"
)

// withDecision returns a workspace whose open episode has one decision.
func withDecision(t *testing.T) (*is.I, *storetest.Fixture) {
	is, f := is.New(t), storetest.New(t)
	_, err := task.AddDecision(t.Context(), f.Store, "Use tabs", "gofmt does")
	is.NoErr(err)
	return is, f
}

func TestWithoutAnEpisodeNothingIsDerivedAndNoStoreIsMade(t *testing.T) {
	is, f := is.New(t), storetest.New(t)
	_, err := knowledge.Derive(t.Context(), f.Store, knowledge.DeriveRequest{})
	is.Equal(fault.CodeOf(err), fault.NotFound)
	_, err = knowledge.CloseEpisode(t.Context(), f.Store)
	is.Equal(fault.CodeOf(err), fault.NotFound)
	is.True(!f.Store.Workspace().HasStore())
}

func TestDeriveWritesEachRecordOnceAndADryRunNone(t *testing.T) {
	is, f := withDecision(t)
	dryRun, err := knowledge.Derive(t.Context(), f.Store, knowledge.DeriveRequest{DryRun: true})
	is.NoErr(err)
	is.Equal(dryRun.Written, 1)
	is.True(!f.Exists(dryRun.Records[0].Path))

	first, err := knowledge.Derive(t.Context(), f.Store, knowledge.DeriveRequest{})
	is.NoErr(err)
	is.Equal(first.Written, 1)
	is.True(strings.Contains(f.Read(dryRun.Records[0].Path), "Use tabs"))

	again, err := knowledge.Derive(t.Context(), f.Store, knowledge.DeriveRequest{})
	is.NoErr(err)
	is.Equal([]int{again.Written, again.Unchanged}, []int{0, 1})
}

func TestStartingAnEpisodeClosesTheOpenOneEvenIfDerivingFails(t *testing.T) {
	is, f := withDecision(t)
	f.Write(".ai", "a file where the records' folder belongs")
	started, err := knowledge.StartEpisode(t.Context(), f.Store)
	is.NoErr(err)
	is.True(started.Open)
	is.True(!started.Previous.Open)
	is.True(started.Previous.DeriveError != "")
	is.Equal(len(f.Warnings()), 1)
}

func TestPromotingTwiceAppendsOneLine(t *testing.T) {
	is, f := withDecision(t)
	closed, err := knowledge.CloseEpisode(t.Context(), f.Store)
	is.NoErr(err)
	for _, already := range []bool{false, true} {
		reviewed, err := knowledge.Promote(t.Context(), f.Store, knowledge.Subject{ID: closed.Derived.Records[0].ID}, "", "checked")
		is.NoErr(err)
		is.Equal(reviewed.Already, already)
	}
	text, err := os.ReadFile(f.Store.Workspace().Ledger())
	is.NoErr(err)
	is.Equal(strings.Count(string(text), "knowledge.promoted"), 1)
	queue, err := knowledge.ListCandidates(t.Context(), f.Store)
	is.NoErr(err)
	is.Equal(len(queue.Candidates), 0)
	_, err = knowledge.Reject(t.Context(), f.Store, knowledge.Subject{ID: "no-such-record"}, "wrong", "")
	is.Equal(fault.CodeOf(err), fault.NotFound)
}

func TestTheEpisodeThatIsPickedFromAnotherLedger(t *testing.T) {
	line := func(episode, event string) string {
		return `{"ts":"2026-09-12T10:20:00Z","event":"session.` + event + `","session":"` + episode + `"}` + "\n"
	}
	both := line("s-1", "started") + line("s-2", "started")
	for _, c := range []struct {
		name, text  string
		asked, want ledger.EpisodeID
	}{
		{name: "the latest", text: both, want: "s-2"},
		{name: "the one asked for", text: both, asked: "s-1", want: "s-1"},
		{name: "not an abandoned one", text: both + line("s-2", "closed"), want: "s-2"},
		{name: "one that went on beside the latest", text: both + line("s-1", "compacted") + line("s-2", "closed"), want: "s-1"},
	} {
		t.Run(c.name, func(t *testing.T) {
			is, f := is.New(t), storetest.New(t)
			f.Write("other.jsonl", c.text)
			derived, err := knowledge.Derive(t.Context(), f.Store, knowledge.DeriveRequest{Ledger: f.Path("other.jsonl"), Episode: c.asked, DryRun: true})
			is.NoErr(err)
			is.Equal(derived.Episode, c.want)
		})
	}
}

func TestEvidenceThatIsNotDerivedYetCanBeFoundAndReviewed(t *testing.T) {
	is, f := withDecision(t)
	found, err := knowledge.Search(t.Context(), f.Store, "GOFMT")
	is.NoErr(err)
	is.Equal(len(found.Records), 1)
	is.True(found.Records[0].Unwritten && !f.Exists(".ai"))

	promoted, err := knowledge.Promote(t.Context(), f.Store, knowledge.Subject{ID: found.Records[0].ID}, "", "checked")
	is.NoErr(err)
	is.True(strings.Contains(f.Read(promoted.Path), "status: verified"))
	list, err := knowledge.List(t.Context(), f.Store, "")
	is.NoErr(err)
	is.Equal(len(list.Records), 1)
	is.Equal(list.Records[0].Status, knowledge.Verified)
}

func TestAnotherLedgerVerifiesNothing(t *testing.T) {
	is, f := is.New(t), storetest.New(t)
	const head = `{"ts":"2026-09-12T10:20:00Z","session":"s",`
	f.Write("other.jsonl", head+`"event":"decision.recorded","decision":"Records are one assertion each"}`+"\n"+
		head+`"event":"knowledge.promoted","id":"s-762019b3a082","evidence":"e"}`+"\n")
	derived, err := knowledge.Derive(t.Context(), f.Store, knowledge.DeriveRequest{Ledger: f.Path("other.jsonl")})
	is.NoErr(err)
	is.Equal(derived.Records[0].Path, ".ai/repo/knowledge/candidates/s-762019b3a082.md")
}
