package restore

import (
	"fmt"

	"cairn/internal/fault"
	"cairn/internal/timeline"
)

// Digest sums up all that a dry run showed. An operation that is given one does exactly that, or nothing.
type Digest string

// checkShown returns the digest of an operation whose changes to files have the given one. It
// fails if someone was shown another.
func checkShown(op operation, files string) (Digest, error) {
	now := Digest(timeline.TextDigest(fmt.Sprintln(op.action, op.target.ID, files, op.besides)))
	if op.shown != "" && op.shown != now {
		return now, fault.Stalef("the files or the timeline changed after this %s was shown. Nothing was changed; look at it again", op.action)
	}
	return now, nil
}
