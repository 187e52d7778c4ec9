package cli

import (
	"cairn/internal/render"
	"cairn/internal/store"
	"cairn/internal/upkeep"
)

type workspaceCmd struct {
	List   workspaceListCmd   `cmd:"" help:"List the workspaces with the sizes of their stores."`
	Move   workspaceMoveCmd   `cmd:"" help:"Attach a history to the folder's new place."`
	Forget workspaceForgetCmd `cmd:"" help:"Delete a workspace's whole history."`
}

type workspaceListCmd struct{}

func (*workspaceListCmd) Examples() []string { return []string{"cairn workspace list"} }

func (*workspaceListCmd) Run(a *app) error {
	places, err := upkeep.Workspaces()
	if err != nil {
		return err
	}
	return show(a, places, render.Printer.Places)
}

// rootOr returns the given path, or else the current workspace's.
func (a *app) rootOr(path string) (string, error) {
	if path != "" {
		return path, nil
	}
	s, err := a.openWith(store.Locate, a.options())
	if err != nil {
		return "", err
	}
	return s.Workspace().Root, nil
}

type workspaceMoveCmd struct {
	From string `arg:"" help:"The path that the folder had." predictor:"file"`
	To   string `arg:"" optional:"" help:"The path that it has now (default: the current workspace)." predictor:"file"`
}

func (*workspaceMoveCmd) Help() string {
	return "It moves no file of the workspace, only its history. cairn notices most renames by itself; this is for the others, such as a move to another disk. " +
		"If the old folder is gone and the new one has begun a history of its own, both are kept."
}

func (*workspaceMoveCmd) Examples() []string {
	return []string{"cairn workspace move ~/old/project  # run in the folder's new place"}
}

func (c *workspaceMoveCmd) Run(a *app) error {
	to, err := a.rootOr(c.To)
	if err != nil {
		return err
	}
	moved, err := upkeep.Move(a.ctx, a.options(), c.From, to)
	if err != nil {
		return err
	}
	return report(a, moved, "", func(p render.Printer, moved upkeep.Moved) {
		p.Linef("The history of %s now belongs to %s.", render.Escape(moved.From), render.Escape(moved.Path.Path))
		if moved.Joined {
			p.Linef("What was saved there before is kept too; 'cairn task list' shows the tasks of both.")
		}
	})
}

type workspaceForgetCmd struct {
	Path string `arg:"" optional:"" help:"The workspace, which may be gone (default: the current one)." predictor:"file"`
	Yes  bool   `short:"y" help:"Delete without asking."`
}

func (*workspaceForgetCmd) Help() string {
	return "Every task, checkpoint and setting of the workspace goes for good. Its files stay."
}

func (*workspaceForgetCmd) Examples() []string {
	return []string{"cairn workspace forget ~/old/project"}
}

func (c *workspaceForgetCmd) Run(a *app) error {
	root, err := a.rootOr(c.Path)
	if err != nil {
		return err
	}
	s, err := store.OpenByPath(a.options(), root)
	if err != nil {
		return err
	}
	place := upkeep.PlaceOf(s.Workspace())
	if !c.Yes {
		err = a.confirm("forgetting a workspace deletes all its checkpoints", "Delete this whole history for good?",
			func(p render.Printer) { p.Places(upkeep.Places{Workspaces: []upkeep.Place{place}}) })
	}
	if err == nil {
		err = upkeep.Forget(a.ctx, s)
	}
	if err != nil {
		return err
	}
	return report(a, place, "", func(p render.Printer, place upkeep.Place) {
		p.Linef("Forgot %s and freed %s.", render.Escape(place.Path.Path), render.Size(place.StoreBytes))
	})
}
