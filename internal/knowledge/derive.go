package knowledge

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"cairn/derive"
	"cairn/gitexec"
	"cairn/internal/dotgit"
	"cairn/internal/fault"
	"cairn/internal/store"
	"cairn/internal/timeline"
	"cairn/ledger"
)

// DeriveRequest asks for a derivation.
type DeriveRequest struct {
	// Episode defaults to the open one, else the latest.
	Episode ledger.EpisodeID
	// Ledger, if set, is the path of a ledger to read in place of the workspace's own.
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
	// Ignored lists the lines of another ledger that should have given a record, but could not.
	Ignored []Ignored `json:"ignored,omitempty"`
}

// Derive writes the records of an episode.
func Derive(ctx context.Context, s *store.Store, r DeriveRequest) (d Derived, err error) {
	var foreign evidence
	if r.Ledger != "" { // Another ledger is read first, so that a bad one makes no store and holds no lock.
		if foreign, err = readForeign(r.Ledger, r.Episode); err != nil {
			return d, err
		}
		for _, line := range foreign.ignored {
			s.Warnf("line %d of %s gives no record: %s; mend it in a copy, and derive from that", line.Line, r.Ledger, line.Reason)
		}
	}
	evidenceIn := func(t *store.Reader) (evidence, error) {
		if r.Ledger != "" {
			return foreign, nil
		}
		return ownEvidence(t, r.Episode)
	}
	// A workspace without a history has no episode, and finding that out must not make a store.
	if r.DryRun || r.Ledger == "" && !s.Workspace().Known() {
		err = s.View(ctx, 0, func(t *store.Reader) error {
			e, err := evidenceIn(t)
			if err == nil {
				d, err = makeRecords(t, e, true)
			}
			return err
		})
		return d, knowledgeError(err)
	}
	err = s.Update(ctx, store.Create, func(t *store.Tx) error {
		e, err := evidenceIn(t.Reader)
		if err == nil {
			d, err = writeRecords(t, e)
		}
		return err
	})
	return d, knowledgeError(err)
}

// evidence is an episode with the events that its records are derived from.
type evidence struct {
	episode ledger.EpisodeID
	events  []ledger.Event
	// reviews come only from the workspace's own ledger, because another program's must not verify anything.
	reviews []ledger.Event
	ignored []Ignored
}

func (e evidence) request(t *store.Reader) derive.Request {
	return derive.Request{Episode: e.episode, Events: e.events, Reviews: e.reviews, Commits: commitsOf(t, e.episode, e.events)}
}

// deriveOwn writes the records of one of the workspace's own episodes.
func deriveOwn(t *store.Tx, id ledger.EpisodeID) (Derived, error) {
	e, err := ownEvidence(t.Reader, id)
	if err != nil {
		return Derived{}, err
	}
	return writeRecords(t, e)
}

// ownEvidence reads an episode of the workspace. An id of "" means the open episode, or else the latest.
//
// It does not read the whole ledger. Besides the episode's own lines, it needs only the title
// of each task, and the other lines of a task that was ever rewound, to tell which entries still count.
func ownEvidence(t *store.Reader, id ledger.EpisodeID) (evidence, error) {
	id = cmp.Or(id, t.Ledger.Episode, t.Ledger.LastEpisode)
	if id == "" {
		return evidence{}, fault.NotFound.Errorf("there is no episode to derive from yet; 'cairn decision add' records something worth keeping")
	}
	episode := t.Ledger.EpisodeByID(id)
	if episode == nil {
		return evidence{}, ErrNoEpisode(id)
	}
	var lines []ledger.Line
	seen := map[ledger.TaskID]bool{}
	for line, err := range t.Ledger.Skim(episode.Spans, string(id)) {
		if err != nil {
			return evidence{}, err
		}
		task := t.Ledger.Task(line.Task())
		if line.Episode != id || task != nil && task.Deleted {
			continue
		}
		if len(lines) == 0 || !isRoutine(line.Body) { // The first line tells which commit the episode began at.
			lines = append(lines, ledger.Line{Start: line.Start, Event: line.Event})
		}
		if task == nil || seen[task.ID] || task.ID == ledger.NoTask {
			continue
		}
		seen[task.ID] = true
		if task.EverRewound {
			shaping, err := linesOfRewoundTask(t, task)
			if err != nil {
				return evidence{}, err
			}
			lines = append(lines, shaping...)
		} else if start := task.Spans[0][0]; start < episode.Spans[0][0] || line.Start != start {
			// The task began outside the episode, so a line is made up to carry its title.
			title := &ledger.TaskStarted{OfTask: ledger.OfTask{Task: task.ID}, Title: task.Title}
			lines = append(lines, ledger.Line{Start: start, Event: ledger.Event{Body: title}})
		}
	}
	slices.SortStableFunc(lines, func(a, b ledger.Line) int { return cmp.Compare(a.Start, b.Start) })
	lines = slices.CompactFunc(lines, func(a, b ledger.Line) bool { return a.Start == b.Start })
	reviews, err := reviewsFrom(t, episode.Spans[0][0])
	return evidence{episode: id, events: timeline.EventsOf(lines), reviews: reviews}, err
}

// isRoutine reports whether a line is of a kind that gives no record, and that a long episode is mostly made of.
func isRoutine(body ledger.Body) bool {
	switch body.(type) {
	case *ledger.Checkpoint, *timeline.Core, *ledger.MessageAdded, *ledger.ToolUsed, *ledger.CommandRan:
		return true
	}
	return false
}

// linesOfRewoundTask returns a task's lines without the routine ones, but with the checkpoints that its rewinds went back to.
func linesOfRewoundTask(t *store.Reader, task *timeline.Task) (lines []ledger.Line, err error) {
	tl, err := t.Ledger.Timeline(task)
	if err != nil {
		return nil, err
	}
	targets := map[ledger.CheckpointID]bool{}
	for _, line := range tl.Lines {
		if rewind, ok := line.Gist.(*ledger.TaskRewound); ok {
			targets[rewind.Checkpoint] = true
		}
	}
	for _, line := range tl.Lines {
		if c, ok := line.Gist.(*timeline.Core); ok && targets[c.ID] || !isRoutine(line.Gist) {
			e, err := t.Ledger.Skimmed(line)
			if err != nil {
				return nil, err
			}
			lines = append(lines, ledger.Line{Start: line.Start, Event: e})
		}
	}
	return lines, nil
}

// writeRecords writes an episode's records, and appends a line that says so.
func writeRecords(t *store.Tx, e evidence) (Derived, error) {
	d, err := makeRecords(t.Reader, e, false)
	if err != nil {
		return d, err
	}
	var written []string
	for _, o := range d.Records {
		if o.Action == derive.Written {
			written = append(written, o.Path)
		}
	}
	return d, t.AppendUpkeep(&ledger.KnowledgeDerived{
		Episode: e.episode, Written: d.Written, Unchanged: d.Unchanged, Skipped: d.Skipped, Withdrawn: d.Withdrawn, Paths: strings.Join(written, " "),
	})
}

// makeRecords passes the evidence to package derive, which writes the records unless this is a dry run.
func makeRecords(t *store.Reader, e evidence, dryRun bool) (Derived, error) {
	request := e.request(t)
	request.DryRun = dryRun
	outcomes, err := derive.Open(t.Workspace.Root).Derive(request)
	d := Derived{Episode: e.episode, Records: append([]derive.Outcome{}, outcomes...), DryRun: dryRun, Ignored: e.ignored}
	for _, o := range outcomes {
		switch o.Action {
		case derive.Written, derive.WouldWrite:
			d.Written++
		case derive.Unchanged:
			d.Unchanged++
		case derive.Skipped:
			d.Skipped++
		case derive.Withdrawn, derive.WouldWithdraw:
			d.Withdrawn++
		}
		if o.Replaced && !dryRun {
			t.Warnf("%s was edited, or differed from its evidence, and was written over; promote or reject a record to keep your edits", o.Path)
		}
	}
	return d, err
}

// commitsOf finds the episode's commits that touched the project's rules or decision records.
func commitsOf(t *store.Reader, id ledger.EpisodeID, events []ledger.Event) []derive.Commit {
	to, _ := t.ProjectHead()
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
	git, err := t.Git()
	if _, inProject := t.Workspace.Project(); err != nil || !inProject {
		return nil
	}
	touches, err := gitexec.Project{Git: git, Dir: t.Workspace.Root}.Touches(t.Ctx, strings.TrimPrefix(from, ledger.NoHead), to, ".ai/repo/rules/", ".ai/repo/adrs/")
	if err != nil {
		t.Warnf("the commits of episode %s are not in this repository, or only in part, so its records name none", id)
		return nil
	}
	commits := make([]derive.Commit, len(touches))
	for i, touch := range touches {
		commits[i] = derive.Commit{ID: touch.Commit, Files: touch.Files}
	}
	return commits
}
