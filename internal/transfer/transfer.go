// Package transfer exports a task to one file, and imports such a file.
//
// An export is a git bundle with a manifest of the task's ledger lines. An import trusts neither.
package transfer

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"cairn/gitexec"
	"cairn/internal/builtin"
	"cairn/internal/english"
	"cairn/internal/fault"
	"cairn/internal/mask"
	"cairn/internal/spool"
	"cairn/internal/store"
	"cairn/internal/timeline"
	"cairn/ledger"
	"cairn/shadow"
)

// Transferred is a task that was exported or imported.
type Transferred struct {
	Task        ledger.TaskID `json:"task"`
	Title       string        `json:"title"`
	Checkpoints int           `json:"checkpoints"`
	// Rewound counts the rewound entries that travel with it.
	Rewound int    `json:"rewound"`
	File    string `json:"file"`
}

// Exported is a task that was exported.
type Exported struct {
	Transferred
	// Secrets are the files in any of its checkpoints whose names look like those of secrets.
	Secrets []string `json:"secrets"`
}

// Export streams a task, with its checkpoints and timeline, as a git bundle. It
// warns of files that look like secrets. The lock is held only while the task is read
// and its packs are pinned, so a slow reader keeps no other command waiting.
func Export(ctx context.Context, s *store.Store, id ledger.TaskID, w io.Writer) (out Exported, err error) {
	var refs []gitexec.Ref
	manifest := spool.New(s.Workspace().Path("cache"))
	defer manifest.Close()
	var pinned *shadow.Repo
	var release func()
	err = s.Update(ctx, store.UseGit, func(t *store.Tx) error {
		task, err := t.FindTask(string(id))
		if err != nil {
			return err
		}
		refs, err = describeExport(t, task, manifest, &out.Transferred)
		if err != nil {
			return err
		}
		pinned, release, err = t.Repo.Pin()
		return err
	})
	if err != nil {
		return out, err
	}
	defer release()
	out.Secrets, err = warnOfSecrets(ctx, s, pinned, refs)
	if err == nil {
		text, size := manifest.Reader()
		err = pinned.ExportFrom(ctx, w, refs, text, size)
	}
	return out, s.Explain(err)
}

// warnOfSecrets names and returns the files of the checkpoints that look like secrets.
func warnOfSecrets(ctx context.Context, s *store.Store, repo *shadow.Repo, checkpoints []gitexec.Ref) ([]string, error) {
	ids := make([]gitexec.ID, len(checkpoints))
	for i, ref := range checkpoints {
		ids[i] = ref.ID
	}
	secrets, err := repo.FindFiles(ctx, ids, builtin.LooksSecret)
	if len(secrets) == 0 {
		return []string{}, err
	}
	s.Warnf("this export carries what may be secrets: %s. Whoever gets it can read them, even those that you have deleted since; "+
		"to share the work without them, take them out of the workspace, start a new task and export that", english.FirstFew(secrets, 5))
	return secrets, nil
}

// describeExport writes the manifest of a task's export, returns its refs, and sums it up in out.
func describeExport(t *store.Tx, task *timeline.Task, manifest io.Writer, out *Transferred) (refs []gitexec.Ref, err error) {
	tl, err := t.Ledger.Timeline(task)
	if err != nil {
		return nil, err
	}
	start := t.NewEvent(timeline.NoEpisode, &ledger.TaskStarted{OfTask: ledger.OfTask{Task: task.ID}, Title: task.Title})
	start.Time = task.Started
	if _, err := io.WriteString(manifest, manifestHead); err != nil {
		return nil, err
	}
	if err := addToManifest(manifest, start); err != nil {
		return nil, err
	}
	for i, line := range tl.Lines {
		e, err := t.Ledger.Whole(line)
		if err != nil {
			return nil, err
		}
		switch b := e.Body.(type) {
		case *ledger.TaskStarted:
			continue
		case *ledger.Checkpoint:
			// The line of a dropped checkpoint travels too: a rewind may start from it.
			if c := tl.ByID[b.ID]; c == nil {
				continue
			} else if c.Dropped == "" {
				refs = append(refs, gitexec.Ref{Name: store.RefOf(task.ID, b.Number), ID: store.ObjectID(b.ID)})
				warnOfCommitMessage(t, b)
			}
		}
		if err := addToManifest(manifest, e); err != nil {
			return nil, err
		}
		if tl.Rewound[i] {
			out.Rewound++
		}
	}
	out.Task, out.Title, out.Checkpoints = task.ID, mask.Text(task.Title), len(refs)
	return refs, nil
}

// warnOfCommitMessage warns if an earlier version may have put a credential into a checkpoint's
// commit, which has the first line of its message. Masking it there would change the checkpoint's id.
func warnOfCommitMessage(t *store.Tx, c *ledger.Checkpoint) {
	first, _, _ := strings.Cut(strings.TrimSpace(c.Message), "\n")
	if _, kinds := mask.Find(first); len(kinds) > 0 {
		t.Warnf("this export carries what looks like %s in the git commit message of checkpoint %d, where it cannot be masked; "+
			"to share the work without it, start a new task and export that", kinds[0], c.Number)
	}
}

// Import adds an exported task. It changes no file, and leaves the active task as it is.
// The export is read to its end before the lock is taken, so a slow writer keeps no other command waiting.
func Import(ctx context.Context, s *store.Store, from io.Reader) (out Transferred, err error) {
	if err := s.Prepare(ctx, store.Create|store.UseGit); err != nil {
		return out, err
	}
	repo, err := s.Repo()
	if err != nil {
		return out, err
	}
	defer repo.Close()
	bundle, err := repo.OpenBundle(ctx, from)
	if err != nil {
		return out, s.Explain(explainBundle(err))
	}
	defer bundle.Close()
	err = s.Update(ctx, store.Create|store.UseGit, func(t *store.Tx) error { return explainBundle(importTask(t, bundle, &out)) })
	if settings := s.Config(); err == nil && settings.AutoGC && settings.HasRetentionRule() {
		s.Warn("auto-gc judges imported checkpoints by when they were taken, so it may delete them soon; keep the exported file, or run 'cairn config set auto-gc false'")
	}
	return out, err
}

func explainBundle(err error) error {
	if errors.Is(err, shadow.ErrBadBundle) {
		return fault.Refused.Errorf("the file is %w. Nothing was imported; make it again with 'cairn task export'", err)
	}
	return err
}

// importTask checks a staged export against this workspace, then adds its checkpoints and after them its lines.
func importTask(t *store.Tx, bundle *shadow.Bundle, out *Transferred) error {
	events, checkpoints, err := readManifest(bundle.Manifest)
	if err != nil {
		return fmt.Errorf("%w (%w)", shadow.ErrBadBundle, err)
	}
	id := events[0].Task()
	if old := t.Ledger.Task(id); old != nil {
		return fault.Refused.Errorf("task %s is already in this workspace; to replace it, run 'cairn task delete %s' and 'cairn gc' first", id, id)
	}
	dropped := droppedIn(events)
	timelines, err := t.Ledger.Timelines()
	if err != nil {
		return err
	}
	for _, tl := range timelines {
		for _, own := range tl.Checkpoints {
			if dropped[own.ID] || slices.ContainsFunc(checkpoints, func(c *ledger.Checkpoint) bool { return c.ID == own.ID }) {
				return fmt.Errorf("%w (it claims checkpoint %d of task %s)", shadow.ErrBadBundle, own.Number, own.Task)
			}
		}
	}
	bases := map[ledger.CheckpointID]ledger.Base{}
	for _, c := range checkpoints {
		c.Content = "" // The file's own digest is not trusted. The true one is filled in below.
		bases[c.ID] = timeline.BaseOf(c)
	}
	checkpoints = slices.DeleteFunc(checkpoints, func(c *ledger.Checkpoint) bool { return dropped[c.ID] })
	var ids []gitexec.ID
	var refs []gitexec.Ref
	for _, c := range checkpoints {
		ids = append(ids, store.ObjectID(c.ID))
		refs = append(refs, gitexec.Ref{Name: store.RefOf(id, c.Number), ID: store.ObjectID(c.ID)})
	}
	snapshots, err := bundle.Check(t.Ctx, ids)
	if err != nil {
		return err
	}
	for i, c := range checkpoints {
		c.Content = string(snapshots[i].Content) // With a false digest, a save could reuse this checkpoint for other files.
		bases[c.ID] = timeline.BaseOf(c)
	}
	for _, e := range events {
		if b, ok := e.Body.(*ledger.RestoreFinished); ok {
			b.Base = importedBase(b.Base, bases)
		}
	}
	if err := bundle.Accept(t.Ctx, refs); err != nil {
		return err
	}
	if err := t.Writer().Append(events...); err != nil {
		return err
	}
	*out = Transferred{Task: id, Title: t.Ledger.Task(id).Title, Checkpoints: len(checkpoints)}
	for _, rewound := range ledger.Rewound(events) {
		if rewound {
			out.Rewound++
		}
	}
	return nil
}

// importedBase returns the base that an imported restore may have. Of a checkpoint
// that did not travel with the task only the number and the task's id are kept:
// the log can name it, but no later step can start from it.
func importedBase(claimed ledger.Base, imported map[ledger.CheckpointID]ledger.Base) ledger.Base {
	if base, ok := imported[claimed.ID]; ok || !wellFormed(claimed.Task) {
		return base
	}
	return ledger.Base{Task: claimed.Task, Number: claimed.Number}
}

// droppedIn returns the checkpoints that the lines say are gone.
func droppedIn(events []ledger.Event) map[ledger.CheckpointID]bool {
	dropped := map[ledger.CheckpointID]bool{}
	for _, e := range events {
		if b, ok := e.Body.(*ledger.CheckpointsDropped); ok {
			for _, id := range b.IDs {
				dropped[id] = true
			}
		}
	}
	return dropped
}
