package integration

import (
	"crypto/sha1" //nolint:gosec // git names objects by it
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"
)

// The calls of cairn, each checked against the model.

// call runs cairn, which must end with one of the codes.
func (s *sequence) call(codes []int, args ...string) result {
	if s.Aged {
		// Entries younger than 20 ms are read again whatever the stat cache says.
		time.Sleep(time.Until(s.touched.Add(30 * time.Millisecond)))
	}
	r := s.w.try(append([]string{"--json", "-v"}, args...)...)
	s.notef("cairn %s: exit %d", strings.Join(args, " "), r.code)
	s.count(fmt.Sprintf("%s exit %d", args[0], r.code))
	if !slices.Contains(codes, r.code) {
		s.failf("want exit %v\n%s%s", codes, r.stdout, r.stderr)
	}
	return r
}

func (s *sequence) compare(what string, got, want modelTree) {
	all := maps.Clone(got)
	maps.Copy(all, want)
	for _, p := range all.paths() {
		if got[p] != want[p] {
			s.failf("%s has %v at %s, want %v", what, got[p], p, want[p])
		}
	}
}

func (s *sequence) unchanged() {
	found, _ := s.look()
	s.compare("the workspace", found, s.disk)
}

// stored fails unless plain git finds just these files in the checkpoint.
func (s *sequence) stored(id string, files modelTree) {
	got, want := modelTree{}, modelTree{}
	r := capture(s.w.program("git", "--git-dir", s.store+"/shadow.git", "ls-tree", "-r", id))
	if r.code != 0 {
		s.failf("git cannot read %s: %s", id, r.stderr)
	}
	for line := range strings.Lines(r.stdout) {
		fields := strings.Fields(line)
		got[fields[3]] = modelNode{data: fields[2]}
	}
	for p, n := range files {
		if n.leaf() {
			want[p] = modelNode{data: fmt.Sprintf("%x", sha1.Sum(fmt.Appendf(nil, "blob %d\x00%s", len(n.data), n.data)))} //nolint:gosec // as above
		}
	}
	s.compare("checkpoint "+id, got, want)
}

// reported checks that the id is a checkpoint that holds now, and makes it the base of the next step.
func (s *sequence) reported(id string, now *modelCheckpoint, isNew bool) *modelCheckpoint {
	c := now
	if i := slices.IndexFunc(s.checkpoints, func(c *modelCheckpoint) bool { return c.id == id }); i >= 0 {
		c = s.checkpoints[i]
	} else {
		if now.parent = s.base; !isNew {
			c = s.base // a restore by path made it, and did not give its id
		}
		c.id, s.checkpoints = id, append(s.checkpoints, c)
		s.stored(id, c.files)
	}
	if c != now {
		c.skipped = append(c.skipped, now.held...)
	}
	s.notef("  that is %.7s", id)
	s.compare("checkpoint "+id, c.files, now.files)
	s.base = c
	return c
}

func (s *sequence) save(modelStep) {
	r := s.call([]int{0}, "save")
	saved, now := parse[saveJSON](s.w, r.stdout), s.capture(nil)
	s.findStore()
	s.reported(saved.ID, now, saved.Created)
	s.hold(s.holds())
	s.unchanged()
	if s.watcher != nil {
		s.count("watched save")
		if strings.Contains(r.stderr, "watcher") {
			s.count("save by the watcher's answer")
		} else {
			s.startWatcher() // it renews its watches only when it saves
		}
	}
}

func (s *sequence) gc(modelStep) {
	s.call([]int{0}, "gc")
	s.unchanged()
}

func (s *sequence) pick(st modelStep) *modelCheckpoint {
	return s.checkpoints[st.Pick%len(s.checkpoints)]
}

func (s *sequence) restore(st modelStep) { s.goTo(s.pick(st), ".", "restore", s.pick(st).id) }

func (s *sequence) restorePath(st modelStep) {
	target := s.pick(st)
	all := maps.Clone(s.disk)
	maps.Copy(all, target.files)
	paths := append(slices.DeleteFunc(all.paths(), func(p string) bool { return all[p].kind == modelGit }), st.Path)
	p := paths[st.Pick/7%len(paths)]
	s.goTo(target, p, "restore", target.id, "--", p)
}

func (s *sequence) rewind(st modelStep) {
	// Only a checkpoint that no rewind may have passed over is sure to be in the timeline.
	i := st.Pick % len(s.checkpoints)
	if target := s.checkpoints[i]; !s.passedOver[target] && s.goTo(target, ".", "restore", target.id, "--rewind", "--yes") {
		s.rewinding = true
		s.passOver(s.checkpoints[i+1:])
	}
}

func (s *sequence) passOver(checkpoints []*modelCheckpoint) {
	for _, c := range append(slices.Clone(checkpoints), s.unnamed...) {
		s.passedOver[c] = true
	}
}

func (s *sequence) undo(st modelStep) {
	if s.safety == nil {
		s.restore(st) // there is nothing to undo yet
	} else if s.goTo(s.safety, ".", "undo") && s.rewinding {
		s.passOver(s.checkpoints[1:])
	}
}

// goTo runs a command that makes the paths at or beneath top as the target has them, unless it must refuse.
func (s *sequence) goTo(target *modelCheckpoint, top string, args ...string) bool {
	wanted, code := s.wantedBy(target.files, top), 0
	if top != "." && len(wanted) == 0 && s.capture(nil).files[top].kind == "" {
		code = 3
	} else if s.blocks(wanted) {
		code = 4
	}
	_, stamps := s.look()
	r := s.call([]int{code}, args...)
	if code != 0 {
		s.unchanged()
		return false
	}
	before, was := s.capture(wanted), s.disk
	s.conclude(r, before, stamps, s.after(wanted, func(p string) bool {
		return atOrUnder(p, top) && before.files[p].kind != "" && !target.spares(p, s.disk[p])
	}))
	if now := s.capture(nil); top == "." {
		s.base = target
	} else if !maps.Equal(was, s.disk) && !maps.Equal(now.files, s.base.files) {
		now.parent = s.base
		s.base, s.unnamed = now, append(s.unnamed, now)
	}
	return true
}

// conclude checks a change that went ahead: the result is want, and nothing is lost or needlessly touched.
func (s *sequence) conclude(r result, before *modelCheckpoint, stamps map[string]string, want modelTree) {
	isNew := s.base.id != "" || !maps.Equal(before.files, s.base.files)
	s.safety = s.reported(parse[restoreJSON](s.w, r.stdout).Safety, before, isNew)
	found, stampsNow := s.look()
	s.compare("the workspace", found, want)
	for p, n := range s.disk {
		if found[p] != n && s.safety.files[p] != n {
			s.failf("%s is neither on disk nor in the safety checkpoint", p)
		} else if found[p] == n && stamps[p] != stampsNow[p] {
			s.failf("%s matched already, and was written", p)
		}
	}
	s.disk, s.touched = found, time.Now()
	if s.uncover(before.leftOut); len(s.held) > 0 {
		s.count("restore that leaves uncovered paths")
	}
}

// revert predicts the whole result where nothing since has come near the step.
// Elsewhere it may refuse, and must otherwise keep all that is not the step's.
func (s *sequence) revert(st modelStep) {
	if len(s.checkpoints) == 1 {
		s.save(st) // there is no step yet
		return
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
			returning[p] = old
			for _, folder := range foldersAbove(p)[1:] {
				returning[folder] = c.parent.files[folder]
			}
		}
		plain = plain && saved[p] == c.files[p] && s.disk[p] == c.files[p] &&
			!slices.ContainsFunc(foldersAbove(p), func(folder string) bool { return saved[folder].kind != c.files[folder].kind }) &&
			!slices.ContainsFunc(s.disk.paths(), func(q string) bool { return old.leaf() && atOrUnder(q, p) && saved[q].kind == "" }) &&
			!slices.ContainsFunc(saved.paths(), func(q string) bool { return old.leaf() && atOrUnder(q, p) && saved[q] != c.files[q] })
	}
	codes := []int{0, 4}
	if plain {
		codes = []int{0}
		s.count("revert with a predicted result")
	}
	_, stamps := s.look()
	r := s.call(codes, "revert", c.id)
	if r.code != 0 {
		s.unchanged()
		return
	}
	want := s.after(wanted, func(p string) bool { return slices.Contains(step, p) && !c.parent.spares(p, s.disk[p]) })
	if !plain {
		want, _ = s.look()
		for p, n := range s.disk {
			ofStep := slices.ContainsFunc(step, func(q string) bool { return n.leaf() && c.files[q].data == n.data })
			if n.kind != modelFolder && want[p].data != n.data && !ofStep && !want.holdsBeneath(".", func(moved modelNode) bool { return moved.data == n.data }) {
				s.failf("the revert took away %s, which is not the step's", p)
			}
		}
	}
	s.conclude(r, s.capture(returning), stamps, want)
	if id := parse[restoreJSON](s.w, r.stdout).Restored; id != s.base.id {
		s.reported(id, s.capture(nil), true)
	}
}
