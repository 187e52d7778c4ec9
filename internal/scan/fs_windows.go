package scan

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"unsafe"

	"golang.org/x/sys/windows"
)

// handle is an open file or folder.
type handle struct{ *os.File }

func openFolder(path string) (handle, error) { return openFile(path) }

func openFile(path string) (handle, error) {
	f, err := os.Open(path)
	return handle{f}, err
}

func (h handle) close() { _ = h.Close() } // nothing was written

func (h handle) names() ([]string, error) { return h.Readdirnames(-1) }

func (h handle) lstat(name string) (Stat, error) { return Lstat(filepath.Join(h.Name(), name)) }

// Lstat returns the metadata of a path, without following a final link.
func Lstat(path string) (Stat, error) {
	wide, err := windows.UTF16PtrFromString(path)
	if err != nil {
		return Stat{}, err
	}
	fd, err := windows.CreateFile(wide, windows.FILE_READ_ATTRIBUTES,
		windows.FILE_SHARE_READ|windows.FILE_SHARE_WRITE|windows.FILE_SHARE_DELETE, nil, windows.OPEN_EXISTING,
		windows.FILE_FLAG_BACKUP_SEMANTICS|windows.FILE_FLAG_OPEN_REPARSE_POINT, 0)
	if err != nil {
		return Stat{}, err
	}
	h := handle{os.NewFile(uintptr(fd), path)}
	defer h.close()
	return h.stat()
}

func (h handle) stat() (Stat, error) {
	info, err := h.Stat()
	if err != nil {
		return Stat{}, err
	}
	// FILE_BASIC_INFO, in steps of 100 ns from 1601. Only it has the change time.
	var basic struct{ created, read, written, changed, attributes int64 }
	err = windows.GetFileInformationByHandleEx(windows.Handle(h.Fd()), windows.FileBasicInfo,
		(*byte)(unsafe.Pointer(&basic)), uint32(unsafe.Sizeof(basic)))
	const unixEpoch = 116444736000000000
	s := Stat{
		Mode: Mode(info.Mode().Perm() &^ 0o022), Inode: uint64(basic.created), Size: info.Size(),
		Mtime: info.ModTime().UnixNano(), Ctime: (max(basic.changed, basic.written) - unixEpoch) * 100,
	}
	switch info.Mode().Type() {
	case 0:
		s.Mode |= TypeFile
	case fs.ModeDir:
		s.Mode |= TypeFolder
	case fs.ModeSymlink:
		s.Mode |= TypeLink
	}
	return s, err
}

// vanished reports whether the error means that the path is no longer what was listed.
func vanished(err error) bool { return errors.Is(err, fs.ErrNotExist) }
