package timeline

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
		tl := &Timeline{byName: map[string]*Checkpoint{}}
		for number := range 3 {
			tl.Checkpoints = append(tl.Checkpoints, &Checkpoint{Checkpoint: &ledger.Checkpoint{Number: number}})
		}
		if unnamed := tl.Find(name); name != "" && CheckName(name) == nil {
			is.True(unnamed == nil && !isIDPrefix(name))
			tl.name(tl.Checkpoints[1], name)
			is.True(tl.Find(name) == tl.Checkpoints[1])
		}
	})
}
