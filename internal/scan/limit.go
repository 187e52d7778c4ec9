package scan

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
)

// Usage counts the new files in one top-level folder, or in the root itself for Path "".
type Usage struct {
	Path         string
	Files, Bytes int64
}

// LimitError stops a scan that found more new files or bytes than its options allow.
type LimitError struct {
	// TooMany is true if the number of files passed its limit, and false if their size did.
	TooMany bool
	// Largest lists the folders that held most of what was seen until then.
	Largest []Usage
}

func (e *LimitError) Error() string {
	return fmt.Sprintf("too much to save, most of it in %q", e.Largest[0].Path)
}

type tally struct {
	total Usage
	tops  map[string]Usage
}

func (t *tally) add(folder string, u Usage, maxFiles, maxBytes int64) error {
	if u.Files == 0 {
		return nil
	}
	if t.tops == nil {
		t.tops = map[string]Usage{}
	}
	top, _, _ := strings.Cut(folder, "/")
	t.tops[top] = Usage{top, t.tops[top].Files + u.Files, t.tops[top].Bytes + u.Bytes}
	t.total.Files, t.total.Bytes = t.total.Files+u.Files, t.total.Bytes+u.Bytes
	tooMany := maxFiles > 0 && t.total.Files > maxFiles
	if !tooMany && (maxBytes == 0 || t.total.Bytes <= maxBytes) {
		return nil
	}
	largest := slices.SortedFunc(maps.Values(t.tops), func(a, b Usage) int {
		if tooMany {
			return cmp.Compare(b.Files, a.Files)
		}
		return cmp.Compare(b.Bytes, a.Bytes)
	})
	return &LimitError{TooMany: tooMany, Largest: largest[:min(len(largest), 5)]}
}

// Excess says where new paths are left out, so that a scan can stay within its bounds.
type Excess struct {
	// Tops are top-level folders, with "" for the files in the root itself.
	Tops       map[string]bool
	Everywhere bool
	// Except are new paths that are saved all the same.
	Except map[string]bool
}

func (x Excess) covers(path string, folder bool) bool {
	top, _, deeper := strings.Cut(path, "/")
	if !deeper && !folder {
		top = ""
	}
	return (x.Everywhere || x.Tops[top]) && !x.Except[path]
}
