package cli

type undoCmd struct{}

func (*undoCmd) Help() string {
	return "Returns to the safety checkpoint of the last restore, rewind, revert or rollback in this workspace. " +
		"Edits made since are saved first. Run again, it redoes."
}

func (*undoCmd) Examples() []string { return []string{"cairn undo"} }

func (*undoCmd) Run(a *app) error {
	s, err := a.open()
	if err != nil {
		return err
	}
	return a.reportRestored(s.Undo(a.ctx))
}
