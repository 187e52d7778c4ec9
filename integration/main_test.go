package integration

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime/debug"
	"slices"
	"testing"
)

// binary is the cairn under test, alone in a folder that every user can read.
var binary string

func TestMain(m *testing.M) { os.Exit(buildAndRun(m)) }

func buildAndRun(m *testing.M) int {
	dir, err := os.MkdirTemp("", "cairn-bin-")
	if err == nil {
		defer func() { _ = os.RemoveAll(dir) }()
		err = os.Chmod(dir, 0o755)
	}
	if err == nil {
		binary = filepath.Join(dir, "cairn")
		err = build(binary)
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, "cannot build cairn:", err)
		return 1
	}
	return m.Run()
}

// build gives the binary the race detector if the tests have it.
func build(to string) error {
	cmd := exec.Command("go", "build", "-o", to, "..")
	cmd.Env = append(os.Environ(), "CGO_ENABLED=0")
	if info, ok := debug.ReadBuildInfo(); ok && slices.Contains(info.Settings, debug.BuildSetting{Key: "-race", Value: "true"}) {
		cmd = exec.Command("go", "build", "-race", "-o", to, "..")
	}
	cmd.Stderr = os.Stderr
	return cmd.Run()
}
