package task

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"strings"

	"cairn/derive"
	"cairn/gitexec"
	"cairn/internal/dotgit"
	"cairn/internal/fault"
	"cairn/ledger"
)

// DeriveRequest asks for a derivation.
type DeriveRequest struct {
	// Episode defaults to the open one, else the latest.
	Episode ledger.EpisodeID
	// Ledger, if set, is another ledger to read the episode from.
	Ledger string
	DryRun bool
}

// Derived is the outcome of a derivation.
type Derived struct {
	Episode ledger.EpisodeID `json:"episode"`
	Records []derive.Outcome `json:"records"`
	// In a dry run, Written and Withdrawn count what would be.
	Written   int  `json:"written"`
	Unchanged int  `json:"unchanged"`
	Skipped   int  `json:"skipped"`
	Withdrawn int  `json:"withdrawn"`
	DryRun    bool `json:"dry_run"`
}

// Derive writes the records of an episode.
func (s *Service) Derive(ctx context.Context, r DeriveRequest) (d Derived, err error) {
	none := fault.NotFound.Errorf("there is no episode to derive from yet; 'cairn decision add' records something worth keeping")
	do := func(t *txn) error {
		id := cmp.Or(r.Episode, t.book.Episode, t.book.LastEpisode)
		if id == "" {
			return none
		}
		d, err = t.deriveOwn(id, r.DryRun)
		return err
	}
	if r.Ledger != "" {
		id, events, err := readForeign(r.Ledger, r.Episode)
		if err != nil {
			return d, err
		}
		do = func(t *txn) (err error) {
			d, err = t.derive(id, events, r.DryRun)
			return err
		}
	}
	if r.DryRun || r.Ledger == "" && !s.ws.Known() {
		return d, knowledgeError(s.read(ctx, do))
	}
	return d, knowledgeError(s.write(ctx, creates, do))
}

// readForeign reads another ledger, and picks its episode as cairn picks its own.
func readForeign(path string, want ledger.EpisodeID) (ledger.EpisodeID, []ledger.Event, error) {
	f, err := os.Open(path)
	if errors.Is(err, fs.ErrNotExist) {
		return "", nil, fault.NotFound.Errorf("there is no ledger %q; check the path", path)
	} else if err != nil {
		return "", nil, err
	}
	defer func() { _ = f.Close() }()
	if info, err := f.Stat(); err == nil && info.IsDir() {
		return "", nil, fault.Usage.Errorf("%q is a folder; name the ledger's file", path)
	}
	var events []ledger.Event
	var order []ledger.EpisodeID
	open := map[ledger.EpisodeID]bool{}
	for line, err := range ledger.Scan(f) {
		if err != nil {
			return "", nil, fault.Failed.Errorf("the ledger %s: %w; nothing was derived. Mend or remove that line in a copy", path, err)
		}
		events = append(events, line.Event)
		if _, seen := open[line.Episode]; !seen && line.Episode != "" {
			order, open[line.Episode] = append(order, line.Episode), true
		}
		if _, closes := line.Body.(*ledger.EpisodeClosed); closes {
			open[line.Episode] = false
		}
	}
	switch {
	case len(order) == 0:
		return "", nil, fault.NotFound.Errorf(`the ledger %s has no episode; it needs one JSON object per line, ended by LF or CRLF, with a "session" key`, path)
	case want != "" && !slices.Contains(order, want):
		return "", nil, fault.NotFound.Errorf("the ledger %s has no episode %q; its latest is %q", path, want, order[len(order)-1])
	}
	return cmp.Or(want, stillOpen(events, open, order[len(order)-1])), events, nil
}

// stillOpen returns the latest episode or, if that is closed, an open one that went on beside it.
// One that was never closed and fell silent before the latest began was abandoned.
func stillOpen(events []ledger.Event, open map[ledger.EpisodeID]bool, latest ledger.EpisodeID) ledger.EpisodeID {
	began := slices.IndexFunc(events, func(e ledger.Event) bool { return e.Episode == latest })
	for _, e := range slices.Backward(events[began:]) {
		if !open[latest] && open[e.Episode] {
			return e.Episode
		}
	}
	return latest
}

// deriveOwn reads only the episode's lines, and those of its tasks that were ever rewound.
func (t *txn) deriveOwn(id ledger.EpisodeID, dryRun bool) (Derived, error) {
	info := t.book.episodeNamed(id)
	if info == nil {
		return Derived{}, errNoEpisode(id)
	}
	own, err := t.book.within(info.Spans, string(id))
	if err != nil {
		return Derived{}, err
	}
	var lines []ledger.Line
	seen := map[ledger.TaskID]bool{}
	for _, line := range own {
		task := t.book.task(line.Task())
		if line.Episode != id || task != nil && task.Deleted {
			continue
		}
		lines = append(lines, line)
		if task == nil || seen[task.ID] || task.ID == ledger.NoTask {
			continue
		}
		seen[task.ID] = true
		if task.Rewinds {
			tl, err := t.book.timeline(task)
			if err != nil {
				return Derived{}, err
			}
			lines = append(lines, tl.lines...)
		} else if start := task.Spans[0][0]; start < info.Spans[0][0] || line.Start != start {
			title := &ledger.TaskStarted{OfTask: ledger.OfTask{Task: task.ID}, Title: task.Title}
			lines = append(lines, ledger.Line{Start: start, Event: ledger.Event{Body: title}})
		}
	}
	slices.SortStableFunc(lines, func(a, b ledger.Line) int { return cmp.Compare(a.Start, b.Start) })
	return t.derive(id, eventsOf(slices.CompactFunc(lines, func(a, b ledger.Line) bool { return a.Start == b.Start })), dryRun)
}

// derive is the one way to the writer of records.
func (t *txn) derive(id ledger.EpisodeID, events []ledger.Event, dryRun bool) (Derived, error) {
	outcomes, err := derive.Open(t.ws.Root).Derive(derive.Request{Episode: id, Events: events, Commits: t.commitsOf(id, events), DryRun: dryRun})
	d := Derived{Episode: id, Records: append([]derive.Outcome{}, outcomes...), DryRun: dryRun}
	var written []string
	for _, o := range outcomes {
		switch o.Action {
		case derive.Written, derive.WouldWrite:
			d.Written, written = d.Written+1, append(written, o.Path)
		case derive.Unchanged:
			d.Unchanged++
		case derive.Skipped:
			d.Skipped++
		case derive.Withdrawn, derive.WouldWithdraw:
			d.Withdrawn++
		}
		if o.Replaced && !dryRun {
			t.warnf("%s was edited, or differed from its evidence, and was written over; promote or reject a record to keep your edits", o.Path)
		}
	}
	if err != nil || dryRun {
		return d, err
	}
	return d, t.note(&ledger.KnowledgeDerived{
		Episode: id, Written: d.Written, Unchanged: d.Unchanged, Skipped: d.Skipped, Withdrawn: d.Withdrawn, Paths: strings.Join(written, " "),
	})
}

// commitsOf finds the episode's commits that touched the project's rules or decision records.
func (t *txn) commitsOf(id ledger.EpisodeID, events []ledger.Event) []derive.Commit {
	to, _ := t.projectHead()
	from, opened := "", false
	for _, e := range events {
		if e.Episode != id {
			continue
		}
		if !opened {
			from, opened = e.Head, true
		}
		if _, closes := e.Body.(*ledger.EpisodeClosed); closes {
			to = e.Head
			break
		}
	}
	knownStart := from == ledger.NoHead || dotgit.IsCommitID(from)
	if from == to || !knownStart || !dotgit.IsCommitID(to) {
		return nil
	}
	git, err := t.git()
	if _, inProject := t.ws.Project(); err != nil || !inProject {
		return nil
	}
	touches, err := gitexec.Project{Git: git, Dir: t.ws.Root}.Touches(t.ctx, strings.TrimPrefix(from, ledger.NoHead), to, ".ai/repo/rules/", ".ai/repo/adrs/")
	if err != nil {
		t.warn(fmt.Sprintf("the commits of episode %s are not in this repository, or only in part, so its records name none", id))
		return nil
	}
	commits := make([]derive.Commit, len(touches))
	for i, touch := range touches {
		commits[i] = derive.Commit{ID: touch.Commit, Files: touch.Files}
	}
	return commits
}
