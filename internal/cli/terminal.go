package cli

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strings"
	"syscall"

	"cairn/internal/fault"
	"cairn/internal/process"
	"cairn/internal/render"
)

// paged prints through the pager, if stdout is a terminal.
func (a *app) paged(write func(render.Printer) error) error {
	pager, set := os.LookupEnv("CAIRN_PAGER")
	if !set {
		if pager, set = os.LookupEnv("PAGER"); !set {
			pager = "less"
		}
	}
	words := strings.Fields(pager)
	if len(words) == 0 || pager == "cat" || !isTerminal(a.Out) {
		return write(a.printer())
	}
	if _, err := exec.LookPath(words[0]); err != nil && !strings.ContainsAny(words[0], `=$'"~(`) {
		return write(a.printer())
	}
	// Ctrl-C is the pager's to handle.
	cmd := process.Shell(context.WithoutCancel(a.ctx), pager)
	cmd.Stdout, cmd.Stderr = a.Out, a.Err
	cmd.Env = append(os.Environ(), "LESS="+cmp.Or(os.Getenv("LESS"), "FX")+" -R")
	pipe, err := cmd.StdinPipe()
	if err != nil {
		return err
	}
	buffered := bufio.NewWriterSize(pipe, 32<<10)
	printer := a.printerTo(buffered, a.Out)
	if err := cmd.Start(); err != nil {
		return write(a.printer())
	}
	err = write(printer)
	quit := errors.Is(buffered.Flush(), syscall.EPIPE)
	_ = pipe.Close()
	_ = cmd.Wait() // how the reader left it is no failure of cairn's
	if quit {
		return nil
	}
	return err
}

// declined is the answer "no" to a confirmation: a refusal, but nobody's error.
type declined struct{}

func (declined) Error() string { return "not confirmed; nothing was changed" }

// confirm asks a question on the terminal. Without one it refuses, naming what needs --yes.
func (a *app) confirm(what, question string, preview func(render.Printer)) error {
	if !isTerminal(a.In) || !isTerminal(a.Err) {
		return fault.Refused.Errorf("%s, and there is no terminal to ask on. Nothing was changed; add --yes to go ahead", what)
	}
	preview(a.aside())
	_, _ = fmt.Fprint(a.Err, question+" [y/N] ")
	answer := make(chan string, 1)
	go func() {
		line, err := bufio.NewReader(a.In).ReadString('\n')
		if errors.Is(err, io.EOF) {
			_, _ = fmt.Fprintln(a.Err)
		}
		answer <- strings.ToLower(strings.TrimSpace(line))
	}()
	select {
	case <-a.ctx.Done():
		_, _ = fmt.Fprintln(a.Err)
		return context.Cause(a.ctx)
	case word := <-answer:
		if word == "y" || word == "yes" {
			return nil
		}
		return &fault.Error{Code: fault.Refused, Err: declined{}}
	}
}
