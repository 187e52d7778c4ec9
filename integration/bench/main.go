//go:build linux

// Bench times cairn beside other ways to take checkpoints, and prints the tables
// of docs/performance.md. Run it from the module's root, with "make bench".
package main

import (
	"errors"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
)

// bench is one run's settings and working folder.
type bench struct {
	dir    string
	cairn  string
	rounds int
	only   *regexp.Regexp
	jj     bool
}

func main() {
	trees := flag.String("trees", "go,linux", "the trees to use")
	only := flag.String("only", "", "run only the scenarios that match this pattern")
	rounds := flag.Int("rounds", 15, "rounds of each quick scenario")
	keep := flag.String("dir", "", "work in this folder and keep its trees for the next run")
	flag.Parse()
	b := &bench{dir: *keep, rounds: *rounds}
	if err := b.run(strings.Split(*trees, ","), *only); err != nil {
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(1)
	}
}

// failure carries an error up from a step, so that scenarios read as plain lists of steps.
type failure struct{ error }

func check(err error) {
	if err != nil {
		panic(failure{err})
	}
}

func must[T any](value T, err error) T {
	check(err)
	return value
}

func (b *bench) run(trees []string, only string) (err error) {
	defer func() {
		if stop := recover(); stop != nil {
			f, ok := stop.(failure)
			if !ok {
				panic(stop)
			}
			err = f.error
		}
	}()
	b.only = must(regexp.Compile(only))
	if b.dir == "" {
		b.dir = must(os.MkdirTemp("", "cairn-bench-"))
		defer func() { err = errors.Join(err, os.RemoveAll(b.dir)) }()
	}
	b.dir = must(filepath.Abs(b.dir))
	b.cairn = b.build("cairn", ".")
	_, missing := exec.LookPath("jj")
	b.jj = missing == nil
	b.writeHome()
	say("%d cores, %s, %s", runtime.NumCPU(), runtime.Version(), b.at(b.dir).output("git", "--version"))
	for _, name := range trees {
		if source := b.prepareTree(name); source != "" {
			b.treeScenarios(name, source)
		}
	}
	b.otherScenarios()
	return nil
}

func (b *bench) build(name, source string) string {
	program := filepath.Join(b.dir, "bin", name)
	cmd := exec.Command("go", "build", "-trimpath", "-o", program, source)
	cmd.Env, cmd.Stderr = append(os.Environ(), "CGO_ENABLED=0"), os.Stderr
	check(cmd.Run())
	return program
}

func say(format string, args ...any) { must(fmt.Fprintf(os.Stdout, format+"\n", args...)) }
