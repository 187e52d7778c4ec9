package process

import (
	"cmp"
	"math"
	"os"
	"runtime"
	"runtime/debug"
	"sync/atomic"
)

// gcPercent is how much the heap may grow between two regular collections.
const gcPercent = 50

// memoryLimit is the one that [StayUnder] was given, or 0.
var memoryLimit atomic.Int64

// DeferCollection puts the first garbage collection off until the program holds
// 40 MiB. Most commands end before that, and a collection would take a core from their scan.
func DeferCollection() {
	if isTuned() {
		return
	}
	debug.SetGCPercent(-1)
	debug.SetMemoryLimit(40 << 20)
	// Nothing refers to this object, so its cleanup runs after the first collection and turns regular
	// collections back on.
	runtime.AddCleanup(new([32]byte), func(int) {
		debug.SetGCPercent(gcPercent)
		debug.SetMemoryLimit(cmp.Or(memoryLimit.Load(), math.MaxInt64))
	}, 0)
}

// StayUnder makes garbage collections more frequent as the program's memory nears a limit. It is for a program that runs for long.
func StayUnder(bytes int64) {
	if !isTuned() {
		memoryLimit.Store(bytes)
		debug.SetGCPercent(gcPercent)
		debug.SetMemoryLimit(bytes)
	}
}

// isTuned reports whether the user has chosen how garbage is collected.
func isTuned() bool { return os.Getenv("GOGC") != "" || os.Getenv("GOMEMLIMIT") != "" }
