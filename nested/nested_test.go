package nested

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/matryer/is"
)

// What stands under one of the two names. Any other text is a file's.
const (
	nothing    = "(nothing)"
	repository = "(repository)"
	gitfile    = "gitdir: ../elsewhere\n"
)

func put(is *is.I, path, what string) {
	switch what {
	case nothing:
	case repository:
		is.NoErr(os.MkdirAll(path, 0o755))
		is.NoErr(os.WriteFile(filepath.Join(path, "HEAD"), []byte("ref: refs/heads/main\n"), 0o644))
	default:
		is.NoErr(os.WriteFile(path, []byte(what), 0o644))
	}
}

func folderWith(t *testing.T, git, disabled string) string {
	folder := t.TempDir()
	put(is.New(t), filepath.Join(folder, ".git"), git)
	put(is.New(t), filepath.Join(folder, Disabled), disabled)
	return folder
}

// standing returns what stands as .git and as .git_disabled.
func standing(folder string) [2]string {
	found := [2]string{nothing, nothing}
	for i, name := range []string{".git", Disabled} {
		if _, err := os.Stat(filepath.Join(folder, name, "HEAD")); err == nil {
			found[i] = repository
		} else if text, err := os.ReadFile(filepath.Join(folder, name)); err == nil {
			found[i] = string(text)
		}
	}
	return found
}

func journalOf(t *testing.T, folders ...string) string {
	journal := filepath.Join(t.TempDir(), "journal")
	put(is.New(t), journal, strings.Join(folders, "\x00"))
	return journal
}

func present(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

func idleGuardian() (*exec.Cmd, error) { return exec.Command("git", "stripspace"), nil }

func TestEveryPrefixOfARenameRecovers(t *testing.T) {
	t.Parallel()
	is := is.New(t)
	zeroed := strings.Repeat("\x00", len(placeholder))
	for _, own := range []string{repository, gitfile} {
		for _, state := range [][2]string{
			{own, nothing}, {own, ""}, {own, zeroed}, {own, placeholder}, {nothing, own}, {"", own}, {zeroed, own}, {placeholder, own},
		} {
			folder := folderWith(t, state[0], state[1])
			journal := journalOf(t, filepath.Join(folder, "gone"), folder)
			is.NoErr(Recover(journal))
			is.NoErr(Recover(journal))
			is.Equal(standing(folder), [2]string{own, nothing})
			is.True(!present(journal))
		}
	}
}

func TestTwoRealRepositoriesBothStay(t *testing.T) {
	t.Parallel()
	is := is.New(t)
	folder := folderWith(t, gitfile, repository)
	is.NoErr(PutBack(folder))
	is.Equal(standing(folder), [2]string{gitfile, repository})
}

func TestHideSetsAsideOnlyWhatIsSafeToMove(t *testing.T) {
	t.Parallel()
	is := is.New(t)
	free, busy, taken := folderWith(t, repository, nothing), folderWith(t, repository, nothing), folderWith(t, repository, "mine")
	put(is, filepath.Join(busy, ".git", "index.lock"), "")
	h := Hider{Journal: filepath.Join(t.TempDir(), "journal"), Guardian: idleGuardian}
	putBack, err := h.Hide([]string{free, busy, taken})
	is.NoErr(err)
	is.True(Aside(free) && present(h.Journal))
	is.Equal(standing(free), [2]string{placeholder, repository})
	is.Equal(standing(busy), [2]string{repository, nothing})
	is.NoErr(putBack())
	is.Equal(standing(free), [2]string{repository, nothing})
	is.Equal(standing(taken), [2]string{repository, "mine"})
	is.True(!present(h.Journal))
}

func TestWithoutAGuardianNothingIsRenamed(t *testing.T) {
	t.Parallel()
	is := is.New(t)
	folder := folderWith(t, repository, nothing)
	h := Hider{Journal: filepath.Join(t.TempDir(), "journal"), Guardian: func() (*exec.Cmd, error) { return nil, errors.New("none") }}
	putBack, err := h.Hide([]string{folder})
	is.NoErr(err)
	is.True(!Aside(folder) && !present(h.Journal))
	is.NoErr(putBack())
}

func TestTheJournalOutlastsAFolderThatCannotBeReached(t *testing.T) {
	t.Parallel()
	is := is.New(t)
	// A loop of links stops even root.
	aside, link := folderWith(t, placeholder, repository), filepath.Join(t.TempDir(), "link")
	if err := os.Symlink(link, link); err != nil {
		t.Skip("no symbolic links here:", err)
	}
	h := Hider{Journal: journalOf(t, link), Guardian: idleGuardian}
	is.True(Recover(h.Journal) != nil)
	putBack, err := h.Hide([]string{folderWith(t, repository, nothing)})
	is.NoErr(err)
	is.NoErr(putBack())
	is.NoErr(errors.Join(os.Remove(link), os.Symlink(aside, link)))
	is.NoErr(Recover(h.Journal))
	is.Equal(standing(aside), [2]string{repository, nothing})
}
