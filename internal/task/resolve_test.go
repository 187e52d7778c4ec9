package task

import (
	"testing"

	"github.com/matryer/is"

	"cairn/ledger"
)

// FuzzCheckpointName holds that an accepted name never means another checkpoint.
func FuzzCheckpointName(f *testing.F) {
	for _, seed := range []string{"clean", "1", "+1", "01", "initial", "latest", "latest~", "latest~1", "latest-1", "abcdef0", "ABCDEF0", "é 1", "-x"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, name string) {
		is := is.New(t)
		tl := &timeline{byName: map[string]*checkpoint{}}
		for number := range 3 {
			tl.checkpoints = append(tl.checkpoints, &checkpoint{Checkpoint: &ledger.Checkpoint{Number: number}})
		}
		if unnamed := tl.find(name); name != "" && checkName(name) == nil {
			is.True(unnamed == nil && !isIDPrefix(name))
			tl.name(tl.checkpoints[1], name)
			is.True(tl.find(name) == tl.checkpoints[1])
		}
	})
}
