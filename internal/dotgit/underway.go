package dotgit

import (
	"os"
	"path/filepath"
)

// Underway returns the git command, such as "merge", that has stopped half-way in the repository, or "".
func (r Repo) Underway() string {
	for _, sign := range []struct{ file, command string }{
		{"rebase-merge", "rebase"}, {"rebase-apply/applying", "am"}, {"rebase-apply", "rebase"}, {"MERGE_HEAD", "merge"},
		{"CHERRY_PICK_HEAD", "cherry-pick"}, {"REVERT_HEAD", "revert"}, {"BISECT_LOG", "bisect"},
	} {
		if _, err := os.Lstat(filepath.Join(r.Dir, sign.file)); err == nil {
			return sign.command
		}
	}
	return ""
}
