package rename

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"testing"

	"github.com/matryer/is"
)

func TestARenameNeverDestroysAFile(t *testing.T) {
	for name, c := range map[string]struct {
		move     func(from, to string) error
		to, want string
		err      error
	}{
		"onto a free name":        {NoReplace, "c", "-BA", nil},
		"onto a file":             {NoReplace, "b", "AB-", fs.ErrExist},
		"exchange":                {Exchange, "b", "BA-", nil},
		"exchange with no second": {Exchange, "c", "AB-", fs.ErrNotExist},
	} {
		t.Run(name, func(t *testing.T) {
			is, dir := is.New(t), t.TempDir()
			is.NoErr(os.WriteFile(filepath.Join(dir, "a"), []byte("A"), 0o600))
			is.NoErr(os.WriteFile(filepath.Join(dir, "b"), []byte("B"), 0o600))
			err := c.move(filepath.Join(dir, "a"), filepath.Join(dir, c.to))
			if errors.Is(err, errors.ErrUnsupported) {
				t.Skip("this file system cannot exchange two names")
			}
			is.True(errors.Is(err, c.err))
			got := ""
			for _, name := range []string{"a", "b", "c"} {
				data, err := os.ReadFile(filepath.Join(dir, name))
				if err != nil {
					data = []byte("-")
				}
				got += string(data)
			}
			is.Equal(got, c.want)
		})
	}
}
