package derive

import (
	"testing"
	"unicode/utf8"

	"github.com/matryer/is"
)

// FuzzRecord takes its input both as evidence, which must come back, and as a
// file, in which an edit must change one key and no other.
func FuzzRecord(f *testing.F) {
	for _, seed := range []string{
		sample, asOnWindows(sample), "", "---\n---", "---\n- a\n---\n",
		"---\n{id: a, status: candidate}\n---\n", "---\nstatus: &s candidate\ntitle: *s\n---\n",
		"---\n<<: {status: candidate}\ntitle: |+\n  a\n\n---\n", "---\nid: a\n...\nstatus: x\n---\n",
	} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		is := is.New(t)
		if utf8.Valid(data) {
			r, err := parse(compose(evidence{title: string(data), id: string(data)}, links{}))
			is.NoErr(err)
			is.Equal([]string{r.Title, r.ID}, []string{string(data), string(data)})
		}
		told := file{exists: true, regular: true, data: data}.status()
		r, err := parse(data)
		if err != nil {
			is.True(told == candidate || told == verified || told == superseded)
			return
		}
		want := r
		if r.set("status", string(verified)) == nil {
			want.Status = verified
		}
		is.Equal(r.keys, want.keys)
		is.Equal(r.body, want.body)
	})
}
