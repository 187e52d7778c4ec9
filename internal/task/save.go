package task

import (
	"cmp"
	"context"
	"fmt"
	"strconv"
	"strings"
	"time"

	"cairn/ledger"
	"cairn/shadow"
)

// SaveRequest asks for a checkpoint.
type SaveRequest struct {
	Message, Name string
	// AllowEmpty takes one even if nothing changed.
	AllowEmpty bool
}

// Saved is the checkpoint that holds the workspace.
type Saved struct {
	ID     ledger.CheckpointID `json:"id"`
	Number int                 `json:"number"`
	Task   ledger.TaskID       `json:"task"`
	// Created is false if an existing checkpoint serves.
	Created bool           `json:"created"`
	Name    string         `json:"name,omitempty"`
	Changes ledger.Summary `json:"changes"`
	Skipped []Skipped      `json:"skipped"`
	Unprotected
	// News is the part of Unprotected that people have not been told of before. The caller tells them.
	News Unprotected `json:"-"`
	// MessageLogged is set if an existing checkpoint was reused, and the message was added to the log.
	MessageLogged bool `json:"-"`

	base ledger.Base
}

// Save takes a checkpoint, in a new task if none is active.
func (s *Service) Save(ctx context.Context, r SaveRequest) (saved Saved, err error) {
	if err := cmp.Or(checkName(r.Name), checkText("message", r.Message, MaxText)); err != nil {
		return saved, err
	}
	err = s.write(ctx, creates|usesGit, func(t *txn) error {
		info, err := t.openTask()
		if err == nil {
			saved, err = t.checkpoint(info, request{SaveRequest: r, cause: ledger.CauseSave, announce: true})
		}
		return err
	})
	return saved, err
}

// Watched is the outcome of a watcher's save.
type Watched struct {
	Saved
	// Folders are those in which a change can matter, and Unwatched the paths in them at which none can.
	Folders, Unwatched []string
}

// SaveWatched takes a watcher's checkpoint. It looks at every file, and so also
// catches what no event reports. With checkpoints switched off it takes none.
func (s *Service) SaveWatched(ctx context.Context) (w Watched, err error) {
	if err := s.Reload(); err != nil {
		return w, err
	}
	err = s.write(ctx, creates|usesGit, func(t *txn) error {
		info, err := t.openTask()
		if err != nil {
			return err
		}
		state, err := t.repo.Scan(ctx, shadow.ScanOptions{Thorough: true})
		if err != nil {
			return err
		}
		w.Folders, w.Unwatched = state.Folders(), state.LeftOut()
		// After a task is finished, only a change begins the next.
		if !s.Config().Enabled || info == nil && matches(state, t.book.Base) {
			return nil
		}
		w.Saved, err = t.checkpoint(info, request{cause: ledger.CauseWatch, state: state, announce: true})
		return err
	})
	return w, err
}

// request is a checkpoint to take.
type request struct {
	SaveRequest
	cause ledger.Cause
	// state, if nil, is scanned.
	state *shadow.State
	// start describes the task to begin, if the checkpoint has none.
	start      ledger.TaskStarted
	transcript string
	// announce is set if the caller tells someone what is newly left out.
	announce bool
}

func matches(state *shadow.State, base ledger.Base) bool {
	content := string(state.Content())
	return base.ID != "" && (content == base.Content || content == base.Leftover)
}

// checkpoint saves the workspace in a task, which it starts if info is nil.
func (t *txn) checkpoint(info *taskInfo, r request) (_ Saved, err error) {
	if r.state == nil {
		if r.state, err = t.repo.Scan(t.ctx, shadow.ScanOptions{}); err != nil {
			return Saved{}, err
		}
	}
	unprotected := unprotectedOf(r.state.Gaps())
	saved, err := t.reuseOrCreate(info, r, unprotected)
	if err != nil {
		return Saved{}, err
	}
	if saved.Unprotected = unprotected; saved.Created {
		saved.Unprotected = unprotectedOf(r.state.Gaps()) // The save may have followed files that moved.
	}
	if r.announce {
		saved.News = t.newsIn(saved.Unprotected)
	}
	return saved, nil
}

func (t *txn) reuseOrCreate(info *taskInfo, r request, unprotected Unprotected) (Saved, error) {
	var opening []ledger.Body
	if info == nil {
		info, opening = t.newTask(r)
	} else if base, ok, err := t.existing(info, r); err != nil {
		return Saved{}, err
	} else if ok {
		return t.reuse(info, base, r, unprotected)
	}
	c := &ledger.Checkpoint{OfTask: ledger.OfTask{Task: info.ID}, Number: info.Next, Cause: r.cause, Message: r.Message, Name: r.Name}
	c.TakenNano, c.LeftOut = time.Now().UnixNano(), unprotected.digest()
	for t.repo.HasRef(refOf(c.Task, c.Number)) {
		c.Number++
	}
	since := t.book.Base
	switch {
	case info.Next == 0:
		c.Cause, since = ledger.CauseInitial, ledger.Base{}
	case r.cause == ledger.CauseOutside || since.ID == "" || matches(r.state, info.Base):
		since = info.Base
	case since.ID != info.Base.ID && matches(r.state, since) && !incidental(r.cause):
		// All that changed was saved by another task.
		c.Cause, since = ledger.CauseOutside, info.Base
	}
	snapshot, step, err := r.state.Save(t.ctx, shadow.SaveOptions{
		Ref: refOf(c.Task, c.Number), Time: time.Now(), Since: snapshotOf(since),
		Message: fmt.Sprintf("Checkpoint %d of %s\n\n%s\n", c.Number, c.Task, headline(r.Message, 200)),
	})
	if err != nil {
		return Saved{}, err
	}
	c.ID, c.Content, c.Parent, c.Changes = ledger.CheckpointID(snapshot.ID.String()), string(snapshot.Content), since.ID, summaryOf(step)
	c.Transcript = t.markTranscript(info.Transcript)
	if err := t.record(append(opening, c)...); err != nil {
		return Saved{}, err
	}
	t.needsPacking = r.state.NeedsPacking()
	return Saved{ID: c.ID, Number: c.Number, Task: c.Task, Created: true, Name: c.Name, Changes: c.Changes, Skipped: skippedOf(r.state), base: baseOf(c)}, nil
}

const refPrefix = "refs/tasks/"

func refOf(task ledger.TaskID, number int) string {
	return fmt.Sprintf("%s%s/%d", refPrefix, task, number)
}

func parseRef(name string) (task ledger.TaskID, number int, ok bool) {
	rest, ours := strings.CutPrefix(name, refPrefix)
	id, digits, _ := strings.Cut(rest, "/")
	number, err := strconv.Atoi(digits)
	return ledger.TaskID(id), number, ours && err == nil
}

// newTask returns a task that is not recorded yet, with its opening lines.
func (t *txn) newTask(r request) (*taskInfo, []ledger.Body) {
	started := r.start
	for started.Task == "" || t.book.task(started.Task) != nil {
		started.Task = ledger.NewTaskID(time.Now())
	}
	started.Title = cmp.Or(started.Title, "Untitled task")
	opening := []ledger.Body{&started}
	if r.transcript != "" {
		opening = append(opening, &ledger.TranscriptTied{OfTask: started.OfTask, Path: r.transcript})
	}
	return &taskInfo{ID: started.Task, Transcript: r.transcript}, opening
}

// existing returns the checkpoint that already holds the state, if one may serve.
func (t *txn) existing(info *taskInfo, r request) (ledger.Base, bool, error) {
	candidates := []ledger.Base{info.Base}
	if r.cause == ledger.CauseSafety {
		candidates = append(candidates, t.book.Base)
	}
	for _, base := range candidates {
		// What someone saves on purpose must be in their own timeline.
		borrowed := base.Task != info.ID || base.Rewound
		if r.AllowEmpty || borrowed && r.cause == ledger.CauseSave || !matches(r.state, base) {
			continue
		}
		// Whoever gets an id must be able to return to just this state, not to one that a
		// restore could only come close to. The watcher gives none out.
		exact := string(r.state.Content()) == base.Content
		if !exact && r.cause != ledger.CauseWatch {
			continue
		}
		whole, err := r.state.SavedAs(t.ctx, snapshotOf(base))
		if err != nil || whole || !exact {
			return base, true, err
		}
	}
	return ledger.Base{}, false, nil
}

// reuse answers a save with an existing checkpoint, and records what that adds to it.
func (t *txn) reuse(info *taskInfo, base ledger.Base, r request, unprotected Unprotected) (Saved, error) {
	saved := Saved{ID: base.ID, Number: base.Number, Task: base.Task, Name: r.Name, Skipped: skippedOf(r.state), base: base}
	var lines []ledger.Body
	adopted := base.Incidental && r.cause == ledger.CauseSave
	becomesBase := t.book.Base.ID != base.ID && !base.Incidental
	if r.Name != "" || adopted || becomesBase {
		lines = append(lines, &ledger.CheckpointMarked{OfTask: ledger.OfTask{Task: info.ID}, ID: base.ID, Name: r.Name})
	}
	saysMore := r.Message != "" && info.LatestSaid != digestOfText(r.Message)
	if r.cause == ledger.CauseSave && (info.Latest != base.ID || saysMore) {
		lines = append(lines, &ledger.CheckpointResaved{OfTask: ledger.OfTask{Task: info.ID}, ID: base.ID, Message: r.Message})
		saved.MessageLogged = r.Message != ""
	}
	if leftOut, err := t.leftOutSince(base, unprotected); err != nil {
		return saved, err
	} else if leftOut != nil {
		lines = append(lines, leftOut)
	}
	skipped := &ledger.CheckpointSkipped{OfTask: ledger.OfTask{Task: base.Task}, ID: base.ID}
	for _, s := range saved.Skipped {
		skipped.Paths = append(append(skipped.Paths, s.Path.Path...), 0)
	}
	if owner := t.book.task(base.Task); len(skipped.Paths) > 0 && owner != nil && owner.Skipped != skipDigest(skipped) {
		lines = append(lines, skipped)
	}
	if len(lines) == 0 {
		return saved, nil
	}
	return saved, t.record(lines...)
}
