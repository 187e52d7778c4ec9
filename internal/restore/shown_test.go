package restore_test

import (
	"strings"
	"testing"

	"cairn/internal/fault"
	"cairn/internal/restore"
	"cairn/internal/store"
	"cairn/internal/task"
)

func TestAnActionDoesOnlyWhatItsDryRunShowed(t *testing.T) {
	type action func(f fixture, dryRun bool, shown restore.Digest) (restore.Result, error)
	restoring := func(r restore.Request) action {
		return func(f fixture, dryRun bool, shown restore.Digest) (restore.Result, error) {
			r.DryRun, r.Shown = dryRun, shown
			return restore.Restore(f.t.Context(), f.Store, r)
		}
	}
	undoing := func(f fixture, dryRun bool, shown restore.Digest) (restore.Result, error) {
		return restore.Undo(f.t.Context(), f.Store, restore.UndoRequest{DryRun: dryRun, Shown: shown})
	}
	reverting := func(f fixture, dryRun bool, shown restore.Digest) (restore.Result, error) {
		return restore.Revert(f.t.Context(), f.Store, restore.RevertRequest{Steps: "1", DryRun: dryRun, Shown: shown})
	}
	edit := func(path, text string) func(fixture) { return func(f fixture) { f.Write(path, text) } }
	talk := func(f fixture) {
		_, err := task.AddMessage(f.t.Context(), f.Store, "user", "more")
		f.NoErr(err)
	}
	onlyA, rewind := restoring(restore.Request{Checkpoint: "0", Paths: []string{"a"}}), restoring(restore.Request{Checkpoint: "0", Rewind: true})
	for name, c := range map[string]struct {
		act       action
		meanwhile func(fixture)
		stale     bool
	}{
		"a file that it would overwrite anyway is edited": {onlyA, edit("a", "unseen"), true},
		"a file that it leaves alone is edited":           {onlyA, edit("b", "unseen"), false},
		"a rewind would delete a new file":                {rewind, edit("c", "unseen"), true},
		"a rewind would take another entry":               {rewind, talk, true},
		"a rewind that keeps the files would too":         {restoring(restore.Request{Checkpoint: "0", Rewind: true, KeepFiles: true}), talk, true},
		"a revert has less to do":                         {reverting, edit("a", "a0"), true},
		"a revert is not concerned":                       {reverting, edit("c", "unseen"), false},
		"an undo would take out new work":                 {undoing, edit("c", "unseen"), true},
		"an undo would take back another restore":         {undoing, func(f fixture) { f.restore(restore.Request{Checkpoint: "1"}) }, true},
	} {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t)
			f.restore(restore.Request{Checkpoint: "1"}) // This gives an undo something to take back.
			preview, err := c.act(f, true, "")
			f.NoErr(err)
			c.meanwhile(f)
			before := f.Read("a")
			_, err = c.act(f, false, preview.Digest)
			f.Equal(fault.IsStale(err), c.stale)
			if c.stale {
				f.Equal(f.Read("a"), before)
				preview, err = c.act(f, true, "")
				f.NoErr(err)
				_, err = c.act(f, false, preview.Digest)
			}
			f.NoErr(err)
		})
	}
}

func TestAnUndoIsOfTheOperationThatWasMeant(t *testing.T) {
	f := newFixture(t)
	mine := f.restore(restore.Request{Checkpoint: "0"})
	var at int64
	f.NoErr(f.Store.View(t.Context(), 0, func(r *store.Reader) error {
		at = r.Ledger.UndoAt
		return nil
	}))
	f.undo(restore.UndoRequest{})
	f.Equal(f.restore(restore.Request{Checkpoint: "0"}).Safety, mine.Safety)
	_, err := restore.Undo(t.Context(), f.Store, restore.UndoRequest{Safety: mine.Safety, At: at})
	f.Equal(fault.CodeOf(err), fault.Refused)
	f.Equal(f.Read("a"), "a0")
}

func TestTheDryRunOfAnUndoSaysWhatHappensToTheTimeline(t *testing.T) {
	f := newFixture(t)
	f.restore(restore.Request{Checkpoint: "0", Rewind: true, Yes: true})
	f.Equal(f.undo(restore.UndoRequest{DryRun: true}).Notes, []string{"The rewound entries would come back into the timeline."})
	f.undo(restore.UndoRequest{})
	f.Equal(f.undo(restore.UndoRequest{DryRun: true}).Notes, []string{"The timeline would be rewound again."})
}

func TestAHunkWithoutLinesIsTiedToWhatItReplaces(t *testing.T) {
	f := newFixture(t)
	f.Write("a", "\x00shown")
	list := restore.HunkList{Limit: 1}
	f.restore(restore.Request{Checkpoint: "1", Paths: []string{"a"}, Choose: list.Choose})
	f.Write("a", "\x00unseen")
	_, err := restore.OneHunk(t.Context(), f.Store, "1", "a", list.Hunks[0].ID)
	f.True(fault.IsStale(err))
	f.Write("a", "\x00shown")
	_, err = restore.OneHunk(t.Context(), f.Store, "1", "a", list.Hunks[0].ID)
	f.NoErr(err)
	f.Equal(f.Read("a"), "a1")
}

func TestOneHunkComesBackOnlyAsItWasListed(t *testing.T) {
	f := newFixture(t)
	text := func(first, last string) string { return first + strings.Repeat("\nsame", 20) + "\n" + last + "\n" }
	f.Write("c", text("old", "old"))
	f.save()
	f.Write("c", text("new", "new"))
	list := restore.HunkList{From: 1, Limit: 5}
	f.restore(restore.Request{Checkpoint: "2", Paths: []string{"c"}, Choose: list.Choose})
	f.Equal([]int{len(list.Hunks), list.Total}, []int{1, 2})
	f.Equal(f.Read("c"), text("new", "new"))

	for _, changed := range []string{text("new", "newer"), text("new\nmoved", "new"), text("old", "old")} {
		f.Write("c", changed)
		_, err := restore.OneHunk(t.Context(), f.Store, "2", "c", list.Hunks[0].ID)
		f.True(fault.IsStale(err))
		f.Equal(f.Read("c"), changed)
	}
	f.Write("c", text("edited", "new"))
	_, err := restore.OneHunk(t.Context(), f.Store, "2", "c", list.Hunks[0].ID)
	f.NoErr(err)
	f.Equal(f.Read("c"), text("edited", "old"))
	_, err = restore.OneHunk(t.Context(), f.Store, "2", "c", "first")
	f.Equal(fault.CodeOf(err), fault.Usage)
}
