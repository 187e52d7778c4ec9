package cli

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"strings"

	"cairn/internal/fault"
	"cairn/internal/render"
)

// declined means that the user answered "no". The command exits as refused, but reports no error.
type declined struct{}

func (declined) Error() string { return "not confirmed; nothing was changed" }

// confirm asks a question on the terminal. Without one it refuses, naming what needs --yes.
func (a *app) confirm(what, question string, preview func(render.Printer)) error {
	if !isTerminal(a.In) || !isTerminal(a.Err) {
		return fault.Refused.Errorf("%s, and there is no terminal to ask on. Nothing was changed; add --yes to go ahead", what)
	}
	preview(a.stderrPrinter())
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
