package integration

import (
	"maps"
	"slices"
	"strconv"
)

// This file predicts what each restore, rewind, revert and undo must do.

// modelChange is a command that changes files, with what must come of it.
type modelChange struct {
	args []string
	// codes are those that it may end with.
	codes []int
	// target is the checkpoint that it goes to. A revert has none.
	target *modelCheckpoint
	// arriving is what it puts in place. Whatever is in the way of that goes into the safety checkpoint.
	arriving modelTree
	// mayArrive has further files that a revert may move back, each with the folders that it needs.
	mayArrive map[string]modelTree
	// want is the workspace afterwards. It is nil where the model cannot tell, and check then judges the result.
	want  modelTree
	check func(found modelTree)
	// partial is set unless it covers the whole workspace.
	partial bool
	// rewinds are those in force afterwards.
	rewinds []*modelRewind
}

func (c modelChange) is(command string) bool { return c.args[0] == command }

// modelOperation is a change that went ahead.
type modelOperation struct {
	isUndo, partial bool
	safety          *modelCheckpoint
	changed         []string
	// rewinds are those that were in force before it.
	rewinds []*modelRewind
}

// modelRewind takes checkpoints out of the timeline: those after its target, up to when it was made.
// A redo takes out the same ones again.
type modelRewind struct {
	target     *modelCheckpoint
	made       bool
	passedOver []*modelCheckpoint
}

func (s *sequence) rewound(c *modelCheckpoint) bool {
	return slices.ContainsFunc(s.rewinds, func(r *modelRewind) bool { return slices.Contains(r.passedOver, c) })
}

func (s *sequence) pick(st modelStep) *modelCheckpoint {
	return s.checkpoints[st.Pick%len(s.checkpoints)]
}

func everyPath(string) bool { return true }

// goTo predicts a command that makes the chosen paths as the target has them, unless it must refuse.
func (s *sequence) goTo(target *modelCheckpoint, chosen func(p string) bool, args ...string) modelChange {
	c := modelChange{args: args, codes: []int{0}, target: target, arriving: s.wantedBy(target.files, chosen), rewinds: s.rewinds}
	if s.blocks(c.arriving) {
		c.codes = []int{4}
	}
	saved := s.capture(c.arriving).files
	c.want = s.after(c.arriving, func(p string) bool { return chosen(p) && saved[p].kind != "" && !target.spares(p, s.disk) })
	return c
}

func (s *sequence) restore(st modelStep) modelChange {
	return s.goTo(s.pick(st), everyPath, "restore", s.pick(st).id)
}

func (s *sequence) restorePath(st modelStep) modelChange {
	target := s.pick(st)
	paths := s.disk.differences(target.files)
	if len(paths) == 0 || st.Pick/5%3 == 0 {
		paths = slices.Concat(s.disk.paths(), target.files.paths())
	}
	paths = append(slices.DeleteFunc(paths, func(p string) bool { return s.disk[p].kind == modelGit }), st.Path)
	top := paths[st.Pick/7%len(paths)]
	c := s.goTo(target, func(p string) bool { return atOrUnder(p, top) }, "restore", target.id, "--", top)
	if c.partial = true; len(c.arriving) == 0 && s.capture(nil).files[top].kind == "" {
		c.codes = []int{3}
	}
	return c
}

func (s *sequence) rewind(st modelStep) modelChange {
	target := s.pick(st)
	c := s.goTo(target, everyPath, "restore", target.id, "--rewind", "--yes")
	if c.rewinds = append(slices.Clone(s.rewinds), &modelRewind{target: target}); s.rewound(target) {
		c.codes = []int{4}
	}
	return c
}

// undo takes back the last operation, even if that is an undo.
func (s *sequence) undo(st modelStep) modelChange {
	if len(s.operations) == 0 {
		return s.restorePath(st) // There is nothing to undo yet.
	}
	return s.takeBack(s.operations[len(s.operations)-1:], "undo")
}

// undoSteps goes back over some operations. It takes back the undos among them, but does not count those.
func (s *sequence) undoSteps(st modelStep) modelChange {
	var steps []int
	for i, op := range slices.Backward(s.operations) {
		if !op.isUndo {
			steps = append(steps, i)
		}
	}
	if len(steps) == 0 && st.Pick%4 > 0 {
		return s.rewind(st) // There is nothing to undo yet.
	}
	n := len(steps) + 1
	if st.Pick%4 > 0 {
		n = 1 + st.Pick/12%len(steps)
	}
	args := []string{"undo", "--steps", strconv.Itoa(n)}
	if n > len(steps) {
		return modelChange{args: args, codes: []int{3}}
	}
	return s.takeBack(s.operations[steps[n-1]:], args...)
}

// takeBack predicts a return to before the first of the operations. If all of them were partial, so is that.
func (s *sequence) takeBack(operations []modelOperation, args ...string) modelChange {
	partial := !slices.ContainsFunc(operations, func(op modelOperation) bool { return !op.partial })
	c := s.goTo(operations[0].safety, func(p string) bool {
		return !partial || slices.ContainsFunc(operations, func(op modelOperation) bool { return slices.Contains(op.changed, p) })
	}, args...)
	c.partial, c.rewinds = partial, operations[0].rewinds
	return c
}

// revert predicts the whole result where nothing since has come near the step.
// Elsewhere it may refuse, and must otherwise keep all that is not the step's.
func (s *sequence) revert(st modelStep) modelChange {
	if len(s.checkpoints) == 1 {
		if s.save(st); len(s.checkpoints) == 1 {
			return s.restorePath(st) // There is no step yet.
		}
	}
	c := s.checkpoints[len(s.checkpoints)-1-st.Pick%min(3, len(s.checkpoints)-1)]
	all := maps.Clone(c.files)
	maps.Copy(all, c.parent.files)
	// A path that the step began to leave out is no part of it, unless its file moved: that goes back.
	movedAway := func(p string) bool {
		old := c.parent.files[p]
		return old.leaf() && underAny(p, c.leftOut) &&
			slices.ContainsFunc(c.files.paths(), func(q string) bool { return c.files[q].data == old.data && !c.parent.files[q].leaf() })
	}
	// If a file with the same content went away too, either of the two may be the one that moved.
	hasTwin := func(p string) bool {
		return slices.ContainsFunc(c.parent.files.paths(), func(q string) bool {
			return q != p && c.parent.files[q].data == c.parent.files[p].data && !c.files[q].leaf()
		})
	}
	mayArrive := map[string]modelTree{}
	step := slices.DeleteFunc(all.paths(), func(p string) bool {
		return c.files[p] == c.parent.files[p] || underAny(p, c.leftOut) && !movedAway(p)
	})
	saved, wanted, returning, plain := s.capture(nil).files, modelTree{}, modelTree{}, !slices.ContainsFunc(step, movedAway)
	for _, p := range step {
		old := c.parent.files[p]
		if old.kind != "" {
			wanted[p] = old
		}
		if old.kind != "" && (c.files[p].kind == "" || c.files[p].leaf() != old.leaf()) {
			into := returning
			if movedAway(p) && hasTwin(p) {
				into = modelTree{}
				mayArrive[p] = into
			}
			into[p] = old
			for _, folder := range foldersAbove(p)[1:] {
				into[folder] = c.parent.files[folder]
			}
		}
		plain = plain && saved[p] == c.files[p] && s.disk[p] == c.files[p] &&
			!slices.ContainsFunc(foldersAbove(p), func(folder string) bool { return saved[folder].kind != c.files[folder].kind }) &&
			!slices.ContainsFunc(s.disk.paths(), func(q string) bool { return old.leaf() && atOrUnder(q, p) && saved[q].kind == "" }) &&
			!slices.ContainsFunc(saved.paths(), func(q string) bool { return old.leaf() && atOrUnder(q, p) && saved[q] != c.files[q] })
	}
	change := modelChange{args: []string{"revert", c.id}, codes: []int{0, 4}, arriving: returning, mayArrive: mayArrive, partial: true, rewinds: s.rewinds}
	if plain {
		s.count("revert with a predicted result")
		change.codes = []int{0}
		change.want = s.after(wanted, func(p string) bool { return slices.Contains(step, p) && !c.parent.spares(p, s.disk) })
		return change
	}
	change.check = func(found modelTree) {
		for p, n := range s.disk {
			ofStep := slices.ContainsFunc(step, func(q string) bool { return n.leaf() && c.files[q].data == n.data })
			if n.kind != modelFolder && found[p].data != n.data && !ofStep && !found.holdsBeneath(".", func(moved modelNode) bool { return moved.data == n.data }) {
				s.failf("the revert took away %s, which is not the step's", p)
			}
		}
	}
	return change
}
