package restore

import (
	"fmt"

	"cairn/internal/fault"
	"cairn/internal/timeline"
)

// Digest sums up what a dry run would do to files and timelines, and what it would leave undone.
// An operation that is given one does exactly that, or nothing.
type Digest string

// checkShown returns an operation's digest, and fails if someone was shown another. files describes its effect
// on the workspace. The digest is "" unless this is a dry run or follows a preview, since only those need one.
func checkShown(op operation, files func() string) (Digest, error) {
	if !op.dryRun && op.shown == "" {
		return "", nil
	}
	now := Digest(timeline.TextDigest(fmt.Sprintln(op.action, op.target.ID, files(), op.besides)))
	if op.shown != "" && op.shown != now {
		return now, fault.Stalef("the files or the timeline changed after this %s was shown. Nothing was changed; look at it again", op.action)
	}
	return now, nil
}
