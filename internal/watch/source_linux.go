package watch

import (
	"bytes"
	"context"
	"encoding/binary"
	"errors"
	"os"
	"path/filepath"
	"sync"
	"sync/atomic"
	"syscall"

	"golang.org/x/sys/unix"
)

// IN_CLOSE_WRITE is the only trace that a write through mmap leaves.
const watchMask = unix.IN_MODIFY | unix.IN_ATTRIB | unix.IN_CLOSE_WRITE | unix.IN_CREATE | unix.IN_MOVED_TO |
	unix.IN_DELETE | unix.IN_MOVED_FROM | unix.IN_DELETE_SELF | unix.IN_MOVE_SELF | unix.IN_ONLYDIR | unix.IN_DONT_FOLLOW

// source reads inotify itself. fsnotify hides closes and unmounts, and cannot say when the queue is empty.
type source struct {
	file    *os.File
	queue   syscall.RawConn
	deliver func(event)
	closed  atomic.Bool

	// mu is held from reading an event until it is delivered.
	mu sync.Mutex
	// mounts is a descriptor that signals a change of the mount table, or -1.
	mounts int
	// paths has several for a folder that is mounted in several places.
	paths  map[uint32][]string
	buffer [64 << 10]byte
}

func newSource(deliver func(event)) (*source, error) {
	fd, err := unix.InotifyInit1(unix.IN_CLOEXEC | unix.IN_NONBLOCK)
	if err != nil {
		return nil, err
	}
	s := &source{file: os.NewFile(uintptr(fd), "inotify"), deliver: deliver, paths: map[uint32][]string{}}
	if s.queue, err = s.file.SyscallConn(); err != nil {
		return nil, errors.Join(err, s.file.Close())
	}
	if s.mounts, err = unix.Open("/proc/self/mountinfo", unix.O_RDONLY|unix.O_CLOEXEC, 0); err != nil {
		s.mounts = -1
	}
	go func() {
		_ = s.queue.Read(func(fd uintptr) bool { // it ends when the file is closed
			for more := true; more && !s.closed.Load(); {
				more = s.readSome(fd)
			}
			return false
		})
	}()
	return s, nil
}

func (s *source) close() {
	s.closed.Store(true)
	_ = s.file.Close()
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.mounts >= 0 {
		_ = unix.Close(s.mounts)
		s.mounts = -1
	}
}

func (s *source) add(folder string) (err error) {
	closed := s.queue.Control(func(fd uintptr) {
		s.mu.Lock()
		defer s.mu.Unlock()
		var id int
		if id, err = unix.InotifyAddWatch(int(fd), folder, watchMask); err == nil {
			s.paths[uint32(id)] = append(s.paths[uint32(id)], folder)
		}
	})
	return errors.Join(closed, err)
}

// catchUp reports whether it has delivered the event of every call that has
// returned by now. The kernel queues an event before the call returns.
func (s *source) catchUp(ctx context.Context) bool {
	more := true
	_ = s.queue.Control(func(fd uintptr) {
		for more && ctx.Err() == nil {
			more = s.readSome(fd)
		}
	})
	s.mu.Lock()
	defer s.mu.Unlock()
	if more || s.mounts < 0 {
		return false
	}
	// A mount over a watched folder raises no event.
	changed, err := unix.Poll([]unix.PollFd{{Fd: int32(s.mounts), Events: unix.POLLPRI}}, 0)
	if changed > 0 {
		s.deliver(event{kind: lost})
	}
	return err == nil
}

// readSome delivers one batch of events, and reports whether there may be more.
func (s *source) readSome(fd uintptr) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	n, err := unix.Read(int(fd), s.buffer[:])
	if err != nil {
		if !errors.Is(err, unix.EAGAIN) {
			s.deliver(event{kind: lost})
		}
		return false
	}
	for rest := s.buffer[:n]; len(rest) > 0; {
		id, mask := binary.NativeEndian.Uint32(rest), binary.NativeEndian.Uint32(rest[4:])
		end := unix.SizeofInotifyEvent + binary.NativeEndian.Uint32(rest[12:])
		name := string(bytes.TrimRight(rest[unix.SizeofInotifyEvent:end], "\x00"))
		rest = rest[end:]
		if mask&unix.IN_Q_OVERFLOW != 0 {
			s.deliver(event{kind: lost})
		}
		for _, folder := range s.paths[id] {
			s.deliver(event{kindOf(mask), filepath.Join(folder, name)})
		}
	}
	return true
}

func kindOf(mask uint32) eventKind {
	switch {
	case mask&(unix.IN_CREATE|unix.IN_MOVED_TO) != 0:
		return appeared
	case mask&(unix.IN_MOVED_FROM|unix.IN_MOVE_SELF) != 0:
		return movedAway
	case mask&(unix.IN_DELETE|unix.IN_DELETE_SELF|unix.IN_UNMOUNT|unix.IN_IGNORED) != 0:
		return removed
	}
	return edited
}

// hasOtherNames reports whether a file is hard-linked.
func hasOtherNames(info os.FileInfo) bool {
	stat, ok := info.Sys().(*syscall.Stat_t)
	return ok && !info.IsDir() && stat.Nlink > 1
}

// reportsEveryChange reports whether the folder is on a file system that only
// this kernel writes to. One over a network, or through FUSE, changes without events.
func reportsEveryChange(folder string) bool {
	const zfs = 0x2fc12fc1
	var fs unix.Statfs_t
	if unix.Statfs(folder, &fs) != nil {
		return false
	}
	switch uint32(fs.Type) {
	case unix.EXT4_SUPER_MAGIC, unix.XFS_SUPER_MAGIC, unix.BTRFS_SUPER_MAGIC, unix.TMPFS_MAGIC,
		unix.OVERLAYFS_SUPER_MAGIC, unix.F2FS_SUPER_MAGIC, unix.BCACHEFS_SUPER_MAGIC, zfs:
		return true
	}
	return false
}
