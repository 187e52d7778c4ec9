package process

import (
	"math"
	"os"
	"runtime"
	"runtime/debug"
)

// DeferCollection puts the first garbage collection off until the program holds
// 40 MiB. Most commands end before that, and a collection would take a core from their scan.
func DeferCollection() {
	if os.Getenv("GOGC") != "" || os.Getenv("GOMEMLIMIT") != "" {
		return
	}
	debug.SetGCPercent(-1)
	debug.SetMemoryLimit(40 << 20)
	// Nothing refers to this object, so its cleanup runs after the first collection and turns regular
	// collections back on.
	runtime.AddCleanup(new([32]byte), func(int) {
		debug.SetGCPercent(50)
		debug.SetMemoryLimit(math.MaxInt64)
	}, 0)
}
