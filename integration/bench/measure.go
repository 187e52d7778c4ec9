//go:build linux

package main

import (
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"
)

// entrant is one contestant of a race. Only timed counts; before and after may be nil.
type entrant struct {
	name          string
	before, after func(round int)
	timed         func()
}

// score is an entrant's median time and peak memory.
type score struct {
	time   time.Duration
	memory int64
}

// race runs the entrants in turn, round after round, each round in another order.
// Memory is sampled in the first round, which is left out of a quick race's median.
func race(rounds int, entrants []entrant) map[string]score {
	quick := rounds > 3
	interval, times, scores := 20*time.Millisecond, map[string][]time.Duration{}, map[string]score{}
	if quick {
		interval, rounds = 500*time.Microsecond, rounds+1
	}
	syscall.Sync() // or the set-up's writes would slow whoever syncs first
	for round := range rounds {
		for i := range entrants {
			e := entrants[(i+round)%len(entrants)]
			if e.before != nil {
				e.before(round)
			}
			began := time.Now()
			if round == 0 {
				scores[e.name] = score{memory: peakMemory(interval, e.timed)}
			} else {
				e.timed()
			}
			if took := time.Since(began); round > 0 || !quick {
				times[e.name] = append(times[e.name], took)
			}
			if e.after != nil {
				e.after(round)
			}
		}
	}
	for name, all := range times {
		slices.Sort(all)
		scores[name] = score{all[len(all)/2], scores[name].memory}
	}
	return scores
}

func milliseconds(d time.Duration) string {
	switch ms := float64(d) / float64(time.Millisecond); {
	case d == 0:
		return ""
	case ms < 100:
		return fmt.Sprintf("%.1f", ms)
	default:
		return fmt.Sprintf("%.0f", ms)
	}
}

func megabytes(n int64) string { return fmt.Sprintf("%.0f", float64(n)/1e6) }

func tableHead(titles ...string) {
	say("\n| %s |\n|---|%s", strings.Join(titles, " | "), strings.Repeat("--:|", len(titles)-1))
}

func tableRow(cells ...string) { say("| %s |", strings.Join(cells, " | ")) }

func ratio(a, b time.Duration) string {
	if r := float64(a) / float64(b); r < 0.1 {
		return fmt.Sprintf("%.3f", r)
	}
	return fmt.Sprintf("%.2f", float64(a)/float64(b))
}

// diskUsage counts the blocks beneath a path, as du does.
func diskUsage(path string) (size int64) {
	check(filepath.WalkDir(path, func(_ string, e fs.DirEntry, err error) error {
		if err == nil {
			if info, err := e.Info(); err == nil {
				size += info.Sys().(*syscall.Stat_t).Blocks * 512
			}
		}
		return nil // a packer may be deleting files
	}))
	return size
}

func insist(holds bool, format string, args ...any) {
	if !holds {
		check(fmt.Errorf(format, args...))
	}
}
