package steps

import (
	"cairn/gitexec"
	"cairn/internal/cachefile"
	"cairn/internal/outline"
	"cairn/internal/store"
	"cairn/ledger"
	"cairn/shadow"
)

// countsFormat names the layout of the cache of counts. Raise its number whenever that changes.
const countsFormat = "counts 1"

// Counter says how many lines a step added to a file and removed from it. git must read
// both versions for that, so it is asked only on demand, and its answers are cached.
type Counter struct {
	r     *store.Reader
	known map[countKey]count
	// grown is set if known has more than the cache.
	grown bool
}

type countKey struct {
	key
	path string
}

type count struct {
	added, removed int
	binary         bool
}

// NewCounter loads the counts that are known. The caller closes it.
func NewCounter(r *store.Reader) *Counter {
	c := &Counter{r: r, known: map[countKey]count{}}
	for in := cachefile.Load(r.CountsCache(), countsFormat); in.More(); {
		k := countKey{key{ledger.CheckpointID(in.Text()), ledger.CheckpointID(in.Text())}, in.Text()}
		c.known[k] = count{int(in.Int()), int(in.Int()), in.Bool()}
	}
	return c
}

// Close saves what was learnt.
func (c *Counter) Close() {
	if !c.grown {
		return
	}
	out := cachefile.Create(c.r.CountsCache(), countsFormat)
	for k, n := range c.known {
		out.Text(string(k.from))
		out.Text(string(k.to))
		out.Text(k.path)
		out.Int(int64(n.added))
		out.Int(int64(n.removed))
		out.Bool(n.binary)
	}
	out.Close()
}

// Fill fills in the counts of a step's changes, and reports false if some are not known yet.
func (c *Counter) Fill(s *outline.Step, changes []shadow.Change) bool {
	for i, change := range changes {
		if n, known := c.known[countKey{keyOf(s), change.Path}]; known && !change.Folder {
			changes[i].Added, changes[i].Removed, changes[i].Binary = n.added, n.removed, n.binary
		} else if !change.Folder {
			return false
		}
	}
	return true
}

// Learn asks git about some changes of each step, and fills in their counts. paths must cover both ends of each change, or be nil.
func (c *Counter) Learn(list []*outline.Step, changes [][]shadow.Change, paths []string) error {
	pairs := make([]gitexec.Pair, len(list))
	for i, s := range list {
		pairs[i] = PairOf(s)
	}
	answers, err := c.r.Snapshots().Repo().DiffPairs(c.r.Ctx, pairs, paths, true)
	for i, files := range answers {
		byPath := make(map[string]gitexec.FileDiff, len(files))
		for _, f := range files {
			byPath[f.Path] = f
		}
		for _, change := range changes[i] {
			f := byPath[change.Path] // git has nothing to say of a file whose only change is to its bits.
			c.known[countKey{keyOf(list[i]), change.Path}], c.grown = count{f.Added, f.Removed, f.Binary}, true
		}
		c.Fill(list[i], changes[i])
	}
	return err
}
