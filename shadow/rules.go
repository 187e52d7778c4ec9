package shadow

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"strings"

	"cairn/excludes"
)

// Rules returns the ignore rules besides the workspace's .gitignore files. It needs no lock.
func (r *Repo) Rules() (excludes.Rules, error) {
	if r.project == nil {
		return excludes.Load(r.cfg.Workspace, "")
	}
	rules, err := excludes.Load(r.cfg.Workspace, filepath.Join(r.project.Common, "info", "exclude"))
	below, relErr := filepath.Rel(r.project.Top, r.cfg.Workspace)
	if err != nil || relErr != nil || below == "." {
		return rules, errors.Join(err, relErr)
	}
	var rebased excludes.Rules
	for _, rule := range rules {
		if rule.Source == excludes.SourceProject {
			rule.Pattern = rebase(rule.Pattern, strings.Split(filepath.ToSlash(below), "/"))
		}
		if rule.Pattern != "" {
			rebased = append(rebased, rule)
		}
	}
	return rebased, nil
}

// rebase rewrites a pattern of a project's top for a folder beneath it. It returns "" for one that reaches nothing in there.
func rebase(pattern string, folder []string) string {
	body, negated := strings.CutPrefix(pattern, "!")
	if !strings.Contains(strings.TrimRight(body, "/ "), "/") {
		return pattern // it matches at any depth
	}
	body = strings.TrimPrefix(body, "/")
	for _, name := range folder {
		first, rest, _ := strings.Cut(body, "/")
		if first == "**" {
			break
		}
		if matches, _ := path.Match(first, name); !matches || rest == "" {
			return ""
		}
		body = rest
	}
	if negated {
		return "!/" + body
	}
	return "/" + body
}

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
