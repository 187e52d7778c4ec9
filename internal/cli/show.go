package cli

import (
	"bytes"
	"encoding/base64"
	"errors"
	"io"
	"strings"
	"unicode/utf8"

	"cairn/internal/checkpoint"
	"cairn/internal/fault"
	"cairn/internal/render"
	"cairn/internal/store"
	"cairn/ledger"
)

type showCmd struct {
	Checkpoint string `arg:"" help:"The checkpoint." predictor:"checkpoint"`
	Path       string `arg:"" optional:"" help:"A file to print as the checkpoint has it." predictor:"file"`
	diffFormat
}

func (*showCmd) Help() string {
	return "A checkpoint's step is its change from the save or restore before it.\n\n" + checkpointHelp
}

func (*showCmd) Examples() []string {
	return []string{"cairn show latest", "cairn show 2 src/main.go > old.go"}
}

func (c *showCmd) Run(a *app) error {
	if c.Path != "" && (c.Stat || c.NameStatus) {
		return fault.Usage.Errorf("--stat and --name-status list a step's changes, so they cannot go with a file to print; " +
			"leave out one or the other, or use 'cairn diff FROM TO --stat -- PATH' for one file's changes")
	}
	s, err := a.open()
	if err != nil {
		return err
	}
	if _, err := givenCheckpoint(&c.Checkpoint); err != nil {
		return err
	}
	if c.Path != "" {
		return c.showFile(a, s)
	}
	d, err := checkpoint.Compare(a.ctx, s, checkpoint.DiffRequest{To: c.Checkpoint, Step: true})
	if err != nil {
		return orPath(err, c.Checkpoint, "name a checkpoint first: 'cairn show latest PATH'")
	}
	defer d.Close()
	return c.print(a, d)
}

// shownFile is a file's content as JSON has it: as text if it is UTF-8, else in base 64.
type shownFile struct {
	ID ledger.CheckpointID `json:"id"`
	checkpoint.Path
	Size    int     `json:"size"`
	Content *string `json:"content,omitempty"`
	Encoded string  `json:"content_base64,omitempty"`
}

func (c *showCmd) showFile(a *app, s *store.Store) error {
	paths, err := a.paths(s, []string{c.Path})
	if err != nil {
		return err
	}
	if !a.JSON && !isTerminal(a.Out) {
		_, err := checkpoint.Cat(a.ctx, s, a.out, c.Checkpoint, paths[0])
		return errors.Join(a.out.Flush(), err)
	}
	var content bytes.Buffer
	id, err := checkpoint.Cat(a.ctx, s, &content, c.Checkpoint, paths[0])
	if err != nil {
		return err
	}
	if a.JSON {
		file := shownFile{ID: id, Path: checkpoint.PathOf(paths[0]), Size: content.Len()}
		if utf8.Valid(content.Bytes()) {
			file.Content = new(content.String())
		} else {
			file.Encoded = base64.StdEncoding.EncodeToString(content.Bytes())
		}
		return writeJSON(a.out, file)
	}
	if bytes.IndexByte(content.Bytes(), 0) >= 0 {
		a.notify.info("that is a binary file of " + render.Size(int64(content.Len())) + "; redirect the output to get its bytes")
		return nil
	}
	return a.paged(func(p render.Printer) error {
		_, err := io.WriteString(p.Out, strings.TrimSuffix(render.EscapeLines(content.String()), "\n")+"\n")
		return err
	})
}
