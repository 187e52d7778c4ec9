//go:build !linux

package watch

// reportsEveryChange only picks the interval of the next look here, since no save relies on the answer.
func reportsEveryChange(string) bool { return true }
