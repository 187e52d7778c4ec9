package shadow

import (
	"cmp"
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
	// NotRestored lists what the plan cannot make as the target has it.
	NotRestored []Skipped

	options  RestoreOptions
	isRevert bool
	// edits are in the order of [comparePaths].
	edits []edit
	// databases are those with side files that the plan restores.
	databases []databaseFiles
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
	// Repository is set for a version control system's folder, or a bare repository.
	Repository bool
	// Reason says why it stays.
	Reason string
}

// Changes lists what the plan does to the workspace.
func (p *Plan) Changes() []Change { return changes(p.edits) }

// Paths lists every file and folder that the plan changes.
func (p *Plan) Paths() []string { return pathsOf(p.edits) }

// Repositories lists the nested repositories in which the plan changes something.
func (p *Plan) Repositories() []string { return repositoriesOf(p.State.root, p.edits) }

// RestoreOptions adjust a plan.
type RestoreOptions struct {
	// Paths limit a restore. They are literal, and relative to the workspace.
	Paths []string
	// Exact limits a restore to just the Paths, even if there are none. A folder among them does not stand for what it holds.
	Exact bool
	// LeftOut are further paths that the target lacks only because they were skipped.
	LeftOut []string
	// Foreign marks a snapshot from elsewhere, whose files get no setuid or setgid bit.
	Foreign bool
}

// scope returns a test for the paths that a restore is about.
func (o RestoreOptions) scope() func(path string) bool {
	chosen := setOf(o.Paths)
	if o.Exact {
		return func(path string) bool { return chosen[path] }
	}
	return func(path string) bool { return len(chosen) == 0 || chosen[""] || covers(chosen, path) }
}

// PlanRestore plans to make the workspace equal to a snapshot.
func (s *State) PlanRestore(ctx context.Context, target Snapshot, o RestoreOptions) (*Plan, error) {
	snap, err := s.repo.load(ctx, target.ID)
	if err != nil {
		return nil, err
	}
	p := &Plan{State: s, target: snap, options: o}
	limit := within
	if o.Exact {
		limit = exactly
	} else if err := p.checkPathsExist(); err != nil {
		return nil, err
	}
	return p, p.settle(ctx, func() (edits []edit, rulesDiffer bool, err error) {
		edits, err = compare(p.State, snap)
		return limit(edits, o.Paths), slices.ContainsFunc(edits, editsRules), err
	})
}

func (p *Plan) checkPathsExist() error {
	for _, path := range p.options.Paths {
		if n, err := lookup(p.target, path); err != nil {
			return err
		} else if n.absent() && p.State.at(path).absent() {
			wasLeftOut, err := p.wasLeftOut()
			return cmp.Or(err, error(&NotFoundError{Path: path, LeftOut: wasLeftOut(path)}))
		}
	}
	return nil
}

// wasLeftOut returns a test for the paths that the target lacks although they were there.
func (p *Plan) wasLeftOut() (func(path string) bool, error) {
	recorded, err := p.target.leftOut(GapRepository)
	later := setOf(p.options.LeftOut)
	return func(path string) bool { return recorded(path) || covers(later, path) }, err
}

func (p *Plan) editAt(path string) (edit, bool) {
	if i, found := p.placeOf(path); found {
		return p.edits[i], true
	}
	return edit{}, false
}

func (p *Plan) placeOf(path string) (int, bool) {
	return slices.BinarySearchFunc(p.edits, path, func(e edit, path string) int { return comparePaths(e.path, path) })
}

func (p *Plan) writesTo(path string) bool {
	e, _ := p.editAt(path)
	return e.writes()
}

func (p *Plan) addEdit(e edit) {
	i, _ := p.placeOf(e.path)
	p.edits = slices.Insert(p.edits, i, e)
}

func editsRules(e edit) bool { return scan.Base(e.path) == scan.RuleFile }

// What a plan may take into the safety checkpoint against the rules.
const (
	maxPinnedFiles = 10_000
	maxPinnedBytes = 1 << 30
)

// settle works out the edits until nothing unsaved is in their way, then checks that they can be made.
func (p *Plan) settle(ctx context.Context, wanted func() (edits []edit, rulesDiffer bool, err error)) error {
	private := setOf(p.State.repo.cfg.Private)
	pins := map[string]scan.Pin{}
	for range 5 {
		edits, rulesDiffer, err := wanted()
		if err != nil {
			return err
		}
		p.Kept, p.NotRestored = nil, nil
		p.edits = slices.DeleteFunc(edits, func(e edit) bool { return covers(private, e.path) })
		p.spareOtherHistories()
		if err := p.spareGitFolders(ctx); err != nil {
			return err
		}
		sideFiles, err := p.keepDatabasesTogether()
		if err != nil {
			return err
		}
		p.dropNeedlessEdits()
		first, err := p.pinObstacles(pins, sideFiles)
		if err != nil {
			return err
		}
		if first == "" {
			return p.finish(ctx, rulesDiffer)
		}
		p.State.pins = pins
		state, err := p.State.rescan(ctx, scan.Options{Dirty: map[string]bool{}, MaxFiles: maxPinnedFiles, MaxBytes: maxPinnedBytes})
		if _, tooMuch := errors.AsType[*LimitError](err); tooMuch {
			return &RefusedError{Path: first, Reason: "is in the way, and holds too many left-out files to keep"}
		} else if err != nil {
			return err
		}
		p.State = state
	}
	return ErrChanged
}

// dropNeedlessEdits takes the setuid and setgid bits from a foreign target, and then drops the edits that change nothing.
func (p *Plan) dropNeedlessEdits() {
	for i := range p.edits {
		if to := &p.edits[i].to; p.options.Foreign && to.isLeaf() {
			to.mode &^= 0o6000
		}
	}
	p.edits = slices.DeleteFunc(p.edits, func(e edit) bool { return e.from.same(e.to) })
}

// finish drops the edits that must not be made, and checks that the others can be.
func (p *Plan) finish(ctx context.Context, rulesDiffer bool) error {
	if err := p.spareLeftOut(ctx, rulesDiffer); err != nil {
		return err
	}
	if err := p.spareOpenFiles(); err != nil {
		return err
	}
	p.spareOccupiedFolders()
	p.scanned = p.State.root
	return errors.Join(p.checkAccess(), p.verifyTarget(ctx))
}

// pinObstacles looks at what stands where the edits put something. What a rule
// leaves out gets a pin, and the first such path is returned; what cannot be
// saved at all is refused. The given side files of databases count as in the way too.
func (p *Plan) pinObstacles(pins map[string]scan.Pin, sideFiles []string) (first string, err error) {
	unsaved := p.State.unsaved()
	pinnable := func(path string, state scan.State) bool {
		if !state.Optional() && err == nil {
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
	for _, path := range sideFiles {
		if pinnable(path, unsaved[path]) {
			pins[path], first = scan.PinPath, cmp.Or(first, path)
		}
	}
	return first, err
}

// verifyTarget reads what is to be written, so that damage to the store is found before anything is touched.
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
