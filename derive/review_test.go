package derive

import (
	"errors"
	"strings"
	"testing"
)

const (
	sampleID      = "s-20260912101500-ab12-34c68fc83379"
	sampleQueued  = string(candidates) + "/" + sampleID + ".md"
	sampleCurated = string(curated) + "/" + sampleID + ".md"
)

func TestPromote(t *testing.T) {
	annotated := strings.Replace(sample, "tags:", "# checked on Monday\nowner:   'Ann'\ntags:", 1) + "\nA note.\n"
	want := strings.NewReplacer("status: candidate", "status: verified", "class: convention", "class: constraint").Replace(annotated) +
		"\n# Evidence\n\nSeen twice\nin review\n"
	for name, files := range map[string]map[string]string{
		"clean":          {sampleQueued: annotated},
		"on Windows":     {sampleQueued: asOnWindows(annotated)},
		"after a crash":  {sampleQueued: annotated, sampleCurated: want},
		"moved by hand":  {sampleCurated: annotated},
		"marked by hand": {sampleQueued: strings.Replace(annotated, "status: candidate", "status: verified", 1)},
	} {
		t.Run(name, func(t *testing.T) {
			f, is := newFixture(t)
			for rel, text := range files {
				f.save(rel, text)
			}
			got, err := f.Promote("34c68", constraint, "Seen twice\r\nin review\n")
			is.NoErr(err)
			is.Equal(got, Reviewed{ID: sampleID, Path: sampleCurated})
			is.Equal(f.text(sampleCurated), want)
			f.sound(1)
			f.untouched(func() {
				got, err = f.Promote("34c68", "", "Once more")
				is.NoErr(err)
				is.Equal(got, Reviewed{ID: sampleID, Path: sampleCurated, Already: true})
			})
		})
	}
}

func TestReject(t *testing.T) {
	f, is := newFixture(t)
	f.save(sampleQueued, asOnWindows(sample))
	better := f.one(request(decision("better")))

	got, err := f.Reject(sampleQueued, "Too vague", better.ID[len(better.ID)-8:])
	is.NoErr(err)
	want := Reviewed{ID: sampleID, Path: sampleQueued, SupersededBy: better.ID}
	is.Equal(got, want)
	is.Equal(f.text(sampleQueued),
		strings.Replace(sample, "status: candidate", "status: superseded\nsuperseded_by: "+better.ID, 1)+"\n# Rejected\n\nToo vague\n")
	f.sound(2)

	want.Already = true
	f.untouched(func() {
		got, err = f.Reject(sampleID, "Too vague", "")
		is.NoErr(err)
		is.Equal(got, want)
	})
}

func TestReviewKeepsRestyledFrontMatter(t *testing.T) {
	for name, front := range map[string]string{
		"flow mapping": `{id: a, status: candidate, mine: [1, 2]}`,
		"quoted key":   "id: a\n\"status\": candidate\nmine: [1, 2]",
		"two lines":    "id: a\nstatus:\n  candidate\nmine: [1, 2]",
		"indented":     "  id: a\n  status: candidate\n  mine: [1, 2]",
		"no status":    "id: a\nmine: [1, 2]",
	} {
		t.Run(name, func(t *testing.T) {
			f, is := newFixture(t)
			f.save(string(candidates)+"/a.md", "---\n"+front+"\n---\nBody")
			got, err := f.Promote("a", "", "seen")
			is.NoErr(err)
			is.Equal(frontMatter(is, f.text(got.Path)), map[string]any{"id": "a", "status": "verified", "mine": []any{1, 2}})
			is.True(strings.HasSuffix(f.text(got.Path), "---\nBody\n\n# Evidence\n\nseen\n"))
		})
	}
}

func TestWholeIDWinsOverLongerOnes(t *testing.T) {
	f, is := newFixture(t)
	for _, id := range []string{"tabs", "tabs-2"} {
		f.save(string(candidates)+"/"+id+".md", strings.Replace(sample, sampleID, id, 1))
	}
	got, err := f.Reject("tabs", "wrong", "")
	is.NoErr(err)
	is.Equal(got.ID, "tabs")
}

func TestReviewFailuresChangeNothing(t *testing.T) {
	f, is := newFixture(t)
	o := f.derive(request(decision("open"), decision("promoted"), decision("rejected"), decision("broken"), decision("renamed"), decision("both")))
	open, kept, dropped, broken, renamed, both := o[0].ID, o[1].ID, o[2].ID, o[3].ID, o[4].ID, o[5].ID
	promote := func(id string, class Class, evidence string) error {
		_, err := f.Promote(id, class, evidence)
		return err
	}
	reject := func(id, reason, by string) error {
		_, err := f.Reject(id, reason, by)
		return err
	}
	is.NoErr(promote(kept, "", "seen"))
	is.NoErr(reject(dropped, "wrong", ""))
	f.save(o[3].Path, "text")
	f.edit(o[4].Path, renamed, "other")
	f.save(place{curated, both}.path(), f.text(o[5].Path))
	f.edit(o[5].Path, "status: candidate", "status: superseded")
	f.save(Folder+"/outside.md", strings.Replace(sample, sampleID, "../outside", 1))

	f.untouched(func() {
		for _, tc := range []struct {
			err, kind error
			says      string
		}{
			{promote(open, "", " \n"), ErrInvalid, "the evidence is empty"},
			{promote(open, "rumour", "seen"), ErrInvalid, `"rumour" is not a class`},
			{promote("", "", "seen"), ErrInvalid, "the record id is empty"},
			{promote("s-2026", "", "seen"), ErrInvalid, "and 1 more"},
			{promote("zzz", "", "seen"), ErrNotFound, `no record has "zzz"`},
			{promote("../outside", "", "seen"), ErrNotFound, "no record has"},
			{promote(dropped, "", "seen"), ErrRefused, "was rejected"},
			{promote(kept, lesson, "seen"), ErrRefused, "already promoted"},
			{promote(broken, "", "seen"), ErrRefused, "front matter"},
			{promote(renamed, "", "seen"), ErrRefused, "not the file's name"},
			{promote(both, "", "seen"), ErrRefused, "both promoted and rejected"},
			{reject(open, "", ""), ErrInvalid, "the reason is empty"},
			{reject(open, "wrong", open), ErrInvalid, "cannot supersede itself"},
			{reject(open, "wrong", "zzz"), ErrNotFound, `no record has "zzz"`},
			{reject(kept, "wrong", ""), ErrRefused, "was promoted"},
			{reject(dropped, "wrong", open), ErrRefused, "already rejected"},
		} {
			if !errors.Is(tc.err, tc.kind) || !strings.Contains(tc.err.Error(), tc.says) {
				t.Errorf("got %v, want %q of the kind %q", tc.err, tc.says, tc.kind)
			}
		}
	})
}
