package rename

import "golang.org/x/sys/unix"

func exchange(a, b string) error { return unix.RenamexNp(a, b, unix.RENAME_SWAP) }

func noReplace(from, to string) error { return unix.RenamexNp(from, to, unix.RENAME_EXCL) }
