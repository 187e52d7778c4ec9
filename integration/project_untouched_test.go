package integration

import (
	"fmt"
	"io/fs"
	"path/filepath"
	"strings"
	"testing"
)

// leavesUntouched fails if anything in the folder is made, deleted, changed or
// given a new time while do runs.
func (w *world) leavesUntouched(folder string, do func()) {
	w.t.Helper()
	dir := w.in(folder)
	// With old times, even a touch within the same tick of the clock shows.
	dir.sh(`find . -exec touch -h -t 202001010000 {} +`)
	withTimes := func() tree {
		found := dir.tree()
		w.is.NoErr(filepath.WalkDir(dir.dir, func(path string, e fs.DirEntry, err error) error {
			if err != nil {
				return err
			}
			info, err := e.Info()
			if err == nil {
				found[strings.TrimPrefix(path, dir.dir+"/")] += fmt.Sprint(" ", info.ModTime())
			}
			return err
		}))
		return found
	}
	before := withTimes()
	do()
	if lines := withTimes().differences(before); len(lines) > 0 {
		w.t.Fatalf("%s was written to:\n%s", folder, strings.Join(lines, "\n"))
	}
}

func TestNoKindOfIndexMakesCairnWriteToARepository(t *testing.T) {
	t.Parallel()
	const sparse = `git sparse-checkout init --cone --sparse-index; git sparse-checkout set in .ai; `
	const stage = `echo staged > in/deep/a; git add in/deep/a; `
	// The files come back behind git's back, so the index still has only their folder.
	const bringBack = `mkdir -p out/deep; echo x > out/deep/tracked.png; echo x > out/deep/new.png; `
	for name, c := range map[string]struct{ format, script string }{
		"sparse":                 {"sha1", sparse + stage + bringBack},
		"sparse with SHA-256":    {"sha256", sparse + stage + bringBack},
		"sparse but set to full": {"sha1", sparse + stage + `git config --worktree index.sparse false; ` + bringBack},
		"full but set to sparse": {"sha1", `git sparse-checkout init --cone --no-sparse-index; git sparse-checkout set in .ai; ` +
			stage + `git config --worktree index.sparse true; ` + bringBack},
		"split": {"sha1", `git update-index --split-index; ` + stage + bringBack},
	} {
		for place, at := range map[string]struct{ repo, workspace, tracked string }{
			"at the top":   {".", ".", "in/tracked.png out/deep/tracked.png"},
			"nested":       {"lib", ".", "lib/in/tracked.png lib/out/deep/tracked.png"},
			"further down": {".", "out/deep", "tracked.png"},
		} {
			t.Run(name+" "+place, func(t *testing.T) {
				t.Parallel()
				w := newWorld(t)
				repo := w.in(at.repo)
				repo.sh(`git init -q --object-format=` + c.format + `; mkdir -p in/deep out/deep away
					for f in in/deep/a in/tracked.png out/deep/tracked.png away/b; do echo $f > $f; done
					git add -A; git commit -qm all; echo x > in/new.png; ` + c.script)
				ws := w.in(at.workspace)
				repo.leavesUntouched(".git", func() {
					w.lacks(ws.exits(0, "--workspace", ".", "save").stderr, "git cannot")
					saved := ws.ok("show", "0", "--name-status")
					for path := range strings.FieldsSeq(at.tracked) {
						w.contains(saved, "A\t"+path+"\n")
						w.contains(ws.ok("excludes", "check", path), "git tracks it")
					}
					w.lacks(saved, "new.png")
					ws.sh(`rm ` + at.tracked + `; cairn status; cairn diff; cairn restore 0; cat ` + at.tracked)
				})
				w.is.Equal(w.sh(`ls -A "$TMPDIR"`), "")
			})
		}
	}
}

func TestLookingUpCommitsAndBorrowingBlobsWriteNothingToTheProject(t *testing.T) {
	t.Parallel()
	for name, script := range map[string]string{
		"sparse": `git sparse-checkout init --cone --sparse-index; git sparse-checkout set .ai d0 d1 d2 d3 d4 d5`,
		"split":  `git update-index --split-index`,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w := newWorld(t)
			manyFiles(w)
			commit := w.sh(`git init -q; git add -A; git commit -qm all; git gc -q; ` + script + `
				cairn decision add -q rule >&2; mkdir -p .ai/repo/rules; echo r > .ai/repo/rules/r.md; git add .ai/repo/rules; git commit -qm rule
				echo staged > d0/f0.txt; git add d0; git rev-parse HEAD`)
			w.leavesUntouched(".git", func() {
				w.contains(w.exits(0, "save", "-v").stderr, "git pack-objects")
				w.ok("episode", "close")
			})
			w.contains(w.read(w.candidateFiles()[0]), "commit:"+strings.TrimSpace(commit))
		})
	}
}

func TestNothingIsFetchedIntoAPartialClone(t *testing.T) {
	t.Parallel()
	for filter, knowsCommits := range map[string]bool{"tree:0": false, "blob:none": true} {
		t.Run(filter, func(t *testing.T) {
			t.Parallel()
			w := newWorld(t)
			origin := w.in(w.base + "/origin")
			manyFiles(origin)
			origin.sh(`git init -q; git config uploadpack.allowFilter true; git config uploadpack.allowAnySHA1InWant true; git add -A; git commit -qm all`)
			w.sh(`git clone -q --filter=` + filter + ` file://` + origin.dir + ` .; cairn decision add -q rule`)
			commits := origin.sh(`mkdir -p .ai/repo/rules; for n in 1 2 3; do echo $n > .ai/repo/rules/r.md; git add -A; git commit -qm $n; done; git rev-parse HEAD~1`)
			// Without the filter in its settings, even a fetch that fails writes it there.
			w.sh(`git pull -q --ff-only; git config protocol.file.allow always; git config --unset remote.origin.partialclonefilter`)
			old := w.withGitWrapper(`unset GIT_NO_LAZY_FETCH; export GIT_TRACE="$HOME/trace"`)
			w.leavesUntouched(".git", func() {
				w.write("x.log", "A rule matches this, so git is asked what it tracks.")
				w.contains(old.exits(0, "save", "-v").stderr, "git pack-objects")
				warned := strings.Contains(old.exits(0, "episode", "close").stderr, "its records name none")
				w.is.Equal(warned, !knowsCommits)
			})
			trace := w.read(w.home + "/trace")
			w.contains(trace, "git rev-list")
			w.lacks(trace, " fetch ", "upload-pack")
			w.is.Equal(strings.Contains(w.read(w.candidateFiles()[0]), strings.TrimSpace(commits)), knowsCommits)
		})
	}
}

func TestRecordsNameTheCommitsOfAShallowCloneFromASubfolder(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.in(w.base + "/origin").sh(`git init -q; for n in 1 2 3; do echo $n > a; git add a; git commit -qm $n; done`)
	w.sh(`git init -q`)
	sub := w.in("sub")
	// The episode begins before the first commit, so its commits reach back to where the history is cut off.
	sub.ok("--workspace", ".", "decision", "add", "rule")
	w.sh(`git pull -q --depth 1 file://` + w.base + `/origin`)
	commit := sub.sh(`mkdir -p .ai/repo/rules; echo r > .ai/repo/rules/r.md
		git add .ai/repo/rules; git commit -qm rule; cairn episode close >&2; git rev-parse HEAD`)
	w.contains(sub.read(sub.candidateFiles()[0]), "commit:"+strings.TrimSpace(commit), "file:.ai/repo/rules/r.md")
}
