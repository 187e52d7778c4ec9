package derive

import (
	"testing"

	"cairn/ledger"
)

func TestWhatIsEvidence(t *testing.T) {
	finished := func(outcome ledger.Outcome, verify *ledger.Verification) ledger.Body {
		return &ledger.TaskFinished{OfTask: inTask(), Outcome: outcome, Reason: "no key", Verify: verify}
	}
	session, task := "session:"+string(testEpisode), "task:"+string(testTask)
	for name, tc := range map[string]struct {
		body                     ledger.Body
		class, epistemics, title string
		sources                  []any
	}{
		"decision outside a task": {&ledger.DecisionRecorded{Decision: "Tabs"}, "convention", "decided", "Tabs", []any{session}},
		"question":                {&ledger.QuestionResolved{OfTask: inTask(), Question: "Port?", Answer: "80"}, "fact", "observed", "Port? — 80", []any{session, task}},
		"blocked":                 {finished(ledger.Blocked, nil), "lesson", "inferred", `Task "Log in" was blocked: no key`, []any{session, task}},
		"failed":                  {finished(ledger.Failed, nil), "lesson", "inferred", `Task "Log in" failed: no key`, []any{session, task}},
		"no match":                {finished(ledger.NoMatch, nil), "lesson", "inferred", `Task "Log in" found no match: no key`, []any{session, task}},
		"verified": {
			finished(ledger.Completed, &ledger.Verification{Command: "make test"}), "fact", "observed",
			`Task "Log in" was completed and passed its verification: make test`, []any{session, task},
		},
		"unverified":          {body: finished(ledger.Completed, nil)},
		"verification failed": {body: finished(ledger.Completed, &ledger.Verification{Exit: 1})},
		"partial":             {body: finished(ledger.Partial, &ledger.Verification{})},
		"open question":       {body: &ledger.QuestionOpened{Question: "Port?"}},
		"message":             {body: &ledger.MessageAdded{Text: "We decided on tabs"}},
		"empty decision":      {body: decision("")},
		"unknown event":       {body: &ledger.Unknown{Name: "other"}},
	} {
		t.Run(name, func(t *testing.T) {
			f, is := newFixture(t)
			req := request(&ledger.TaskStarted{OfTask: inTask(), Title: "Log in"}, tc.body)
			req.Events[0].Episode = "an earlier one"
			if tc.title == "" {
				f.untouched(func() { is.Equal(len(f.derive(req)), 0) })
				return
			}
			got := frontMatter(is, f.text(f.one(req).Path))
			is.Equal(got["class"], tc.class)
			is.Equal(got["epistemics"], tc.epistemics)
			is.Equal(got["title"], tc.title)
			is.Equal(got["provenance"], map[string]any{"origin": "extracted", "derived_from": tc.sources})
			is.Equal(got["relations"], nil)
			f.sound(1)
		})
	}
}

func TestFirstLineOfTheEpisodeMakesTheRecord(t *testing.T) {
	f, is := newFixture(t)
	req := request(decision("a\tb"), decision("a\nb"), decision("a b"))
	req.Events[0].Episode = "another"
	is.Equal(frontMatter(is, f.text(f.one(req).Path))["title"], "a\nb")
}
