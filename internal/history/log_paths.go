package history

import (
	"maps"
	"slices"

	"cairn/internal/checkpoint"
	"cairn/internal/fault"
	"cairn/internal/outline"
	"cairn/internal/scan"
	"cairn/internal/shell"
	"cairn/internal/steps"
	"cairn/internal/timeline"
	"cairn/shadow"
)

// touch is a step with its changes to the paths that were asked about.
type touch struct {
	step    *outline.Step
	changes []shadow.Change
}

// paths returns the paths of the changes, and the old paths of those that are renames.
func (t touch) paths() (paths []string) {
	for _, c := range t.changes {
		paths = append(paths, c.Path)
		if c.OldPath != "" {
			paths = append(paths, c.OldPath)
		}
	}
	return paths
}

// follow returns the steps that changed the paths, oldest first, and those of the paths that no step changed.
// It goes back in time, and when it finds that a file was renamed, it looks for the old name in the earlier steps too.
func follow(h *steps.History, paths []string) (touches []touch, unknown []string) {
	const maxQuickTests = 8 // Beyond this many names, reading a step's changes is quicker than searching them for each.
	names, seen := slices.Clone(paths), map[string]bool{}
	followed := scan.SetOf(paths)
	covered := func(path string) bool { return path != "" && (followed[""] || scan.Covers(followed, path)) }
	for _, s := range slices.Backward(h.Steps) {
		if len(names) <= maxQuickTests && !slices.ContainsFunc(names, func(name string) bool { return h.MayTouch(s, name) }) {
			continue
		}
		t := touch{step: s}
		for c := range h.Changes(s) {
			if covered(c.Path) || covered(c.OldPath) {
				t.changes = append(t.changes, c.Change)
			}
		}
		for _, c := range t.changes {
			if c.OldPath != "" && !covered(c.OldPath) {
				followed[c.OldPath], names = true, append(names, c.OldPath)
			}
		}
		for _, path := range t.paths() {
			for ; path != "" && !seen[path]; path = scan.Parent(path) {
				seen[path] = true
			}
		}
		if len(t.changes) > 0 {
			touches = append(touches, t)
		}
	}
	slices.Reverse(touches)
	return touches, slices.DeleteFunc(slices.Clone(paths), func(path string) bool { return path == "" || seen[path] })
}

// stepsAtOnce is how many steps one run of git is asked about.
const stepsAtOnce = 500

// logPaths delivers the steps that changed the request's paths.
func (l *logger) logPaths() error {
	if err := l.loadHistory(); err != nil {
		return err
	}
	l.request.Paths = l.history.Spellings(l.request.Paths)
	touches, unknown := follow(l.history, l.request.Paths)
	if len(unknown) > 0 {
		return l.errNeverSaved(unknown[0])
	}
	var kept []touch
	for _, t := range touches {
		keep, err := l.keepsStep(t.step)
		if err != nil {
			return err
		}
		if keep && !l.hides(t.step.Rewound) {
			kept = append(kept, t)
		}
	}
	kept = newest(l, kept)
	if l.request.CountLines {
		if err := l.countLines(kept); err != nil {
			return err
		}
	}
	for part := range slices.Chunk(kept, stepsAtOnce) {
		if err := l.deliverSteps(part); err != nil {
			return err
		}
	}
	return nil
}

func (l *logger) errNeverSaved(path string) error {
	if shown, err := l.ShownTimeline(); err == nil && shown.Find(path) != nil {
		return fault.NotFound.Errorf("no checkpoint has ever had %q, and log takes paths, not checkpoints; for that checkpoint, use 'cairn show %s'", path, shell.Word(path))
	}
	return fault.NotFound.Errorf("no checkpoint has ever had %q; %s", path, steps.NeverSaved(l.Reader, path))
}

func (l *logger) keepsStep(s *outline.Step) (bool, error) {
	if !l.request.keepsTime(s.Time()) || !l.head.AllTasks && s.Task != l.head.Task {
		return false, nil
	}
	if l.request.Grep == "" {
		return true, nil
	}
	e, err := l.entryOf(s)
	return err == nil && l.request.keepsText(append(textsOf(e.Entry), e.Prompt, e.Command)...), err
}

func (l *logger) entryOf(s *outline.Step) (Entry, error) {
	entry, err := l.history.Entry(s)
	if err != nil {
		return Entry{}, err
	}
	origin, err := l.history.Origin(s)
	return Entry{Entry: entry, Task: s.Task, TaskTitle: l.Ledger.Task(s.Task).Title, Prompt: origin.Prompt, Command: origin.Command}, err
}

func (l *logger) deliverSteps(touches []touch) (err error) {
	entries, checkpoints := make([]Entry, len(touches)), make([]*timeline.CheckpointEntry, len(touches))
	for i, t := range touches {
		if entries[i], err = l.entryOf(t.step); err != nil {
			return err
		}
		changes := checkpoint.ChangesOf(t.changes)
		entries[i].Files, entries[i].Folders, checkpoints[i] = changes.Files, changes.Folders, entries[i].CheckpointEntry
		if l.request.Patches {
			entries[i].WritePatch = l.patchWriter(t.step.From, t.step, l.pathsForGit(t))
		}
	}
	if l.request.CountLines { // Only then are the counts of the whole step shown.
		steps.Recount(l.Reader, checkpoints)
	}
	for _, e := range entries {
		if err := l.deliver(e); err != nil {
			return err
		}
	}
	return nil
}

// maxPathsForGit is the most paths to put on one command line.
const maxPathsForGit = 200

// pathsForGit returns paths that cover the changes, and are few enough for a command line.
func (l *logger) pathsForGit(touches ...touch) []string {
	set := map[string]bool{}
	for _, t := range touches {
		maps.Copy(set, scan.SetOf(t.paths()))
	}
	if len(set) > maxPathsForGit {
		// The paths that were asked about cover all but the other ends of renames.
		asked := scan.SetOf(l.request.Paths)
		maps.DeleteFunc(set, func(path string, _ bool) bool { return scan.Covers(asked, path) })
		maps.Copy(set, asked)
	}
	for len(set) > maxPathsForGit {
		parents := map[string]bool{}
		for path := range set {
			parents[scan.Parent(path)] = true
		}
		set = parents
	}
	if set[""] {
		return nil
	}
	return slices.Sorted(maps.Keys(set))
}

// countLines fills in how many lines each change added and removed.
func (l *logger) countLines(touches []touch) error {
	counter := steps.NewCounter(l.Reader)
	defer counter.Close()
	unknown := slices.DeleteFunc(slices.Clone(touches), func(t touch) bool { return counter.Fill(t.step, t.changes) })
	for part := range slices.Chunk(unknown, stepsAtOnce) {
		list, changes := make([]*outline.Step, len(part)), make([][]shadow.Change, len(part))
		for i, t := range part {
			list[i], changes[i] = t.step, t.changes
		}
		if err := counter.Learn(list, changes, l.pathsForGit(part...)); err != nil {
			return err
		}
	}
	return nil
}
