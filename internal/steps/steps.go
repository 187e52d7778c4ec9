// Package steps knows which paths each step of a workspace's history changed.
//
// It asks git once about each step, and keeps the answers in a cache that can be deleted at any time.
// Only a question about history fills that cache, so a save never waits for it. Nothing here needs the lock.
package steps

import (
	"iter"
	"slices"
	"strings"

	"cairn/gitexec"
	"cairn/internal/cachefile"
	"cairn/internal/english"
	"cairn/internal/names"
	"cairn/internal/outline"
	"cairn/internal/store"
	"cairn/ledger"
	"cairn/shadow"
)

// History is the checkpoints of all tasks, with what each changed since its [outline.Step.From].
type History struct {
	*outline.Outline
	// changes has the encoded changes of each step, by its order.
	changes []string
	// Unreadable has the steps that could not be compared, because the store is damaged. They seem to change nothing.
	Unreadable map[*outline.Step]bool
	// disk is the workspace's.
	disk *names.Disk
}

// Change is a path that a step changed. It has no counts of lines.
type Change struct {
	shadow.Change
	// Mode and ID are those of the file after the step. They are zero for a folder, for a
	// deleted file, and for a file whose only change is to bits that git does not know.
	Mode gitexec.Mode
	ID   gitexec.ID
}

// cacheFormat names the layout of the cache. Raise its number whenever that changes.
const cacheFormat = "steps 2"

// key names a step by both its ends, because its start changes when gc deletes the checkpoint before it.
type key struct{ from, to ledger.CheckpointID }

func keyOf(s *outline.Step) key {
	if s.From == nil {
		return key{to: s.ID}
	}
	return key{s.From.ID, s.ID}
}

// Load reads the history. A step that cannot be read counts as changing nothing, and people are warned of it.
func Load(r *store.Reader) (*History, error) {
	o, err := r.Outline()
	if err != nil {
		return nil, err
	}
	h := &History{Outline: o, changes: make([]string, len(o.Steps)), disk: r.Workspace.Names()}
	unknown := h.readCache(r.StepsCache())
	if len(unknown) == 0 {
		return h, nil
	}
	if h.Unreadable, err = h.compare(r, unknown); err != nil {
		return nil, err
	}
	if len(h.Unreadable) > 0 && r.Ledger.LostCheckpoints() {
		r.Warn("gc deleted checkpoints while the history was being read, so this answer may be incomplete; try again")
	} else if len(h.Unreadable) > 0 {
		r.Warnf("%s of the history cannot be read, so this answer may be incomplete; run 'cairn doctor'", english.Count(len(h.Unreadable), "step"))
	}
	h.writeCache(r.StepsCache())
	return h, nil
}

// readCache takes the changes that the cache has, and returns the steps that it lacks.
func (h *History) readCache(path string) (unknown []*outline.Step) {
	known := make([]bool, len(h.Steps))
	for in := cachefile.Load(path, cacheFormat); in.More(); {
		var pair gitexec.Pair
		copy(pair.From[:], in.Text())
		copy(pair.To[:], in.Text())
		changes := in.Text()
		if s := h.Step(ledger.CheckpointID(pair.To.String())); s != nil && PairOf(s) == pair {
			h.changes[s.Order], known[s.Order] = changes, true
		}
	}
	for i, s := range h.Steps {
		if !known[i] {
			unknown = append(unknown, s)
		}
	}
	return unknown
}

func (h *History) writeCache(path string) {
	out := cachefile.Create(path, cacheFormat)
	for i, s := range h.Steps {
		if pair := PairOf(s); !h.Unreadable[s] {
			out.Text(string(pair.From[:]))
			out.Text(string(pair.To[:]))
			out.Text(h.changes[i])
		}
	}
	out.Close()
}

func encode(changes []Change) string {
	var w cachefile.Writer
	for _, c := range changes {
		w.Text(c.Path)
		w.Text(c.OldPath)
		w.Int(int64(slices.Index(statuses[:], c.Status)))
		w.Bool(c.Folder)
		w.Int(int64(c.Mode))
		w.Text(string(c.ID[:]))
		w.Bool(c.Bits != nil)
		if c.Bits != nil {
			w.Int(int64(c.Bits.Old))
			w.Int(int64(c.Bits.New))
		}
	}
	return w.String()
}

var statuses = [...]shadow.Status{shadow.Added, shadow.Modified, shadow.Deleted, shadow.Renamed}

// Changes yields what a step changed, in the order of the paths.
func (h *History) Changes(s *outline.Step) iter.Seq[Change] {
	return func(yield func(Change) bool) {
		for r := cachefile.Of(h.changes[s.Order]); r.More(); {
			c := Change{Change: shadow.Change{Path: r.Text(), OldPath: r.Text(), Status: statuses[r.Int()], Folder: r.Bool()}, Mode: gitexec.Mode(r.Int())}
			copy(c.ID[:], r.Text())
			if r.Bool() {
				c.Bits = &shadow.Bits{Old: uint32(r.Int()), New: uint32(r.Int())}
			}
			if !yield(c) {
				return
			}
		}
	}
}

// Spellings returns each path in every spelling that the history has for it, where the workspace's disk takes those for one.
func (h *History) Spellings(paths []string) []string {
	return h.disk.Spellings(paths, func(yield func(string) bool) {
		for _, s := range h.Steps {
			for c := range h.Changes(s) {
				if !yield(c.Path) {
					return
				}
			}
		}
	})
}

// MayTouch is a quick test before [History.Changes]. If it is false, the step changed nothing at or beneath the path.
func (h *History) MayTouch(s *outline.Step, path string) bool {
	return strings.Contains(h.changes[s.Order], path)
}
