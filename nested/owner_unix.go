//go:build unix

package nested

import (
	"os"
	"syscall"
)

// isMine reports whether the folder belongs to the user who runs this process.
func isMine(folder string) bool {
	var stat syscall.Stat_t
	return syscall.Stat(folder, &stat) == nil && int(stat.Uid) == os.Geteuid()
}
