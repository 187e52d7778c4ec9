//go:build unix

package derive

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
)

func TestModesFollowTheUmask(t *testing.T) {
	defer syscall.Umask(syscall.Umask(0))
	for _, mask := range []fs.FileMode{0, 0o022, 0o077} {
		syscall.Umask(int(mask))
		f, is := newFixture(t)
		for rel, want := range map[string]fs.FileMode{f.one(sampleRequest()).Path: 0o644, string(candidates): 0o755, ".ai": 0o755} {
			info, err := os.Stat(f.abs(rel))
			is.NoErr(err)
			is.Equal(info.Mode().Perm(), want&^mask)
		}
	}
}

func TestSymlinkedFolderIsRefused(t *testing.T) {
	for _, rel := range []string{".ai", ".ai/repo", Folder, string(candidates), string(curated)} {
		t.Run(rel, func(t *testing.T) {
			f, is := newFixture(t)
			outside, _ := newFixture(t)
			outside.save(".cairn-tmp-1", "not ours")
			is.NoErr(os.MkdirAll(filepath.Dir(f.abs(rel)), 0o755))
			is.NoErr(os.Symlink(outside.workspace, f.abs(rel)))
			outside.untouched(func() {
				_, err := f.Derive(sampleRequest())
				is.True(errors.Is(err, ErrRefused))
				is.True(strings.HasPrefix(err.Error(), rel+" is a symlink"))
				_, err = f.Promote("s-", "", "seen")
				is.True(errors.Is(err, ErrRefused))
			})
		})
	}
}

func TestSymlinkedRecordIsNotFollowed(t *testing.T) {
	f, is := newFixture(t)
	outside, _ := newFixture(t)
	outside.save("target", sample)
	o := f.one(sampleRequest())
	is.NoErr(os.Remove(f.abs(o.Path)))
	is.NoErr(os.Symlink(outside.abs("target"), f.abs(o.Path)))
	outside.untouched(func() {
		_, err := f.Reject(o.ID, "wrong", "")
		is.True(errors.Is(err, ErrRefused))
		is.True(f.one(sampleRequest()).Replaced)
	})
	f.sound(1)
}

func TestUnwritableFolder(t *testing.T) {
	if os.Geteuid() == 0 {
		t.Skip("root may write anywhere")
	}
	f, is := newFixture(t)
	o := f.one(request(decision("a")))
	dir := f.abs(string(candidates))
	is.NoErr(os.Chmod(dir, 0o555))
	t.Cleanup(func() { is.NoErr(os.Chmod(dir, 0o755)) })

	f.untouched(func() {
		outcomes, err := f.Derive(request(decision("a"), decision("b")))
		is.Equal(outcomes, []Outcome{{ID: o.ID, Path: o.Path, Action: Unchanged}})
		is.True(errors.Is(err, fs.ErrPermission))
		is.Equal(err.Error(), "cannot write in .ai/repo/knowledge/candidates: permission denied; nothing is lost, so change the permissions and try again")
	})
}
