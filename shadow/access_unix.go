//go:build unix

package shadow

import (
	"os"

	"golang.org/x/sys/unix"
)

func canWrite(folder string) bool { return unix.Access(folder, unix.W_OK|unix.X_OK) == nil }

func actsAsOwner(path string) bool {
	var st unix.Stat_t
	return os.Geteuid() == 0 || unix.Lstat(path, &st) != nil || int(st.Uid) == os.Geteuid()
}
