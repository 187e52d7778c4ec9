//go:build unix

package workspace

import (
	"io/fs"
	"syscall"

	"golang.org/x/sys/unix"
)

func ownerOf(info fs.FileInfo) int {
	if st, ok := info.Sys().(*syscall.Stat_t); ok {
		return int(st.Uid)
	}
	return 0
}

// access fails unless the user may do anything in a folder, or read a file and, if asked, write it.
func access(path string, folder, write bool) error {
	switch {
	case folder:
		return unix.Access(path, unix.R_OK|unix.W_OK|unix.X_OK)
	case write:
		return unix.Access(path, unix.R_OK|unix.W_OK)
	}
	return unix.Access(path, unix.R_OK)
}
