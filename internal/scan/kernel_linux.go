//go:build amd64 || arm64

package scan

import (
	"time"
	"unsafe"

	"golang.org/x/sys/unix"
)

// lstatStored is lstat for a name that a NUL follows in memory, as in a folder's
// stored entries. It is the scan's inner loop, so it copies nothing and does
// not tell the scheduler.
func (h handle) lstatStored(name string) (Stat, error) {
	var st unix.Stat_t
	_, _, errno := unix.RawSyscall6(unix.SYS_NEWFSTATAT, uintptr(h), uintptr(unsafe.Pointer(unsafe.StringData(name))),
		uintptr(unsafe.Pointer(&st)), unix.AT_SYMLINK_NOFOLLOW, 0, 0)
	if errno != 0 {
		return Stat{}, errno
	}
	return fromUnix(&st), nil
}

// lookIn opens a folder for lstat alone, which is cheaper than opening it to list.
func lookIn(path string) (handle, error) { return open(path, unix.O_DIRECTORY|unix.O_PATH) }

// fileClock returns a time, in Unix nanoseconds, that no later change to a file gets a timestamp before.
func fileClock() int64 {
	var now unix.Timespec
	if unix.ClockGettime(unix.CLOCK_REALTIME_COARSE, &now) != nil {
		return time.Now().Add(-tick).UnixNano()
	}
	return now.Nano()
}
