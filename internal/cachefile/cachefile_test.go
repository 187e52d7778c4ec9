package cachefile_test

import (
	"math"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"testing"
	"time"

	"github.com/matryer/is"

	"cairn/internal/cachefile"
	"cairn/internal/durable"
)

func save(path string) {
	w := cachefile.Create(path, "test 1")
	w.Int(math.MinInt64)
	w.Text("")
	w.Text("any\x00\xffbytes")
	w.Bool(true)
	w.Bool(false)
	w.Close()
}

func TestValuesComeBackInOrderAndThenAsZeros(t *testing.T) {
	is, path := is.New(t), filepath.Join(t.TempDir(), "cache")
	save(path)
	save(path)
	r := cachefile.Load(path, "test 1")
	is.Equal(r.Int(), int64(math.MinInt64))
	is.Equal(r.Text(), "")
	is.Equal(r.Text(), "any\x00\xffbytes")
	is.True(r.Bool())
	is.True(r.More() && !r.Bool())
	is.True(!r.More() && r.Int() == 0 && r.Text() == "" && !r.Bool())
}

func TestALargeCacheComesBackWhole(t *testing.T) {
	is, path := is.New(t), filepath.Join(t.TempDir(), "cache")
	const count = 50_000
	w := cachefile.Create(path, "test 1")
	for i := range count {
		w.LikelyText(strconv.Itoa(i%3), "1")
		w.Int(int64(i))
	}
	w.Close()
	r := cachefile.Load(path, "test 1")
	for i := range count {
		is.Equal(r.LikelyText("1"), strconv.Itoa(i%3))
		is.Equal(r.Int(), int64(i))
	}
	is.True(!r.More())
}

func TestAMissingForeignOrDamagedCacheReadsAsEmpty(t *testing.T) {
	is, path := is.New(t), filepath.Join(t.TempDir(), "cache")
	is.Equal(cachefile.Load(path, "test 1"), cachefile.Reader{})
	save(path)
	is.Equal(cachefile.Load(path, "test 2"), cachefile.Reader{})
	whole, err := os.ReadFile(path)
	is.NoErr(err)
	damaged := [][]byte{make([]byte, len(whole)), append(slices.Clone(whole), 0)}
	for i := range whole {
		flipped := slices.Clone(whole)
		flipped[i] ^= 1 << (i % 8)
		damaged = append(damaged, whole[:i], flipped)
	}
	for _, data := range damaged {
		is.NoErr(os.WriteFile(path, data, 0o600))
		is.Equal(cachefile.Load(path, "test 1"), cachefile.Reader{})
	}
}

func TestSaveMakesNoFolder(t *testing.T) {
	folder := filepath.Join(t.TempDir(), "gone")
	save(filepath.Join(folder, "cache"))
	_, err := os.Stat(folder)
	is.New(t).True(os.IsNotExist(err))
}

func TestSaveRemovesOnlyOldTemporaryFiles(t *testing.T) {
	is, folder := is.New(t), t.TempDir()
	for name, age := range map[string]time.Duration{durable.TempPrefix + "old": 48 * time.Hour, durable.TempPrefix + "new": 0, "other": 48 * time.Hour} {
		is.NoErr(os.WriteFile(filepath.Join(folder, name), nil, 0o600))
		is.NoErr(os.Chtimes(filepath.Join(folder, name), time.Time{}, time.Now().Add(-age)))
	}
	save(filepath.Join(folder, "cache"))
	entries, err := os.ReadDir(folder)
	is.NoErr(err)
	var names []string
	for _, e := range entries {
		names = append(names, e.Name())
	}
	is.Equal(names, slices.Sorted(slices.Values([]string{durable.TempPrefix + "new", "cache", "other"})))
}
