package cli

import (
	"fmt"
	"strings"

	"github.com/alecthomas/kong"
)

// exampler is a command with examples: whole command lines, each with any comment after "  # ".
type exampler interface{ Examples() []string }

// ExamplesOf returns a command's examples, or the first of each command beneath it.
func ExamplesOf(node *kong.Node) []string {
	if node.Parent == nil {
		return []string{`cairn save -m "before the upgrade"`, "cairn diff", "cairn restore latest", "cairn undo"}
	}
	if e, ok := node.Target.Addr().Interface().(exampler); ok {
		return e.Examples()
	}
	var examples []string
	for _, child := range node.Children {
		examples = append(examples, ExamplesOf(child)[:1]...)
	}
	return examples
}

func printHelp(options kong.HelpOptions, ctx *kong.Context) error {
	if err := kong.DefaultHelpPrinter(options, ctx); err != nil {
		return err
	}
	node := ctx.Selected()
	if node == nil {
		node = ctx.Model.Node
	}
	_, err := fmt.Fprintf(ctx.Stdout, "\nExamples:\n  %s\n", strings.Join(ExamplesOf(node), "\n  "))
	return err
}

const checkpointHelp = "A checkpoint is its number or name, initial, latest, latest~N, or at least 7 digits of its id."
