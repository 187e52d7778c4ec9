package shadow

import "golang.org/x/sys/unix"

// fixedInPlace says why not even root can move or remove a path, or returns "". With
// asFolder, the caller only wants to write inside the path or change its bits, which a
// mount point allows.
func fixedInPlace(path string, asFolder bool) string {
	var st unix.Statx_t
	switch err := unix.Statx(unix.AT_FDCWD, path, unix.AT_SYMLINK_NOFOLLOW, 0, &st); {
	case err != nil:
	case st.Attributes&(unix.STATX_ATTR_IMMUTABLE|unix.STATX_ATTR_APPEND) != 0:
		return "is marked immutable or append-only"
	case st.Attributes&unix.STATX_ATTR_MOUNT_ROOT != 0 && !asFolder:
		return "is a mount point"
	}
	return ""
}
