package workspace

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/matryer/is"

	"cairn/internal/fault"
)

func fileWith(t *testing.T, text string) File {
	t.Helper()
	path := filepath.Join(t.TempDir(), settingsFile)
	is.New(t).NoErr(os.WriteFile(path, []byte(text), 0o600))
	return File(path)
}

func TestSetKeepsOtherLinesAndComments(t *testing.T) {
	t.Parallel()
	is := is.New(t)
	f := fileWith(t, "# mine\n\"color\" = 'never'\nmax-files = 5\n[later]\nnested = 1")
	is.NoErr(f.Set("color", "always"))
	is.NoErr(f.Set("enabled", "false"))
	is.NoErr(f.Unset("max-files"))
	is.NoErr(f.Unset("nested"))
	is.Equal(fault.CodeOf(f.Set("color", "pink")), fault.Usage)
	text, err := f.read()
	is.NoErr(err)
	is.Equal(text, "# mine\ncolor = \"always\"\nenabled = false\n[later]\nnested = 1\n")
}

func TestSettingsAreReadAsPeopleWriteThem(t *testing.T) {
	t.Parallel()
	is := is.New(t)
	c, err := Load(fileWith(t, "\ufeffmax-files = 2e6\r\nmax-file-size = '1.5 KiB'\r\nolder-than = '2w'\r\nenabled = 'No'\r\ncolour = 1\r\n"), "", nil)
	is.NoErr(err)
	is.True(c.MaxFiles == 2_000_000 && c.MaxFileSize == 1536 && c.OlderThan == 14*24*time.Hour && !c.Enabled)
	is.True(len(c.Warnings) == 1 && strings.Contains(c.Warnings[0], `"colour"`))
}

func TestABadSettingNamesItsPlace(t *testing.T) {
	t.Parallel()
	is := is.New(t)
	for text, want := range map[string]string{
		"\ncolor = never": "line 2", "max-size = '1,5GB'": "max-size in", "older-than = 30": "such as 30s", "lock-timeout = '-1s'": "lock-timeout in",
	} {
		f := fileWith(t, text)
		_, err := Load(f, "", nil)
		is.Equal(fault.CodeOf(err), fault.Usage)
		is.True(strings.Contains(err.Error(), want) && strings.Contains(err.Error(), string(f)))
	}
}
