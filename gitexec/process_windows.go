package gitexec

import "syscall"

// startPrivately starts git so that Ctrl-C does not stop it half-way.
func (c *command) startPrivately() error {
	c.SysProcAttr.CreationFlags |= syscall.CREATE_NEW_PROCESS_GROUP
	return c.Start()
}
