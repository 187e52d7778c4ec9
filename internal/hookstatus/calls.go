package hookstatus

import (
	"context"
	"slices"
	"strings"
	"time"

	"cairn/internal/agent"
	"cairn/internal/store"
	"cairn/internal/timeline"
	"cairn/internal/workspace"
	"cairn/ledger"
)

// calls finds out when agents called. A hook leaves a note of each call. The ledger stands
// in where there is none: the first release left no notes, and they do not follow a renamed folder.
type calls struct {
	ctx     context.Context
	options store.Options
	// here is nil outside a workspace.
	here *store.Store
}

// view reads a store's ledger. One that is broken shows no calls, and the doctor reports it.
func (c *calls) view(s *store.Store, read func(*timeline.Ledger)) {
	if s == nil || !s.Workspace().Known() {
		return
	}
	_ = s.View(c.ctx, store.MendRestore, func(r *store.Reader) error {
		read(r.Ledger)
		return nil
	})
}

func (c *calls) failures(name agent.Name) []timeline.Failure {
	failures := []timeline.Failure{}
	c.view(c.here, func(l *timeline.Ledger) {
		for _, f := range l.Recent {
			if strings.HasPrefix(f.Source, string(name)+" ") {
				failures = append(failures, f)
			}
		}
	})
	return failures
}

func (c *calls) lastHere(name agent.Name) (last time.Time) {
	if c.here == nil {
		return last
	}
	w := c.here.Workspace()
	if last = w.Home.LastCall(string(name), w.Root); last.IsZero() {
		c.view(c.here, func(l *timeline.Ledger) { last = lastInLedger(l, name) })
	}
	return last
}

func (c *calls) lastInAnyLedger(home workspace.Home, name agent.Name) (last time.Time) {
	all, _ := home.List() // Stores that cannot be listed show no calls.
	for _, w := range all {
		if s, err := store.OpenWorkspace(c.options, w); err == nil {
			c.view(s, func(l *timeline.Ledger) { last = later(last, lastInLedger(l, name)) })
		}
	}
	return last
}

// lastInLedger returns the time of the last line that a hook wrote in the agent's latest episode.
func lastInLedger(l *timeline.Ledger, name agent.Name) time.Time {
	episodes := slices.DeleteFunc(l.Episodes(), func(e *timeline.Episode) bool { return e.Conversation.Agent != string(name) })
	if len(episodes) == 0 {
		return time.Time{}
	}
	latest := slices.MaxFunc(episodes, func(a, b *timeline.Episode) int { return a.Started.Compare(b.Started) })
	last := latest.Started
	for line, err := range l.Skim(latest.Spans, string(latest.ID)) {
		if err != nil {
			break // Without the lines, the start is still a call.
		}
		checkpoint, isCheckpoint := line.Body.(*ledger.Checkpoint)
		_, isMessage := line.Body.(*ledger.MessageAdded)
		if line.Episode == latest.ID && (isMessage || isCheckpoint && checkpoint.Cause == ledger.CauseHook) {
			last = later(last, line.Time)
		}
	}
	return last
}

func later(a, b time.Time) time.Time {
	if b.After(a) {
		return b
	}
	return a
}
