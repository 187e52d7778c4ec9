// Cairn gives any folder an undo history.
package main

import (
	"context"
	"os"
	"os/signal"
	"syscall"

	"cairn/internal/cli"
	"cairn/internal/process"
	"cairn/internal/umask"
)

func main() {
	umask.Relax()
	process.DeferCollection()
	ctx, cancel := context.WithCancelCause(context.Background())
	signals := make(chan os.Signal, 1)
	for _, sig := range []os.Signal{os.Interrupt, syscall.SIGTERM, syscall.SIGHUP} {
		if !signal.Ignored(sig) { // as under nohup, whose wish a command of "run" inherits
			signal.Notify(signals, sig)
		}
	}
	// A closed pipe then fails the write, and the command cleans up before it ends.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
	go func() { cancel(cli.Interrupted{Signal: <-signals}) }()
	os.Exit(cli.Main(ctx, os.Args[1:], cli.Streams{In: os.Stdin, Out: os.Stdout, Err: os.Stderr}))
}
