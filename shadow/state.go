package shadow

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"cairn/gitexec"
	"cairn/internal/include"
	"cairn/internal/scan"
)

// State is what a scan found in the workspace.
type State struct {
	repo *Repo
	root *scan.Folder
	// stored is the last tree that is known to be in the repository.
	stored cache
	policy policy
	token  string
	holds  holds
	// pins and excess hold for every further scan from this state.
	pins   map[string]scan.Pin
	excess scan.Excess
	// trail follows the files that move from the start of the scan until they are stored.
	trail *scan.Trail

	// These follow from root, and are worked out when they are first needed.
	knownContent Content
	knownLayout  *layout
	knownUnsaved map[string]scan.State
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
	// LeaveExcess leaves new paths out where they are too many to save, instead of failing with a [*LimitError].
	LeaveExcess bool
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
	last := &State{repo: r, root: stored.root, stored: stored, policy: policy{digest: stored.policy}, holds: held, knownContent: stored.content}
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
	for {
		last.trail = scan.NewTrail()
		options.Trail = last.trail
		state, err := last.rescan(ctx, options)
		limit, tooMuch := errors.AsType[*LimitError](err)
		if !tooMuch || !o.LeaveExcess || last.excess.Everywhere {
			return state, err
		}
		last.excess = widen(last.excess, limit.Largest[0].Path)
	}
}

// widen leaves out what is new in one more top-level folder. Each attempt costs a
// scan, so after a few it leaves out all that is new.
func widen(excess scan.Excess, top string) scan.Excess {
	const maxAttempts = 8
	if excess.Tops == nil {
		excess.Tops = map[string]bool{}
	}
	excess.Everywhere = excess.Tops[top] || len(excess.Tops) == maxAttempts
	excess.Tops[top] = true
	return excess
}

func digestOf(root *scan.Folder) (sum uint64) {
	for _, f := range root.All() {
		sum += FolderDigest(f.Path)
	}
	return sum
}

// rescan scans again, starting from this state's tree. With o.Trail it follows the files that move meanwhile.
func (s *State) rescan(ctx context.Context, o scan.Options) (*State, error) {
	current, err := s.repo.refreshPolicy()
	if err != nil {
		return nil, err
	}
	next := &State{repo: s.repo, stored: s.stored, policy: current, token: s.token, holds: s.holds, pins: s.pins, excess: s.excess, trail: s.trail}
	o.NewRules = current.digest != s.policy.digest
	judge := next.completeOptions(ctx, &o)
	defer judge.close()
	next.root, err = scan.Scan(ctx, s.root, o)
	if err == nil && o.Trail != nil {
		next.root, err = o.Trail.Follow(ctx, s.root, next.root, o)
	}
	if err != nil {
		return nil, publicError(err)
	}
	if next.root == s.root && !o.NewRules {
		next.knownContent, next.knownLayout = s.knownContent, s.knownLayout
	}
	return next, nil
}

// follow brings the state up to date with the files that have moved since its scan, and reads the given ones again.
func (s *State) follow(ctx context.Context, reread []string) error {
	if s.repo.putGitBack != nil { // A scan must be able to ask each repository what it tracks.
		if err := s.repo.putGitBack(); err != nil {
			return err
		}
	}
	o := scan.Options{Reread: setOf(reread)}
	judge := s.completeOptions(ctx, &o)
	defer judge.close()
	root, err := s.trail.Follow(ctx, s.root, s.root, o)
	if err == nil {
		s.setRoot(root)
	}
	return err
}

func (s *State) setRoot(root *scan.Folder) {
	s.root, s.knownContent, s.knownLayout, s.knownUnsaved, s.listings = root, "", nil, nil, nil
}

// completeOptions adds what holds for every scan of the state. The caller closes the judge.
func (s *State) completeOptions(ctx context.Context, o *scan.Options) *judge {
	r := s.repo
	judge := r.newJudge(ctx, &s.policy)
	o.Root, o.Rules, o.Project, o.Include = r.cfg.Workspace, judge, r.project, include.NewMatcher(s.policy.include)
	o.MaxFileSize, o.Private, o.Progress = r.cfg.MaxFileSize, setOf(r.cfg.Private), r.progress("Reading files")
	o.Held, o.Pins, o.Excess = setOf(slices.Collect(maps.Keys(s.holds.rules))), s.pins, s.excess
	return judge
}

// publicError replaces the scan's own type of error, which callers cannot name.
func publicError(err error) error {
	limit, ok := errors.AsType[*scan.LimitError](err)
	if !ok {
		return err
	}
	public := &LimitError{TooMany: limit.TooMany}
	for _, u := range limit.Largest {
		public.Largest = append(public.Largest, Usage(u))
	}
	return public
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

// Folders lists the folders in which a change can matter to a checkpoint, the root as "".
func (s *State) Folders() []string {
	var paths []string
	for _, f := range s.root.All() {
		paths = append(paths, f.Path)
	}
	return paths
}
