package workspace

import (
	"fmt"

	"golang.org/x/sys/unix"
)

func identify(folder string) folderID {
	var st unix.Stat_t
	if unix.Stat(folder, &st) != nil || st.Btim.Sec <= 0 {
		return ""
	}
	return folderID(fmt.Sprintf("%x-%x-%x.%x", uint32(st.Dev), st.Ino, st.Btim.Sec, st.Btim.Nsec))
}
