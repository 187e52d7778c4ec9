package shadow

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"

	"cairn/excludes"
	"cairn/gitexec"
	"cairn/internal/scan"
	"cairn/internal/swap"
)

// onlyBits reports whether a chmod makes the edit. On a hard link it would reach other paths too.
func (e edit) onlyBits() bool {
	return e.from.sameBytes(e.to) && (e.from.stat == nil || !e.from.stat.Mode.HardLinked())
}

// writes reports whether the edit writes a file or link.
func (e edit) writes() bool { return e.to.isLeaf() && !e.onlyBits() }

// destroys reports whether the edit overwrites or deletes a file or link.
func (e edit) destroys() bool { return e.from.isLeaf() && !e.onlyBits() }

// Outcome is the workspace after a plan.
type Outcome struct {
	State *State
	// Complete is true if the state differs from the plan's target only in what is left out.
	Complete bool
}

// Apply changes the workspace. It first proves that all it would destroy is in
// the store, byte for byte, then calls begin, and only then touches a file.
// From there on it no longer heeds ctx, and a failure leaves work that a new
// plan can finish. What another program writes meanwhile stays in the workspace,
// and its path is added to p.NotRestored.
func (p *Plan) Apply(ctx context.Context, begin func() error) (Outcome, error) {
	r := p.State.repo
	if p.State.root != p.scanned { // the save found newer content than the scan did
		if err := p.changed(func(_ int, e edit) bool { return !p.State.at(e.path).same(e.from) }); err != nil {
			return Outcome{}, err
		}
	}
	if err := p.verify(ctx, func(e edit) (gitexec.ID, bool) { return e.from.id, e.destroys() }); err != nil {
		return Outcome{}, err
	}
	if err := p.verify(ctx, func(e edit) (gitexec.ID, bool) { return e.to.id, e.writes() && p.moved[e.to.id] }); err != nil {
		return Outcome{}, err
	}
	steps, places := p.steps()
	reset, err := p.prepareReset(ctx, places)
	if err != nil {
		return Outcome{}, err
	}
	defer reset.scratch.remove()
	root, err := os.OpenRoot(r.cfg.Workspace)
	if err != nil {
		return Outcome{}, err
	}
	defer func() { _ = root.Close() }()
	held, begun := p.State.holds, false
	var spared []swap.Spared
	err = r.aside(p.State.root, p.edits, func() (err error) {
		if err := p.checkUnchanged(); err != nil {
			return err
		}
		if err := errors.Join(context.Cause(ctx), r.recoverSwap(), p.holdUncovered(&held)); err != nil {
			return err
		}
		if err := begin(); err != nil {
			return err
		}
		ctx, begun = context.WithoutCancel(ctx), true
		w := &writer{Plan: p, root: root, places: places, swapped: map[string]bool{}}
		if w.swap, err = swap.Begin(r.inStore(swapFolder), r.cfg.Workspace, steps); err == nil {
			spared, err = w.write(ctx, reset)
		}
		return err
	})
	if begun {
		// Not before every .git is back: that needs its folder writable.
		err = errors.Join(err, p.setBits(root))
	}
	if err != nil {
		r.warnSpared(spared)
		return Outcome{}, err
	}
	return p.conclude(ctx, held, spared)
}

// recoverSwap gives back what other programs wrote during a restore that was killed.
func (r *Repo) recoverSwap() error {
	spared, err := swap.Recover(r.inStore(swapFolder), r.cfg.Workspace)
	r.warnSpared(spared)
	return err
}

func (r *Repo) warnSpared(spared []swap.Spared) {
	for _, s := range spared {
		r.warnf("%q was not restored: %s", s.Path, reasonForSpared(s))
	}
}

const reasonChanged = "another program changed it during the restore, and that change stays"

func reasonForSpared(s swap.Spared) string {
	if s.CopyAt == "" {
		return reasonChanged
	}
	return fmt.Sprintf("another program changed it during the restore; one version of it is now %q", s.CopyAt)
}

// checkUnchanged reads what is about to be destroyed, so that no cache has the last word on it.
func (p *Plan) checkUnchanged() error {
	r := p.State.repo
	going := map[uint64]bool{}
	for _, e := range p.edits {
		if e.from.isFolder() && !e.to.isFolder() {
			going[e.from.folder.Stat.Inode] = true
		} else if e.from.isLeaf() && !e.to.isLeaf() {
			going[e.from.stat.Inode] = true
		}
	}
	if slices.ContainsFunc(p.databases, p.isOpen) {
		return ErrChanged // The next plan leaves that database alone.
	}
	changed := make([]bool, len(p.edits))
	scan.Parallel(len(p.edits), func(i int) {
		e := p.edits[i]
		now, err := scan.Lstat(r.inWorkspace(e.path))
		switch {
		case e.from.absent():
			// What is there is fine if it is on its way out: under another spelling
			// of the name, or behind a link that a folder replaces.
			changed[i] = err == nil && !going[now.Inode] && p.State.root.Find(e.path) == nil && p.State.root.Find(scan.Parent(e.path)) != nil
		case err != nil || now.Mode.Type() != e.from.mode.Type():
			changed[i] = true
		case e.destroys():
			changed[i] = scan.Read(r.inWorkspace(e.path), scan.Entry{Stat: now}, 0, nil).ID != e.from.id
		}
	})
	return p.changed(func(i int, _ edit) bool { return changed[i] })
}

func (p *Plan) changed(test func(i int, e edit) bool) error {
	var paths []string
	for i, e := range p.edits {
		if test(i, e) {
			paths = append(paths, e.path)
		}
	}
	if paths == nil {
		return nil
	}
	return &ChangedError{Paths: paths}
}

// holdUncovered holds every left-out path before a rule changes, since a crash
// may keep the restore from finding out which ones it uncovered.
func (p *Plan) holdUncovered(held *holds) error {
	if len(held.rules) == 0 && !slices.ContainsFunc(p.edits, func(e edit) bool { return editsRules(e) || e.path == excludes.File }) {
		return nil
	}
	*held = p.State.holdsFor(func(string) string { return anyRules }, scan.Ignored, scan.Held)
	return held.flush(p.State.repo)
}

// conclude looks at what was touched, and names what is not as planned.
func (p *Plan) conclude(ctx context.Context, held holds, spared []swap.Spared) (Outcome, error) {
	r := p.State.repo
	dirty := map[string]bool{}
	for _, e := range p.edits {
		dirty[scan.Parent(e.path)], dirty[e.path] = true, true
	}
	reasons := map[string]string{}
	for _, s := range spared {
		dirty[scan.Parent(s.CopyAt)], reasons[s.Path] = true, reasonForSpared(s)
	}
	before := *p.State
	before.holds, before.pins, before.trail, before.excess.Except = held, nil, scan.NewTrail(), dirty
	after, err := before.rescan(ctx, scan.Options{Dirty: dirty})
	if err != nil {
		return Outcome{}, err
	}
	if len(held.rules) > 0 {
		after.holds = after.holdsFor(r.ruleDigests(), scan.Held)
	}
	out := Outcome{State: after}
	p.nameWhatDiffers(after, reasons)
	if err := after.holds.flush(r); err != nil {
		return Outcome{}, err
	}
	if after.root.Tree == p.target.tree {
		after.remember(after.stored.packs)
		out.Complete = true
		return out, nil
	}
	rest, err := compare(after, p.target)
	unsaved := setOf(slices.Collect(maps.Keys(after.unsaved())))
	out.Complete = err == nil && !slices.ContainsFunc(rest, func(e edit) bool { return e.from.isLeaf() || e.to.isLeaf() && !covers(unsaved, e.path) })
	return out, nil
}

// nameWhatDiffers adds to p.NotRestored each path that is not as planned, but no folder that only stays because of such a path.
func (p *Plan) nameWhatDiffers(after *State, reasons map[string]string) {
	var differing []Skipped
	holdsNamed := map[string]bool{}
	for _, e := range slices.Backward(p.edits) {
		reason := reasons[e.path]
		if reason == "" && p.achieved(after, e) {
			continue
		}
		if !holdsNamed[e.path] || !e.to.absent() {
			differing = append(differing, Skipped{Path: e.path, Reason: cmp.Or(reason, reasonChanged)})
		}
		holdsNamed[scan.Parent(e.path)] = true
	}
	slices.Reverse(differing)
	p.NotRestored = append(p.NotRestored, differing...)
}

func (p *Plan) achieved(after *State, e edit) bool {
	n := after.at(e.path)
	if !n.absent() || e.to.absent() {
		// Some file systems keep no permission bits, so those are not insisted on.
		return n.sameBytes(e.to)
	}
	// The restored rules leave the path out, so the scan did not read it.
	path := after.repo.inWorkspace(e.path)
	now, err := scan.Lstat(path)
	return err == nil && now.Mode.Type() == e.to.mode.Type() && (e.to.isFolder() || scan.Read(path, scan.Entry{Stat: now}, 0, nil).ID == e.to.id)
}
