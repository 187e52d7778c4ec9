//go:build !linux

package presence

// Supported is true on systems where a look can find that nobody is at work.
const Supported = false

type table struct{}

// Look finds every repository busy, because this system gives no cheap way to tell.
func (l *Lookout) Look() { l.everywhere = "cairn cannot see other processes on this system" }

// LookAtNewcomers does the same as [Lookout.Look] on this system.
func (l *Lookout) LookAtNewcomers() { l.Look() }
