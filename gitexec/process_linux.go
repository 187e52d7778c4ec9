package gitexec

import "syscall"

// processAttributes makes git die with its parent, so that it never writes
// after the parent's lock is gone.
func processAttributes() *syscall.SysProcAttr {
	return &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL}
}
