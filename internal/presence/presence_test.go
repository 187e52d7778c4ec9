package presence

import (
	"path/filepath"
	"testing"
)

func TestWhoCountsAsAtWork(t *testing.T) {
	t.Parallel()
	path := filepath.FromSlash
	lib, other := path("/project/work/lib"), path("/project/work/other")
	site := Site{Repositories: []string{lib, other}, Workspace: path("/project/work"), Enclosing: []string{path("/project")}}
	for name, c := range map[string]struct {
		process
		lib, other bool
	}{
		"a sleeping shell in the repository":       {process{name: "bash", folder: lib}, true, false},
		"a sleeping shell deep in the repository":  {process{name: "bash", folder: path(lib + "/a/b")}, true, false},
		"a sleeping shell in a similar folder":     {process{name: "bash", folder: lib + "rary"}, false, false},
		"a sleeping shell in the workspace":        {process{name: "bash", folder: site.Workspace}, false, false},
		"a running shell in the workspace":         {process{name: "bash", folder: site.Workspace, running: true}, true, true},
		"a running shell in the repository":        {process{name: "bash", folder: lib, running: true}, true, true},
		"a running shell above the workspace":      {process{name: "bash", folder: path("/project"), running: true}, false, false},
		"a sleeping git in the workspace":          {process{name: "git", folder: site.Workspace}, true, true},
		"a helper of git in the workspace":         {process{name: "git-remote-http", folder: site.Workspace}, true, true},
		"a sleeping program with a name like git":  {process{name: "gitstatusd", folder: site.Workspace}, false, false},
		"git at the top of the enclosing project":  {process{name: "git", folder: path("/project")}, true, true},
		"git in another project":                   {process{name: "git", folder: path("/elsewhere"), running: true}, false, false},
		"another user's daemon":                    {process{name: "dockerd", running: true}, false, false},
		"another user's git, in an unknown folder": {process{name: "git"}, true, true},
	} {
		lookout := NewLookout(site)
		lookout.note(c.process)
		if (lookout.Busy(lib) != "") != c.lib || (lookout.Busy(other) != "") != c.other {
			t.Errorf("%s: got %q for its repository and %q for the other", name, lookout.Busy(lib), lookout.Busy(other))
		}
	}
}
