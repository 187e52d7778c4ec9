// Package process starts the programs other than git: cairn's own helpers, and the commands of its users.
package process

import (
	"os"
	"os/exec"
	"path/filepath"
	"time"
)

// Helper returns a run of this binary that outlives the caller and its process
// group, and holds none of its streams.
func Helper(args ...string) (*exec.Cmd, error) {
	self, err := os.Executable()
	if err != nil {
		return nil, err
	}
	cmd := exec.Command(self, args...) // it must outlive every context
	cmd.Dir, cmd.SysProcAttr = filepath.Dir(self), detached()
	return cmd, nil
}

// Seconds returns how long a program ran as the ledger has it: in seconds, to the millisecond.
func Seconds(d time.Duration) float64 { return float64(d.Milliseconds()) / 1000 }
