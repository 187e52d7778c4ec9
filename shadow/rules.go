package shadow

import (
	"errors"
	"path"
	"path/filepath"
	"strings"

	"cairn/excludes"
)

// loadRules reads the ignore rules besides the workspace's .gitignore files. The built-in ones come first.
func (r *Repo) loadRules() (excludes.Rules, error) {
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
