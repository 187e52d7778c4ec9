//go:build !linux && !darwin && !windows

package workspace

func identify(string) folderID { return "" }
