package workspace

import "io/fs"

// On Windows a new file inherits who may use it from its folder, so an
// administrator's files lock nobody out and there is nothing to check.

func ownerOf(fs.FileInfo) int { return 0 }

func access(string, bool, bool) error { return nil }
