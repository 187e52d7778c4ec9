package derive

import (
	"path"
	"strings"
	"testing"

	"github.com/matryer/is"

	"cairn/ledger"
)

func TestPublishedDigests(t *testing.T) {
	f, is := newFixture(t)
	outcomes := f.derive(request(
		&ledger.DecisionRecorded{OfTask: ledger.OfTask{Task: ledger.NoTask}, Decision: "Records are one assertion each"},
		decision("Records are one assertion each"),
		&ledger.TaskFinished{OfTask: inTask(), Outcome: ledger.Blocked},
	))
	is.Equal(len(outcomes), 3)
	for i, want := range []string{"762019b3a082", "34c68fc83379", "ad32493bb1af"} {
		is.Equal(outcomes[i].ID, "s-20260912101500-ab12-"+want)
	}
}

func TestDigestChangesOnlyTabsAndLineEnds(t *testing.T) {
	is := is.New(t)
	is.Equal(digest("a\tb\r\nc"), digest("a b  c"))
	is.True(digest("a", "b") != digest("a\nb"))
	is.True(digest("a ") != digest("a"))
	is.True(digest("a\u2028") != digest("a "))
}

func TestAnyEpisodeGivesAUsableName(t *testing.T) {
	f, is := newFixture(t)
	long := strings.Repeat("x", 300)
	stems := map[ledger.EpisodeID]string{
		"sess_1":                     "sess_1",
		"v1.2":                       "v1.2",
		"123":                        "123",
		"../../out":                  "%2E.%2F..%2Fout",
		`C:\a b`:                     "C%3A%5Ca%20b",
		"-rf":                        "%2Drf",
		"nul.x":                      "nul%2Ex",
		"a/b":                        "a%2Fb",
		"a%2Fb":                      "a%252Fb",
		"é\n\x00":                    "%C3%A9%0A%00",
		".cairn-tmp-":                "%2Ecairn-tmp-",
		ledger.EpisodeID(long):       long[:107] + "~" + digest(long),
		ledger.EpisodeID(long + "y"): long[:107] + "~" + digest(long+"y"),
	}
	for episode, want := range stems {
		req := request(decision("Records are one assertion each"))
		req.Episode, req.Events[0].Episode = episode, episode
		o := f.one(req)
		is.Equal(o.ID, want+"-34c68fc83379")
		is.Equal(path.Dir(o.Path), string(candidates))
	}
	f.sound(len(stems))
}
