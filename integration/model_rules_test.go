package integration

import (
	"path"
	"slices"
	"strings"
)

// This file says which paths the ignore rules leave out, and which ones "cairn include" brings back in.

// builtInPattern is the one built-in rule that the model's names can meet. It is in the group "databases".
const builtInPattern = "*.log"

// modelRule is the kind of rule that leaves a path out.
type modelRule int

const (
	noRule modelRule = iota
	builtInRule
	writtenRule
)

// rulesFor returns the written rules that reach a path, weakest first, as pairs of folder and text.
func (t modelTree) rulesFor(p string) [][2]string {
	rules := [][2]string{{".", t[".cairnignore"].data}}
	for _, folder := range foldersAbove(p) {
		rules = append(rules, [2]string{folder, t[path.Join(folder, ".gitignore")].data})
	}
	return rules
}

// ignoredBy knows the patterns NAME, NAME/, /NAME and *.EXT, each with or without "!".
// What an ignored folder holds is ignored by that folder's rule.
func (t modelTree) ignoredBy(p string, folder bool, includes modelIncludes) (rule modelRule) {
	if p == "." {
		return noRule
	}
	if rule = t.ignoredBy(path.Dir(p), true, includes); rule != noRule {
		return rule
	}
	if fits(builtInPattern, path.Base(p)) && !includes.databases {
		rule = builtInRule
	}
	for _, rules := range t.rulesFor(p) {
		for line := range strings.FieldsSeq(rules[1]) {
			line, negated := strings.CutPrefix(line, "!")
			line, anchored := strings.CutPrefix(line, "/")
			line, foldersOnly := strings.CutSuffix(line, "/")
			if fits(line, path.Base(p)) && (folder || !foldersOnly) && (!anchored || path.Dir(p) == rules[0]) {
				if rule = writtenRule; negated {
					rule = noRule
				}
			}
		}
	}
	return rule
}

func fits(pattern, name string) bool {
	match, _ := path.Match(pattern, name)
	return match
}

// modelIncludes is what "cairn include" has been told.
type modelIncludes struct {
	patterns []string
	// databases lifts the built-in rule, and no other.
	databases bool
}

// match reports whether a pattern names just this path. One with a slash before
// its end is a path from the root, and any other is a name in any folder.
func (in modelIncludes) match(p string, n modelNode) bool {
	return slices.ContainsFunc(in.patterns, func(pattern string) bool {
		pattern, foldersOnly := strings.CutSuffix(pattern, "/")
		switch {
		case n.kind == modelGit || foldersOnly && n.kind != modelFolder:
			return false
		case strings.Contains(pattern, "/"):
			return fits(strings.TrimPrefix(pattern, "/"), p)
		}
		return fits(pattern, path.Base(p))
	})
}

// keep reports whether a path is saved whatever any rule says. That is so if a
// pattern names it, a folder above it, or something beneath it.
func (in modelIncludes) keep(p string, disk modelTree) bool {
	for q, n := range disk {
		if inLine(p, q) && in.match(q, n) {
			return true
		}
	}
	return false
}

// inLine reports whether two paths are the same, or one lies beneath the other.
func inLine(p, q string) bool { return atOrUnder(p, q) || atOrUnder(q, p) }
