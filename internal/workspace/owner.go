package workspace

import (
	"os"
	"path/filepath"

	"cairn/internal/fault"
)

// refuseRoot keeps root out of a folder that another user owns, or from making
// it inside one. cairn's files are readable by their owner alone, and even a
// command that only reads may write a cache or a lock, so whatever root left
// there would lock that user out. Root's git would also obey settings that the
// user can write.
func refuseRoot(folder string) error {
	if os.Geteuid() != 0 {
		return nil
	}
	info, err := os.Stat(folder)
	for err != nil && folder != filepath.Dir(folder) {
		folder = filepath.Dir(folder)
		info, err = os.Stat(folder)
	}
	// A folder that everyone may write to, such as /tmp, belongs to no user in particular.
	if err == nil && ownerOf(info) != 0 && info.Mode().Perm()&0o002 == 0 {
		return fault.Refused.Errorf("cairn runs as root, but would keep its files in %s, which belongs to user %d, who could then no longer use them; "+
			"run cairn as that user (sudo -E -u '#%[2]d' cairn ...), or set CAIRN_HOME to a folder of root's own",
			folder, ownerOf(info))
	}
	return nil
}
