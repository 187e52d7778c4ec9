// Package process starts the programs other than git: cairn's own helpers, and the commands of its users.
package process

import (
	"os"
	"os/exec"
	"path/filepath"
	"time"
)

// Helper returns a command that runs this binary in the background. The new process outlives the caller and
// its process group, and holds none of its streams.
func Helper(args ...string) (*exec.Cmd, error) {
	self, err := os.Executable()
	if err != nil {
		return nil, err
	}
	cmd := exec.Command(self, args...) // not CommandContext, because the helper must outlive the caller
	cmd.Dir, cmd.SysProcAttr = filepath.Dir(self), detached()
	return cmd, nil
}

// Seconds converts a duration to the form that the ledger uses: seconds, to the millisecond.
func Seconds(d time.Duration) float64 { return float64(d.Milliseconds()) / 1000 }
