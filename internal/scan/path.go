package scan

import "strings"

// Join returns the path of a name in a folder.
func Join(folder, name string) string {
	if folder == "" {
		return name
	}
	return folder + "/" + name
}

// Parent returns the folder of a path, which is "" at the root.
func Parent(path string) string { return path[:max(strings.LastIndexByte(path, '/'), 0)] }

// Within reports whether path is the folder or lies beneath it.
func Within(path, folder string) bool {
	rest, ok := strings.CutPrefix(path, folder)
	return folder == "" || ok && (rest == "" || rest[0] == '/')
}

// Base returns the last element of a path.
func Base(path string) string { return path[strings.LastIndexByte(path, '/')+1:] }

// Covers reports whether the set has the path, or a folder above it other than the root.
func Covers(set map[string]bool, path string) bool {
	for ; path != "" && len(set) > 0; path = Parent(path) {
		if set[path] {
			return true
		}
	}
	return false
}

// SetOf returns the items as a set, which is nil if there are none.
func SetOf(items []string) map[string]bool {
	if len(items) == 0 {
		return nil
	}
	set := make(map[string]bool, len(items))
	for _, item := range items {
		set[item] = true
	}
	return set
}

// FolderDigest returns a number for one folder's path. The digest of a set of folders is
// the sum of these numbers, so a watcher can update it as folders come and go.
func FolderDigest(path string) uint64 {
	sum := uint64(14695981039346656037)
	for i := range len(path) {
		sum = (sum ^ uint64(path[i])) * 1099511628211
	}
	sum = (sum ^ sum>>32) * 0x9e3779b97f4a7c15
	return sum ^ sum>>29
}
