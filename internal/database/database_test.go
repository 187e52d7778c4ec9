package database

import (
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/matryer/is"
)

func TestASideFileLeadsToItsMainFileAndBack(t *testing.T) {
	for side, want := range map[string]string{
		"a.db-wal": "a.db", "d/data-shm": "d/data", "a-journal": "a", "a.duckdb.wal": "a.duckdb", "a.db": "", "-wal": "", "d/.wal": "",
	} {
		if main, ok := MainOf(side); main != want || ok != (want != "") || ok && !slices.Contains(SidesOf(main), side) {
			t.Errorf("%q: got %q, %v", side, main, ok)
		}
	}
}

func TestAJournalNeedsMoreEvidenceThanItsName(t *testing.T) {
	dir := t.TempDir()
	for name, text := range map[string]string{
		"data": "SQLite format 3\x00rest", "travel": "SQLite", "travel-journal": "Day one", "hot-journal": "\xd9\xd5\x05\xf9\x20\xa1\x63\xd7",
	} {
		is.New(t).NoErr(os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600))
	}
	for name, want := range map[string]bool{
		"data-journal": true, "missing.db-journal": true, "hot-journal": true, "missing-wal": true, "travel-journal": false, "data": false,
	} {
		if got := IsSide(filepath.Join(dir, name)); got != want {
			t.Errorf("%q: got %v", name, got)
		}
	}
}
