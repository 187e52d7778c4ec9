//go:build linux

package main

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"cairn/excludes"
)

const linuxSource = "/usr/src/linux-source-6.1.tar.xz"

// writeHome gives every other tool cairn's built-in patterns, so that all cover the same files.
func (b *bench) writeHome() {
	home := filepath.Join(b.dir, "home")
	for name, text := range map[string]string{
		".config/git/ignore":     string(must(excludes.Load(home, "")).Text()),
		".gitconfig":             "[user]\nname = bench\nemail = bench@example.com\n[gc]\nauto = 0\n[maintenance]\nauto = false\n",
		".config/jj/config.toml": "[user]\nname = 'bench'\nemail = 'bench@example.com'\n[snapshot]\nmax-new-file-size = '100MiB'\n",
	} {
		writeFile(filepath.Join(home, name), text)
	}
}

func writeFile(path, text string) {
	check(os.MkdirAll(filepath.Dir(path), 0o755))
	check(os.WriteFile(path, []byte(text), 0o644))
}

// prepareTree returns a folder with the tree as a packed git project, as a clone is, or "" if its source is missing.
func (b *bench) prepareTree(name string) string {
	dir := filepath.Join(b.dir, name, "source")
	if _, err := os.Stat(dir); err == nil {
		return dir
	}
	draft := dir + ".draft"
	check(os.RemoveAll(draft))
	check(os.MkdirAll(draft, 0o755))
	sh := b.at(draft)
	switch name {
	case "go":
		root := bytes.TrimSpace(must(exec.Command("go", "env", "GOROOT").Output()))
		sh.output("cp", "-R", "--no-preserve=mode", string(root)+"/src/.", ".")
	case "linux":
		if _, err := os.Stat(linuxSource); err != nil {
			say("\nThe Linux tree was skipped: install Debian's linux-source-6.1 for it.")
			return ""
		}
		sh.output("tar", "xf", linuxSource, "--strip-components=1")
		// Debian's packaging rules, at the end, ignore everything.
		rules, _, _ := strings.Cut(string(must(os.ReadFile(draft+"/.gitignore"))), "\n# Debian packaging")
		writeFile(draft+"/.gitignore", rules+"\n")
		// Its one rule matches nothing for git, and two files for Jujutsu.
		check(os.Remove(draft + "/usr/include/.gitignore"))
	default:
		check(fmt.Errorf("there is no tree %q; use go or linux", name))
	}
	sh.output("git", "init", "-q")
	sh.output("git", "-c", "core.looseCompression=0", "add", "-A")
	sh.output("git", "commit", "-qm", "source")
	sh.output("git", "repack", "-adq", "-F", "--window=0")
	check(os.Rename(draft, dir))
	return dir
}

// gitAside ends the name under which a copy's .git waits while the copy is a plain folder.
const gitAside = ".git-aside"

// copyOf returns a tool's own copy of a tree, as it was committed.
func (b *bench) copyOf(source, tool string) string {
	dir := filepath.Join(filepath.Dir(source), tool)
	if _, err := os.Stat(dir); err != nil {
		b.at(b.dir).output("cp", "-a", source, dir)
	}
	if _, err := os.Stat(dir + gitAside); err == nil {
		check(os.Rename(dir+gitAside, dir+"/.git"))
	}
	for _, nested := range must(filepath.Glob(dir + "/*/*/.git")) {
		check(os.RemoveAll(nested))
	}
	for _, extra := range []string{"node_modules", ".jj"} {
		check(os.RemoveAll(filepath.Join(dir, extra)))
	}
	b.at(dir).output("git", "update-index", "-q", "--refresh")
	b.at(dir).output("git", "reset", "-q", "--hard")
	return dir
}

// editor changes files that are spread over a tree, in the same way in each copy.
type editor struct{ files []string }

func (b *bench) newEditor(source string) editor {
	var e editor
	for _, path := range strings.Split(b.at(source).output("git", "ls-files", "*.go", "*.c"), "\n") {
		if info := must(os.Lstat(filepath.Join(source, path))); info.Mode().IsRegular() {
			e.files = append(e.files, path)
		}
	}
	return e
}

// pick returns n files, other ones in each round.
func (e editor) pick(n, round int) []string {
	picked := make([]string, n)
	for i := range picked {
		picked[i] = e.files[(i*(len(e.files)/n)+round*997)%len(e.files)]
	}
	return picked
}

var edits int

// edit appends a line that no file has had, and returns it.
func edit(dir string, files []string) string {
	edits++
	line := fmt.Sprintf("// edit %d.", edits)
	for _, path := range files {
		f := must(os.OpenFile(filepath.Join(dir, path), os.O_WRONLY|os.O_APPEND, 0))
		must(f.WriteString(line + "\n"))
		check(f.Close())
	}
	return line
}
