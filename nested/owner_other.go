//go:build !unix

package nested

// isMine reports false, because this system does not name a folder's owner by a user id.
func isMine(string) bool { return false }
