package derive

import (
	"errors"
	"os"
	"strings"
	"testing"

	"cairn/internal/durable"
	"cairn/ledger"
)

func TestSecondDerivationTouchesNothing(t *testing.T) {
	f, is := newFixture(t)
	first := f.one(request(decision("a")))
	is.Equal(first, Outcome{ID: first.ID, Path: Folder + "/candidates/" + first.ID + ".md", Action: Written})
	f.untouched(func() { is.Equal(f.one(request(decision("a"))).Action, Unchanged) })

	more := f.derive(request(decision("a"), decision("b")))
	is.Equal([]Action{more[0].Action, more[1].Action}, []Action{Unchanged, Written})
}

func TestDryRunTouchesNothing(t *testing.T) {
	f, is := newFixture(t)
	req := request(decision("a"))
	req.DryRun = true
	f.untouched(func() { is.Equal(f.one(req).Action, WouldWrite) })

	o := f.one(request(decision("a")))
	f.save(o.Path, "edited")
	f.save(string(candidates)+"/"+durable.TempPrefix+"1", "")
	f.untouched(func() { is.Equal(f.one(req), Outcome{ID: o.ID, Path: o.Path, Action: WouldWrite, Replaced: true}) })
}

func TestEvidenceWinsOverAnEditedCandidate(t *testing.T) {
	for name, text := range map[string]string{
		"edited":             sample + "A note.\n",
		"empty":              "",
		"unparseable":        strings.Replace(sample, "kind: ", "kind: [", 1),
		"status in the body": strings.Replace(sample, "kind: ", "kind: [", 1) + "status: superseded\n",
	} {
		t.Run(name, func(t *testing.T) {
			f, is := newFixture(t)
			o := f.one(sampleRequest())
			f.save(o.Path, text)
			is.Equal(f.one(sampleRequest()), Outcome{ID: o.ID, Path: o.Path, Action: Written, Replaced: true})
			is.Equal(f.text(o.Path), sample)
		})
	}
}

func TestReviewedRecordsAreSkipped(t *testing.T) {
	for name, change := range map[string]func(string) string{
		"as written":  func(s string) string { return s },
		"on Windows":  asOnWindows,
		"with a slip": func(s string) string { return strings.Replace(s, "kind: ", "kind: [", 1) },
	} {
		t.Run(name, func(t *testing.T) {
			f, is := newFixture(t)
			req := request(decision("a"), decision("b"))
			outcomes := f.derive(req)
			kept, err := f.Promote(outcomes[0].ID, "", "seen")
			is.NoErr(err)
			dropped, err := f.Reject(outcomes[1].ID, "wrong", "")
			is.NoErr(err)
			f.save(kept.Path, change(f.text(kept.Path)))
			f.save(dropped.Path, change(f.text(dropped.Path)))
			f.untouched(func() {
				is.Equal(f.derive(req), []Outcome{
					{ID: kept.ID, Path: kept.Path, Action: Skipped, Reason: "promoted"},
					{ID: dropped.ID, Path: dropped.Path, Action: Skipped, Reason: "rejected"},
				})
			})
		})
	}
}

func rewinding(bodies ...ledger.Body) []ledger.Body {
	bodies = append([]ledger.Body{&ledger.Checkpoint{OfTask: inTask(), ID: "c0"}}, bodies...)
	return append(bodies, &ledger.TaskRewound{OfTask: inTask(), Rewind: "r1", Checkpoint: "c0"})
}

func TestRewoundCandidateIsWithdrawnAndReturns(t *testing.T) {
	f, is := newFixture(t)
	o := f.one(request(decision("a")))
	text := f.text(o.Path)
	bodies := rewinding(decision("a"), decision("a"))

	dry := request(bodies...)
	dry.DryRun = true
	f.untouched(func() { is.Equal(f.one(dry).Action, WouldWithdraw) })
	is.Equal(f.one(request(bodies...)), Outcome{ID: o.ID, Path: o.Path, Action: Withdrawn})
	is.True(!f.exists(o.Path))
	f.untouched(func() { is.Equal(len(f.derive(request(bodies...))), 0) })

	is.Equal(f.one(request(append(bodies, &ledger.TaskUnwound{OfTask: inTask(), Rewind: "r1"})...)).Action, Written)
	is.Equal(f.text(o.Path), text)
}

func TestRewindSparesReviewedRepeatedAndForeignRecords(t *testing.T) {
	f, is := newFixture(t)
	said := []ledger.Body{decision("promoted"), decision("rejected"), decision("said again"), decision("from a teammate's ledger")}
	outcomes := f.derive(request(said...))
	_, err := f.Promote(outcomes[0].ID, "", "seen")
	is.NoErr(err)
	_, err = f.Reject(outcomes[1].ID, "wrong", "")
	is.NoErr(err)
	f.untouched(func() {
		o := f.one(request(append(rewinding(said[:3]...), decision("said again"))...))
		is.Equal(o, Outcome{ID: outcomes[2].ID, Path: outcomes[2].Path, Action: Unchanged})
	})
}

func TestTemporaryFilesAreSwept(t *testing.T) {
	f, is := newFixture(t)
	left := []string{string(candidates) + "/" + durable.TempPrefix + "1", string(curated) + "/" + durable.TempPrefix + "2"}
	for _, rel := range left {
		f.save(rel, "half")
	}
	f.save(string(candidates)+"/.gitkeep", "")
	f.derive(request())
	is.True(!f.exists(left[0]) && !f.exists(left[1]))
	is.True(f.exists(string(candidates) + "/.gitkeep"))
}

func TestFailureGivesTheOutcomesSoFar(t *testing.T) {
	f, is := newFixture(t)
	blocked := f.one(request(decision("b"))).Path
	is.NoErr(os.Remove(f.abs(blocked)))
	f.save(blocked+"/mine", "kept")

	outcomes, err := f.Derive(request(decision("a"), decision("b")))
	is.Equal(len(outcomes), 1)
	is.True(err != nil && strings.HasPrefix(err.Error(), "cannot write "+blocked))
	is.Equal(f.text(blocked+"/mine"), "kept")
	entries, err := os.ReadDir(f.abs(string(candidates)))
	is.NoErr(err)
	is.Equal(len(entries), 2) // no temporary file stays
}

func TestFileInPlaceOfAFolder(t *testing.T) {
	f, is := newFixture(t)
	f.save(".ai", "mine")
	_, err := f.Derive(request(decision("a")))
	is.True(errors.Is(err, ErrRefused))
	is.Equal(len(f.derive(request())), 0) // nothing to write, so nothing is in the way
	paths, err := f.Holding(events(decision("a")))
	is.NoErr(err)
	is.Equal(len(paths), 0)
}

func TestEmptyEpisodeIsInvalid(t *testing.T) {
	f, is := newFixture(t)
	_, err := f.Derive(Request{})
	is.True(errors.Is(err, ErrInvalid))
}

func TestHolding(t *testing.T) {
	f, is := newFixture(t)
	outcomes := f.derive(request(decision("a"), decision("b"), decision("not asked about")))
	kept, err := f.Promote(outcomes[1].ID, "", "seen")
	is.NoErr(err)
	other := request(decision("a"))
	other.Episode, other.Events[0].Episode = "sess_1", "sess_1"
	elsewhere := f.one(other)

	purged := events(rewinding(decision("a"), decision("a"), decision("b"), decision("never derived"))...)
	paths, err := f.Holding(append(purged, other.Events...))
	is.NoErr(err)
	is.Equal(paths, []string{outcomes[0].Path, kept.Path, elsewhere.Path})
}
