package agent

import (
	"fmt"
	"path/filepath"
)

// FileIn returns the agent's settings file for the workspace at root.
func (n Name) FileIn(root string) string {
	return filepath.Join(root, filepath.FromSlash(n.ProjectFile()))
}

// GuardHooks remembers which of a workspace's settings files have cairn's hooks. Call the returned function
// after an operation, such as a restore, to get a warning for each file that has lost them.
func GuardHooks(root string) (check func() (warnings []string)) {
	var installed []Name
	for _, name := range Names() {
		if Installed(name, name.FileIn(root)) {
			installed = append(installed, name)
		}
	}
	return func() (warnings []string) {
		for _, name := range installed {
			if !Installed(name, name.FileIn(root)) {
				warnings = append(warnings, fmt.Sprintf("this took cairn's hooks out of %s, so %s is no longer checkpointed; 'cairn hook install %s' puts them back",
					name.ProjectFile(), name.Title(), name))
			}
		}
		return warnings
	}
}
