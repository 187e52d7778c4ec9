package shadow

import (
	"context"
	"errors"
	"slices"

	"cairn/gitexec"
	"cairn/internal/scan"
)

// Plan is a change to the workspace that has passed every guard and has not begun.
type Plan struct {
	// State must be saved before the plan is applied. It holds everything that
	// the plan overwrites or deletes, even a file that a rule leaves out.
	State *State
	// Kept lists what stays although the target does not have it.
	Kept []Kept

	edits []edit
	// scanned is the tree that the edits start from.
	scanned *scan.Folder
	target  *snapshot
	// merged has content that is in no snapshot.
	merged map[gitexec.ID][]byte
	// moved has content that goes from one path of the workspace to another. It may not be stored before State is.
	moved map[gitexec.ID]bool
	// locked has the read-only folders to open for the moment, with their bits.
	locked map[string]scan.Mode
}

// Kept is a path that a plan leaves alone.
type Kept struct {
	Path string
	// Repository is set for a .git or a bare repository; anything else is left out by the target.
	Repository bool
}

// Changes lists what the plan does to the workspace.
func (p *Plan) Changes() []Change { return changes(p.edits) }

// RestoreOptions adjust a plan.
type RestoreOptions struct {
	// Paths limit a restore. They are literal, and relative to the workspace.
	Paths []string
	// LeftOut are further paths that the target lacks only because they were skipped.
	LeftOut []string
	// Foreign marks a snapshot from elsewhere, whose files get no setuid or setgid bit.
	Foreign bool
}

// PlanRestore plans to make the workspace equal to a snapshot.
func (s *State) PlanRestore(ctx context.Context, target Snapshot, o RestoreOptions) (*Plan, error) {
	snap, err := s.repo.load(ctx, target.ID)
	if err != nil {
		return nil, err
	}
	for _, path := range o.Paths {
		if n, err := lookup(snap, path); err != nil {
			return nil, err
		} else if n.absent() && s.at(path).absent() {
			return nil, &NotFoundError{Path: path}
		}
	}
	p := &Plan{State: s, target: snap}
	return p, p.settle(ctx, o, func() (edits []edit, rulesDiffer bool, err error) {
		edits, err = compare(p.State, snap)
		return within(edits, o.Paths), slices.ContainsFunc(edits, editsRules), err
	})
}

func editsRules(e edit) bool { return scan.Base(e.path) == scan.RuleFile }

// What a plan may take into the safety checkpoint against the rules.
const (
	maxPinnedFiles = 10_000
	maxPinnedBytes = 1 << 30
)

// settle works out the edits until nothing unsaved is in their way, then checks that they can be made.
func (p *Plan) settle(ctx context.Context, o RestoreOptions, wanted func() (edits []edit, rulesDiffer bool, err error)) error {
	private := setOf(p.State.repo.cfg.Private)
	pins := map[string]scan.Pin{}
	for range 4 {
		edits, rulesDiffer, err := wanted()
		if err != nil {
			return err
		}
		for i := range edits {
			if to := &edits[i].to; o.Foreign && to.isLeaf() {
				to.mode &^= 0o6000
			}
		}
		p.edits = slices.DeleteFunc(edits, func(e edit) bool { return covers(private, e.path) || e.from.same(e.to) })
		if err := p.spareGitFolders(ctx); err != nil {
			return err
		}
		first, err := p.pinObstacles(pins)
		if err != nil {
			return err
		}
		if first == "" {
			if err := p.spareLeftOut(ctx, setOf(o.LeftOut), rulesDiffer); err != nil {
				return err
			}
			p.spareOccupiedFolders()
			p.scanned = p.State.root
			return errors.Join(p.checkAccess(), p.verifyTarget(ctx))
		}
		state, err := p.State.rescan(ctx, scan.Options{Pins: pins, Dirty: map[string]bool{}, MaxFiles: maxPinnedFiles, MaxBytes: maxPinnedBytes})
		if _, tooMuch := errors.AsType[*LimitError](err); tooMuch {
			return &RefusedError{Path: first, Reason: "is in the way, and holds too many left-out files to keep"}
		} else if err != nil {
			return err
		}
		p.State = state
	}
	return ErrChanged
}

// pinObstacles looks at what stands where the edits put something. What a rule
// leaves out gets a pin, and the first such path is returned; what cannot be
// saved at all is refused.
func (p *Plan) pinObstacles(pins map[string]scan.Pin) (first string, err error) {
	unsaved := map[string]scan.State{}
	eachLeftOut(p.State.root, func(path string, e *scan.Entry) { unsaved[path] = e.State })
	pinnable := func(path string, state scan.State) bool {
		if state != scan.Ignored && state != scan.Held && err == nil {
			err = &RefusedError{Path: path, Reason: "is in the way and cannot be kept (" + reasonFor(state) + ")"}
		}
		return err == nil
	}
	hidden := map[string]bool{}
	for _, e := range p.edits {
		if e.to.absent() {
			continue
		}
		blocked := covers(hidden, e.path)
		if state, ok := unsaved[e.path]; ok && pinnable(e.path, state) {
			hidden[e.path], blocked = true, true
		}
		if folder := p.State.root.Find(e.path); folder != nil && e.to.isLeaf() {
			eachLeftOut(folder, func(path string, entry *scan.Entry) { blocked = pinnable(path, entry.State) })
		}
		if err != nil {
			return "", err
		}
		if blocked {
			if pins[e.path] = scan.PinPath; e.to.isLeaf() {
				pins[e.path] = scan.PinBeneath
			}
			if first == "" {
				first = e.path
			}
		}
	}
	return first, p.checkPipes(unsaved)
}

// checkPipes refuses where git would open a pipe for its settings, and wait for ever.
func (p *Plan) checkPipes(unsaved map[string]scan.State) error {
	for path, state := range unsaved {
		if state == scan.Special && scan.Base(path) == ".gitattributes" &&
			slices.ContainsFunc(p.edits, func(e edit) bool { return scan.Within(e.path, scan.Parent(path)) }) {
			return &RefusedError{Path: path, Reason: "is a special file, which git would wait on"}
		}
	}
	return nil
}

// spareLeftOut drops the deletions of paths that the target lacks only because
// it left them out, or would have.
func (p *Plan) spareLeftOut(ctx context.Context, skipped map[string]bool, rulesDiffer bool) error {
	// Where a file is wanted, the folder in its place must go whole.
	replaced := map[string]bool{}
	var deletions []edit
	for _, e := range p.edits {
		if e.from.isFolder() && e.to.isLeaf() {
			replaced[e.path] = true
		} else if e.to.absent() && !covers(replaced, e.path) {
			deletions = append(deletions, e)
		}
	}
	if len(deletions) == 0 {
		return nil
	}
	wasLeftOut, err := p.target.leftOut()
	if err != nil {
		return err
	}
	spared := map[string]bool{}
	var questions []scan.Question
	for _, e := range deletions {
		if wasLeftOut(e.path) || covers(skipped, e.path) {
			spared[e.path] = true
		} else if !e.from.tracked {
			questions = append(questions, scan.Question{Path: e.path, Folder: e.from.isFolder()})
		}
	}
	_, hiddenRules := p.target.meta[hiddenRulesFile]
	if rulesDiffer || hiddenRules || p.target.meta[excludeFile] != gitexec.Hash(gitexec.Blob, p.State.exclude) {
		ignored, err := p.target.ignores(ctx, questions)
		if err != nil {
			return err
		}
		for i, yes := range ignored {
			spared[questions[i].Path] = yes
		}
	}
	p.edits = slices.DeleteFunc(p.edits, func(e edit) bool {
		if spared[e.path] && !spared[scan.Parent(e.path)] {
			p.Kept = append(p.Kept, Kept{Path: e.path})
		}
		return spared[e.path]
	})
	return nil
}

// ignores applies the rules as they were when the snapshot was taken.
func (s *snapshot) ignores(ctx context.Context, questions []scan.Question) ([]bool, error) {
	exclude, err := s.metaFile(excludeFile)
	if err != nil || len(questions) == 0 {
		return nil, err
	}
	m, err := s.repo.newMirror(ctx, exclude, s.rulesOf)
	if err != nil {
		return nil, err
	}
	defer m.close()
	return m.ignored(questions)
}

// spareOccupiedFolders drops the deletion of each folder in which something stays.
func (p *Plan) spareOccupiedFolders() {
	going := map[string]bool{}
	for _, e := range slices.Backward(p.edits) {
		if !e.to.absent() {
			continue
		}
		going[e.path] = true
		for entry := range e.from.folder.Entries() {
			path := scan.Join(e.path, entry.Name)
			if going[e.path] = going[e.path] && going[path]; entry.Name == ".git" {
				p.Kept = append(p.Kept, Kept{Path: path, Repository: true})
			}
		}
	}
	p.edits = slices.DeleteFunc(p.edits, func(e edit) bool { return e.to.absent() && !going[e.path] })
}

// verifyTarget reads what is to be written, because git deletes a file before it finds its replacement damaged.
func (p *Plan) verifyTarget(ctx context.Context) error {
	return p.verify(ctx, func(e edit) (gitexec.ID, bool) {
		_, merged := p.merged[e.to.id]
		return e.to.id, e.writes() && !merged && !p.moved[e.to.id]
	})
}

func (p *Plan) verify(ctx context.Context, pick func(edit) (gitexec.ID, bool)) error {
	paths := map[gitexec.ID]string{}
	var ids []gitexec.ID
	for _, e := range p.edits {
		if id, ok := pick(e); ok && paths[id] == "" {
			paths[id], ids = e.path, append(ids, id)
		}
	}
	if len(ids) == 0 {
		return nil
	}
	objects, err := p.State.repo.reader(ctx)
	if err == nil {
		err = objects.Verify(ids)
	}
	if broken, ok := errors.AsType[*gitexec.ObjectError](err); ok {
		err = &DamageError{Path: paths[broken.ID], Err: err}
	}
	if err != nil {
		p.State.repo.Close()
	}
	return err
}
