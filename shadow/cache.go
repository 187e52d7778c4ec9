package shadow

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"cairn/gitexec"
	"cairn/internal/durable"
	"cairn/internal/scan"
)

// cache is a scanned tree whose every object is in the repository.
type cache struct {
	root    *scan.Folder
	content Content
	// policy digests the rules and settings of the scan, and token is the watcher's.
	policy, token string
	// packs are those of the repository. If one is lost, the cache is void.
	packs []pack
}

func (r *Repo) cachePath() string { return r.inStore("cache", "stat") }

// loadCache returns the stat cache, which has no root if it cannot be trusted.
func (r *Repo) loadCache(ctx context.Context) (cache, error) {
	c := r.readCache()
	packs, err := r.tidyPacks(ctx)
	if err != nil {
		return cache{}, err
	}
	doubtful := slices.DeleteFunc(c.packs, func(p pack) bool { return slices.Contains(packs, p) })
	if c.root != nil && len(doubtful) == 0 {
		c.packs = packs
		return c, nil
	}
	// Every file is read again, which also stores afresh whatever damage took.
	if err := durable.Remove(r.cachePath()); err != nil {
		return cache{}, err
	}
	if err := r.heal(ctx, packs, doubtful); err != nil {
		return cache{}, err
	}
	packs, err = r.tidyPacks(ctx)
	return cache{packs: packs}, err
}

func (r *Repo) readCache() cache {
	data, err := readWhole(r.cachePath())
	if err != nil {
		return cache{}
	}
	root, note, err := scan.Decode(data)
	lines := strings.Split(string(note), "\n")
	if err != nil || len(lines) < 3 {
		return cache{}
	}
	c := cache{root: root, content: Content(lines[0]), policy: lines[1], token: lines[2]}
	for _, line := range lines[3:] {
		c.packs = append(c.packs, parsePack(line))
	}
	return c
}

// readWhole reads a file on all cores. For a large cache, most of the time goes into mapping fresh memory.
func readWhole(path string) ([]byte, error) {
	f, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer func() { _ = f.Close() }()
	info, err := f.Stat()
	if err != nil {
		return nil, err
	}
	const chunk = 512 << 10
	data := make([]byte, info.Size())
	scan.Parallel((len(data)+chunk-1)/chunk, func(i int) {
		_, _ = f.ReadAt(data[i*chunk:min((i+1)*chunk, len(data))], int64(i*chunk)) // a gap fails the checksum
	})
	return data, nil
}

// draft is a cache that is being written in the background. Writing may fail:
// the earlier cache then stays, which is only slower.
type draft struct {
	path    string
	root    *scan.Folder
	note    chan []byte
	written chan error
}

func (r *Repo) draftCache(root *scan.Folder) *draft {
	d := &draft{path: r.cachePath(), root: root, note: make(chan []byte, 1), written: make(chan error, 1)}
	go func() {
		_ = os.MkdirAll(filepath.Dir(d.path), 0o700)
		f, err := os.OpenFile(d.path+".new", os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o600)
		if err == nil {
			err = errors.Join(scan.Encode(f, root, func() []byte { return <-d.note }), f.Close())
		}
		d.written <- err
	}()
	return d
}

// publish makes the draft the cache, if its tree is c's, and reports whether it is. It ends the draft either way.
func (d *draft) publish(c cache) bool {
	lines := []string{string(c.content), c.policy, c.token}
	for _, p := range c.packs {
		lines = append(lines, p.String())
	}
	d.note <- []byte(strings.Join(lines, "\n"))
	if <-d.written != nil || c.root != d.root {
		_ = os.Remove(d.path + ".new")
		return false
	}
	// ext4 starts writing a file to disk that is renamed over another. A cache is not worth that wait.
	_ = os.Remove(d.path)
	return os.Rename(d.path+".new", d.path) == nil
}

func (d *draft) discard() { d.publish(cache{}) }

func (r *Repo) writeCache(c cache) { r.draftCache(c.root).publish(c) }

// SavedAs reports whether the snapshot is the state, and is whole. If so, the
// next scan starts from this one.
func (s *State) SavedAs(ctx context.Context, snapshot Snapshot) (bool, error) {
	if err := s.holds.flush(s.repo); err != nil || snapshot.Content != s.Content() {
		return false, err
	}
	if s.stored.root == nil || s.stored.root.Tree != s.root.Tree {
		if lacking, err := s.repo.Incomplete(ctx, []gitexec.ID{snapshot.ID}); err != nil || len(lacking) > 0 {
			return false, err
		}
	}
	if s.root != s.stored.root || s.policy.digest != s.stored.policy || !sameWatcher(s.token, s.stored.token) {
		s.remember(s.stored.packs)
	}
	return true, nil
}

// sameWatcher reports whether an older token is still of use. It is, up to its first space.
func sameWatcher(token, older string) bool {
	a, _, _ := strings.Cut(token, " ")
	b, _, _ := strings.Cut(older, " ")
	return token == "" || a == b
}

// remember makes the state the cache.
func (s *State) remember(packs []pack) { s.rememberWith(s.repo.draftCache(s.root), packs) }

func (s *State) rememberWith(d *draft, packs []pack) {
	s.stored = cache{root: s.root, content: s.Content(), policy: s.policy.digest, token: s.token, packs: packs}
	if !d.publish(s.stored) && d.root != s.root { // a file changed while it was stored
		s.repo.writeCache(s.stored)
	}
}
