package shadow

import (
	"context"
	"runtime"
	"runtime/debug"
	"slices"
	"sync"
	"sync/atomic"

	"golang.org/x/sync/errgroup"

	"cairn/gitexec"
	"cairn/internal/database"
	"cairn/internal/scan"
)

// Beyond this much work, more processes pay for themselves.
const (
	bulkFiles = 200
	bulkBytes = 4 << 20
)

// maxRounds bounds how often a save goes back for files that move or change while it stores them.
const maxRounds = 4

// store writes the content that the edits bring into a repository, then lets commit
// use it in the same import. If files change or move meanwhile, the state follows,
// and commit is given the edits that plan then returns.
func (s *State) store(ctx context.Context, into gitexec.Repo, edits []edit, plan func() ([]edit, error), commit func(*gitexec.Import, []edit) error) error {
	w := &blobWriter{state: s, stored: map[gitexec.ID]bool{}}
	for _, e := range edits {
		if e.from.isLeaf() {
			w.stored[e.from.id] = true // A file that only moved need not be read again.
		}
	}
	if size := w.queue(edits); len(w.files) > bulkFiles || size > bulkBytes {
		if err := w.bulk(ctx, into, edits); err != nil {
			return err
		}
	}
	im, err := into.FastImport(ctx)
	if err != nil {
		return err
	}
	defer im.Abort()
	for round := 1; ; round++ {
		w.drain(ctx, im)
		unsettled := s.unsettledDatabases(edits, w.amended)
		if len(w.amended) == 0 && len(unsettled) == 0 {
			break
		}
		w.noteStored(edits)
		if err := s.catchUp(ctx, w.amended, unsettled, round >= maxRounds); err != nil {
			return err
		}
		if edits, err = plan(); err != nil {
			return err
		}
		w.queue(edits)
	}
	if err := commit(im, edits); err != nil {
		return err
	}
	return im.Close()
}

// catchUp takes into the state what storing found: files that differ from the scan's,
// and databases whose files may not belong together. In the last round it looks no
// further, so that what is still on the move is named as skipped.
func (s *State) catchUp(ctx context.Context, amended map[string]scan.Entry, unsettled []string, last bool) error {
	var reread []string
	for _, main := range unsettled {
		reread = append(append(reread, main), database.SidesOf(main)...)
		if last {
			amended[main] = scan.Entry{Name: scan.Base(main), State: scan.Busy, Stat: scan.Stat{Mode: scan.TypeFile}}
		}
	}
	vanished := false
	for path, e := range amended {
		if e.State == scan.Gone {
			s.trail.Vanished(path, e.Stat)
			vanished = true
		}
	}
	s.setRoot(s.root.Amend(amended))
	if last || !vanished && len(reread) == 0 {
		return nil
	}
	return s.follow(ctx, reread)
}

// blobWriter hands files to any number of imports.
type blobWriter struct {
	state *State
	// stored has content that the repository is known to have.
	stored map[gitexec.ID]bool
	files  []*edit
	next   atomic.Int64

	mu sync.Mutex
	// amended has the files that are no longer what the scan saw.
	amended map[string]scan.Entry
}

// queue starts a round with the files whose content is not stored yet, and returns their size.
func (w *blobWriter) queue(edits []edit) (size int64) {
	w.files, w.amended = nil, map[string]scan.Entry{}
	w.next.Store(0)
	for i := range edits {
		if e := &edits[i]; e.to.isLeaf() && !w.stored[e.to.id] {
			w.files, size = append(w.files, e), size+e.to.stat.Size
		}
	}
	return size
}

// noteStored records the content that a round has stored.
func (w *blobWriter) noteStored(edits []edit) {
	for _, e := range edits {
		if read, amended := w.amended[e.path]; amended && read.State == scan.Saved {
			w.stored[read.ID] = true
		} else if !amended && e.to.isLeaf() {
			w.stored[e.to.id] = true
		}
	}
}

func (w *blobWriter) drain(ctx context.Context, im *gitexec.Import) {
	r := w.state.repo
	progress := r.progress("Storing files")
	for i := int(w.next.Add(1)) - 1; i < len(w.files) && ctx.Err() == nil; i = int(w.next.Add(1)) - 1 {
		e := w.files[i]
		read := scan.Read(r.inWorkspace(e.path), scan.Entry{Name: scan.Base(e.path), Stat: *e.to.stat}, r.cfg.MaxFileSize, im.Blob)
		if read.State != scan.Saved || read.ID != e.to.id {
			w.mu.Lock()
			w.amended[e.path] = read
			w.mu.Unlock()
		}
		progress(i+1, len(w.files))
	}
}

// bulk passes over what is stored already, copies what the user's repositories
// have, and compresses the rest on all cores.
func (w *blobWriter) bulk(ctx context.Context, into gitexec.Repo, edits []edit) error {
	// git looks for new packs after each object that it lacks, so it is asked only where most are likely there.
	if cacheLost := w.state.stored.root == nil && len(w.state.stored.packs) > 0; cacheLost {
		stored, err := into.Has(ctx, idsOf(w.files))
		if err != nil {
			return err
		}
		_, w.files = partition(w.files, stored)
	}
	w.borrow(ctx, into, edits)
	group, ctx := errgroup.WithContext(ctx)
	for range min(runtime.GOMAXPROCS(0), 8, len(w.files)) {
		group.Go(func() error {
			im, err := into.FastImport(ctx)
			if err != nil {
				return err
			}
			defer im.Abort()
			w.drain(ctx, im)
			return im.Close()
		})
	}
	return group.Wait()
}

// borrow copies the blobs of new files, still compressed, from the user's repositories. Each id
// was worked out from the file's own bytes, so filters and index flags cannot
// mislead it. Whatever goes wrong here, the files are simply read instead.
func (w *blobWriter) borrow(ctx context.Context, into gitexec.Repo, edits []edit) {
	r := w.state.repo
	isNew := make([]bool, len(w.files))
	for i, e := range w.files {
		isNew[i] = !e.from.isLeaf()
	}
	added, edited := partition(w.files, isNew)
	if len(added) == 0 {
		return
	}
	repos := repositoriesOf(w.state.root, edits)
	if r.project != nil {
		repos = append(repos, "")
	}
	donors := into
	donors.Alternates = nil
	for _, repo := range repos {
		if dir, _ := (gitexec.Project{Git: r.cfg.Git, Dir: r.inWorkspace(repo)}).ObjectDir(ctx); dir != "" {
			donors.Alternates = append(donors.Alternates, dir)
		}
	}
	if len(donors.Alternates) == 0 {
		return
	}
	has, err := donors.Has(ctx, idsOf(added))
	if err != nil {
		return
	}
	found, rest := partition(added, has)
	debug.FreeOSMemory() // the scan's garbage would add to what git is about to need
	r.progress("Copying from git")(0, len(found))
	parts := slices.Collect(slices.Chunk(found, max(bulkFiles, len(found)/min(runtime.GOMAXPROCS(0), 4)+1)))
	failed := make([]bool, len(parts))
	scan.Parallel(len(parts), func(i int) { failed[i] = donors.PackObjects(ctx, idsOf(parts[i])) != nil })
	again, _ := partition(parts, failed)
	w.files = slices.Concat(append(again, rest, edited)...)
}

func idsOf(files []*edit) []gitexec.ID {
	ids := make([]gitexec.ID, len(files))
	for i, e := range files {
		ids[i] = e.to.id
	}
	return ids
}

func partition[T any](items []T, chosen []bool) (yes, no []T) {
	for i, item := range items {
		if chosen[i] {
			yes = append(yes, item)
		} else {
			no = append(no, item)
		}
	}
	return yes, no
}
