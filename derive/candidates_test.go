package derive

import "testing"

func TestCandidates(t *testing.T) {
	f, is := newFixture(t)
	queue, err := f.Candidates()
	is.NoErr(err)
	is.Equal(queue, []Candidate{})

	old := f.derive(request(decision("kept"), decision("dropped"), decision("broken")))
	queued := f.text(old[0].Path)
	_, err = f.Promote(old[0].ID, "", "seen")
	is.NoErr(err)
	f.save(old[0].Path, queued) // as a crash leaves it
	_, err = f.Reject(old[1].ID, "wrong", "")
	is.NoErr(err)
	f.save(old[2].Path, "text")

	req := request(decision("new"), decision("dropped"), decision("kept"))
	req.Episode = "sess_1"
	for i := range req.Events {
		req.Events[i].Episode, req.Events[i].Time = req.Episode, req.Events[i].Time.AddDate(0, 0, i)
	}
	fresh := f.derive(req)
	f.save(fresh[0].Path, asOnWindows(f.text(fresh[0].Path)))

	queue, err = f.Candidates()
	is.NoErr(err)
	description := "Decided in task t-20260912101500-ab12 of episode sess_1."
	is.Equal(queue, []Candidate{
		{fresh[0].ID, fresh[0].Path, "convention", "new", description, "2026-09-12", ""},
		{fresh[1].ID, fresh[1].Path, "convention", "dropped", description, "2026-09-13", old[1].ID},
		{fresh[2].ID, fresh[2].Path, "convention", "kept", description, "2026-09-14", old[0].ID},
	})
}
