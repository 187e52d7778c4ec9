package shadow

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"time"

	"cairn/gitexec"
	"cairn/internal/scan"
)

// A snapshot is a commit whose tree is the workspace's files. Its one parent is
// not an earlier snapshot but a commit with these files, which say what a tree
// cannot. So any snapshot can be deleted without changing another's id.
const (
	layoutFile  = "layout"
	leftOutFile = "left-out"
	excludeFile = "exclude"
	// hiddenRulesFile has each .gitignore that was itself left out: its folder, a NUL, its text, a NUL.
	hiddenRulesFile = "hidden-rules"
	// includeFile has the patterns that were included.
	includeFile = "include"
	// gapsFile says why paths were not saved, where no rule of the user's left them out.
	gapsFile = "gaps"
)

func emptyTree() gitexec.ID { return gitexec.Hash(gitexec.Tree, nil) }

// snapshot is a view of a commit.
type snapshot struct {
	ctx         context.Context
	repo        *Repo
	tree        gitexec.ID
	taken       time.Time
	meta        map[string]gitexec.ID
	bits        *layout
	emptyIn     map[string][]string
	listings    map[string][]child
	hiddenRules map[string][]byte
	knownGaps   map[string]GapKind
}

func (r *Repo) load(ctx context.Context, id gitexec.ID) (*snapshot, error) {
	s := &snapshot{ctx: ctx, repo: r, meta: map[string]gitexec.ID{}, bits: newLayout(), emptyIn: map[string][]string{}, listings: map[string][]child{}}
	if id.IsZero() {
		return s, nil
	}
	commit, err := r.readCommit(ctx, id)
	if err != nil {
		return nil, err
	}
	s.taken = commit.Time
	if commit.Tree != emptyTree() {
		s.tree = commit.Tree
	}
	parent, err := r.readCommit(ctx, commit.Parent)
	if err != nil {
		return nil, err
	}
	files, err := r.readTree(ctx, parent.Tree, "")
	if err != nil {
		return nil, err
	}
	for _, f := range files {
		s.meta[f.Name] = f.ID
	}
	text, err := s.metaFile(layoutFile)
	if err != nil {
		return nil, err
	}
	if s.bits, err = decodeLayout(text); err != nil {
		return nil, &DamageError{Err: err}
	}
	for path := range s.bits.empty {
		s.emptyIn[scan.Parent(path)] = append(s.emptyIn[scan.Parent(path)], path)
	}
	return s, nil
}

// damage marks a failure to read an object as damage at a path. Other errors pass.
func damage(path string, err error) error {
	if _, ok := errors.AsType[*gitexec.ObjectError](err); ok {
		return &DamageError{Path: path, Err: err}
	}
	return err
}

func (r *Repo) readCommit(ctx context.Context, id gitexec.ID) (gitexec.CommitInfo, error) {
	data, err := r.read(ctx, gitexec.Commit, id)
	if err != nil {
		return gitexec.CommitInfo{}, damage("", err)
	}
	info, err := gitexec.ParseCommit(data)
	if err != nil {
		return info, &DamageError{Err: err}
	}
	return info, nil
}

func (r *Repo) readTree(ctx context.Context, id gitexec.ID, path string) ([]gitexec.TreeEntry, error) {
	if id.IsZero() {
		return nil, nil
	}
	data, err := r.read(ctx, gitexec.Tree, id)
	if err != nil {
		return nil, damage(path, err)
	}
	entries, err := gitexec.ParseTree(data)
	if err != nil {
		return nil, &DamageError{Path: path, Err: err}
	}
	return entries, nil
}

func (s *snapshot) metaFile(name string) ([]byte, error) {
	id, ok := s.meta[name]
	if !ok {
		return nil, nil
	}
	data, err := s.repo.read(s.ctx, gitexec.Blob, id)
	return data, damage("", err)
}

// covers reports whether the set has the path or one of its folders.
func covers(set map[string]bool, path string) bool {
	for ; path != "" && len(set) > 0; path = scan.Parent(path) {
		if set[path] {
			return true
		}
	}
	return false
}

// rulesOf returns a folder's .gitignore as it was saved.
func (s *snapshot) rulesOf(folder string) ([]byte, error) {
	path := scan.Join(folder, scan.RuleFile)
	n, err := lookup(s, path)
	if err != nil {
		return nil, err
	} else if n.mode.Type() != scan.TypeFile {
		return s.hiddenRulesOf(folder)
	}
	text, err := s.repo.read(s.ctx, gitexec.Blob, n.id)
	return text, damage(path, err)
}

func (s *snapshot) hiddenRulesOf(folder string) ([]byte, error) {
	if s.hiddenRules == nil {
		text, err := s.metaFile(hiddenRulesFile)
		if err != nil {
			return nil, err
		}
		s.hiddenRules = map[string][]byte{}
		for fields := bytes.Split(text, []byte{0}); len(fields) > 1; fields = fields[2:] {
			s.hiddenRules[string(fields[0])] = fields[1]
		}
	}
	return s.hiddenRules[folder], nil
}

func (s *snapshot) top() node        { return node{mode: scan.TypeFolder, id: s.tree} }
func (s *snapshot) layout() *layout  { return s.bits }
func (s *snapshot) content() Content { return contentOf(s.tree, s.bits) }

// children trusts nothing: a snapshot may have come from another machine.
func (s *snapshot) children(path string, folder node) ([]child, error) {
	if listing, ok := s.listings[path]; ok {
		return listing, nil
	}
	entries, err := s.repo.readTree(s.ctx, folder.id, path)
	if err != nil {
		return nil, err
	}
	listing := make([]child, 0, len(entries))
	for _, e := range entries {
		full := scan.Join(path, e.Name)
		n := node{id: e.ID}
		switch e.Mode {
		case gitexec.ModeLink:
			n.mode = scan.TypeLink
		case gitexec.ModeTree:
			n.mode = scan.TypeFolder | s.bits.perm(full, e.Mode)
		case gitexec.ModeFile, gitexec.ModeExecutable:
			n.mode = scan.TypeFile | s.bits.perm(full, e.Mode)
		}
		if n.absent() || e.ID.IsZero() || len(full) > maxPath || scan.ReservedName(e.Name) || e.Mode == gitexec.ModeLink && scan.ReservedForLinks(full) {
			return nil, &DamageError{Path: full, Err: errors.New("no checkpoint can hold this path")}
		}
		listing = append(listing, child{e.Name, n})
	}
	for _, full := range s.emptyIn[path] {
		listing = append(listing, child{scan.Base(full), node{mode: scan.TypeFolder | s.bits.empty[full]}})
	}
	sortChildren(listing)
	for i := 1; i < len(listing); i++ {
		if listing[i].name == listing[i-1].name {
			return nil, &DamageError{Path: scan.Join(path, listing[i].name), Err: errors.New("the checkpoint has this path twice")}
		}
	}
	s.listings[path] = listing
	return listing, nil
}

// maxPath is beyond what any system opens. It bounds the depth of a made-up tree.
const maxPath = 32 << 10

// Cat streams one file of a snapshot, or the target of a link. It needs no lock.
func (r *Repo) Cat(ctx context.Context, w io.Writer, from Snapshot, path string) error {
	s, err := r.load(ctx, from.ID)
	if err != nil {
		return err
	}
	n, err := lookup(s, path)
	if err != nil {
		return err
	} else if !n.isLeaf() {
		return &NotFoundError{Path: path}
	}
	return r.copyBlob(ctx, w, path, n.id)
}

func (r *Repo) copyBlob(ctx context.Context, w io.Writer, path string, id gitexec.ID) error {
	objects, err := r.reader(ctx)
	if err != nil {
		return err
	}
	if err := objects.Copy(w, gitexec.Blob, id); err != nil {
		r.Close()
		return damage(path, err)
	}
	return nil
}

// Describe returns a commit as a snapshot, with the time at which it was taken. It needs no lock.
func (r *Repo) Describe(ctx context.Context, id gitexec.ID) (Snapshot, time.Time, error) {
	s, err := r.load(ctx, id)
	if err != nil {
		return Snapshot{}, time.Time{}, fmt.Errorf("snapshot %s: %w", id, err)
	}
	return Snapshot{ID: id, Content: s.content()}, s.taken, nil
}
