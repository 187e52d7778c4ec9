//go:build !linux || !(amd64 || arm64)

package scan

func (h handle) lstatStored(name string) (Stat, error) { return h.lstat(name) }

func lookIn(path string) (handle, error) { return openFolder(path) }
