package workspace

import (
	"fmt"

	"golang.org/x/sys/unix"
)

func identify(folder string) folderID {
	const wanted = unix.STATX_INO | unix.STATX_BTIME
	var st unix.Statx_t
	if unix.Statx(unix.AT_FDCWD, folder, 0, wanted, &st) != nil || st.Mask&wanted != wanted || st.Btime.Sec <= 0 {
		return ""
	}
	return folderID(fmt.Sprintf("%x-%x-%x.%x", unix.Mkdev(st.Dev_major, st.Dev_minor), st.Ino, st.Btime.Sec, st.Btime.Nsec))
}
