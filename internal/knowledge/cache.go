package knowledge

import (
	"time"

	"cairn/derive"
	"cairn/internal/cachefile"
	"cairn/internal/durable"
	"cairn/internal/rawfile"
	"cairn/internal/workspace"
	"cairn/ledger"
)

const cacheFormat = "knowledge 1"

// cache remembers the records that each file and each ledger gave. An entry
// counts only while its file's inode, size, mtime and ctime are the same.
type cache struct {
	path string
	old  map[string]cacheEntry
	// kept has the entries that are still true, and added is set if any of them is new.
	kept  []cacheEntry
	added bool
	began time.Time
}

type cacheEntry struct {
	file    string
	stamp   [4]int64
	records string
}

func cachePath(w workspace.Workspace) string { return w.Path("cache", "knowledge") }

// ForgetCache deletes the cache of records, because it may hold text that was purged from the ledger.
func ForgetCache(w workspace.Workspace) error { return durable.Remove(cachePath(w)) }

func loadCache(w workspace.Workspace) *cache {
	r := cachefile.Load(cachePath(w), cacheFormat)
	count := r.Int()
	c := &cache{path: cachePath(w), old: make(map[string]cacheEntry, count), kept: make([]cacheEntry, 0, count), began: time.Now()}
	for r.More() {
		e := cacheEntry{r.Text(), [4]int64{r.Int(), r.Int(), r.Int(), r.Int()}, r.Text()}
		c.old[e.file] = e
	}
	return c
}

// get returns the records of a file, and calls read if it does not know them. It remembers no
// failure, and no file whose stat is zero. It may write the result into buffer.
func (c *cache) get(file string, stat rawfile.Stat, buffer []Listed, read func() ([]Listed, error)) ([]Listed, error) {
	stamp := [4]int64{int64(stat.Inode), stat.Size, stat.Mtime, stat.Ctime}
	if e, ok := c.old[file]; ok && e.stamp == stamp {
		c.kept = append(c.kept, e)
		return appendDecoded(buffer[:0], e.records), nil
	}
	records, err := read()
	if err == nil && stat != (rawfile.Stat{}) && stat.SettledAt(c.began) {
		c.kept, c.added = append(c.kept, cacheEntry{file, stamp, encodeRecords(records)}), true
	}
	return records, err
}

// save writes the cache if it has changed. In a workspace without a store it does nothing.
func (c *cache) save() {
	if !c.added && len(c.kept) == len(c.old) {
		return
	}
	w := cachefile.Create(c.path, cacheFormat)
	w.Int(int64(len(c.kept)))
	for _, e := range c.kept {
		w.Text(e.file)
		for _, n := range e.stamp {
			w.Int(n)
		}
		w.Text(e.records)
	}
	w.Close()
}

func encodeRecords(records []Listed) string {
	var w cachefile.Writer
	for _, l := range records {
		for _, text := range []string{l.Path, l.Title, string(l.Review), l.Class, l.Date, l.Summary, l.SupersededBy, l.notes, l.text, string(l.episode)} {
			w.Text(text)
		}
	}
	return w.String()
}

func appendDecoded(records []Listed, encoded string) []Listed {
	for r := cachefile.Of(encoded); r.More(); {
		l := Listed{
			Path: r.Text(), Title: r.Text(), Review: derive.Standing(r.Text()), Class: r.Text(), Date: r.Text(), Summary: r.Text(),
			SupersededBy: r.Text(), notes: r.Text(), text: r.Text(), episode: ledger.EpisodeID(r.Text()),
		}
		l.ID, l.Status, l.Unwritten = idOf(l.Path), statusOf(l.Review), l.text != ""
		records = append(records, l)
	}
	return records
}
