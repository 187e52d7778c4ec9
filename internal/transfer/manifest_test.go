package transfer

import (
	"strings"
	"testing"

	"github.com/matryer/is"

	"cairn/internal/store"
	"cairn/ledger"
)

// FuzzManifest checks that whatever an import accepts stays within its own task, and can be read back.
func FuzzManifest(f *testing.F) {
	const line = `{"ts":"2026-09-12T10:20:00Z","session":"s-1","task_id":"t-20260912101500-ab12","event":`
	f.Add(line + `"task.started","title":"x"}` + "\n" +
		line + `"task.transcript","path":"/etc/passwd"}` + "\n" +
		line + `"task.checkpoint","number":0,"id":"` + strings.Repeat("a1", 20) + `","transcript":{"length":1}}` + "\n" +
		line + `"message.added","role":"user","text":"hello"}` + "\n")
	f.Fuzz(func(t *testing.T, lines string) {
		is := is.New(t)
		events, checkpoints, err := readManifest([]byte(manifestHead + lines))
		if err != nil {
			return
		}
		for _, e := range events {
			_, ties := e.Body.(*ledger.TranscriptTied)
			is.True(!ties && e.Episode == "" && e.Task() == events[0].Task())
			is.True(!strings.ContainsAny(string(e.Task()), "/\\. "))
			raw, err := ledger.Encode(e)
			is.NoErr(err)
			for _, err := range ledger.Scan(strings.NewReader(string(raw))) {
				is.NoErr(err)
			}
		}
		for _, c := range checkpoints {
			is.True(c.Transcript == nil && !store.ObjectID(c.ID).IsZero())
		}
	})
}
