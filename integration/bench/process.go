//go:build linux

package main

import (
	"bytes"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"
)

// shell runs programs in one folder, with a private home.
type shell struct {
	dir   string
	env   []string
	stdin string
}

func (b *bench) at(dir string, env ...string) shell {
	return shell{dir: dir, env: append([]string{
		"PATH=" + os.Getenv("PATH"), "HOME=" + filepath.Join(b.dir, "home"), "GIT_CONFIG_NOSYSTEM=1",
	}, env...)}
}

func (s shell) feeding(text string) shell {
	s.stdin = text
	return s
}

func (s shell) command(argv ...string) *exec.Cmd {
	cmd := exec.Command(argv[0], argv[1:]...)
	if cmd.Dir, cmd.Env = s.dir, s.env; s.stdin != "" {
		cmd.Stdin = strings.NewReader(s.stdin)
	}
	return cmd
}

// into runs a program, which must end with 0 or one of the other codes.
func (s shell) into(stdout io.Writer, codes []int, argv ...string) {
	var stderr bytes.Buffer
	cmd := s.command(argv...)
	cmd.Stdout, cmd.Stderr = stdout, &stderr
	if err := cmd.Run(); err != nil && (cmd.ProcessState == nil || !slices.Contains(codes, cmd.ProcessState.ExitCode())) {
		check(fmt.Errorf("%q in %s: %w: %s", argv, s.dir, err, &stderr))
	}
}

// output returns what a program prints, without its last newline.
func (s shell) output(argv ...string) string {
	var stdout strings.Builder
	s.into(&stdout, nil, argv...)
	return strings.TrimSuffix(stdout.String(), "\n")
}

// peakMemory returns the most that all processes started by do held together, in bytes.
func peakMemory(interval time.Duration, do func()) int64 {
	stop, peak := make(chan struct{}), make(chan int64)
	go func() {
		var most int64
		for {
			select {
			case <-stop:
				peak <- most
				return
			case <-time.After(interval):
				most = max(most, residentBeneath("self"))
			}
		}
	}()
	do()
	close(stop)
	return <-peak
}

// residentBeneath sums the resident memory of a process's descendants, a watcher left aside.
func residentBeneath(pid string) (sum int64) {
	own, _ := os.ReadFile("/proc/" + pid + "/statm")
	lists, _ := filepath.Glob("/proc/" + pid + "/task/*/children")
	for _, list := range lists {
		children, _ := os.ReadFile(list) // a process may end at any moment
		for _, child := range strings.Fields(string(children)) {
			line, _ := os.ReadFile("/proc/" + child + "/cmdline")
			statm, _ := os.ReadFile("/proc/" + child + "/statm")
			// Between fork and exec, a child shows its parent's memory.
			if fields := strings.Fields(string(statm)); len(fields) > 1 && !bytes.Equal(statm, own) && !bytes.Contains(line, []byte("\x00watch\x00")) {
				pages, _ := strconv.ParseInt(fields[1], 10, 64)
				sum += pages*int64(os.Getpagesize()) + residentBeneath(child)
			}
		}
	}
	return sum
}
