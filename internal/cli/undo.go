package cli

import "cairn/internal/restore"

type undoCmd struct {
	Steps  *int `placeholder:"N" help:"Return to before the last N restores, rewinds, reverts or rollbacks. Undos do not count."`
	DryRun bool `short:"n" help:"Show what would change, and change nothing."`
}

func (*undoCmd) Help() string {
	return "Returns to the safety checkpoint of the last restore, rewind, revert or rollback in this workspace. " +
		"After a revert or a restore by path, it touches only the paths that those changed. " +
		"Edits made since are saved first. Run again, it redoes."
}

func (*undoCmd) Examples() []string {
	return []string{"cairn undo", "cairn undo --steps 2 --dry-run"}
}

func (c *undoCmd) Run(a *app) error {
	s, err := a.open()
	if err != nil {
		return err
	}
	return a.reportRestored(restore.Undo(a.ctx, s, restore.UndoRequest{Steps: c.Steps, DryRun: c.DryRun}))
}
