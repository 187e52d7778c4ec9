package rename

import (
	"errors"

	"golang.org/x/sys/unix"
)

func exchange(a, b string) error { return withFlag(a, b, unix.RENAME_EXCHANGE) }

func noReplace(from, to string) error { return withFlag(from, to, unix.RENAME_NOREPLACE) }

func withFlag(from, to string, flag uint) error {
	err := unix.Renameat2(unix.AT_FDCWD, from, unix.AT_FDCWD, to, flag)
	if errors.Is(err, unix.EINVAL) { // This is how a file system says that it lacks the flag.
		return errors.ErrUnsupported
	}
	return err
}
