package umask

import "io/fs"

// set does nothing, because Windows has no umask.
func set(fs.FileMode) fs.FileMode { return 0 }
