package history

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"cairn/internal/store"
	"cairn/internal/timeline"
	"cairn/ledger"
)

// SearchRequest looks for entries. It covers every task, unless someone has chosen one.
type SearchRequest struct {
	// Words must all be in an entry's texts.
	Words Words
	// Checkpoints keeps only the entries of checkpoints.
	Checkpoints bool
	Limit       int
}

// Hit is an entry that a search or a jump has found.
type Hit struct {
	Task      ledger.TaskID `json:"task"`
	TaskTitle string        `json:"task_title"`
	// Place is as in [Placed].
	Place   int           `json:"place"`
	Kind    timeline.Kind `json:"kind"`
	Role    ledger.Role   `json:"role,omitempty"`
	Time    time.Time     `json:"time"`
	Rewound bool          `json:"rewound,omitempty"`
	// Excerpt is the part of its texts that matches, as one line.
	Excerpt string `json:"excerpt"`
	// Checkpoint is set if the entry is one.
	Checkpoint *Ref `json:"checkpoint,omitempty"`
}

// Hits are the first entries that were found. More is set if there are others.
type Hits struct {
	Hits []Hit `json:"hits"`
	More bool  `json:"more"`
}

// Search finds entries, rewound ones too. It begins with the task that was active last, and gives each task's newest entry first.
func Search(ctx context.Context, s *store.Store, r SearchRequest) (Hits, error) {
	out := Hits{Hits: []Hit{}}
	err := s.View(ctx, store.MendRestore, func(t *store.Reader) error {
		only, err := t.ChosenTask()
		if err != nil {
			return err
		}
		for _, task := range latestFirst(t.Ledger.Tasks()) {
			if only != "" && task.ID != only {
				continue
			}
			if err := r.searchTask(t, task, &out); err != nil || out.More {
				return err
			}
		}
		return nil
	})
	return out, err
}

// latestFirst sorts tasks that are listed oldest first by when they were last active, the latest first.
func latestFirst(tasks []*timeline.Task) []*timeline.Task {
	slices.Reverse(tasks)
	slices.SortStableFunc(tasks, func(a, b *timeline.Task) int { return b.Updated.Compare(a.Updated) })
	return tasks
}

func (r SearchRequest) searchTask(t *store.Reader, task *timeline.Task, out *Hits) error {
	// Decoding is slow, so it is done only for the lines whose bytes may have the word.
	var mentions []int64
	if len(r.Words) > 0 {
		for offset, err := range t.Ledger.Mentions(task, r.Words.longest()) {
			if err = cmp.Or(err, t.Ctx.Err()); err != nil {
				return err
			}
			mentions = append(mentions, offset)
		}
		if len(mentions) == 0 {
			return nil
		}
	}
	tl, err := t.Ledger.Timeline(task)
	if err != nil {
		return err
	}
	for place, line := range slices.Backward(tl.Lines) {
		c := tl.CheckpointAt(place)
		if !tl.HasEntry(place, false) || r.Checkpoints && c == nil {
			continue
		}
		_, mentioned := slices.BinarySearch(mentions, line.Start)
		if mayMatch := mentioned || len(r.Words) == 0 || c != nil && c.HasLaterTexts(); !mayMatch {
			continue
		}
		e, err := t.Ledger.EntryWithText(tl, place)
		if err = cmp.Or(err, t.Ctx.Err()); err != nil {
			return err
		}
		if !r.Words.AreIn(strings.Join(textsOf(e), "\n")) {
			continue
		}
		if out.More = len(out.Hits) >= r.Limit; out.More {
			break
		}
		out.Hits = append(out.Hits, hitOf(t, tl, place, e, r.Words))
	}
	return nil
}

func hitOf(t *store.Reader, tl *timeline.Timeline, place int, e timeline.Entry, words Words) Hit {
	texts := slices.DeleteFunc(textsOf(e), func(text string) bool { return text == "" })
	if e.Kind == timeline.KindRestore {
		texts = []string{e.Text}
	}
	hit := Hit{
		Task: tl.Task.ID, TaskTitle: tl.Task.Title, Place: place, Kind: e.Kind, Role: e.Role, Time: e.Time, Rewound: e.Rewound,
		Excerpt: words.excerpt(strings.Join(texts, " · ")),
	}
	if e.CheckpointEntry != nil {
		hit.Checkpoint = RefOf(t, tl.ByID[e.ID].Base())
	}
	return hit
}
