package nested

import (
	"errors"
	"os"
	"strconv"
	"strings"

	"cairn/internal/durable"
)

// openFolders are folders that are held open, so that they can be found if someone moves
// them while their .git is renamed.
type openFolders []*os.File

func openAll(folders []string) (open openFolders) {
	for _, folder := range folders {
		if f, err := os.Open(folder); err == nil { // Otherwise it is looked for at its path alone.
			open = append(open, f)
		}
	}
	return open
}

// addMovesTo adds to the journal the new path of each folder that has moved, and closes
// all the folders.
func (open openFolders) addMovesTo(journal string) error {
	var moved []string
	for _, f := range open {
		// Only Linux renames a .git, and it tells here where an open folder is now.
		if now, err := os.Readlink("/proc/self/fd/" + strconv.Itoa(int(f.Fd()))); err == nil && now != f.Name() {
			moved = append(moved, now)
		}
		_ = f.Close() // Nothing was written.
	}
	if len(moved) == 0 {
		return nil
	}
	listed, err := os.ReadFile(journal)
	return errors.Join(err, durable.WriteFile(journal, []byte(string(listed)+"\x00"+strings.Join(moved, "\x00")), 0o600))
}
