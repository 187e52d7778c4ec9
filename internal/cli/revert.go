package cli

import "cairn/internal/restore"

type revertCmd struct {
	Checkpoint string `arg:"" help:"The checkpoint whose step to take out." predictor:"checkpoint"`
	DryRun     bool   `short:"n" help:"Show what would change, and change nothing."`
}

func (*revertCmd) Help() string {
	return "Later edits stay, also in the same file. On a conflict it names the files and changes nothing. " +
		"The result is a new checkpoint, and 'cairn undo' takes it back.\n\n" + checkpointHelp
}

func (*revertCmd) Examples() []string {
	return []string{"cairn revert 4", "cairn revert latest~2 --dry-run"}
}

func (c *revertCmd) Run(a *app) error {
	s, err := a.open()
	if err != nil {
		return err
	}
	return a.reportRestored(restore.Revert(a.ctx, s, c.Checkpoint, c.DryRun))
}
