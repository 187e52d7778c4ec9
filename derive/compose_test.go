package derive

import (
	"flag"
	"strings"
	"testing"
	"time"

	"github.com/matryer/is"
	"go.yaml.in/yaml/v3"
	"pgregory.net/rapid"

	"cairn/ledger"
)

const sample = `---
schema: knowledge/v1
id: s-20260912101500-ab12-34c68fc83379
kind: knowledge
class: convention
title: "Records are one assertion each"
description: "Decided in task t-20260912101500-ab12 of episode s-20260912101500-ab12. Reason: Each can be rejected alone"
status: candidate
epistemics: decided
date: "2026-09-12"
tags:
  - derived
  - decision
provenance:
  origin: extracted
  derived_from:
    - session:s-20260912101500-ab12
    - decision:t-20260912101500-ab12
    - commit:aaaa
    - commit:cccc
relations:
  - type: relates_to
    target: file:.ai/repo/rules/a.md
  - type: relates_to
    target: "file:.ai/repo/adrs/b #1.md"
---

# Records are one assertion each

Decided in task t-20260912101500-ab12 of episode s-20260912101500-ab12. Reason: Each can be rejected alone
`

func sampleRequest() Request {
	req := request(&ledger.DecisionRecorded{OfTask: inTask(), Decision: "Records are one assertion each", Why: "Each can be rejected alone"})
	req.Commits = []Commit{
		{"aaaa", []string{".ai/repo/rules/a.md"}},
		{"bbbb", nil},
		{"cccc", []string{".ai/repo/rules/a.md", ".ai/repo/adrs/b #1.md"}},
	}
	return req
}

func TestRecordBytes(t *testing.T) {
	f, is := newFixture(t)
	is.Equal(f.text(f.one(sampleRequest()).Path), sample)
}

// checkProperty runs the same cases every time, unless -rapid.seed asks for others.
func checkProperty(t *testing.T, property func(*rapid.T)) {
	if flag.Lookup("rapid.seed").Value.String() == "0" {
		is.New(t).NoErr(flag.Set("rapid.seed", "1"))
	}
	is.New(t).NoErr(flag.Set("rapid.nofailfile", "true"))
	rapid.Check(t, property)
}

func awkwardText() *rapid.Generator[string] {
	piece := rapid.OneOf(rapid.String(), rapid.SampledFrom([]string{
		`"`, "'", `\`, `\n`, "\n", "\r", "\r\n", "\t", " ", "---", "\n---\n", "...", "# ", ": ", "- ", "&a", "*a", "!!", "|", "{", "%",
		"yes", "null", "~", "1e3", "2026-09-12", "\nstatus: superseded\n", "\x00", "\x1b", "\x7f", "\u0085", "\u00a0",
		"\u2028", "\u2029", "\ufeff", "\ufffe", "\uffff", "日本語", "שלום", "👩‍💻",
	}))
	return rapid.Custom(func(t *rapid.T) string {
		return strings.Join(rapid.SliceOfN(piece, 1, 6).Draw(t, "pieces"), "")
	}).Filter(func(s string) bool { return s != "" })
}

// frontMatter reads a record as another program would, without this package's parser.
func frontMatter(is *is.I, text string) map[string]any {
	is.Helper()
	front, _, ok := strings.Cut(strings.TrimPrefix(text, "---\n"), "\n---\n")
	is.True(ok)
	var got map[string]any
	is.NoErr(yaml.Unmarshal([]byte(front), &got))
	return got
}

func TestAnyTextComesBack(t *testing.T) {
	f, _ := newFixture(t)
	checkProperty(t, func(t *rapid.T) {
		is := is.New(t)
		text, why := awkwardText().Draw(t, "text"), awkwardText().Draw(t, "why")
		req := request(&ledger.DecisionRecorded{Decision: text, Why: why}, &ledger.QuestionResolved{Question: text, Answer: why})
		req.Commits = []Commit{{"aaaa", []string{why}}}
		outcomes := f.derive(req)

		written := f.text(outcomes[0].Path)
		is.True(!strings.ContainsAny(written, "\r\x00")) // git takes it for text, and can convert its line ends
		got := frontMatter(is, written)
		is.Equal(got["title"], text)
		is.True(strings.HasSuffix(got["description"].(string), "Reason: "+why))
		is.Equal(got["relations"], []any{map[string]any{"type": "relates_to", "target": "file:" + why}})
		is.Equal(frontMatter(is, f.text(outcomes[1].Path))["title"], text+" — "+why)

		r, err := parse([]byte(asOnWindows(written)))
		is.NoErr(err)
		is.Equal(r.Title, text)
		is.Equal(string(r.bytes()), written)
	})
}

func TestSameBytesAnywhere(t *testing.T) {
	here, _ := newFixture(t)
	there, _ := newFixture(t)
	t.Setenv("LC_ALL", "tr_TR.UTF-8")
	checkProperty(t, func(t *rapid.T) {
		req := request(decision(awkwardText().Draw(t, "text")))
		req.Events[0].Time = time.Unix(rapid.Int64Range(0, 1<<32).Draw(t, "time"), 0).UTC()
		first := here.one(req)
		zone := time.FixedZone("elsewhere", 3600*rapid.IntRange(-12, 14).Draw(t, "zone"))
		req.Events[0].Time = req.Events[0].Time.In(zone)
		is.New(t).Equal(there.text(there.one(req).Path), here.text(first.Path))
	})
}

func TestTextOfSeveralMegabytes(t *testing.T) {
	f, is := newFixture(t)
	text := strings.Repeat("a \"long\" line, é\n", 200_000)
	is.True(frontMatter(is, f.text(f.one(request(decision(text))).Path))["title"] == text)
}

func TestScalarsStayStringsInYAML11(t *testing.T) {
	is := is.New(t)
	for _, text := range []string{"yes", "No", "ON", "y", "null", "~", "1e3", "0x1F", "1:30", ".inf", "2026-09-12", "1-000000000000", "=", "<<", "a:", ""} {
		is.Equal(scalar(text), `"`+text+`"`)
	}
}

func TestInvalidUTF8DerivesAsTheLedgerStoresIt(t *testing.T) {
	f, is := newFixture(t)
	f.one(request(decision("a\xff\xfeb")))
	is.Equal(f.one(request(decision("a\ufffd\ufffdb"))).Action, Unchanged)
}
