package gitstore

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/matryer/is"

	"cairn/gitexec"
	"cairn/internal/snapshot"
)

// newRepo returns a repository with one pack, in which refs/a keeps one commit.
func newRepo(t *testing.T) (*Repo, gitexec.ID) {
	is, store := is.New(t), t.TempDir()
	t.Setenv("HOME", t.TempDir())
	git, err := gitexec.Find()
	is.NoErr(err)
	r := New(snapshot.InStore(git, store), store, func(message string) { t.Errorf("unexpected warning: %s", message) })
	t.Cleanup(r.Reader().Close)
	is.NoErr(r.Ensure(t.Context()))
	im, err := r.git.FastImport(t.Context())
	is.NoErr(err)
	defer im.Abort()
	id, _, err := im.Commit(gitexec.CommitOptions{Ref: "refs/a", Changes: []gitexec.Change{{Path: "f", Mode: gitexec.ModeFile, Data: []byte("x")}}})
	is.NoErr(errors.Join(err, im.Close()))
	return r, id
}

func TestMergeable(t *testing.T) {
	packs := func(n int, size int64) (list []Pack) {
		for i := range n {
			list = append(list, Pack{Name: fmt.Sprint(size, "-", i), Size: size})
		}
		return list
	}
	for name, c := range map[string]struct {
		packs []Pack
		want  int
	}{
		"few small packs":            {packs(32, 100), 0},
		"many small packs":           {packs(33, 100), 33},
		"large packs do not count":   {slices.Concat(packs(32, 100), packs(5, smallPack)), 0},
		"a much larger pack is kept": {slices.Concat(packs(1, 1<<20), packs(33, 100)), 33},
	} {
		t.Run(name, func(t *testing.T) { is.New(t).Equal(len(Mergeable(c.packs)), c.want) })
	}
}

func TestTidyPacksRemovesLitterAndRebuildsAnIndex(t *testing.T) {
	is := is.New(t)
	r, id := newRepo(t)
	before, err := r.Packs()
	is.NoErr(err)
	litter := filepath.Join(r.git.PackDir(), "tmp_pack_1")
	is.NoErr(errors.Join(os.WriteFile(litter, nil, 0o600), os.Remove(r.packFile(before[0].Name, ".idx"))))
	after, err := r.TidyPacks(t.Context())
	is.NoErr(err)
	is.Equal(len(after), 1)
	is.Equal(ParsePack(after[0].String()), after[0])
	_, err = os.Stat(litter)
	is.True(os.IsNotExist(err))
	lacking, err := r.Incomplete(t.Context(), []gitexec.ID{id})
	is.NoErr(err)
	is.Equal(len(lacking), 0)
}

func TestRefsCanBeSetAfterAKilledGit(t *testing.T) {
	is := is.New(t)
	r, id := newRepo(t)
	for _, lock := range []string{"packed-refs.lock", "refs/b.lock"} {
		is.NoErr(os.WriteFile(filepath.Join(r.git.Dir, lock), nil, 0o600))
	}
	is.NoErr(r.SetRefs(t.Context(), []gitexec.Ref{{Name: "refs/a"}, {Name: "refs/b", ID: id}}))
	is.NoErr(os.Remove(filepath.Join(r.git.Dir, "HEAD")))
	refs, err := r.RepairAndListRefs(t.Context())
	is.NoErr(err)
	is.Equal(refs, []gitexec.Ref{{Name: "refs/b", ID: id}})
	is.True(r.HasRef("refs/b") && !r.HasRef("refs/a"))
}

func TestSweepRemovesOnlyAbandonedScratchRepositories(t *testing.T) {
	is := is.New(t)
	r, _ := newRepo(t)
	inUse, err := r.NewScratch()
	is.NoErr(err)
	defer inUse.Remove()
	is.NoErr(os.Mkdir(r.inStore("tmp", "abandoned"), 0o700))
	r.SweepScratch()
	left, err := filepath.Glob(r.inStore("tmp", "*"))
	is.NoErr(err)
	is.Equal(left, []string{inUse.Git.Dir})
}
