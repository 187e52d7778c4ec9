package fault_test

import (
	"errors"
	"testing"

	"cairn/gitexec"
	"cairn/internal/fault"
)

func TestIsDiskFull(t *testing.T) {
	fromGit := func(stderr string) error { return &gitexec.Error{Args: []string{"fast-import"}, Stderr: stderr} }
	for _, c := range []struct {
		err  error
		want bool
	}{
		{nil, false},
		{errors.New("write x: no space left on device"), true},
		{errors.New("write x: There is not enough space on the disk"), true},
		{fromGit("fatal: write error: No space left on device"), true},
		{fromGit("fatal: sha1 file write error. Out of diskspace"), true},
		{fromGit("fatal: Disk quota exceeded"), true},
		{fromGit("fatal: Permission denied"), false},
	} {
		if got := fault.IsDiskFull(c.err); got != c.want {
			t.Errorf("IsDiskFull(%v) = %v, want %v", c.err, got, c.want)
		}
	}
}
