package web

import (
	"net/url"
	"slices"
	"strconv"
	"sync"

	"cairn/internal/checkpoint"
	"cairn/internal/fault"
)

const (
	// keptDiffs is how many diffs stay open. It is enough for a few tabs, and no more because a diff with the
	// workspace holds a copy of the changed files.
	keptDiffs = 6
	// keptFiles bounds the memory of those diffs. The last two stay open however many files they list.
	keptFiles = 25_000
)

// openDiff is a comparison that stays open, so that each file's patch agrees with the list.
type openDiff struct {
	*checkpoint.Diff
	id    string
	files []checkpoint.File
	// users counts the requests that are reading the diff, plus one while it is in [openDiffs.kept].
	users int
}

// openDiffs keeps the diffs that were used last.
type openDiffs struct {
	mu     sync.Mutex
	opened int
	// kept has the most recently used one last.
	kept []*openDiff
}

// add keeps a diff open under a new id. If that makes too many, it releases the least recently used ones.
func (o *openDiffs) add(d *checkpoint.Diff, files []checkpoint.File) (id string) {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.opened++
	id = strconv.Itoa(o.opened)
	o.kept = append(o.kept, &openDiff{Diff: d, id: id, files: files, users: 1})
	for len(o.kept) > keptDiffs || len(o.kept) > 2 && o.files() > keptFiles {
		o.kept[0].release()
		o.kept = slices.Delete(o.kept, 0, 1)
	}
	return id
}

func (o *openDiffs) files() (count int) {
	for _, d := range o.kept {
		count += len(d.files)
	}
	return count
}

// release gives up one use of the diff, and closes it after the last. The caller holds the lock of
// openDiffs.
func (d *openDiff) release() {
	d.users--
	if d.users == 0 {
		d.Close()
	}
}

// diffFile is a file of an open diff, with its place in the diff's list.
type diffFile struct {
	checkpoint.File
	diff  *openDiff
	place int
}

// use calls do with the file that the query's "diff" and "file" name. The diff stays open meanwhile.
func (o *openDiffs) use(query url.Values, do func(diffFile) error) error {
	d := o.acquire(query.Get("diff"))
	if d == nil {
		return fault.NotFound.Errorf("this diff is no longer open; open it again")
	}
	defer func() {
		o.mu.Lock()
		defer o.mu.Unlock()
		d.release()
	}()
	i, err := strconv.Atoi(query.Get("file"))
	if err != nil || i < 0 || i >= len(d.files) {
		return fault.Usage.Errorf("file cannot be %q; give its place in the diff's list, from 0", query.Get("file"))
	}
	return do(diffFile{d.files[i], d, i})
}

// acquire returns the diff with this id, or nil, and marks it as the most recently used. The caller
// releases it.
func (o *openDiffs) acquire(id string) *openDiff {
	o.mu.Lock()
	defer o.mu.Unlock()
	i := slices.IndexFunc(o.kept, func(d *openDiff) bool { return d.id == id })
	if i < 0 {
		return nil
	}
	d := o.kept[i]
	d.users++
	o.kept = append(slices.Delete(o.kept, i, i+1), d)
	return d
}

func (o *openDiffs) closeAll() {
	o.mu.Lock()
	defer o.mu.Unlock()
	for _, d := range o.kept {
		d.release()
	}
	o.kept = nil
}
