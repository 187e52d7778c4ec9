package inuse

import (
	"errors"
	"os"
	"path/filepath"
	"sync"

	"golang.org/x/sys/unix"
)

// Checker answers for any number of files, from any goroutine. Its zero value is ready for use.
type Checker struct {
	once sync.Once
	open map[identity]Use
}

type identity struct{ device, inode uint64 }

func identityOf(st *unix.Stat_t) identity { return identity{uint64(st.Dev), st.Ino} } //nolint:unconvert // Dev has 32 bits on some processors.

// Use reports how the regular file at path is open, in this process or any other.
func (c *Checker) Use(path string) Use {
	fd, err := unix.Open(path, unix.O_RDONLY|unix.O_NOFOLLOW|unix.O_NONBLOCK|unix.O_CLOEXEC, 0)
	if err != nil {
		return Idle
	}
	use, known := byLease(fd)
	var st unix.Stat_t
	err = unix.Fstat(fd, &st)
	_ = unix.Close(fd) // This also ends the lease.
	if known || err != nil {
		return use
	}
	c.once.Do(func() { c.open = openFiles() })
	return c.open[identityOf(&st)]
}

// byLease asks the kernel, which grants a lease only on a file that nobody else
// has open or mapped. That works on local disks, and for the file's owner.
func byLease(fd int) (use Use, known bool) {
	for _, attempt := range []struct {
		lease int
		means Use
	}{{unix.F_WRLCK, Idle}, {unix.F_RDLCK, Reading}} {
		if _, err := unix.FcntlInt(uintptr(fd), unix.F_SETLEASE, attempt.lease); !errors.Is(err, unix.EAGAIN) {
			return attempt.means, err == nil
		}
	}
	// A network file system refuses a lease for reasons of its own.
	var fs unix.Statfs_t
	if unix.Fstatfs(fd, &fs) != nil {
		return Idle, false
	}
	switch uint32(fs.Type) {
	case unix.NFS_SUPER_MAGIC, unix.CIFS_SUPER_MAGIC, unix.SMB2_SUPER_MAGIC:
		return Idle, false
	}
	return Writing, true
}

// openFiles lists the files of the processes that this user may look into.
func openFiles() map[identity]Use {
	open := map[identity]Use{}
	links, _ := filepath.Glob("/proc/[0-9]*/fd/*") // The pattern is well formed.
	for _, link := range links {
		var st unix.Stat_t
		info, err := os.Lstat(link)
		if err != nil || unix.Stat(link, &st) != nil || st.Mode&unix.S_IFMT != unix.S_IFREG {
			continue
		}
		// The link's own permission bits show how the file was opened.
		use := Reading
		if info.Mode()&0o200 != 0 {
			use = Writing
		}
		open[identityOf(&st)] = max(open[identityOf(&st)], use)
	}
	return open
}
