package shadow

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"cairn/excludes"
	"cairn/gitexec"
	"cairn/internal/scan"
)

// State is what a scan found in the workspace.
type State struct {
	repo *Repo
	root *scan.Folder
	// stored is the last tree that is known to be in the repository.
	stored  cache
	exclude []byte
	policy  string
	token   string
	holds   holds

	// These follow from root, and are worked out when they are first needed.
	knownContent Content
	knownLayout  *layout
	listings     map[string][]child
}

// Watcher knows which folders changed.
type Watcher interface {
	// Since returns the changes since it gave out token, and false if it cannot tell.
	Since(ctx context.Context, token string) (Activity, bool)
}

// Activity is a watcher's answer.
type Activity struct {
	// Token stands for now, even if the rest of the answer is not valid. The part
	// before its first space changes whenever earlier tokens become useless.
	Token string
	// Dirty lists every watched folder in which something happened.
	Dirty []string
	// Watched is the [FolderDigest] of the folders that it watches.
	Watched uint64
}

// FolderDigest returns a number for one folder's path. That of a set is the sum of its members'.
func FolderDigest(path string) uint64 {
	sum := uint64(14695981039346656037)
	for i := range len(path) {
		sum = (sum ^ uint64(path[i])) * 1099511628211
	}
	sum = (sum ^ sum>>32) * 0x9e3779b97f4a7c15
	return sum ^ sum>>29
}

// ScanOptions adjust one scan.
type ScanOptions struct {
	// Thorough looks at every file, whatever a watcher says.
	Thorough bool
	// Reread names files whose content is read whatever their timestamps say.
	Reread []string
}

// Scan finds what the workspace holds now. It writes no object.
func (r *Repo) Scan(ctx context.Context, o ScanOptions) (*State, error) {
	if err := r.ensure(ctx); err != nil {
		return nil, err
	}
	stored, err := r.loadCache(ctx)
	if err != nil {
		return nil, err
	}
	held, err := r.loadHolds()
	if err != nil {
		return nil, err
	}
	last := &State{repo: r, root: stored.root, stored: stored, policy: stored.policy, holds: held, knownContent: stored.content}
	options := scan.Options{Reread: setOf(o.Reread)}
	// Without a cache every file looks new, so the bounds hold then for a first save only.
	if stored.root != nil || len(stored.packs) == 0 {
		options.MaxFiles, options.MaxBytes = r.cfg.MaxFiles, r.cfg.MaxBytes
	}
	if r.cfg.Watcher != nil {
		activity, ok := r.cfg.Watcher.Since(ctx, stored.token)
		last.token = activity.Token
		coversTree := ok && stored.root != nil && activity.Watched == digestOf(stored.root)
		if coversTree && !o.Thorough {
			options.Dirty = map[string]bool{}
			for _, folder := range activity.Dirty {
				options.Dirty[folder] = true
			}
			if r.cfg.Debug != nil {
				r.cfg.Debug(fmt.Sprintf("the watcher names %d changed folders", len(activity.Dirty)))
			}
		}
	}
	return last.rescan(ctx, options)
}

func digestOf(root *scan.Folder) (sum uint64) {
	for _, f := range root.All() {
		sum += FolderDigest(f.Path)
	}
	return sum
}

// rescan scans again, starting from this state's tree.
func (s *State) rescan(ctx context.Context, o scan.Options) (*State, error) {
	r := s.repo
	exclude, err := r.refreshExclude()
	if err != nil {
		return nil, err
	}
	next := &State{repo: r, stored: s.stored, exclude: exclude, token: s.token, holds: s.holds}
	next.policy = gitexec.Hash(gitexec.Blob, fmt.Appendf(nil, "%d %q %s", r.cfg.MaxFileSize, r.cfg.Private, next.exclude)).String()
	judge := r.newJudge(ctx, next.exclude)
	defer judge.close()
	o.Root, o.Rules, o.Project, o.NewRules = r.cfg.Workspace, judge, r.project, next.policy != s.policy
	o.MaxFileSize, o.Private, o.Progress = r.cfg.MaxFileSize, setOf(r.cfg.Private), r.progress("Reading files")
	o.Held = setOf(slices.Collect(maps.Keys(s.holds.rules)))
	next.root, err = scan.Scan(ctx, s.root, o)
	if limit, ok := errors.AsType[*scan.LimitError](err); ok {
		public := &LimitError{TooMany: limit.TooMany}
		for _, u := range limit.Largest {
			public.Largest = append(public.Largest, Usage(u))
		}
		return nil, public
	} else if err != nil {
		return nil, err
	}
	if next.root == s.root && !o.NewRules {
		next.knownContent, next.knownLayout = s.knownContent, s.knownLayout
	}
	return next, nil
}

func setOf(items []string) map[string]bool {
	if len(items) == 0 {
		return nil
	}
	set := make(map[string]bool, len(items))
	for _, item := range items {
		set[item] = true
	}
	return set
}

// Content identifies the state.
func (s *State) Content() Content {
	if s.knownContent == "" {
		s.knownContent = contentOf(s.root.Tree, s.layout())
	}
	return s.knownContent
}

func contentOf(tree gitexec.ID, l *layout) Content {
	return Content(gitexec.Hash(gitexec.Blob, append(tree[:], l.encode()...)).String())
}

// Folders lists the saved folders, the root as "".
func (s *State) Folders() []string {
	var paths []string
	for _, f := range s.root.All() {
		paths = append(paths, f.Path)
	}
	return paths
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

// Skipped is a path that is not saved although no rule leaves it out.
type Skipped struct {
	Path   string
	Reason string
}

// Skipped lists those paths.
func (s *State) Skipped() []Skipped {
	var skipped []Skipped
	eachLeftOut(s.root, func(path string, e *scan.Entry) {
		if e.State.Skipped() {
			skipped = append(skipped, Skipped{Path: path, Reason: reasonFor(e.State)})
		}
	})
	return skipped
}

// eachLeftOut visits the entries at or beneath a folder that are not saved.
func eachLeftOut(f *scan.Folder, visit func(path string, e *scan.Entry)) {
	if f.LeavesOut() {
		for e := range f.Entries() {
			if e.State != scan.Saved {
				visit(scan.Join(f.Path, e.Name), e)
			}
		}
	}
	for _, sub := range f.Subs {
		eachLeftOut(sub, visit)
	}
}

func reasonFor(state scan.State) string {
	switch state {
	case scan.Held:
		return "uncovered by a restore; left out until the ignore rules are next edited"
	case scan.TooLarge:
		return "larger than max-file-size"
	case scan.Unreadable:
		return "unreadable"
	case scan.Special:
		return "special file (pipe, socket or device)"
	case scan.Reserved:
		return "git reserves this name"
	case scan.Unstable:
		return "kept shrinking while it was read"
	case scan.Repository:
		return "a git repository"
	case scan.Private:
		return "cairn's own folder"
	default:
		return "ignored"
	}
}
