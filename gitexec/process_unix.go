//go:build unix

package gitexec

import (
	"sync"
	"syscall"
)

var umask sync.Mutex

// startPrivately starts git so that only the owner can read the files it
// creates, and so that Ctrl-C does not stop it half-way.
func (c *command) startPrivately() error {
	c.SysProcAttr.Setpgid = true
	umask.Lock()
	defer umask.Unlock()
	defer syscall.Umask(syscall.Umask(0o077))
	return c.Start()
}
