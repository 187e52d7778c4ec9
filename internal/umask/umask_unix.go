//go:build unix

package umask

import (
	"io/fs"
	"syscall"
)

// set changes the process's umask and returns the previous one.
func set(mask fs.FileMode) fs.FileMode { return fs.FileMode(syscall.Umask(int(mask))) }
