package render

import (
	"strings"
	"testing"

	"github.com/matryer/is"
)

func TestEscapeShowsWhatCouldDriveATerminal(t *testing.T) {
	t.Parallel()
	is := is.New(t)
	for text, want := range map[string]string{
		"café 日本 👩‍💻": "café 日本 👩‍💻", "a\x1b[2J\n\t\x7f": `a\x1b[2J\n\t\x7f`, "\u009b\u202e\u2028": `\u009b\u202e\u2028`, "caf\xe9": `caf\xe9`,
	} {
		is.Equal(Escape(text), want)
	}
	is.Equal(EscapeLines("a\r\n\tb\rc"), "a\n\tb\\rc")
	is.Equal(oneLine("日本語日本語\nmore", 4), "日本語…")
}

func TestAPatchIsColouredHoweverItArrives(t *testing.T) {
	t.Parallel()
	is := is.New(t)
	var out strings.Builder
	patch := Printer{Out: &out, Color: true}.Patch()
	for _, b := range []byte("diff --git a b\n--- a\n@@ -1 +1 @@\n--- x\n+é\a") {
		_, err := patch.Write([]byte{b})
		is.NoErr(err)
	}
	is.NoErr(patch.Close())
	is.Equal(strings.NewReplacer("\x1b[0m", "", "\x1b[", "").Replace(out.String()), "1mdiff --git a b\n1m--- a\n36m@@ -1 +1 @@\n31m--- x\n32m+é\\a\n")
}
