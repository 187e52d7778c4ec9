// Package integration holds the tests and benchmarks that run the built binary
// on real git and real files.
package integration
