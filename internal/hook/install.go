package hook

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"

	"cairn/internal/fault"
	"cairn/internal/hook/agent"
	"cairn/ledger"
)

// Installation is the state of our entries in one settings file.
type Installation struct {
	Agent     agent.Name `json:"agent"`
	File      string     `json:"file"`
	Installed bool       `json:"installed"`
	// Changed is false if the file was already as asked.
	Changed bool `json:"changed"`
}

// Set adds or removes our entries in the agent's settings for the workspace at root, or with root "" in the user's.
func Set(name agent.Name, root string, install bool) (Installation, error) {
	out := Installation{Agent: name, File: projectFile(name, root), Installed: install}
	var err error
	if root == "" {
		if out.File, err = name.UserFile(); err != nil {
			return out, err
		}
	}
	if !install {
		out.Changed, err = agent.Uninstall(name, out.File)
	} else if self, selfErr := program(); selfErr == nil {
		out.Changed, err = agent.Install(name, out.File, self)
	} else {
		err = selfErr
	}
	if errors.Is(err, agent.ErrUnparsable) {
		err = &fault.Error{Code: fault.Refused, Err: err}
	}
	return out, err
}

func projectFile(name agent.Name, root string) string {
	return filepath.Join(root, filepath.FromSlash(name.ProjectFile()))
}

// program returns this binary's path. Its name on PATH is preferred, since that outlasts an upgrade.
func program() (string, error) {
	self, err := os.Executable()
	if err != nil {
		return "", err
	}
	if onPath, err := exec.LookPath("cairn"); err == nil && filepath.IsAbs(onPath) {
		a, errA := os.Stat(self)
		b, errB := os.Stat(onPath)
		if errA == nil && errB == nil && os.SameFile(a, b) {
			return onPath, nil
		}
	}
	return self, nil
}

// Guard notes which settings files of a workspace have our entries, and returns
// a function that warns of each that has lost them since.
func Guard(root string) func() []string {
	var installed []agent.Name
	for _, name := range agent.Names() {
		if agent.Installed(name, projectFile(name, root)) {
			installed = append(installed, name)
		}
	}
	return func() (warnings []string) {
		for _, name := range installed {
			if !agent.Installed(name, projectFile(name, root)) {
				warnings = append(warnings, fmt.Sprintf("this took cairn's hooks out of %s, so %s is no longer checkpointed; 'cairn hook install %s' puts them back",
					name.ProjectFile(), name.Title(), name))
			}
		}
		return warnings
	}
}

// ResumeCommand returns the command that makes an agent read a conversation's transcript again, or "".
func ResumeCommand(c ledger.Conversation) string {
	if name := agent.Name(c.Agent); name.Valid() {
		return name.ResumeCommand(c.Key)
	}
	return ""
}
