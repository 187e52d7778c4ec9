package shadow

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"strings"

	"cairn/gitexec"
	"cairn/internal/scan"
)

// An export is a plain git bundle. Besides the snapshots it has this ref, whose
// commit holds the caller's manifest as one file.
const (
	manifestRef  = "refs/cairn/manifest"
	manifestFile = "manifest"
)

// Export streams a bundle of the snapshots that the refs name, with a manifest.
func (r *Repo) Export(ctx context.Context, w io.Writer, refs []gitexec.Ref, manifest []byte) error {
	sc, err := r.newScratch()
	if err != nil {
		return err
	}
	defer sc.remove()
	im, err := sc.git.FastImport(ctx)
	if err != nil {
		return err
	}
	defer im.Abort()
	if _, _, err := im.Commit(gitexec.CommitOptions{Ref: manifestRef, Changes: []gitexec.Change{{Path: manifestFile, Mode: gitexec.ModeFile, Data: manifest}}}); err != nil {
		return err
	}
	if err := errors.Join(im.Close(), sc.git.UpdateRefs(ctx, refs)); err != nil {
		return err
	}
	names := []string{manifestRef}
	for _, ref := range refs {
		names = append(names, ref.Name)
	}
	return sc.git.CreateBundle(ctx, w, names)
}

// Bundle is an export in quarantine. Nothing of it is in the store before Accept. The caller closes it.
type Bundle struct {
	Manifest []byte

	into, own *Repo
	scratch   *scratch
	// sizes has the number of paths beneath each tree that passed its check.
	sizes map[gitexec.ID]int64
}

// ErrBadBundle reports a file that is no sound export.
var ErrBadBundle = errors.New("not a sound cairn export")

func badBundle(err error) error {
	if _, fromGit := errors.AsType[*gitexec.Error](err); fromGit && circumstantial(err) || errors.Is(err, context.Canceled) {
		return err
	}
	return fmt.Errorf("%w (%v)", ErrBadBundle, err) //nolint:errorlint // the cause is no fault of the store
}

// OpenBundle reads an export that may come from anywhere. It needs no lock; [Bundle.Accept] does.
func (r *Repo) OpenBundle(ctx context.Context, from io.Reader) (*Bundle, error) {
	in := bufio.NewReader(from)
	manifest, err := readBundleHeader(in)
	if err != nil {
		return nil, badBundle(err)
	}
	sc, err := r.newScratch()
	if err != nil {
		return nil, err
	}
	sc.git.Alternates = nil // the bundle must be whole by itself
	b := &Bundle{into: r, own: &Repo{cfg: r.cfg, git: sc.git}, scratch: sc, sizes: map[gitexec.ID]int64{}}
	if err = sc.git.IndexPack(ctx, in); err == nil {
		b.Manifest, err = b.readManifest(ctx, manifest)
	}
	if err != nil {
		b.Close()
		return nil, badBundle(err)
	}
	return b, nil
}

// readBundleHeader reads up to the pack, and returns the manifest's commit.
func readBundleHeader(in *bufio.Reader) (manifest gitexec.ID, err error) {
	if line, _ := in.ReadSlice('\n'); string(line) != "# v2 git bundle\n" {
		return manifest, errors.New("it is no git bundle")
	}
	for {
		line, err := in.ReadSlice('\n')
		switch id, name, _ := strings.Cut(string(line), " "); {
		case err != nil:
			return manifest, errors.New("its header is cut off")
		case len(line) == 1 && manifest.IsZero():
			return manifest, errors.New("it is a git bundle without a task")
		case len(line) == 1:
			return manifest, nil
		case name == manifestRef+"\n":
			if manifest, err = gitexec.ParseID(id); err != nil {
				return manifest, err
			}
		}
	}
}

func (b *Bundle) readManifest(ctx context.Context, id gitexec.ID) ([]byte, error) {
	commit, err := b.own.readCommit(ctx, id)
	if err != nil {
		return nil, err
	}
	files, err := b.own.readTree(ctx, commit.Tree, "")
	for _, f := range files {
		if f.Name == manifestFile {
			return b.own.read(ctx, gitexec.Blob, f.ID)
		}
	}
	return nil, errors.Join(err, errors.New("it has no manifest"))
}

// Check returns the snapshots, once they prove whole and hold no path that
// could leave the workspace or enter a repository.
func (b *Bundle) Check(ctx context.Context, ids []gitexec.ID) ([]Snapshot, error) {
	if _, err := b.own.git.DiskUsage(ctx, ids); err != nil {
		return nil, badBundle(err)
	}
	var snapshots []Snapshot
	for _, id := range ids {
		s, err := b.own.load(ctx, id)
		if err == nil {
			_, err = b.checkFolder(s, "", s.top())
		}
		for path := range s.emptyFolders() {
			if n, lookupErr := lookup(s, path); err == nil && !n.isFolder() {
				err = errors.Join(lookupErr, fmt.Errorf("the folder %q has no parent", path))
			}
		}
		if err != nil {
			return nil, badBundle(err)
		}
		snapshots = append(snapshots, Snapshot{ID: id, Content: s.content()})
	}
	return snapshots, nil
}

// emptyFolders returns the folders without files. s may be nil.
func (s *snapshot) emptyFolders() map[string]scan.Mode {
	if s == nil {
		return nil
	}
	return s.bits.empty
}

// maxImportedPaths stops a few trees that name each other from standing for billions of files.
const maxImportedPaths = 10_000_000

func (b *Bundle) checkFolder(s *snapshot, path string, folder node) (int64, error) {
	if size, ok := b.sizes[folder.id]; ok || folder.id.IsZero() {
		return size, nil
	}
	listing, err := s.children(path, folder)
	size := int64(len(listing))
	for _, c := range listing {
		if c.isFolder() && err == nil && size <= maxImportedPaths {
			var beneath int64
			beneath, err = b.checkFolder(s, scan.Join(path, c.name), c.node)
			size += beneath
		}
	}
	if err == nil && size > maxImportedPaths {
		err = fmt.Errorf("a checkpoint has more than %d paths", maxImportedPaths)
	}
	b.sizes[folder.id] = size
	return size, err
}

// Accept moves the bundle's objects into the store, and sets the refs.
func (b *Bundle) Accept(ctx context.Context, refs []gitexec.Ref) error {
	b.own.Close()
	if err := b.into.ensure(ctx); err != nil {
		return err
	}
	for _, name := range packNames(b.scratch.git) {
		if err := b.into.adoptPack(b.scratch.git, name); err != nil {
			return err
		}
	}
	// Later saves may build on these packs, so the cache must watch them too.
	c, err := b.into.loadCache(ctx)
	if err != nil {
		return err
	} else if c.root != nil {
		b.into.writeCache(c)
	}
	return b.into.SetRefs(ctx, refs)
}

// Close removes the quarantine.
func (b *Bundle) Close() {
	b.own.Close()
	b.scratch.remove()
}
