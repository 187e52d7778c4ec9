package task

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"

	"cairn/gitexec"
	"cairn/internal/fault"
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

// Export streams a task, with its checkpoints and timeline, as a git bundle.
func (s *Service) Export(ctx context.Context, id ledger.TaskID, w io.Writer) (out Transferred, err error) {
	err = s.write(ctx, usesGit, func(t *txn) error {
		info, err := t.findTask(string(id))
		if err != nil {
			return err
		}
		tl, err := t.book.timeline(info)
		if err != nil {
			return err
		}
		events := []ledger.Event{t.event("", &ledger.TaskStarted{OfTask: ledger.OfTask{Task: info.ID}, Title: info.Title})}
		events[0].Time = info.Started
		var refs []gitexec.Ref
		for i, line := range tl.lines {
			switch b := line.Body.(type) {
			case *ledger.TaskStarted:
				continue
			case *ledger.Checkpoint:
				// The line of a dropped checkpoint travels too: a rewind may start from it.
				if c := tl.byID[b.ID]; c == nil {
					continue
				} else if c.dropped == "" {
					refs = append(refs, gitexec.Ref{Name: refOf(info.ID, b.Number), ID: objectID(b.ID)})
				}
			}
			events = append(events, line.Event)
			if tl.rewound[i] {
				out.Rewound++
			}
		}
		manifest := []byte(manifestHead)
		for _, e := range events {
			if e, ok := portable(e); ok {
				raw, err := ledger.Encode(e)
				if err != nil {
					return err
				}
				manifest = append(manifest, raw...)
			}
		}
		out.Task, out.Title, out.Checkpoints = info.ID, info.Title, len(refs)
		return t.repo.Export(ctx, w, refs, manifest)
	})
	return out, err
}

// Import adds an exported task. It changes no file, and leaves the active task as it is.
func (s *Service) Import(ctx context.Context, from io.Reader) (out Transferred, err error) {
	err = s.write(ctx, creates|usesGit, func(t *txn) error {
		err := t.importTask(from, &out)
		if errors.Is(err, shadow.ErrBadBundle) {
			return fault.Refused.Errorf("the file is %w. Nothing was imported; make it again with 'cairn task export'", err)
		}
		return err
	})
	return out, err
}

func (t *txn) importTask(from io.Reader, out *Transferred) error {
	bundle, err := t.repo.OpenBundle(t.ctx, from)
	if err != nil {
		return err
	}
	defer bundle.Close()
	events, checkpoints, err := readManifest(bundle.Manifest)
	if err != nil {
		return fmt.Errorf("%w (%w)", shadow.ErrBadBundle, err)
	}
	id := events[0].Task()
	if old := t.book.task(id); old != nil {
		return fault.Refused.Errorf("task %s is already in this workspace; to replace it, run 'cairn task delete %s' and 'cairn gc' first", id, id)
	}
	dropped := droppedIn(events)
	timelines, err := t.book.timelines()
	if err != nil {
		return err
	}
	for _, tl := range timelines {
		for _, own := range tl.checkpoints {
			if dropped[own.ID] || slices.ContainsFunc(checkpoints, func(c *ledger.Checkpoint) bool { return c.ID == own.ID }) {
				return fmt.Errorf("%w (it claims checkpoint %d of task %s)", shadow.ErrBadBundle, own.Number, own.Task)
			}
		}
	}
	bases := map[ledger.CheckpointID]ledger.Base{}
	for _, c := range checkpoints {
		c.Content = "" // until the check below proves it
		bases[c.ID] = baseOf(c)
	}
	checkpoints = slices.DeleteFunc(checkpoints, func(c *ledger.Checkpoint) bool { return dropped[c.ID] })
	var ids []gitexec.ID
	var refs []gitexec.Ref
	for _, c := range checkpoints {
		ids, refs = append(ids, objectID(c.ID)), append(refs, gitexec.Ref{Name: refOf(id, c.Number), ID: objectID(c.ID)})
	}
	snapshots, err := bundle.Check(t.ctx, ids)
	if err != nil {
		return err
	}
	for i, c := range checkpoints {
		c.Content = string(snapshots[i].Content) // a false one would make a save pass for done
		bases[c.ID] = baseOf(c)
	}
	for _, e := range events {
		if b, ok := e.Body.(*ledger.RestoreFinished); ok {
			b.Base = bases[b.Base.ID]
		}
	}
	if err := bundle.Accept(t.ctx, refs); err != nil {
		return err
	}
	if err := t.book.append(events...); err != nil {
		return err
	}
	*out = Transferred{Task: id, Title: t.book.task(id).Title, Checkpoints: len(checkpoints)}
	for _, rewound := range ledger.Rewound(events) {
		if rewound {
			out.Rewound++
		}
	}
	return nil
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
