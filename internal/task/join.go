package task

import (
	"bytes"
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"cairn/internal/durable"
	"cairn/internal/fault"
	"cairn/internal/rename"
	"cairn/internal/workspace"
	"cairn/ledger"
)

// joinInto puts this workspace's history in front of the one that its folder has
// begun at a new path, and then deletes this store. The caller holds this store's lock.
//
// It writes the checkpoints, then the joined ledger in one rename, then the other
// files. Nothing is deleted before that, and after a crash it can be run again.
func (s *Service) joinInto(ctx context.Context, to workspace.Workspace) error {
	old := s.newTxn(ctx)
	defer old.close()
	if err := old.begin(true, false); err != nil {
		return err
	}
	target := newService(s.options)
	target.ws, target.config = to, s.Config()
	err := target.write(ctx, usesGit, func(t *txn) error {
		if err := t.prependHistory(old); err != nil {
			return err
		}
		if err := adoptFiles(s.ws, to); err != nil {
			return err
		}
		// As after any move, work goes on in the task that was active before it.
		if active := old.book.Active; active != "" && active != t.book.Active {
			return t.record(&ledger.TaskSwitched{OfTask: ledger.OfTask{Task: active}})
		}
		return nil
	})
	if err != nil {
		return err
	}
	old.close()
	return deleteStore(s.ws)
}

// prependHistory copies another store's checkpoints, and puts its ledger's lines before this one's.
func (t *txn) prependHistory(old *txn) error {
	earlier, err := old.book.text()
	if err != nil {
		return err
	}
	later, err := t.book.text()
	if err != nil || len(earlier) > 0 && bytes.HasPrefix(later, earlier) { // an interrupted attempt got this far
		return err
	}
	for _, info := range old.book.everyTask() {
		if t.book.task(info.ID) != nil {
			return fault.Refused.Errorf("task %s is in both histories. Nothing was changed; run 'cairn task delete %[1]s' and 'cairn gc' in %s first", info.ID, t.ws.Root)
		}
	}
	if err := t.copyCheckpoints(old); err != nil {
		return err
	}
	if err := durable.Remove(t.book.cachePath()); err != nil {
		return err
	}
	t.book.close() // Windows replaces no file that is open
	err = durable.WriteFile(t.ws.Ledger(), append(earlier, later...), 0o600)
	return errors.Join(err, t.book.reopen(), t.book.rebuild())
}

// text returns the ledger's whole lines.
func (b *book) text() ([]byte, error) {
	var text []byte
	for line, err := range b.lines() {
		if err != nil {
			return nil, err
		}
		text = append(append(text, line.Raw...), '\n')
	}
	return text, nil
}

func (t *txn) copyCheckpoints(old *txn) error {
	refs, err := old.repo.Refs(t.ctx)
	if err != nil {
		return err
	}
	timelines, err := old.book.timelines()
	if err != nil {
		return err
	}
	for _, tl := range timelines {
		if !tl.task.Deleted { // A checkpoint that has lost its ref must not be left behind.
			refs = append(refs, missingRefs(refs, tl.retained())...)
		}
	}
	if len(refs) == 0 {
		return nil
	}
	reader, writer := io.Pipe()
	exported := make(chan error, 1)
	go func() {
		err := old.repo.Export(t.ctx, writer, refs, []byte(manifestHead))
		_ = writer.CloseWithError(err)
		exported <- err
	}()
	bundle, err := t.repo.OpenBundle(t.ctx, reader)
	_ = reader.Close()
	if err == nil {
		defer bundle.Close()
	}
	if err := errors.Join(<-exported, err); err != nil {
		return err
	}
	return bundle.Accept(t.ctx, refs)
}

// adoptFiles moves a store's settings and what it has set aside into another
// store. Where both have a file of one name, the other store keeps its own.
func adoptFiles(from, to workspace.Workspace) error {
	adopt := func(path string, e fs.DirEntry, err error) error {
		if errors.Is(err, fs.ErrNotExist) {
			return nil
		} else if err != nil {
			return err
		}
		target := to.Store + path[len(from.Store):]
		if e.IsDir() {
			err = os.MkdirAll(target, 0o700)
		} else if err = rename.NoReplace(path, target); errors.Is(err, fs.ErrExist) {
			return nil
		}
		return errors.Join(err, durable.Sync(filepath.Dir(target)))
	}
	for _, path := range []string{string(from.Settings()), ownIncludes(from), from.Path("transcripts"), from.Path("damaged"), from.Ledger() + ".torn"} {
		if err := filepath.WalkDir(path, adopt); err != nil {
			return err
		}
	}
	return nil
}
