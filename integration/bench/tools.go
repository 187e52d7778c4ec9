//go:build linux

package main

import (
	"encoding/json"
	"io"
	"os"
	"path/filepath"
	"strings"
	"sync"
)

// tool is one way to take checkpoints, with its own copy of the tree.
type tool interface {
	place() site
	// start takes a first checkpoint into an empty store.
	start()
	save()
	// head returns the id of the last save, and cat and list read it.
	head() string
	cat(id, path string) string
	list(id string) []string
	// status and diff return what they print.
	status() string
	diff() string
	// restore brings back a checkpoint that differs at these paths.
	restore(id string, paths []string)
}

// site is where a tool works.
type site struct {
	shell
	name, store string
}

func (s site) place() site { return s }

func (s site) wipe() { check(os.RemoveAll(s.store)) }

// shadowGit is what the tools with a git repository outside the project share.
type shadowGit struct{ site }

func (b *bench) newShadowGit(name, dir string) shadowGit {
	store := dir + ".store"
	return shadowGit{site{b.at(dir, "GIT_DIR="+store, "GIT_WORK_TREE="+dir), name, store}}
}

func (g shadowGit) cat(id, path string) string {
	return g.output("git", "cat-file", "blob", id+":"+path)
}

func (g shadowGit) list(id string) []string {
	return strings.Split(g.output("git", "ls-tree", "-r", "-z", "--name-only", id), "\x00")
}

// reference is the plain recipe, as Roo Code runs it.
type reference struct{ shadowGit }

func (r reference) start() {
	r.output("git", "init", "-q")
	r.save()
}

func (r reference) save() {
	r.output("git", "add", ".", "--ignore-errors")
	r.into(io.Discard, []int{1}, "git", "commit", "-qm", "checkpoint") // 1 is "nothing to commit"
}

func (r reference) head() string   { return r.output("git", "rev-parse", "HEAD") }
func (r reference) status() string { return r.output("git", "status", "--porcelain") }

func (r reference) diff() string {
	r.output("git", "add", ".", "--ignore-errors")
	return r.output("git", "diff", "HEAD")
}

func (r reference) restore(id string, _ []string) {
	r.output("git", "clean", "-f", "-d", "-f")
	r.output("git", "reset", "--hard", id)
}

// opencode is the sequence that opencode runs: it borrows the project's objects and index, and keeps only trees.
type opencode struct {
	shadowGit
	tree string
}

func (o *opencode) start() {
	o.output("git", "init", "-q")
	writeFile(o.store+"/objects/info/alternates", o.dir+"/.git/objects\n")
	o.output("cp", "-p", o.dir+"/.git/index", o.store+"/index")
	o.save()
}

func (o *opencode) stage() string {
	var changed, added string
	var both sync.WaitGroup
	both.Go(func() { changed = o.output("git", "diff-files", "--name-only", "-z") })
	added = o.output("git", "ls-files", "-o", "--exclude-standard", "-z")
	both.Wait()
	paths := changed + added
	if paths != "" {
		o.feeding(paths).into(io.Discard, []int{1}, "git", "check-ignore", "--no-index", "--stdin", "-z")
		o.feeding(paths).output("git", "--literal-pathspecs", "add", "-A", "--pathspec-from-file=-", "--pathspec-file-nul")
	}
	return paths
}

func (o *opencode) save() {
	o.stage()
	o.tree = o.output("git", "write-tree")
}

func (o *opencode) head() string   { return o.tree }
func (o *opencode) status() string { return o.stage() }

func (o *opencode) diff() string {
	o.stage()
	return o.output("git", "diff", "--cached", o.tree)
}

func (o *opencode) restore(id string, paths []string) {
	o.output(append([]string{"git", "checkout", id, "--"}, paths...)...)
}

type jujutsu struct{ site }

func (j jujutsu) start() {
	j.output("jj", "git", "init", "--no-colocate")
	j.save()
}

func (j jujutsu) save() { j.output("jj", "util", "snapshot") }

func (j jujutsu) read(args ...string) string {
	return j.output(append([]string{"jj", "--ignore-working-copy"}, args...)...)
}

func (j jujutsu) head() string { return j.read("log", "--no-graph", "-r", "@", "-T", "commit_id") }

func (j jujutsu) cat(id, path string) string {
	return j.read("file", "show", "-r", id, `root-file:"`+path+`"`)
}

func (j jujutsu) list(id string) []string {
	return strings.Split(j.read("file", "list", "-r", id, "-T", `path ++ "\0"`), "\x00")
}

// Jujutsu compares with the parent commit, so settle must have made the last save one.
func (j jujutsu) settle()                       { j.output("jj", "new") }
func (j jujutsu) status() string                { return j.output("jj", "status") }
func (j jujutsu) diff() string                  { return j.output("jj", "diff", "--git") }
func (j jujutsu) restore(id string, _ []string) { j.output("jj", "restore", "--from", id) }

type cairn struct {
	site
	program string
}

func (b *bench) newCairn(dir, store string) cairn {
	return cairn{site{b.at(dir, "CAIRN_HOME="+store), "cairn", store}, b.cairn}
}

func (c cairn) run(args ...string) string { return c.output(append([]string{c.program}, args...)...) }

func (c cairn) start()                        { c.run("save") }
func (c cairn) save()                         { c.run("save") }
func (c cairn) status() string                { return c.run("status") }
func (c cairn) diff() string                  { return c.run("diff") }
func (c cairn) restore(id string, _ []string) { c.run("restore", id) }
func (c cairn) cat(id, path string) string    { return c.run("show", id, path) }

// head takes no checkpoint, or it could cover for a save that failed to.
func (c cairn) head() (id string) {
	var log struct{ Entries []struct{ ID string } }
	check(json.Unmarshal([]byte(c.run("log", "--json")), &log))
	for _, e := range log.Entries {
		if e.ID != "" {
			id = e.ID
		}
	}
	return id
}

// inStore returns the path of a file in the workspace's store.
func (c cairn) inStore(name string) string {
	return filepath.Join(must(filepath.Glob(c.store + "/workspaces/*"))[0], name)
}

func (c cairn) list(id string) []string {
	return strings.Split(c.output("git", "--git-dir", c.inStore("shadow.git"), "ls-tree", "-r", "-z", "--name-only", id), "\x00")
}
