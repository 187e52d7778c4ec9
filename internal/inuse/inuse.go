// Package inuse finds out whether a program has a file open.
//
// Replacing such a file loses whatever the program writes afterwards, because
// its writes go on into the old file, which no longer has a name.
package inuse

// Use is how programs have a file open.
type Use uint8

// The ways in which a file can be in use.
const (
	// Idle also stands for a file of which the system cannot tell.
	Idle Use = iota
	Reading
	Writing
)
