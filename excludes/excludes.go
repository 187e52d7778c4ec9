// Package excludes composes the ignore rules that a workspace has besides its
// .gitignore files. git applies them; nothing here matches a path.
package excludes

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"unicode/utf16"
)

// File is the name of cairn's own ignore file, at the workspace's root.
const File = ".cairnignore"

const maxFileSize = 1 << 20

// Source says where a rule was written.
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
	for _, g := range Builtin() {
		for _, pattern := range g.Patterns {
			rules = append(rules, Rule{Pattern: pattern, Source: SourceBuiltin, Group: g.Name})
		}
	}
	project, err := read(projectExclude, SourceProject)
	if err != nil && !errors.Is(err, fs.ErrPermission) { // another user's repository is no reason to stop saving
		return nil, err
	}
	own, err := read(filepath.Join(workspace, File), SourceFile)
	return append(append(rules, project...), own...), err
}

// Text returns the rules as an info/exclude file. Line n holds rule n-1.
func (r Rules) Text() []byte {
	var text bytes.Buffer
	for _, rule := range r {
		text.WriteString(rule.Pattern)
		text.WriteByte('\n')
	}
	return text.Bytes()
}

func read(path string, source Source) (Rules, error) {
	info, err := os.Stat(path)
	switch {
	case errors.Is(err, fs.ErrNotExist), errors.Is(err, syscall.ENOTDIR), errors.Is(err, syscall.ELOOP):
		return nil, nil
	case err != nil:
		return nil, err
	case !info.Mode().IsRegular():
		return nil, nil // reading a pipe would wait for ever
	case info.Size() > maxFileSize:
		return nil, fmt.Errorf("%s is larger than the limit of 1 MiB for ignore rules; shorten it", path)
	}
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, fmt.Errorf("cannot read the ignore rules: %w", err)
	}
	var rules Rules
	text := strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(decode(data))
	for i, line := range strings.Split(text, "\n") {
		if strings.TrimSpace(line) != "" && line[0] != '#' {
			rules = append(rules, Rule{Pattern: line, Source: source, Line: i + 1})
		}
	}
	return rules, nil
}

// decode drops a byte-order mark, and reads the UTF-16 that PowerShell writes.
func decode(data []byte) string {
	var order binary.ByteOrder
	switch {
	case bytes.HasPrefix(data, []byte{0xff, 0xfe}):
		order = binary.LittleEndian
	case bytes.HasPrefix(data, []byte{0xfe, 0xff}):
		order = binary.BigEndian
	default:
		return strings.TrimPrefix(string(data), "\ufeff")
	}
	var units []uint16
	for data = data[2:]; len(data) > 1; data = data[2:] {
		units = append(units, order.Uint16(data))
	}
	return string(utf16.Decode(units))
}
