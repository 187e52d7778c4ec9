package snapshot

import (
	"errors"
	"fmt"
	"io/fs"

	"cairn/gitexec"
	"cairn/internal/scan"
)

// maxPaths bounds the paths of a snapshot from elsewhere. Without a bound, a few
// trees that each name the next many times could stand for billions of files.
const maxPaths = 10_000_000

// Checker checks snapshots that came from elsewhere. It opens a tree only once, even
// if many snapshots share it. The zero Checker is ready for use.
type Checker struct {
	// sizes has the number of paths beneath each tree that has passed.
	sizes map[gitexec.ID]int64
}

// Check fails if the snapshot has too many paths, a path that could leave its folder
// or enter a repository, or an empty folder whose parent is missing.
func (c *Checker) Check(s *Snapshot) error {
	if err := c.checkTrees(s); err != nil {
		return err
	}
	for path := range s.bits.Empty {
		if n, err := Lookup(s, path); !n.IsFolder() {
			return errors.Join(err, fmt.Errorf("the folder %q has no parent", path))
		}
	}
	return nil
}

// checkTrees walks the snapshot and counts its paths. Listing a folder is what checks its names.
func (c *Checker) checkTrees(s *Snapshot) error {
	if _, passed := c.sizes[s.tree]; passed || s.tree.IsZero() {
		return nil
	}
	if c.sizes == nil {
		c.sizes = map[gitexec.ID]int64{}
	}
	// entered has the folders that the walk is inside, each with the count on entering it.
	type folder struct {
		path  string
		tree  gitexec.ID
		count int64
	}
	var entered []folder
	var count int64
	leaveFoldersOutside := func(path string) {
		for len(entered) > 0 && !scan.Within(path, entered[len(entered)-1].path) {
			last := entered[len(entered)-1]
			c.sizes[last.tree] = count - last.count
			entered = entered[:len(entered)-1]
		}
	}
	err := Walk(s, func(path string, n Node) error {
		leaveFoldersOutside(path)
		count++
		var next error
		if size, passed := c.sizes[n.ID]; n.IsFolder() && (passed || n.ID.IsZero()) {
			count += size
			next = fs.SkipDir
		} else if n.IsFolder() {
			entered = append(entered, folder{path, n.ID, count})
		}
		if count > maxPaths {
			return fmt.Errorf("a checkpoint has more than %d paths", maxPaths)
		}
		return next
	})
	if err == nil {
		leaveFoldersOutside("")
		c.sizes[s.tree] = count
	}
	return err
}
