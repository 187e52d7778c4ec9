package cli

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"os"
	"os/exec"
	"strings"
	"syscall"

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
	_ = cmd.Wait() // The way that the user quits the pager does not make the command fail.
	if quit {
		return nil
	}
	return err
}
