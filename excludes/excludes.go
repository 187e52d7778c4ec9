// Package excludes composes the ignore rules that a workspace has besides its
// .gitignore files. git applies them; nothing here matches a path.
package excludes

import (
	"bytes"
	"errors"
	"io/fs"
	"path/filepath"
	"strings"

	"cairn/internal/builtin"
)

// File is the name of cairn's own ignore file, at the workspace's root.
const File = ".cairnignore"

// Source says where a rule was written. For a file, it is the path from the
// workspace, such as "../.gitignore".
type Source string

// The sources of rules, weakest first.
const (
	SourceBuiltin Source = "built-in"
	SourceProject Source = ".git/info/exclude"
	SourceFile    Source = File
)

// Rule is one pattern in gitignore syntax.
type Rule struct {
	Pattern string `json:"pattern"`
	Source  Source `json:"source"`
	// Group is set for a built-in rule, and Line for the others.
	Group string `json:"group,omitempty"`
	Line  int    `json:"line,omitempty"`
}

// Rules are ordered weakest first, since the last match wins.
type Rules []Rule

// Load returns the built-in rules, then those of the file projectExclude (which
// may be ""), then those of the workspace's [File]. Missing files have none.
func Load(workspace, projectExclude string) (Rules, error) {
	rules := make(Rules, 0, 160)
	for _, rule := range builtin.Rules() {
		rules = append(rules, Rule{Pattern: rule.Pattern, Source: SourceBuiltin, Group: rule.Group.Title()})
	}
	project, err := Read(projectExclude, SourceProject)
	if err != nil && !errors.Is(err, fs.ErrPermission) { // another user's repository is no reason to stop saving
		return nil, err
	}
	own, err := Read(filepath.Join(workspace, File), SourceFile)
	return append(append(rules, project...), own...), err
}

// Text returns the rules as an info/exclude file. Line n holds rule n-1.
func (r Rules) Text() []byte {
	var text bytes.Buffer
	// git drops a byte-order mark at the start of the file, and a carriage return
	// at the end of a line. A rule that has one of its own there needs a second.
	if len(r) > 0 && strings.HasPrefix(r[0].Pattern, byteOrderMark) {
		text.WriteString(byteOrderMark)
	}
	for _, rule := range r {
		text.WriteString(rule.Pattern)
		if strings.HasSuffix(rule.Pattern, "\r") {
			text.WriteByte('\r')
		}
		text.WriteByte('\n')
	}
	return text.Bytes()
}
