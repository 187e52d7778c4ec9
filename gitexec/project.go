package gitexec

import (
	"bytes"
	"context"
	"errors"
	"os"
	"slices"
	"strings"
)

// Project is a repository of the user's, which git finds from a folder. It is only read.
type Project struct {
	Git Git
	Dir string
}

func (p Project) output(ctx context.Context, stdin []byte, args ...string) ([]byte, error) {
	prepare := func() *command {
		// An empty value switches the monitor off in every version; "false" is a command before 2.36.
		c := p.Git.command(ctx, p.Dir, []string{"core.fsmonitor=", "core.hooksPath=" + nullDevice}, args...)
		c.Stdin = bytes.NewReader(stdin)
		return c
	}
	out, err := prepare().output()
	if failure, ok := errors.AsType[*Error](err); ok && strings.Contains(failure.Stderr, "safe.directory") {
		// Only the user's own settings can say that another user's repository is trusted.
		c := prepare()
		c.Env = slices.DeleteFunc(c.Env, func(v string) bool { return strings.HasPrefix(v, "GIT_CONFIG_") })
		if global, ok := os.LookupEnv("GIT_CONFIG_GLOBAL"); ok {
			c.Env = append(c.Env, "GIT_CONFIG_GLOBAL="+global)
		}
		return c.output()
	}
	return out, err
}

// LsFiles lists the tracked paths below p.Dir, relative to it and in byte order.
func (p Project) LsFiles(ctx context.Context) ([]string, error) {
	out, err := p.output(ctx, nil, "ls-files", "-z", "--cached")
	return splitNUL(out), err
}

// ObjectDir returns the repository's object folder, or "" if its objects are not named by SHA-1.
func (p Project) ObjectDir(ctx context.Context) (string, error) {
	out, err := p.output(ctx, nil, "rev-parse", "--show-object-format", "--path-format=absolute", "--git-path", "objects")
	if dir, ok := strings.CutPrefix(string(out), "sha1\n"); ok && err == nil {
		return strings.TrimSuffix(dir, "\n"), nil
	}
	return "", err
}

// Head returns the current commit and branch. Each is "" where there is none.
func (p Project) Head(ctx context.Context) (commit, branch string) {
	id, _ := p.output(ctx, nil, "rev-parse", "--verify", "--quiet", "HEAD")
	ref, _ := p.output(ctx, nil, "symbolic-ref", "--quiet", "HEAD")
	return string(bytes.TrimSpace(id)), strings.TrimPrefix(string(bytes.TrimSpace(ref)), "refs/heads/")
}

// Touch is a commit and the files that it changed.
type Touch struct {
	Commit string
	Files  []string
}

// Touches lists, oldest first, the commits after from and up to to that changed
// files below the given folders. An empty from starts at the beginning.
func (p Project) Touches(ctx context.Context, from, to string, folders ...string) ([]Touch, error) {
	args := []string{"rev-list", "--reverse", "--topo-order", "--full-history", "--end-of-options", to}
	if from != "" {
		args = append(args, "^"+from)
	}
	commits, err := p.output(ctx, nil, slices.Concat(args, []string{"--"}, folders)...)
	if err != nil || len(commits) == 0 {
		return nil, err
	}
	out, err := p.output(ctx, commits, append([]string{
		"diff-tree", "--stdin", "--root", "-r", "-z", "--name-only", "--no-renames", "--relative", "--",
	}, folders...)...)
	var touches []Touch
	for _, field := range splitNUL(out) {
		if !strings.Contains(field, "/") {
			touches = append(touches, Touch{Commit: field})
		} else if n := len(touches); n > 0 {
			touches[n-1].Files = append(touches[n-1].Files, field)
		}
	}
	return touches, err
}
