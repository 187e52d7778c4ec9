package shadow

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"time"

	"cairn/gitexec"
	"cairn/internal/durable"
	"cairn/internal/scan"
)

// SaveOptions describe a snapshot to take.
type SaveOptions struct {
	// Ref is the new ref that keeps the snapshot.
	Ref     string
	Message string
	Time    time.Time
	// Since is the snapshot that the returned changes start from.
	Since Snapshot
}

// Save stores the state, and returns once it is on disk. A file that changed or
// moved after the scan is stored as it is now, and the state follows.
func (s *State) Save(ctx context.Context, o SaveOptions) (Snapshot, []Change, error) {
	r := s.repo
	plan := func() ([]edit, error) { return compare(s.storedView(), s) }
	edits, _ := plan() // states have no object to read
	ref := filepath.Join(r.git.Dir, filepath.FromSlash(o.Ref))
	written := []string{r.git.PackDir(), ref, filepath.Dir(ref)}
	if _, err := os.Stat(filepath.Dir(ref)); err != nil {
		for dir := filepath.Dir(ref); len(dir) > len(r.git.Dir); {
			dir = filepath.Dir(dir)
			written = append(written, dir)
		}
	}
	if err := durable.Remove(ref + ".lock"); err != nil {
		return Snapshot{}, nil, err
	}
	var id gitexec.ID
	nextCache := r.draftCache(s.root) // on the core that git leaves idle
	err := r.aside(s.root, edits, func() error {
		return s.store(ctx, r.git, edits, plan, func(im *gitexec.Import, final []edit) (err error) {
			edits = final
			id, err = s.commit(im, o, edits)
			return err
		})
	})
	// This also gives back the space that a failed import took.
	packs, tidyErr := r.tidyPacks(ctx)
	if err = errors.Join(err, tidyErr); err == nil {
		err = errors.Join(syncAll(written...), s.holds.flush(r))
	}
	if err != nil {
		nextCache.discard()
		return Snapshot{}, nil, err
	}
	if o.Since.Content != s.stored.content {
		edits = nil
		if since, err := r.load(ctx, o.Since.ID); err == nil { // damage to an older snapshot must not fail this one
			edits, _ = compare(since, s)
		}
	}
	step := changesWithMoves(s.withoutOtherHistories(edits))
	s.rememberWith(nextCache, packs)
	return Snapshot{ID: id, Content: s.Content()}, step, nil
}

// commit writes the two commits of a snapshot.
func (s *State) commit(im *gitexec.Import, o SaveOptions, edits []edit) (gitexec.ID, error) {
	// With no time of its own, this commit is shared by all snapshots that agree on it.
	_, _, err := im.Commit(gitexec.CommitOptions{Ref: o.Ref, Message: "Modes, folders and left-out paths\n", Changes: s.metaFiles()})
	if err != nil {
		return gitexec.ID{}, err
	}
	id, tree, err := im.Commit(gitexec.CommitOptions{Ref: o.Ref, Message: o.Message, Time: o.Time, Base: s.storedView().root.Tree, Changes: treeChanges(edits)})
	if err == nil && tree != treeOrEmpty(s.root.Tree) {
		_ = durable.Remove(s.repo.cachePath())
		err = fmt.Errorf("git stored the tree %s where the scan found %s; the stat cache was dropped, so try again", tree, s.root.Tree)
	}
	return id, err
}

func (s *State) metaFiles() []gitexec.Change {
	var leftOut, hiddenRules []byte
	eachLeftOut(s.root, func(path string, e *scan.Entry) {
		if e.State != scan.Repository && e.State != scan.Private {
			leftOut = append(append(leftOut, path...), 0)
		}
		if e.State == scan.Ignored && e.Name == scan.RuleFile {
			text, _ := s.repo.rulesOnDisk(scan.Parent(path)) // one that cannot be read has no rules
			hiddenRules = fmt.Appendf(hiddenRules, "%s\x00%s\x00", scan.Parent(path), withoutNULs(text))
		}
	})
	files := []gitexec.Change{
		{Path: excludeFile, Mode: gitexec.ModeFile, Data: s.policy.exclude},
		{Path: layoutFile, Mode: gitexec.ModeFile, Data: s.layout().encode()},
		{Path: leftOutFile, Mode: gitexec.ModeFile, Data: leftOut},
	}
	for _, optional := range []gitexec.Change{
		{Path: hiddenRulesFile, Mode: gitexec.ModeFile, Data: hiddenRules},
		{Path: includeFile, Mode: gitexec.ModeFile, Data: s.policy.encodeInclude()},
		{Path: gapsFile, Mode: gitexec.ModeFile, Data: s.encodeGaps()},
	} {
		if optional.Data != nil {
			files = append(files, optional)
		}
	}
	return files
}

// withoutNULs cuts each line of a rule file at its first NUL, where git stops reading it.
func withoutNULs(rules []byte) []byte {
	lines := bytes.Split(rules, []byte{'\n'})
	for i := range lines {
		lines[i], _, _ = bytes.Cut(lines[i], []byte{0})
	}
	return bytes.Join(lines, []byte{'\n'})
}

func treeOrEmpty(id gitexec.ID) gitexec.ID {
	if id.IsZero() {
		return emptyTree()
	}
	return id
}

// treeChanges returns what the edits do to a git tree.
func treeChanges(edits []edit) []gitexec.Change {
	var deleted []gitexec.Change
	set := make([]gitexec.Change, 0, len(edits))
	for _, e := range edits {
		switch {
		case e.to.isLeaf():
			set = append(set, gitexec.Change{Path: e.path, Mode: e.to.mode.Git(), ID: e.to.id})
		case e.from.isLeaf():
			deleted = append(deleted, gitexec.Change{Path: e.path})
		}
	}
	return slices.Insert(set, 0, deleted...)
}

// HasRef reports whether a ref exists. A save that was killed before it could be
// recorded leaves one, and so does a ledger that lost its end. Every save asks,
// so it starts no process.
func (r *Repo) HasRef(ref string) bool {
	if _, err := os.Lstat(filepath.Join(r.git.Dir, filepath.FromSlash(ref))); err == nil {
		return true
	}
	packed, _ := os.ReadFile(filepath.Join(r.git.Dir, "packed-refs")) // a new repository has none
	return bytes.Contains(packed, []byte(" "+ref+"\n"))
}
