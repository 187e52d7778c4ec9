package shadow

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"cairn/excludes"
	"cairn/internal/builtin"
	"cairn/internal/scan"
	"cairn/nested"
)

// Gap is a path that is in the workspace but not in a checkpoint of it. A folder stands for all that it holds.
type Gap struct {
	Path   string
	Folder bool
	Kind   GapKind
	// Rule is the pattern of a [GapBuiltin].
	Rule string
}

// GapKind says why a path is not saved.
type GapKind string

// The reasons why a path is not saved.
const (
	GapBuiltin    GapKind = "built-in"   // Only a built-in rule leaves it out.
	GapIgnored    GapKind = "ignored"    // A rule that someone wrote leaves it out.
	GapSkipped    GapKind = "skipped"    // No rule leaves it out, but it could not be saved.
	GapRepository GapKind = "repository" // It is the folder of a version control system.
	GapWorktree   GapKind = "worktree"   // It is another worktree of the project.
)

// gapVanished is known only to checkpoints: the path went away while it was being saved.
const gapVanished GapKind = "vanished"

// Gaps lists all that the state does not save, apart from cairn's own folders.
func (s *State) Gaps() []Gap {
	var gaps []Gap
	eachLeftOut(s.root, func(path string, e *scan.Entry) {
		gap := Gap{Path: path, Folder: e.Stat.Mode.Type() == scan.TypeFolder, Kind: GapSkipped}
		switch rule, isBuiltin := e.Rule.Rule(); {
		case e.State == scan.Private || e.Name == nested.Disabled:
			return
		case e.State == scan.Repository:
			gap.Kind = GapRepository
		case e.State == scan.Worktree:
			gap.Kind = GapWorktree
		case e.State == scan.Ignored && isBuiltin:
			gap.Kind, gap.Rule = GapBuiltin, rule.Pattern
		case e.State == scan.Ignored:
			gap.Kind = GapIgnored
		}
		gaps = append(gaps, gap)
	})
	return gaps
}

// LeftOut lists the paths whose content does not matter to a checkpoint.
func (s *State) LeftOut() []string {
	var paths []string
	eachLeftOut(s.root, func(path string, e *scan.Entry) {
		if !e.State.Skipped() && e.Name != scan.RuleFile && path != excludes.File {
			paths = append(paths, path)
		}
	})
	return paths
}

// Skipped is a path that is not saved, or not restored, although no rule leaves it out.
type Skipped struct {
	Path   string
	Reason string
}

// Skipped lists the paths that are not saved although no rule leaves them out.
func (s *State) Skipped() []Skipped {
	var skipped []Skipped
	eachLeftOut(s.root, func(path string, e *scan.Entry) {
		if e.State.Skipped() {
			skipped = append(skipped, Skipped{Path: path, Reason: reasonFor(e.State)})
		}
	})
	for _, path := range s.trail.Lost(s.root) {
		skipped = append(skipped, Skipped{Path: path, Reason: "moved away or deleted while it was being saved"})
	}
	return skipped
}

// unsaved maps each path that the state does not save to the reason.
func (s *State) unsaved() map[string]scan.State {
	if s.knownUnsaved == nil {
		s.knownUnsaved = map[string]scan.State{}
		eachLeftOut(s.root, func(path string, e *scan.Entry) { s.knownUnsaved[path] = e.State })
	}
	return s.knownUnsaved
}

// eachLeftOut visits the entries at or beneath a folder that are not saved.
func eachLeftOut(f *scan.Folder, visit func(path string, e *scan.Entry)) {
	if f.LeavesOut() {
		for e := range f.Entries() {
			if e.State == scan.Saved && e.Stat.Mode.Type() == scan.TypeFolder && f.Sub(e.Name).Hollow() {
				e.State = e.LeftOutAs()
			}
			if e.State != scan.Saved {
				visit(scan.Join(f.Path, e.Name), e)
			}
		}
	}
	for _, sub := range f.Subs {
		if !sub.Hollow() {
			eachLeftOut(sub, visit)
		}
	}
}

func reasonFor(state scan.State) string {
	switch state {
	case scan.Held:
		return "uncovered by a restore; left out until the ignore rules are next edited"
	case scan.TooLarge:
		return "larger than max-file-size"
	case scan.TooMuch:
		return "more is new than max-files or max-save-size allows, so it could not be saved first; delete it by hand if you do not want it"
	case scan.Unreadable:
		return "unreadable"
	case scan.Special:
		return "special file (pipe, socket or device)"
	case scan.Reserved:
		return "git reserves this name"
	case scan.Unstable:
		return "kept shrinking while it was read"
	case scan.Busy:
		return "a database that kept changing while it was read"
	case scan.Partial:
		return "another file of this database cannot be saved"
	case scan.Repository:
		return "a repository"
	case scan.Worktree:
		return "another worktree of the project, which is a workspace of its own"
	case scan.Private:
		return "cairn's own folder"
	default:
		return "ignored"
	}
}

// encodeGaps returns a checkpoint's record of the gaps that are due to no rule of the user's. Each
// record is a kind, a space, a path and a NUL.
func (s *State) encodeGaps() (text []byte) {
	for _, gap := range s.Gaps() {
		if gap.Kind != GapIgnored && (gap.Kind != GapBuiltin || !builtin.IsCache(gap.Path)) {
			text = fmt.Appendf(text, "%s %s\x00", gap.Kind, gap.Path)
		}
	}
	for _, path := range s.trail.Lost(s.root) {
		text = fmt.Appendf(text, "%s %s\x00", gapVanished, path)
	}
	return text
}

// gaps returns the paths that were there, but not saved, when the snapshot was taken.
func (s *snapshot) gaps() (map[string]GapKind, error) {
	if s.knownGaps != nil {
		return s.knownGaps, nil
	}
	leftOut, err := s.metaFile(leftOutFile)
	if err != nil {
		return nil, err
	}
	explained, err := s.metaFile(gapsFile)
	if err != nil {
		return nil, err
	}
	gaps := map[string]GapKind{}
	for path := range strings.SplitSeq(string(leftOut), "\x00") {
		gaps[path] = GapIgnored
	}
	for record := range strings.SplitSeq(string(explained), "\x00") {
		kind, path, _ := strings.Cut(record, " ")
		gaps[path] = GapKind(kind)
	}
	delete(gaps, "")
	s.knownGaps = gaps
	return gaps, nil
}

// leftOut returns a test for the snapshot's gaps and what lies beneath them, apart from those of one kind.
func (s *snapshot) leftOut(except GapKind) (func(path string) bool, error) {
	gaps, err := s.gaps()
	return func(path string) bool {
		for ; path != ""; path = scan.Parent(path) {
			if kind, ok := gaps[path]; ok && kind != except {
				return true
			}
		}
		return false
	}, err
}

// LeftOutOf lists the paths that were there, but not saved, when a snapshot was taken. It needs no lock.
func (r *Repo) LeftOutOf(ctx context.Context, snapshot Snapshot) ([]string, error) {
	s, err := r.load(ctx, snapshot.ID)
	if err != nil {
		return nil, err
	}
	gaps, err := s.gaps()
	return slices.Collect(maps.Keys(gaps)), err
}

// Unrecoverable lists what was in the workspace when the plan's target was taken,
// was not saved, and is now gone. If taken is not zero, it also lists those of such
// paths that people would miss and that have changed since that time.
func (p *Plan) Unrecoverable(taken time.Time) ([]Skipped, error) {
	gaps, err := p.target.gaps()
	if err != nil {
		return nil, err
	}
	gaps = maps.Clone(gaps)
	for _, path := range p.options.LeftOut {
		if _, resembles := builtin.Resembling(path, true); resembles {
			gaps[path] = cmp.Or(gaps[path], GapBuiltin)
		}
		gaps[path] = cmp.Or(gaps[path], GapSkipped)
	}
	unsaved, inScope := p.State.unsaved(), p.options.scope()
	var list []Skipped
	for path, kind := range gaps {
		if kind == gapVanished || !inScope(path) || !filepath.IsLocal(path) || builtin.IsCache(path) || p.writesTo(path) {
			continue
		}
		if _, present := unsaved[path]; !present {
			if _, err := os.Lstat(p.State.repo.inWorkspace(path)); err != nil && !os.IsPermission(err) {
				list = append(list, Skipped{Path: path, Reason: kind.whyNotSaved() + ", and it is gone"})
				continue
			}
		}
		if !taken.IsZero() && kind.changeMatters(path) && scan.ChangedSince(p.State.repo.inWorkspace(path), taken, maxInspected) {
			list = append(list, Skipped{Path: path, Reason: kind.whyNotSaved() + ", and it has changed since"})
		}
	}
	slices.SortFunc(list, func(a, b Skipped) int { return cmp.Compare(a.Path, b.Path) })
	return list, nil
}

// maxInspected bounds the paths that a restore looks at in each left-out folder.
const maxInspected = 2000

func (k GapKind) whyNotSaved() string {
	switch k {
	case GapRepository:
		return "cairn never saves a repository's own folder"
	case GapWorktree:
		return "it was another worktree, which is a workspace of its own"
	case GapBuiltin:
		return "a built-in rule left it out of the checkpoint"
	case GapIgnored:
		return "an ignore rule left it out of the checkpoint"
	default:
		return "it was not saved in the checkpoint"
	}
}

// changeMatters is false for what changes all the time, such as logs and caches, and for what people chose to ignore.
func (k GapKind) changeMatters(path string) bool {
	if k == GapRepository || k == GapWorktree {
		return false
	}
	rule, resembles := builtin.Resembling(path, true)
	if !resembles {
		return k == GapSkipped
	}
	return rule.Worth == builtin.Precious || rule.Worth == builtin.Generated && strings.HasSuffix(rule.Pattern, "/")
}
