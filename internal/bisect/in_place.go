package bisect

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"cairn/gitexec"
	"cairn/internal/outline"
	"cairn/internal/process"
	"cairn/internal/restore"
	"cairn/internal/store"
)

// inPlace runs the command in the workspace itself.
type inPlace struct {
	*store.Reader
	excursion *restore.Excursion
	// last is the checkpoint that the workspace has now, or nil at the start.
	last *outline.Step
	// here is the current folder as an absolute path.
	here string
}

func newInPlace(t *store.Reader, s *store.Store, line []*outline.Step) (*inPlace, error) {
	ids := make([]gitexec.ID, len(line))
	for i, step := range line {
		ids[i] = store.ObjectID(step.ID)
	}
	files, filesErr := filesOfAny(t, ids)
	folders, foldersErr := emptyFoldersOfAny(t, ids)
	return &inPlace{Reader: t, excursion: restore.NewExcursion(s, append(files, folders...), startFolder(t)), here: t.OnDisk(startFolder(t))}, cmp.Or(filesErr, foldersErr)
}

// filesOfAny lists the files of the first checkpoint, and those that each later one adds.
func filesOfAny(t *store.Reader, ids []gitexec.ID) (files []string, err error) {
	pairs := []gitexec.Pair{{To: ids[0]}}
	for i, id := range ids[1:] {
		pairs = append(pairs, gitexec.Pair{From: ids[i], To: id})
	}
	answers, err := t.Snapshots().Repo().DiffPairs(t.Ctx, pairs, nil, false)
	for _, f := range slices.Concat(answers...) {
		if f.Status == 'A' || f.Status == 'R' {
			files = append(files, f.Path)
		}
	}
	return files, err
}

// emptyFoldersOfAny lists the checkpoints' empty folders, each with a slash at its end. Most checkpoints share their layout, which is read once.
func emptyFoldersOfAny(t *store.Reader, ids []gitexec.ID) (folders []string, err error) {
	layouts, err := t.Snapshots().LayoutIDs(t.Ctx, ids)
	read := map[gitexec.ID]bool{}
	for i, layout := range layouts {
		if read[layout] {
			continue
		}
		read[layout] = true
		snap, err := t.Snapshots().Load(t.Ctx, ids[i])
		if err != nil {
			return nil, err
		}
		for folder := range snap.Layout().Empty {
			folders = append(folders, folder+"/")
		}
	}
	return folders, err
}

func (p *inPlace) checkOut(ctx context.Context, s *outline.Step) error {
	if err := awaitNewFileTimes(p.Reader, p.Workspace.Root, p.last, s); err != nil {
		return err
	}
	p.last = s
	return p.excursion.Visit(ctx, s.ID)
}

func (p *inPlace) command(argv []string) process.Command {
	return process.Command{Argv: argv, Dir: p.here}
}

func (p *inPlace) leave(ctx context.Context, out *Result) (err error) {
	if home, err := p.StepOf(p.Ledger.Base); err == nil {
		_ = awaitNewFileTimes(p.Reader, p.Workspace.Root, p.last, home) // Whatever fails here must not stop the return.
	}
	out.NotRestored, err = p.excursion.Return(ctx)
	var numbers []string
	for _, base := range p.excursion.Meanwhile {
		numbers = append(numbers, p.NameToType(base))
	}
	if len(numbers) > 0 {
		p.Warnf("files changed while the command ran. The changes to saved files are no longer in the workspace, but these checkpoints have them: %s", strings.Join(numbers, ", "))
	}
	return err
}
