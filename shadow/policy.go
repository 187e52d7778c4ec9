package shadow

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"

	"cairn/excludes"
)

// Rules returns the ignore rules besides the workspace's .gitignore files. It needs no lock.
func (r *Repo) Rules() (excludes.Rules, error) { return r.loadRules() }

// refreshExclude brings the repository's info/exclude up to date, and returns
// its text. Rules that cannot be read must not stop the restore that would mend
// them, so the last ones then stay in force.
func (r *Repo) refreshExclude() ([]byte, error) {
	file := filepath.Join(r.git.Dir, "info", "exclude")
	last, _ := os.ReadFile(file) // a new repository has none
	rules, err := r.Rules()
	if err != nil && len(last) > 0 {
		r.warnf("%v; the rules of the last save stay in force", err)
		return last, nil
	} else if err != nil {
		return nil, err
	}
	text := rules.Text()
	if !bytes.Equal(last, text) {
		if err := os.WriteFile(file, text, 0o600); err != nil {
			return nil, fmt.Errorf("cannot write the ignore rules: %w", err)
		}
	}
	return text, nil
}
