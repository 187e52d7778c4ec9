package rows

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/matryer/is"
)

func TestATableSurvivesAnyRunOfSavesAndLoads(t *testing.T) {
	is := is.New(t)
	path, random := filepath.Join(t.TempDir(), "cache", "table"), rand.New(rand.NewPCG(1, 2))
	var table Table
	want := map[string]string{}
	for round := range 300 {
		for range []int{0, 1, 3, 60}[random.IntN(4)] {
			id, value := fmt.Sprint("odd\t\n\x00", random.IntN(400)), fmt.Sprint(round, strings.Repeat("\x00\n", random.IntN(100)))
			if old := Find[string](&table, "k", id); old != nil {
				is.Equal(*old, want[id])
				*old = value
			} else {
				is.Equal(want[id], "")
				Put(&table, "k", id, &value)
			}
			want[id] = value
		}
		stamp, head := fmt.Sprint("stamp ", round), strings.Repeat("h", []int{0, 10, 10, 10, 10, 2 * frontSize}[random.IntN(6)])
		is.NoErr(table.Save(path, stamp, []byte(head)))
		is.Equal(StampOf(path), stamp)

		loaded, gotHead, ok := Load(path, stamp)
		is.True(ok)
		is.Equal(string(gotHead), head)
		var got []string
		for _, value := range All[string](&loaded, "k") {
			got = append(got, *value)
		}
		is.Equal(slices.Sorted(slices.Values(got)), slices.Sorted(maps.Values(want)))
		if random.IntN(5) > 0 { // Otherwise the same table is saved again.
			table, _, _ = Load(path, stamp)
		}
	}
}

// large saves a table that has settled rows, and loads it.
func large(t *testing.T) (Table, string) {
	t.Helper()
	var table Table
	for i := range 1000 {
		Put(&table, "k", fmt.Sprint(i), new(strings.Repeat("x", 100)))
	}
	path := filepath.Join(t.TempDir(), "table")
	is.New(t).NoErr(table.Save(path, "first", nil))
	table, _, ok := Load(path, "first")
	is.New(t).True(ok)
	return table, path
}

func TestASmallChangeOverwritesOnlyTheFrontOfALargeFile(t *testing.T) {
	is := is.New(t)
	table, path := large(t)
	before, err := os.ReadFile(path)
	is.NoErr(err)
	*Find[string](&table, "k", "7") = "changed"
	is.NoErr(table.Save(path, "second", nil))

	after, err := os.ReadFile(path)
	is.NoErr(err)
	is.Equal(after[frontSize:], before[frontSize:])
	table, _, _ = Load(path, "second")
	is.Equal(*Find[string](&table, "k", "7"), "changed")
}

func TestALargeFileThatWasDeletedIsWrittenWhole(t *testing.T) {
	is := is.New(t)
	table, path := large(t)
	is.NoErr(os.Remove(path))
	is.NoErr(table.Save(path, "second", nil))
	table, _, _ = Load(path, "second")
	is.Equal(len(All[string](&table, "k")), 1000)
}

func TestALoadedTableKeepsItsRowsWhateverLaterWritersDo(t *testing.T) {
	change := func(count int) func(*is.I, string) {
		return func(is *is.I, path string) {
			other, _, _ := Load(path, "first")
			for i := range count {
				Put(&other, "k", fmt.Sprint(i), new(strings.Repeat("y", 50)))
			}
			is.NoErr(other.Save(path, "second", nil))
		}
	}
	for name, write := range map[string]func(*is.I, string){
		"the front is overwritten": change(1),
		"the file is replaced":     change(1000),
		"the file is deleted":      func(is *is.I, path string) { is.NoErr(os.Remove(path)) },
	} {
		t.Run(name, func(t *testing.T) {
			is := is.New(t)
			runtime.GC() // This ends the mappings of earlier tests, so that there is room for this one.
			table, path := large(t)
			write(is, path)
			runtime.GC()

			all := All[string](&table, "k")
			is.Equal(len(all), 1000)
			for _, value := range all {
				is.Equal(*value, strings.Repeat("x", 100))
			}
		})
	}
}

func TestDamageAnywhereIsNoticed(t *testing.T) {
	is := is.New(t)
	_, path := large(t)
	whole, err := os.ReadFile(path)
	is.NoErr(err)
	for _, at := range []int{0, checksumLine, frontSize - 1, frontSize, len(whole) - 1} {
		changed := slices.Clone(whole)
		changed[at]++
		for _, damaged := range [][]byte{changed, whole[:at]} {
			is.NoErr(os.WriteFile(path, damaged, 0o600))
			_, _, ok := Load(path, "first")
			is.True(!ok)
		}
	}
}
