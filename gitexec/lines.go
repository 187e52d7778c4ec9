package gitexec

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"
	"sync"
)

// Block is a run of lines that differs between two texts: the old lines from Old up to OldEnd
// become the new lines from New up to NewEnd. Lines count from 0, and the ends are not included.
type Block struct{ Old, OldEnd, New, NewEnd int }

// DiffLines compares two text files on the disk.
func (r Repo) DiffLines(ctx context.Context, oldFile, newFile string) ([]Block, error) {
	c := r.command(ctx, "diff", "--no-index", "--no-ext-diff", "--no-textconv", "--no-color", "--text", "--unified=0", "--", oldFile, newFile)
	out, err := c.output()
	if failure, ok := errors.AsType[*Error](err); err != nil && (!ok || failure.Exit != 1 || len(out) == 0) {
		return nil, err // git exits with 1 if the files differ, but then it has printed something.
	}
	var blocks []Block
	for line := range bytes.Lines(out) {
		if !bytes.HasPrefix(line, []byte("@@ -")) {
			continue
		}
		words := strings.Fields(string(line))
		if len(words) < 3 {
			return nil, c.fail(errMalformed)
		}
		var b Block
		b.Old, b.OldEnd = parseLineRange(words[1][1:])
		b.New, b.NewEnd = parseLineRange(words[2][1:])
		blocks = append(blocks, b)
	}
	return blocks, nil
}

// parseLineRange reads "FIRST,COUNT" or "FIRST" from a hunk's heading. With no lines, FIRST is the line before them.
func parseLineRange(text string) (start, end int) {
	first, digits, hasCount := strings.Cut(text, ",")
	start, _ = strconv.Atoi(first)
	count := 1
	if hasCount {
		count, _ = strconv.Atoi(digits)
	}
	if count > 0 {
		start--
	}
	return start, start + count
}

// Blame says which version of a file wrote each line of the last one. The versions are oldest first, and their
// paths are ignored. It returns an index into them for each line. It makes a commit of each, so r must be a scratch repository.
func (r Repo) Blame(ctx context.Context, versions []Change) ([]int, error) {
	const ref, name = "refs/versions", "file"
	// The commits are streamed, because a file can have as many versions as there are checkpoints.
	commits, writer := io.Pipe()
	var writing sync.WaitGroup
	defer writing.Wait()
	defer func() { _ = commits.Close() }() // This stops the writer if git has not read everything.
	writing.Go(func() {
		w := bufio.NewWriter(writer) // It keeps its first error for Flush.
		for i, v := range versions {
			// A commit's time is its place in the list, which is how the answer names it.
			_, _ = fmt.Fprintf(w, "commit %s\ncommitter cairn <cairn@localhost> %d +0000\ndata 0\n", ref, i+1)
			if v.ID.IsZero() {
				_, _ = fmt.Fprintf(w, "M %06o inline %s\ndata %d\n%s\n", v.Mode, name, len(v.Data), v.Data)
			} else {
				_, _ = fmt.Fprintf(w, "M %06o %s %s\n", v.Mode, v.ID, name)
			}
		}
		_ = writer.CloseWithError(w.Flush())
	})
	importer := r.commandWith(ctx, []string{"fastimport.unpackLimit=0", "pack.compression=0", "core.fsync=none"}, "fast-import", "--quiet", "--depth=0")
	importer.Stdin, importer.Env = commits, append(importer.Env, keepBuffers)
	if err := importer.run(); err != nil {
		return nil, err
	}
	c := r.commandWith(ctx, []string{"core.bare=true"}, "blame", "--incremental", "--no-textconv", ref, "--", name)
	out, err := c.output()
	if err != nil {
		return nil, err
	}
	authors, err := parseBlame(out, len(versions))
	return authors, c.fail(err)
}

// parseBlame reads records that begin with "COMMIT OLDLINE LINE COUNT" and end with the
// file's name. Only the first record of each commit has the commit's time.
func parseBlame(out []byte, versions int) (authors []int, err error) {
	timeOf := map[string]int{}
	var commit string
	var first, count int
	for line := range strings.Lines(string(out)) {
		switch key, value, _ := strings.Cut(strings.TrimSuffix(line, "\n"), " "); {
		case commit == "":
			var old int
			if _, err := fmt.Sscan(value, &old, &first, &count); err != nil || first < 1 || count < 1 {
				return nil, errMalformed
			}
			commit = key
		case key == "committer-time":
			timeOf[commit], _ = strconv.Atoi(value)
		case key == "filename":
			if timeOf[commit] < 1 || timeOf[commit] > versions {
				return nil, errMalformed
			}
			end := first - 1 + count
			authors = append(authors, make([]int, max(end-len(authors), 0))...)
			for i := first - 1; i < end; i++ {
				authors[i] = timeOf[commit] - 1
			}
			commit = ""
		}
	}
	return authors, nil
}

// IsBinary reports whether git takes content for binary, as it does if there is a NUL near the start.
func IsBinary(content []byte) bool { return bytes.IndexByte(content[:min(len(content), 8000)], 0) >= 0 }
