// Package mailbox writes steps as a mailbox of patches, which 'git am' turns into commits.
//
// cairn never writes to the user's repository. It only reads their git identity and ignore
// rules, so that the commits are theirs and hold nothing that their git would ignore. It takes no lock.
package mailbox

import (
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/mail"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"cairn/gitexec"
	"cairn/internal/checkpoint"
	"cairn/internal/english"
	"cairn/internal/fault"
	"cairn/internal/gitstore"
	"cairn/internal/outline"
	"cairn/internal/shell"
	"cairn/internal/store"
	"cairn/internal/timeline"
	"cairn/internal/usertext"
	"cairn/ledger"
	"cairn/shadow"
)

// Request asks for a mailbox.
type Request struct {
	// Steps names a range "A..B", which is the steps after A up to B, or one checkpoint, whose step is meant.
	Steps string
	// Squash makes one patch of all the steps. Message, if set, is that patch's message, and so implies Squash.
	Squash  bool
	Message *string
}

// Result describes a mailbox that was written.
type Result struct {
	From    ledger.CheckpointID `json:"from"`
	To      ledger.CheckpointID `json:"to"`
	Patches []Patch             `json:"patches"`
	// LeftOut are the changed files that no patch has, because the project's git would not take them.
	LeftOut []checkpoint.Skipped `json:"left_out"`
}

// Patch is one message of a mailbox.
type Patch struct {
	// ID is the checkpoint that the patch leads to.
	ID      ledger.CheckpointID `json:"id"`
	Subject string              `json:"subject"`
}

// Write streams the mailbox to w. A step that changes no file gets no patch, because 'git am' would stop at it.
func Write(ctx context.Context, s *store.Store, w io.Writer, r Request) (out Result, err error) {
	if r.Message != nil {
		if err := usertext.Require("message", *r.Message, usertext.Max); err != nil {
			return out, err
		}
	}
	err = s.View(ctx, store.UseGit, func(t *store.Reader) error {
		steps, err := rangeOf(t, r.Steps)
		if err != nil {
			return err
		}
		m, err := newWriter(t)
		if err != nil {
			return err
		}
		defer m.close()
		out = Result{From: steps.From.ID, To: steps.To().ID, Patches: []Patch{}}
		parts, err := m.partsOf(steps, r.Squash || r.Message != nil)
		if err != nil {
			return err
		}
		if out.LeftOut = m.filter.leftOut(); len(parts) == 0 {
			return errNoPatch(r.Steps, out.LeftOut)
		}
		for i, p := range parts {
			message, err := m.messageOf(p, r.Message)
			if err != nil {
				return err
			}
			out.Patches = append(out.Patches, Patch{ID: p.to().ID, Subject: message.subject})
			if err := m.write(w, p, message, i+1, len(parts)); err != nil {
				return err
			}
		}
		return m.mentionGaps(steps, out.LeftOut)
	})
	return out, err
}

func errNoPatch(ref string, leftOut []checkpoint.Skipped) error {
	if len(leftOut) > 0 {
		return fault.NotFound.Errorf("there is no patch for %q: it changes only files that the project's git would not take, such as %q; 'cairn diff' prints those too", ref, leftOut[0].Path.Path)
	}
	return fault.NotFound.Errorf("there is no patch for %q, because it changes no file; 'cairn log' shows which steps do", ref)
}

// rangeOf returns the steps of a range, or the one step of a checkpoint.
func rangeOf(t *store.Reader, ref string) (store.Range, error) {
	if isRange, err := t.IsRange(ref); err != nil {
		return store.Range{}, err
	} else if isRange {
		return t.ResolveRange(ref)
	}
	if ref == "" {
		return store.Range{}, timeline.ErrEmptyName
	}
	s, err := t.ResolveStep(ref)
	if err != nil {
		return store.Range{}, err
	} else if s.BuiltOn == nil {
		return store.Range{}, fault.Refused.Errorf("checkpoint %d is the first of its task, so it has no step; for the steps after it, give %s", s.Number, shell.Word(ref+"..@"))
	}
	return store.Range{From: s.BuiltOn, Steps: []*outline.Step{s}}, nil
}

// part is the steps that make one patch.
type part struct {
	from  *outline.Step
	steps []*outline.Step
	// files are the paths that the patch changes.
	files []string
}

func (p part) to() *outline.Step { return p.steps[len(p.steps)-1] }

type writer struct {
	*store.Reader
	author  mail.Address
	scratch *gitstore.Scratch
	filter  *filter
}

func newWriter(t *store.Reader) (_ *writer, err error) {
	git, err := t.Git()
	if err != nil {
		return nil, err
	}
	m := &writer{Reader: t}
	m.author.Name, m.author.Address, err = gitexec.Project{Git: git, Dir: t.Workspace.Root}.Author(t.Ctx)
	if failure, ok := errors.AsType[*gitexec.Error](err); ok {
		lines := strings.Split(failure.Stderr, "\n")
		return nil, fault.Refused.Errorf("git cannot say who the author of these commits is (%s); tell it with 'git config --global user.name NAME' and 'git config --global user.email ADDRESS'", lines[len(lines)-1])
	} else if err != nil {
		return nil, err
	}
	if m.scratch, err = t.NewScratch(); err != nil {
		return nil, err
	}
	if m.filter, err = newFilter(t, m.scratch); err != nil {
		m.scratch.Remove()
		return nil, err
	}
	return m, nil
}

func (m *writer) close() {
	m.filter.close()
	m.scratch.Remove()
}

// partsOf returns the patches to write. All are known before the first is written, since each says how many there are.
func (m *writer) partsOf(steps store.Range, squash bool) ([]part, error) {
	all := []part{{from: steps.From, steps: steps.Steps}}
	if !squash {
		all = nil
		for i, from := 0, steps.From; i < len(steps.Steps); i, from = i+1, steps.Steps[i] {
			all = append(all, part{from: from, steps: steps.Steps[i : i+1]})
		}
	}
	pairs := make([]gitexec.Pair, len(all))
	for i, p := range all {
		pairs[i] = gitexec.Pair{From: store.ObjectID(p.from.ID), To: store.ObjectID(p.to().ID)}
	}
	answers, err := m.Snapshots().Repo().DiffPairs(m.Ctx, pairs, nil, false)
	if err != nil {
		return nil, err
	}
	for i, changes := range answers {
		var files []string
		for _, f := range changes {
			if files = append(files, f.Path); f.OldPath != "" {
				files = append(files, f.OldPath)
			}
		}
		without, err := m.filter.judge(files)
		if err != nil {
			return nil, err
		}
		all[i].files = slices.DeleteFunc(files, func(path string) bool { return without[path] })
	}
	return slices.DeleteFunc(all, func(p part) bool { return len(p.files) == 0 }), nil
}

// write writes one patch. It goes through a file, because its header depends on whether it has a carriage return.
func (m *writer) write(w io.Writer, p part, message message, number, total int) error {
	d, err := m.Repo.DiffWithout(m.Ctx, store.SnapshotOf(p.from.Base()), store.SnapshotOf(p.to().Base()), m.filter.judge)
	if err != nil {
		return err
	}
	defer d.Close()
	spool, err := os.Create(filepath.Join(m.scratch.Git.Dir, "patch"))
	if err != nil {
		return err
	}
	defer func() { _ = spool.Close() }()
	var spotter carriageSpotter
	if err := d.Patch(m.Ctx, io.MultiWriter(spool, &spotter), shadow.PatchOptions{Binary: true}); err != nil {
		return err
	}
	if _, err := spool.Seek(0, io.SeekStart); err != nil {
		return err
	}
	letter := letter{id: p.to().ID, author: m.author, date: p.to().Time(), number: number, total: total, message: message, encoded: bool(spotter)}
	return letter.write(w, spool)
}

// mentionGaps tells people what the commits will lack, and how to apply them.
func (m *writer) mentionGaps(steps store.Range, leftOut []checkpoint.Skipped) error {
	byReason := map[string][]string{}
	for _, s := range leftOut {
		byReason[s.Reason] = append(byReason[s.Reason], s.Path.Path)
	}
	for _, reason := range slices.Sorted(maps.Keys(byReason)) {
		m.Warnf("not in the patches, because %s: %s", reason, english.FirstFew(byReason[reason], 5))
	}
	var several []string
	for _, s := range steps.Steps {
		if s.StandsForSeveral() {
			several = append(several, m.NameToType(s.Base()))
		}
	}
	if len(several) > 0 {
		m.Warnf("each of these checkpoints stands for several steps, because those before it are gone: %s", english.FirstFew(several, 5))
	}
	if m.filter.prefix != "" {
		m.Note("the paths are relative to the workspace, so apply them with: git am --directory=" + shell.Word(m.filter.prefix))
	}
	from, to := steps.From.Base(), steps.To().Base()
	d, err := m.Repo.DiffWithout(m.Ctx, store.SnapshotOf(from), store.SnapshotOf(to), m.filter.judge)
	if err != nil {
		return err
	}
	defer d.Close()
	if beyond := len(d.Beyond()); beyond > 0 {
		m.Note(fmt.Sprintf("a patch cannot carry empty folders or permission bits; 'cairn diff %s %s --stat' lists the %s", m.NameToType(from), m.NameToType(to), english.Count(beyond, "such change")))
	}
	return nil
}
