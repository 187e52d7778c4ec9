package inuse

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/matryer/is"
	"golang.org/x/sys/unix"
)

func TestBothWaysOfAskingSeeHowAFileIsOpen(t *testing.T) {
	is, path := is.New(t), filepath.Join(t.TempDir(), "file")
	is.NoErr(os.WriteFile(path, []byte("text"), 0o600))
	var st unix.Stat_t
	is.NoErr(unix.Stat(path, &st))
	for flag, want := range map[int]Use{os.O_RDONLY: Reading, os.O_WRONLY: Writing, os.O_RDWR: Writing} {
		f, err := os.OpenFile(path, flag, 0)
		is.NoErr(err)
		is.Equal(new(Checker).Use(path), want)
		is.Equal(openFiles()[identityOf(&st)], want)
		is.NoErr(f.Close())
		is.Equal(new(Checker).Use(path), Idle)
		is.Equal(openFiles()[identityOf(&st)], Idle)
	}
}

func TestWhatIsNoRegularFileIsIdle(t *testing.T) {
	is, dir := is.New(t), t.TempDir()
	is.NoErr(unix.Mkfifo(dir+"/pipe", 0o600))
	for _, path := range []string{dir, dir + "/pipe", dir + "/missing"} {
		is.Equal(new(Checker).Use(path), Idle)
	}
}
