package integration

import (
	"context"
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"strings"
	"sync"
	"testing"
	"time"
)

var (
	nestedCommands = flag.Int("nested.commands", 20, "how many saves and restores run beside git's write commands")
	nestedSeed     = flag.Uint64("nested.seed", 1, "the seed of the pauses and choices of the test that runs cairn beside git")
)

// gitLoop runs git's write commands in one repository, in bursts with pauses between them.
type gitLoop struct {
	// repo is the user in the repository's folder.
	repo  *world
	lines []string
	// commits are those that git reported. Each must still be there in the end.
	commits []string
	// failed counts all failures, and setAside those in which git said that it met a placeholder.
	ran, failed, setAside int
}

func (l *gitLoop) run(ctx context.Context, random *rand.Rand) {
	for ctx.Err() == nil {
		for range 1 + random.IntN(4) {
			// A restore or another git may take the file away, so a failure means nothing.
			_ = os.WriteFile(l.repo.path(fmt.Sprint("by-git-", random.IntN(3))), fmt.Append(nil, l.ran), 0o644)
			l.runGit(l.lines[random.IntN(len(l.lines))])
		}
		// cairn renames only while no git is at work, so without pauses it never would.
		time.Sleep(time.Duration(random.IntN(200)) * time.Millisecond)
	}
}

func (l *gitLoop) runGit(line string) {
	r := capture(l.repo.program("git", strings.Fields(line)...))
	l.ran++
	switch {
	case r.code == 0 && strings.HasPrefix(line, "commit"):
		heading, _, _ := strings.Cut(r.stdout, "]") // It reads "[main 0123abc] subject".
		l.commits = append(l.commits, heading[strings.LastIndexByte(heading, ' ')+1:])
	case r.code != 0:
		l.failed++
		if strings.Contains(r.stderr, "cairn") && strings.Contains(r.stderr, "aside") {
			l.setAside++
		}
	}
}

func TestGitsWriteCommandsBesideSavesAndRestoresDamageNothing(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	// The parent adds the clone and takes it out again, so that git meets it both tracked and untracked.
	w.sh(cloneAndSubmodule + `; git config --global core.abbrev 40`)
	common := []string{"commit --allow-empty -am more", "stash -u", "clean -fdx", "checkout -B side", "checkout -B main", "checkout -- ."}
	parent := &gitLoop{repo: w, lines: append([]string{"add -A", "rm -q --cached --ignore-unmatch -f lib", "submodule update --init"}, common...)}
	clone := &gitLoop{repo: w.in("lib"), lines: append([]string{"add -A", "submodule update --init"}, common...)}
	saved := []string{w.save()}

	ctx, stop := context.WithCancel(t.Context())
	var loops sync.WaitGroup
	defer loops.Wait()
	defer stop()
	for i, loop := range []*gitLoop{parent, clone} {
		loops.Go(func() { loop.run(ctx, rand.New(rand.NewPCG(*nestedSeed, uint64(i)))) })
	}
	random, exits, renamed := rand.New(rand.NewPCG(*nestedSeed, 2)), map[string]int{}, 0
	for i := range *nestedCommands {
		w.write([]string{"lib/f", "lib/f", "sub/by-cairn"}[random.IntN(3)], fmt.Sprintln("change", i))
		args := []string{"-v", "save", "--json"}
		if i%2 == 1 {
			args = []string{"-v", "restore", "--json", saved[random.IntN(len(saved))]}
		}
		r := w.try(args...)
		exits[fmt.Sprintf("%s exit %d", args[1], r.code)]++
		if strings.Contains(r.stderr, renamedLine) {
			renamed++
		}
		switch {
		case args[1] == "save" && r.code == 0:
			saved = append(saved, parse[saveJSON](w, r.stdout).ID)
		case args[1] == "restore" && r.code == 0:
		case args[1] == "restore" && r.code == 4: // Something was in its way, or files kept changing under it.
			t.Logf("exit %d: %s", r.code, parse[errorJSON](w, r.stdout).Error.Message)
		default:
			t.Fatalf("%q: %+v", args, r)
		}
		w.is.True(!w.exists("lib/.git_disabled") && !w.exists("sub/.git_disabled"))
	}
	stop()
	loops.Wait()

	t.Logf("seed %d: cairn renamed in %d of %d commands; %v", *nestedSeed, renamed, *nestedCommands, exits)
	for _, loop := range []*gitLoop{parent, clone} {
		t.Logf("git in %s: %d commands, of which %d failed, %d of them saying that the repository was renamed", loop.repo.dir, loop.ran, loop.failed, loop.setAside)
	}
	w.hasWholeRepositories()
	for _, loop := range []*gitLoop{parent, clone} {
		// A commit that went to the wrong repository would be missing here.
		w.lacks(loop.repo.feeding(strings.Join(append(loop.commits, "HEAD\n"), "\n")).sh(`git cat-file --batch-check`), "missing")
	}
	if *nestedCommands >= 200 && renamed == 0 {
		t.Error("cairn never renamed, so this run says nothing about the rename")
	}
}
