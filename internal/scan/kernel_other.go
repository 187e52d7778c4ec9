//go:build !linux || !(amd64 || arm64)

package scan

import "time"

func (h handle) lstatStored(name string) (Stat, error) { return h.lstat(name) }

func lookIn(path string) (handle, error) { return openFolder(path) }

// fileClock returns a time, in Unix nanoseconds, that no later change to a file gets a timestamp before.
func fileClock() int64 { return time.Now().Add(-tick).UnixNano() }
