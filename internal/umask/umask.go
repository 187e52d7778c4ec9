// Package umask keeps the user's umask from locking cairn out of its own files.
//
// A umask such as 0177 takes permissions from the owner too, so nobody could
// enter a folder that was made under it. [Relax] therefore drops the owner's part
// of the umask for the whole process, which also covers git and cairn's helpers.
// The rest of the package brings the whole umask back for what is the user's:
// their commands, and the files that cairn writes for them.
package umask

import "io/fs"

const ownerBits fs.FileMode = 0o700

// original is the umask that the process started with, or 0 if [Relax] left it alone.
var original fs.FileMode

// Relax drops the owner's part of the umask. The program calls it once, before
// it creates a file or starts a goroutine that could.
func Relax() {
	mask := set(0o077)
	set(mask &^ ownerBits)
	if mask&ownerBits != 0 {
		original = mask
	}
}

// Original returns the user's umask, and whether the process now has a different one.
func Original() (mask fs.FileMode, relaxed bool) { return original, original != 0 }

// UserMode returns the mode to create a file with, so that it follows the user's whole umask.
func UserMode(perm fs.FileMode) fs.FileMode { return perm &^ original }

// StartAsUser calls start under the user's whole umask, so that the program it
// starts inherits that. The umask belongs to the process, so no other goroutine
// may create a file meanwhile.
func StartAsUser(start func() error) error {
	if original != 0 {
		defer set(set(original))
	}
	return start()
}
