//go:build !linux

package shadow

// fixedInPlace knows of no such obstacle on this system.
func fixedInPlace(string, bool) string { return "" }
