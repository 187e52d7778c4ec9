package integration

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"path"
	"slices"
	"strings"
	"testing"
)

var ruleTrials = flag.Int("rules.trials", 40, "how many random projects to compare with git")

type projectRuleJSON struct {
	Pattern string `json:"pattern"`
	Source  string `json:"source"`
	Line    int    `json:"line"`
}

// writtenRules returns what 'excludes list' has besides the built-in rules.
func (w *world) writtenRules() []projectRuleJSON {
	w.t.Helper()
	list := decode[struct{ Rules []projectRuleJSON }](w, "--workspace", ".", "excludes", "list")
	return slices.DeleteFunc(list.Rules, func(rule projectRuleJSON) bool { return rule.Source == "built-in" })
}

// savedHere saves the current folder as a workspace, and returns the checkpoint's files in order.
func (w *world) savedHere() []string {
	w.t.Helper()
	id := w.save("--workspace", ".")
	files := strings.Split(w.inShadow("git ls-tree -r -z --name-only "+id), "\x00")
	slices.Sort(files)
	return files[1:]
}

// savesWhatGitSees fails unless a save holds exactly the files that git tracks or does not ignore.
func (w *world) savesWhatGitSees() {
	w.t.Helper()
	want := strings.Split(w.sh(`git ls-files -z --cached --others --exclude-standard`), "\x00")
	slices.Sort(want)
	if got := w.savedHere(); !slices.Equal(got, want[1:]) {
		w.t.Fatalf("cairn saved %q\ngit has %q\nthe rules are %+v", got, want[1:], w.writtenRules())
	}
}

func TestOddLinesMeanWhatTheyMeanToGit(t *testing.T) {
	t.Parallel()
	const rules = "\ufeffbom\nIcon\r\r\ncrlf\r\none\rtwo\nspaces  \nescaped\\  \n\t\n   \nnul\x00hidden\n\ufefflate\nlast\r"
	for _, c := range []struct{ file, workspace, source string }{
		{".git/info/exclude", ".", ".git/info/exclude"},
		{".git/info/exclude", "sub", "../.git/info/exclude"},
		{".gitignore", ".", ".gitignore"},
		{".gitignore", "sub", "../.gitignore"},
	} {
		w := newWorld(t)
		w.sh(`git init -q`)
		w.write(c.file, rules)
		w = w.in(c.workspace)
		for _, name := range []string{
			"bom", "Icon\r", "src/Icon/a", "crlf", "crlf\r", "one", "two", "one\rtwo", "spaces", "spaces  ", "escaped", "escaped ",
			"\t", "   ", "nul", "hidden", "late", "\ufefflate", "last", "last\r",
		} {
			w.write(name, "x")
		}
		w.savesWhatGitSees()
		var listed []string
		for _, rule := range w.writtenRules() {
			w.is.Equal(rule.Source, c.source)
			listed = append(listed, fmt.Sprintf("%d:%s", rule.Line, rule.Pattern))
		}
		w.is.Equal(listed, []string{"1:bom", "2:Icon\r", "3:crlf", "4:one\rtwo", "5:spaces", `6:escaped\ `, "7:\t", "9:nul", "10:\ufefflate", "11:last"})
	}
}

func TestTheRuleForMacIconsWorksInCairnsOwnFile(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	for _, name := range []string{"a", "b", "Icon\r", "src/Icon/kept"} {
		w.write(name, "x")
	}
	w.write(".cairnignore", "a\r\nIcon\r\r\nb\r\n")
	w.is.Equal(w.savedHere(), []string{".cairnignore", "src/Icon/kept"})
}

func TestASubfolderSavesWhatGitSeesUnderRandomRules(t *testing.T) {
	t.Parallel()
	for seed := range *ruleTrials {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			t.Parallel()
			random := rand.New(rand.NewPCG(uint64(seed), 0))
			pick := func(choices ...string) string { return choices[random.IntN(len(choices))] }
			join := func(most int, choices ...string) string {
				text := pick(choices...)
				for range random.IntN(most) {
					text += "/" + pick(choices...)
				}
				return text
			}
			folders := []string{"a", "a", "b", "é", "[a]"}
			w := newWorld(t)
			w.sh(`git init -q`)
			sub := w.in(join(3, folders...))
			for range 30 {
				sub.write(path.Join(pick("", join(3, folders...), join(2, folders...)), pick("f", "g", "f.x")), "x")
			}
			sub.write("a/tracked", "x")
			sub.sh(`git add a/tracked`)
			files := []string{w.path(".git/info/exclude"), sub.path("a/.gitignore")}
			for dir := sub.dir; dir != w.base; dir = path.Dir(dir) {
				files = append(files, dir+"/.gitignore")
			}
			// Rules that ignore the workspace itself are drawn again, since cairn departs from git there.
			for ignored := true; ignored; {
				for _, file := range files {
					var rules strings.Builder
					for range random.IntN(6) {
						rules.WriteString(pick("", "", "!") + pick("", "/", "**/") +
							join(3, "a", "a", "b", "é", "*", "**", "**", "?", "[!a]", "[[:alpha:]]*", `\[a]`) +
							pick("", "/", "/f", "/*.x", "/**", "/[f-g]") + pick("\n", "\r\n", " \n"))
					}
					w.write(file, rules.String())
				}
				ignored = w.feeding("./"+sub.dir[len(w.dir)+1:]).sh(`git check-ignore --no-index --stdin || true`) != ""
			}
			sub.savesWhatGitSees()
		})
	}
}

func TestAnEditOfTheRulesAboveCountsAtOnceAndCostsLaterSavesNoProcess(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.sh(`git init -q; git config core.worktree ..; echo '**/sub/a' > .gitignore; mkdir sub; touch sub/a sub/b`)
	sub := w.in("sub")
	w.is.Equal(sub.savedHere(), []string{"b"})
	w.write(".gitignore", "**/sub/b\n")
	w.is.Equal(sub.savedHere(), []string{"a"})
	watched := sub.withGitWrapper(`: > "$HOME/ran"`)
	w.eventually("a save starts no git", func() bool {
		w.sh(`rm -f ~/ran`)
		watched.save()
		return !w.exists(w.home + "/ran")
	})
}

func TestAGitignoreAboveThatGitWouldNotReadHasNoRules(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.sh(`git init -q; mkdir -p p/q/sub; echo a > rules; ln -s rules .gitignore; mkfifo p/.gitignore
		echo a > p/q/.gitignore; chmod 0 p/q/.gitignore; touch p/q/sub/a`)
	w.is.Equal(w.unprivileged().in("p/q/sub").savedHere(), []string{"a"})
}

func TestAFolderThatTheProjectIgnoresHasAWholeHistoryOfItsOwn(t *testing.T) {
	t.Parallel()
	for _, rules := range []string{"*\n", "data/\n*.csv\n", "/data/**\n"} {
		w := newWorld(t)
		w.write(".gitignore", rules)
		w.sh(`git init -q; mkdir -p data/run; cd data/run; touch a.csv b c.log`)
		w.is.Equal(w.in("data/run").savedHere(), []string{"a.csv", "b"})
	}
}

func TestRulesAndTrackedFilesFollowCoreWorktree(t *testing.T) {
	t.Parallel()
	// Each project has its work tree at the folder "files".
	const fill = `printf '/secret\n/d/deep\nany\n' > "$(git rev-parse --git-dir)/info/exclude"; cd "$(git rev-parse --show-toplevel)"
		mkdir -p d; touch secret any a.png new.png d/deep d/secret d/any d/b.png; git --git-dir="$GIT" update-index --add a.png d/b.png`
	for name, c := range map[string]struct {
		repo, workTree, workspace string
		want                      []string
	}{
		"at the work tree":  {".", "../files", "files", []string{"a.png", "d/b.png", "d/secret"}},
		"below it":          {".", "../files", "files/d", []string{"b.png", "secret"}},
		"above it":          {".", "../files", ".", []string{"files/a.png", "files/d/b.png", "files/d/secret"}},
		"above its .git":    {"files/d", "../..", "files/d", []string{"b.png", "secret"}},
		"in a nested clone": {"lib", "../files", ".", []string{"lib/files/a.png", "lib/files/any", "lib/files/d/any", "lib/files/d/b.png", "lib/files/d/deep", "lib/files/d/secret", "lib/files/secret"}},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w := newWorld(t)
			w.in(c.repo).sh(`git init -q; GIT=$PWD/.git; mkdir -p .git/` + c.workTree + `; git config core.worktree ` + c.workTree + "\n" + fill)
			w.is.Equal(w.in(c.workspace).savedHere(), c.want)
		})
	}
}

func TestARepositoryIsFoundThroughSymlinks(t *testing.T) {
	t.Parallel()
	for name, script := range map[string]string{
		"gitdir is a link":        `ln -s "$dir" ../link; echo 'gitdir: ../link' > .git`,
		"gitdir goes up from one": `ln -s "$dir" ../link; echo "gitdir: $PWD/../link/../tree" > .git`,
		".git is a link":          `rm .git; ln -s "$dir" .git`,
		"commondir goes up":       `ln -s ../../objects "$dir/link"; echo link/.. > "$dir/commondir"`,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w := newWorld(t)
			w.sh(`git init -q main; cd main; touch a.png; git add a.png; git commit -qm one; echo /secret > .git/info/exclude
				git config core.worktree "$PWD"; git worktree add -q -b side ../tree
				dir=$PWD/.git/worktrees/tree; cd ../tree; touch secret b; ` + script)
			tree := w.in("tree")
			tree.savesWhatGitSees()
			w.contains(tree.ok("excludes", "check", "secret"), "(../main/.git/info/exclude:1)")
			w.contains(tree.ok("log", "--json"), `"branch":"side"`, tree.sh(`printf %s "$(git rev-parse HEAD)"`))
		})
	}
}
