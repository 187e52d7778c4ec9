package task

import (
	"path/filepath"

	"cairn/internal/workspace"
)

const includeFile = "include.toml"

func globalIncludes(home workspace.Home) string { return filepath.Join(string(home), includeFile) }

func ownIncludes(w workspace.Workspace) string { return w.Path(includeFile) }
