package inuse

import (
	"errors"

	"golang.org/x/sys/windows"
)

// Checker answers for any number of files, from any goroutine. Its zero value is ready for use.
type Checker struct{}

// Use reports how the file at path is open. Windows refuses to open a file
// without sharing it while someone else has it open.
func (*Checker) Use(path string) Use {
	wide, err := windows.UTF16PtrFromString(path)
	if err != nil {
		return Idle
	}
	refused := func(share uint32) bool {
		h, err := windows.CreateFile(wide, windows.GENERIC_READ, share, nil, windows.OPEN_EXISTING, windows.FILE_FLAG_OPEN_REPARSE_POINT, 0)
		if err == nil {
			_ = windows.CloseHandle(h)
		}
		return errors.Is(err, windows.ERROR_SHARING_VIOLATION)
	}
	switch {
	case !refused(0):
		return Idle
	case !refused(windows.FILE_SHARE_READ | windows.FILE_SHARE_DELETE):
		return Reading
	}
	return Writing
}
