package integration

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime/debug"
	"slices"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/testscript"
)

// binary is the cairn under test, alone in a folder that every user can read.
var binary string

// TestMain runs the tests. When a transcript calls this program by the name of one of its tools, it is that tool instead.
func TestMain(m *testing.M) { testscript.Main(suite{m}, transcriptTools()) }

// suite is the tests together with the build of cairn that they need.
type suite struct{ tests *testing.M }

func (s suite) Run() int {
	defer preventCachingIfEditedSince(time.Now())
	dir, err := os.MkdirTemp("", "cairn-bin-")
	if err == nil {
		defer func() { _ = os.RemoveAll(dir) }()
		err = os.Chmod(dir, 0o755)
	}
	if err == nil {
		binary = filepath.Join(dir, "cairn")
		err = build(moduleRoot, binary)
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, "cannot build cairn:", err)
		return 1
	}
	return s.tests.Run()
}

// build compiles the cairn whose source is in dir. The binary gets the race detector if the tests have it.
func build(dir, to string) error {
	cmd := exec.Command("go", "build", "-o", to, ".")
	cmd.Env = append(os.Environ(), "CGO_ENABLED=0")
	if info, ok := debug.ReadBuildInfo(); ok && slices.Contains(info.Settings, debug.BuildSetting{Key: "-race", Value: "true"}) {
		cmd = exec.Command("go", "build", "-race", "-o", to, ".")
	}
	cmd.Dir, cmd.Stderr = dir, os.Stderr
	return cmd.Run()
}
