package timeline

import (
	"encoding/json"
	"fmt"
	"io/fs"
	"os"
	"strings"

	"cairn/internal/rows"
	"cairn/ledger"
)

// The cache of the index is a file of package rows. Its stamp is the ledger's, and its head is the rest of the index as JSON.

// stampPrefix names the cache's format. Raise its number whenever a field of the index changes its name or meaning.
const stampPrefix = "index 7 "

// stampOf returns a text that changes whenever the ledger does.
func stampOf(file fs.FileInfo) string {
	return fmt.Sprint(stampPrefix, file.Size(), file.ModTime().UnixNano())
}

// loadIndex reads the cache, and reports whether that was whole and has this stamp.
func (l *Ledger) loadIndex(stamp string) bool {
	l.Index = Index{}
	table, head, ok := rows.Load(l.files.Cache, stamp)
	if !ok || json.Unmarshal(head, &l.Index) != nil {
		return false
	}
	l.rows = table
	return true
}

// catchUp loads a cache that is out of date, and adds the lines that have been appended since it was saved. That is how
// the ledger looks to a reader while another process is at work. It reports false if the ledger has changed in any other way.
func (l *Ledger) catchUp() bool {
	stamp := rows.StampOf(l.files.Cache)
	if !strings.HasPrefix(stamp, stampPrefix) || !l.loadIndex(stamp) || l.End == 0 || l.End > l.size {
		return false
	}
	start, last := l.End, []byte{0}
	if _, err := l.file.ReadAt(last, start-1); err != nil || last[0] != '\n' || l.Checksum(0, 0, start) != l.Sum {
		return false
	}
	for line, err := range ledger.Scan(l.Bytes(start)) {
		if err != nil {
			return false
		}
		line.Start, line.End = start+line.Start, start+line.End
		l.apply(line)
	}
	if l.updateOutcomes() != nil {
		return false
	}
	l.cachedStamp = ""
	return true
}

// CacheIsStale reports whether there is a ledger whose index would have to be rebuilt. It reads only the cache's first bytes.
func CacheIsStale(files Files) bool {
	info, err := os.Stat(files.Ledger)
	return err == nil && rows.StampOf(files.Cache) != stampOf(info)
}

// SaveIndex writes the cache if it is out of date. A failure does no harm: the next command then reads the whole ledger.
func (w Writer) SaveIndex() {
	l := w.l
	if l.stamp == l.cachedStamp {
		return
	}
	l.Sum, l.Summed = l.Checksum(l.Sum, l.Summed, l.End), l.End
	if head, err := json.Marshal(&l.Index); err == nil && l.rows.Save(l.files.Cache, l.stamp, head) == nil {
		l.cachedStamp = l.stamp
	}
}
