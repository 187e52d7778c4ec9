package store

import (
	"fmt"
	"strconv"
	"strings"

	"cairn/gitexec"
	"cairn/ledger"
	"cairn/shadow"
)

// SnapshotOf returns the commit that holds a checkpoint's files. The zero base gives an empty workspace.
func SnapshotOf(base ledger.Base) shadow.Snapshot {
	return shadow.Snapshot{ID: ObjectID(base.ID), Content: shadow.Content(base.Content)}
}

// ObjectID returns a checkpoint's id as a git object id, or zero for "". It needs no
// error, because a timeline passes over any checkpoint whose id is malformed.
func ObjectID(id ledger.CheckpointID) gitexec.ID {
	parsed, _ := gitexec.ParseID(string(id))
	return parsed
}

const refPrefix = "refs/tasks/"

// RefOf returns the git ref that keeps a checkpoint in the store.
func RefOf(task ledger.TaskID, number int) string {
	return fmt.Sprintf("%s%s/%d", refPrefix, task, number)
}

// ParseRef is the reverse of [RefOf].
func ParseRef(name string) (task ledger.TaskID, number int, ok bool) {
	rest, ours := strings.CutPrefix(name, refPrefix)
	id, digits, _ := strings.Cut(rest, "/")
	number, err := strconv.Atoi(digits)
	return ledger.TaskID(id), number, ours && err == nil
}
