package excludes

import (
	"errors"
	"fmt"
	"io/fs"
	"path"
	"strings"
	"syscall"

	"cairn/internal/textfile"
)

const byteOrderMark = "\ufeff"

// maxGitFile is the size of the largest file of rules that git reads.
const maxGitFile = 100 << 20

// Read returns the rules of one ignore file. A missing file has none.
//
// If the source names a .gitignore or an info/exclude, the rules are exactly
// those that git finds in the file. Any other file is cairn's own, and may have
// whatever encoding and line ends an editor gave it.
func Read(path string, source Source) (Rules, error) {
	read := ownLines
	if source.belongsToGit() {
		read = gitLines
	}
	lines, err := read(path)
	if errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR) || errors.Is(err, syscall.ELOOP) {
		return nil, nil
	} else if err != nil {
		return nil, fmt.Errorf("cannot read the ignore rules: %w", err)
	}
	var rules Rules
	for i, line := range lines {
		if pattern := trimSpaces(line); pattern != "" && pattern[0] != '#' {
			rules = append(rules, Rule{Pattern: pattern, Source: source, Line: i + 1})
		}
	}
	return rules, nil
}

func (s Source) belongsToGit() bool {
	return path.Base(string(s)) == ".gitignore" || strings.HasSuffix("/"+string(s), "/info/exclude")
}

// trimSpaces drops the spaces at the end of a line, except one that a backslash escapes.
func trimSpaces(line string) string {
	trimmed := strings.TrimRight(line, " ")
	if backslashes := len(trimmed) - len(strings.TrimRight(trimmed, `\`)); backslashes%2 == 1 && trimmed != line {
		return trimmed + " "
	}
	return trimmed
}

// gitLines splits a file as git does. Only a line feed ends a line, only one
// carriage return before it is dropped, and a NUL hides the rest of its line.
func gitLines(path string) ([]string, error) {
	data, err := textfile.ReadBytes(path, maxGitFile)
	lines := strings.Split(strings.TrimPrefix(string(data), byteOrderMark), "\n")
	for i, line := range lines {
		lines[i], _, _ = strings.Cut(strings.TrimSuffix(line, "\r"), "\x00")
	}
	return lines, err
}

// ownLines splits a file as its author sees it. A line that looks blank is empty.
func ownLines(path string) ([]string, error) {
	text, err := textfile.ReadWithLineEnds(path)
	// PowerShell's ">>" adds UTF-16 to a file of any encoding. git would end
	// "*.log" at the NUL after its star, and then ignore everything.
	text = strings.ReplaceAll(text, "\x00", "")
	var lines []string
	for text != "" {
		var line string
		line, text = cutLine(text)
		// Joining two files leaves the second one's byte-order mark at the start of a line.
		line = strings.TrimPrefix(line, byteOrderMark)
		if strings.TrimSpace(line) == "" {
			line = ""
		}
		lines = append(lines, line)
	}
	return lines, err
}

// cutLine splits the text at its first line end: a line feed with any carriage
// returns before it, or a carriage return alone.
//
// macOS keeps a folder's icon in a file named "Icon" plus a carriage return. In
// the two usual rules for it, "Icon\r\r" and "Icon[\r]", that byte is part of the rule.
func cutLine(text string) (line, rest string) {
	for i := 0; i < len(text); i++ {
		if text[i] != '\r' && text[i] != '\n' {
			continue
		}
		line, rest = text[:i], text[i:]
		afterReturns := strings.TrimLeft(rest, "\r")
		if strings.HasSuffix(line, "[") && strings.HasPrefix(afterReturns, "]") {
			i = len(text) - len(afterReturns)
			continue
		}
		if path.Base(strings.TrimPrefix(line, "!")) == "Icon" && !strings.HasSuffix(line, "/") && strings.HasPrefix(rest, "\r\r") {
			line, rest = line+"\r", rest[1:]
		}
		if strings.HasPrefix(afterReturns, "\n") {
			return line, afterReturns[1:]
		}
		return line, rest[1:]
	}
	return text, ""
}
