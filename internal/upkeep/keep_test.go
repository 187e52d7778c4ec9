package upkeep

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/matryer/is"

	"cairn/internal/store"
	"cairn/internal/timeline"
	"cairn/internal/workspace"
	"cairn/ledger"
)

// checkpointsAt returns a checkpoint for each time, which is in UTC and has no seconds.
func checkpointsAt(t *testing.T, times ...string) []*timeline.Checkpoint {
	var lines []ledger.Line
	for i, text := range times {
		at, err := time.Parse("2006-01-02 15:04", text)
		is.New(t).NoErr(err)
		lines = append(lines, ledger.Line{Event: ledger.Event{Time: at, Body: &ledger.Checkpoint{ID: idOf(i), Number: i}}})
	}
	return timeline.New(&timeline.Task{}, lines).Checkpoints
}

// describe lists the checkpoints that stay, as "number:reason+reason".
func describe(list []*timeline.Checkpoint, why reasons) string {
	var parts []string
	for _, c := range list {
		if len(why[c.ID]) > 0 {
			parts = append(parts, fmt.Sprint(c.Number, ":", strings.ReplaceAll(strings.Trim(fmt.Sprint(why[c.ID]), "[]"), " ", "+")))
		}
	}
	return strings.Join(parts, " ")
}

func TestWanted(t *testing.T) {
	list := checkpointsAt(t,
		"2026-12-20 09:00", "2026-12-20 10:00", // a Sunday, in week 51
		"2026-12-28 10:00", "2027-01-03 23:30", // the Monday and the Sunday of week 53
		"2027-01-04 00:10", "2027-01-04 08:05", "2027-01-04 08:55",
	)
	type keep = workspace.Keep
	for _, c := range []struct {
		name      string
		keep      keep
		olderThan time.Duration
		zone      time.Duration
		want      string
	}{
		{name: "no rule keeps all", want: "0:fits 1:fits 2:fits 3:fits 4:fits 5:fits 6:fits"},
		{name: "last", keep: keep{Last: 2}, want: "5:last 6:last"},
		{name: "the newest of each hour that has one", keep: keep{Hourly: 3}, want: "3:hourly 4:hourly 6:hourly"},
		{name: "days without one do not count", keep: keep{Daily: 3}, want: "2:daily 3:daily 6:daily"},
		{name: "a week spans the new year", keep: keep{Weekly: 3}, want: "1:weekly 3:weekly 6:weekly"},
		{name: "a count to spare keeps the oldest", keep: keep{Weekly: 4}, want: "0:oldest 1:weekly 3:weekly 6:weekly"},
		{name: "unlimited", keep: keep{Daily: math.MaxInt}, want: "0:oldest 1:daily 2:daily 3:daily 6:daily"},
		{name: "more than there are", keep: keep{Last: math.MaxInt}, want: "0:last 1:last 2:last 3:last 4:last 5:last 6:last"},
		{name: "each rule counts by itself", keep: keep{Last: 2, Daily: 2, Weekly: 1}, want: "3:daily 5:last 6:last+daily+weekly"},
		{name: "days are local", keep: keep{Daily: 2}, zone: time.Hour, want: "2:daily 6:daily"},
		{name: "weeks are local", keep: keep{Weekly: 2}, zone: -time.Hour, want: "4:weekly 6:weekly"},
		{name: "hours are local", keep: keep{Hourly: 2}, zone: 30 * time.Minute, want: "5:hourly 6:hourly"},
		{name: "age alone", olderThan: 4 * time.Hour, want: "5:recent 6:recent"},
		{name: "age and keep rules add up", keep: keep{Weekly: 2}, olderThan: 4 * time.Hour, want: "3:weekly 5:recent 6:weekly+recent"},
	} {
		t.Run(c.name, func(t *testing.T) {
			now := time.Date(2027, 1, 4, 12, 0, 0, 0, time.UTC).In(time.FixedZone("", int(c.zone.Seconds())))
			is.New(t).Equal(describe(list, wanted(list, list, workspace.Settings{Keep: c.keep, OlderThan: c.olderThan}, now)), c.want)
		})
	}
}

func TestNeitherARewoundCheckpointNorAWrongClockTakesAnothersPlace(t *testing.T) {
	is, rules := is.New(t), workspace.Settings{Keep: workspace.Keep{Last: 1, Daily: 1}}
	list := checkpointsAt(t, "2026-09-01 09:00", "2026-09-01 10:00", "2026-09-01 11:00")
	is.Equal(describe(list, wanted(list, list[:2], rules, firstDay)), "1:last+daily 2:last+daily")

	taken := checkpointsAt(t, "2030-01-01 09:00", "2026-09-01 10:00", "2026-09-01 11:00")
	byTime := slices.Concat(taken[1:], taken[:1])
	is.Equal(describe(taken, wanted(byTime, taken, rules, firstDay)), "0:last+daily 2:last+daily")
	is.Equal(len(wanted(nil, nil, rules, firstDay)), 0)
}

func TestIsDue(t *testing.T) {
	type run = store.AutoGCRun
	ago := func(d time.Duration) time.Time { return firstDay.Add(-d) }
	for _, c := range []struct {
		name        string
		last        run
		size, limit int64
		want        bool
	}{
		{"never ran", run{}, 1, 0, true},
		{"ran a moment ago", run{Time: ago(time.Second)}, 5000, 0, false},
		{"ran an hour ago", run{Time: ago(time.Hour)}, 1, 0, true},
		{"the clock was set back", run{Time: ago(-day)}, 1, 0, true},
		{"was killed", run{Time: ago(time.Second), Unfinished: 1}, 1, 0, true},
		{"at the limit", run{Time: ago(time.Second)}, 1000, 1000, false},
		{"over the limit", run{Time: ago(time.Second)}, 1001, 1000, true},
		{"has just failed", run{Time: ago(time.Second), Failure: "no"}, 2000, 1000, false},
		{"failed a minute ago", run{Time: ago(time.Minute), Failure: "no"}, 2000, 1000, true},
		{"cannot fit", run{Time: ago(time.Minute), StuckAt: 2000, MaxSize: 1000}, 2200, 1000, false},
		{"cannot fit, and has grown", run{Time: ago(time.Minute), StuckAt: 2000, MaxSize: 1000}, 2201, 1000, true},
		{"could not fit another limit", run{Time: ago(time.Minute), StuckAt: 2000, MaxSize: 1000}, 2000, 1500, true},
	} {
		t.Run(c.name, func(t *testing.T) { is.New(t).Equal(isDue(c.last, c.size, c.limit, firstDay), c.want) })
	}
}

func TestSizeTarget(t *testing.T) {
	for floor, want := range map[int64]int64{0: 900, 800: 900, 900: 950, 980: 990, 1000: 1000, 1200: 1300} {
		is.New(t).Equal(sizeTarget(floor, 1000), want)
	}
}
