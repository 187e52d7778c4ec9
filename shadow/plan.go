package shadow

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"maps"
	"slices"

	"cairn/gitexec"
	"cairn/internal/rawfile"
	"cairn/internal/scan"
	"cairn/internal/snapshot"
)

// Plan is a change to the workspace that has passed every check. Nothing is touched until
// [Plan.Apply].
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
	// edits are in the order of [snapshot.ComparePaths].
	edits []snapshot.Edit
	// databases are those with side files that the plan restores.
	databases []databaseFiles
	// scanned is the tree that the edits start from.
	scanned *scan.Folder
	target  *snapshot.Snapshot
	// merged has the results of a revert's merges, which are in no snapshot.
	merged map[gitexec.ID][]byte
	// moved has the content that a revert moves from one path of the workspace to another.
	// It may be missing from the store until State has been saved.
	moved map[gitexec.ID]bool
	// movedFrom maps each path that a revert moves a file to, to the path that the file has now.
	movedFrom map[string]string
	// locked has the read-only folders that must be writable while the plan is applied,
	// with their present bits.
	locked map[string]rawfile.Mode
}

// Kept is a path that a plan leaves alone.
type Kept struct {
	Path string
	// Repository is set for a version control system's folder, or a bare repository.
	Repository bool
	// Reason says why it stays.
	Reason string
}

// Digest is equal for two plans only if they replace the same contents by the same contents.
func (p *Plan) Digest() string { return editsDigest(p.edits) }

func editsDigest(edits []snapshot.Edit) string {
	sum := sha256.New()
	for _, e := range edits {
		_, _ = fmt.Fprintf(sum, "%q", e.Path) // A hash takes every write.
		for _, n := range []snapshot.Node{e.From, e.To} {
			if n.IsFolder() {
				n.ID = gitexec.ID{} // What a folder holds has edits of its own, where the plan changes it.
			}
			_, _ = fmt.Fprintf(sum, " %o %s %q", n.Mode, n.ID, n.Spelling)
		}
	}
	return hex.EncodeToString(sum.Sum(nil))
}

// Changes lists what the plan does to the workspace.
func (p *Plan) Changes() []Change { return changes(p.edits) }

// Paths lists every file and folder that the plan changes.
func (p *Plan) Paths() []string { return snapshot.PathsOf(p.edits) }

// Repositories lists the nested repositories in which the plan changes something.
func (p *Plan) Repositories() []string { return repositoriesOf(p.State.root, p.edits) }

// RestoreOptions adjust a plan.
type RestoreOptions struct {
	// Paths limit a restore or a revert. They are literal, and relative to the workspace.
	Paths []string
	// Exact limits a restore to just the Paths, so with no Paths it restores nothing. A
	// folder among them then means only the folder itself, not what it holds.
	Exact bool
	// LeftOut are further paths that the target lacks only because they were skipped.
	LeftOut []string
	// Foreign marks a snapshot from elsewhere, whose files get no setuid or setgid bit.
	Foreign bool
	// Strict makes LeftOut the only paths that the plan keeps although the target lacks them. What the
	// target itself left out, or its rules would have, is then deleted like any other saved file.
	Strict bool
	// Underlay, if set, says what to have at some paths wherever a restore's target has nothing.
	Underlay *Underlay
	// KeepFolder is a folder that a restore does not delete, although it may empty it.
	KeepFolder string
	// SkipConflicts makes a revert leave alone what conflicts with later edits, and
	// list those paths in [Plan.NotRestored]. Otherwise a conflict fails the whole revert.
	SkipConflicts bool
}

// scope returns a function that reports whether a path is among those to restore.
func (o RestoreOptions) scope() func(path string) bool {
	chosen := scan.SetOf(o.Paths)
	if o.Exact {
		return func(path string) bool { return chosen[path] }
	}
	return func(path string) bool { return len(chosen) == 0 || chosen[""] || scan.Covers(chosen, path) }
}

// PlanRestore plans to make the workspace equal to a snapshot.
func (s *State) PlanRestore(ctx context.Context, target Snapshot, o RestoreOptions) (*Plan, error) {
	snap, err := s.loadRespelled(ctx, target, o.Paths...)
	if err != nil {
		return nil, err
	}
	if o, err = s.respellOptions(o, snap); err != nil {
		return nil, err
	}
	p := &Plan{State: s, target: snap, options: o}
	limit := snapshot.Within
	if o.Exact {
		limit = snapshot.Exactly
	} else if err := p.checkPathsExist(); err != nil {
		return nil, err
	}
	return p, p.settle(ctx, func() (edits []snapshot.Edit, rulesDiffer bool, err error) {
		edits, err = snapshot.Compare(p.State.view(), snap)
		rulesDiffer = slices.ContainsFunc(edits, editsRules)
		if err == nil && o.Underlay != nil {
			edits, err = o.Underlay.apply(ctx, p, edits)
		}
		edits = slices.DeleteFunc(edits, func(e snapshot.Edit) bool {
			return e.From.IsFolder() && e.To.Absent() && scan.Within(o.KeepFolder, e.Path)
		})
		return limit(edits, o.Paths), rulesDiffer, err
	})
}

func (p *Plan) checkPathsExist() error {
	for _, path := range p.options.Paths {
		if n, err := snapshot.Lookup(p.target, path); err != nil {
			return err
		} else if n.Absent() && p.State.at(path).Absent() {
			wasLeftOut, err := p.wasLeftOut()
			return cmp.Or(err, error(&NotFoundError{Path: path, LeftOut: wasLeftOut(path)}))
		}
	}
	return nil
}

// wasLeftOut returns a function that reports whether a path existed when the target was
// taken, but was not saved in it.
func (p *Plan) wasLeftOut() (func(path string) bool, error) {
	recorded, err := p.target.LeftOut(string(GapRepository))
	later := scan.SetOf(p.options.LeftOut)
	return func(path string) bool { return !p.options.Strict && recorded(path) || scan.Covers(later, path) }, err
}

func (p *Plan) editAt(path string) (snapshot.Edit, bool) {
	if i, found := p.placeOf(path); found {
		return p.edits[i], true
	}
	return snapshot.Edit{}, false
}

func (p *Plan) placeOf(path string) (int, bool) {
	return slices.BinarySearchFunc(p.edits, path, func(e snapshot.Edit, path string) int { return snapshot.ComparePaths(e.Path, path) })
}

func (p *Plan) writesTo(path string) bool {
	e, _ := p.editAt(path)
	return e.Writes()
}

func (p *Plan) addEdit(e snapshot.Edit) {
	i, _ := p.placeOf(e.Path)
	p.edits = slices.Insert(p.edits, i, e)
}

func editsRules(e snapshot.Edit) bool { return scan.MayBeRuleFile(scan.Base(e.Path)) }

const (
	// These limit the left-out files that a plan may add to the safety checkpoint because
	// they are in its way.
	maxPinnedFiles = 10_000
	maxPinnedBytes = 1 << 30
)

// settle turns the wanted edits into edits that are safe to make. If a left-out path is in
// their way, it pins that path so that the safety checkpoint will hold it, scans again,
// and starts over. It gives up with [ErrChanged] if new obstacles keep appearing.
func (p *Plan) settle(ctx context.Context, wanted func() (edits []snapshot.Edit, rulesDiffer bool, err error)) error {
	pins := map[string]scan.Pin{}
	maps.Copy(pins, p.State.claimed)
	for range 5 {
		edits, rulesDiffer, err := wanted()
		if err != nil {
			return err
		}
		p.Kept, p.NotRestored = nil, nil
		p.edits = slices.DeleteFunc(edits, func(e snapshot.Edit) bool { return p.State.repo.isPrivate(e.Path) })
		p.edits = p.State.withoutSavedPlaceholders(ctx, p.edits, p.target, toSide, p.options.Paths)
		p.sparePlaceholders()
		p.spareOtherHistories()
		if err := p.spareGitFolders(ctx); err != nil {
			return err
		}
		sideFiles, err := p.keepDatabasesTogether()
		if err != nil {
			return err
		}
		if err := p.spareUnreached(); err != nil {
			return err
		}
		p.keepPrivateSpelling()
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
		if to := &p.edits[i].To; p.options.Foreign && to.IsLeaf() {
			to.Mode &^= 0o6000
		}
	}
	p.edits = slices.DeleteFunc(p.edits, func(e snapshot.Edit) bool { return e.From.Same(e.To) })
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
	if err := p.checkNames(); err != nil {
		return err
	}
	p.scanned = p.State.root
	return errors.Join(p.checkAccess(), p.verifyTarget(ctx))
}

// pinObstacles finds the unsaved paths that the edits would overwrite, and treats
// sideFiles as such paths too. It adds to pins each one that is merely left out, and
// returns the first of them, or "". It fails with a [*RefusedError] for one that cannot be
// saved at all.
func (p *Plan) pinObstacles(pins map[string]scan.Pin, sideFiles []string) (first string, err error) {
	unsaved := p.State.unsaved()
	refuseUnlessPinnable := func(path string, state scan.State) bool {
		if !state.Optional() && err == nil {
			err = &RefusedError{Path: path, Reason: "is in the way and cannot be kept (" + reasonFor(state) + ")"}
		}
		return err == nil
	}
	obstructed := map[string]bool{}
	for _, e := range p.edits {
		if e.To.Absent() {
			continue
		}
		blocked := scan.Covers(obstructed, e.Path)
		if state, ok := unsaved[e.Path]; ok && refuseUnlessPinnable(e.Path, state) {
			obstructed[e.Path], blocked = true, true
		}
		if folder := p.State.root.Find(e.Path); folder != nil && e.To.IsLeaf() {
			eachLeftOut(folder, func(path string, entry *scan.Entry) { blocked = refuseUnlessPinnable(path, entry.State) })
		}
		if err != nil {
			return "", err
		}
		if blocked {
			pins[e.Path] = max(pins[e.Path], scan.PinPath)
			if e.To.IsLeaf() {
				pins[e.Path] = scan.PinBeneath
			}
			if first == "" {
				first = e.Path
			}
		}
	}
	for _, path := range sideFiles {
		if refuseUnlessPinnable(path, unsaved[path]) {
			pins[path], first = scan.PinPath, cmp.Or(first, path)
		}
	}
	return first, err
}

// verifyTarget reads what is to be written, so that damage to the store is found before anything is touched.
func (p *Plan) verifyTarget(ctx context.Context) error {
	return p.verify(ctx, func(e snapshot.Edit) (gitexec.ID, bool) {
		_, merged := p.merged[e.To.ID]
		return e.To.ID, e.Writes() && !merged && !p.moved[e.To.ID]
	})
}

// verify reads from the store the blob that pick chooses for each edit, and fails if one is damaged.
func (p *Plan) verify(ctx context.Context, pick func(snapshot.Edit) (gitexec.ID, bool)) error {
	return p.State.repo.reader.Verify(ctx, p.edits, pick)
}
