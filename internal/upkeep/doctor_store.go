package upkeep

import (
	"errors"
	"fmt"
	"os"
	"slices"

	"cairn/gitexec"
	"cairn/internal/checkpoint"
	"cairn/internal/english"
	"cairn/internal/store"
	"cairn/internal/timeline"
	"cairn/ledger"
	"cairn/nested"
	"cairn/shadow"
)

// checkStore checks the packs, the workspace, each checkpoint and the refs, in that order.
func (d *doctor) checkStore() error {
	timelines, err := d.Ledger.Timelines()
	if err != nil {
		return err
	}
	if _, err := os.Stat(d.Workspace.Path("shadow.git")); err != nil && len(timelines) == 0 {
		return nil
	}
	inspect := d.Repo.Check
	if d.repair {
		inspect = d.Repo.Repair
	}
	damaged, err := inspect(d.Ctx)
	if err != nil {
		return err
	}
	for _, name := range damaged {
		d.reportRepairable("store", name+" is damaged", "what could be read of it is kept, and any rest is in "+d.Workspace.Path("damaged"))
	}
	if d.repair {
		// The repair's own save must not take the number, and so the ref, of a checkpoint whose line was lost.
		if err := d.checkRefs(timelines, nil); err != nil {
			return err
		}
	} else if len(damaged) > 0 { // The further checks scan the workspace, and a scan repairs packs, which was not asked for.
		d.report("store", LevelNote, "", "the repair names any checkpoint that this has cost")
		return nil
	}
	if err := d.checkWorkspace(); err != nil {
		return err
	}
	timelines, err = d.Ledger.Timelines() // A repair may have added checkpoints.
	if err != nil {
		return err
	}
	var all []*timeline.Checkpoint
	for _, tl := range timelines {
		if !tl.Task.Deleted {
			all = append(all, tl.Retained()...)
		}
	}
	whole, err := d.checkCheckpoints(timelines, all)
	if err != nil {
		return err
	}
	if len(d.Lost) == 0 {
		d.report("store", LevelOK, "", "%s, all whole, in %s", english.Count(len(all), "checkpoint"), d.Workspace.Store)
	}
	return d.checkRefs(timelines, whole)
}

// checkWorkspace looks for nested repositories that were left renamed. A repair also
// saves, which stores again every lost object that the workspace still has.
func (d *doctor) checkWorkspace() error {
	state, err := checkpoint.Scan(d.Tx, shadow.ScanOptions{Thorough: true})
	if err != nil {
		d.report("workspace", LevelProblem, "", "%v", d.Explain(err))
		return nil
	}
	d.checkRenamed(state.LeftAside())
	task, _ := d.ShownTask() // Without a task there is no checkpoint to mend.
	if !d.repair || task == nil {
		return nil
	}
	_, err = checkpoint.Take(d.Tx, task, checkpoint.Options{Cause: ledger.CauseSafety, State: state, Request: checkpoint.Request{Message: "Saved by a repair"}})
	return err
}

// checkRenamed reports each folder whose .git is still renamed. A repair renames it back.
func (d *doctor) checkRenamed(folders []string) {
	clean := true
	for _, folder := range folders {
		if !nested.Aside(folder) {
			continue
		}
		clean = false
		if d.repair {
			if err := nested.PutBack(folder); err != nil {
				d.report("nested", LevelProblem, "", "%v", err)
				continue
			}
		}
		d.reportRepairable("nested", "the .git of "+folder+" is still renamed to "+nested.Disabled, "it is back")
	}
	if clean {
		d.report("nested", LevelOK, "", "no repository is left renamed")
	}
}

// checkCheckpoints names the checkpoints that lack an object, and returns the others.
func (d *doctor) checkCheckpoints(timelines []*timeline.Timeline, all []*timeline.Checkpoint) (whole []*timeline.Checkpoint, err error) {
	lacking, err := d.incomplete(objectIDs(all))
	if err != nil {
		return nil, err
	}
	doomed := map[*timeline.Checkpoint]string{}
	for _, cp := range all {
		if !lacking[store.ObjectID(cp.ID)] {
			whole = append(whole, cp)
			continue
		}
		doomed[cp] = "lost to damage"
		d.Lost = append(d.Lost, Dropped{cp.ID, cp.Number, cp.Task, cp.Time()})
		d.reportRepairable("store", fmt.Sprintf("checkpoint %d of task %s (%s) is lost: some of its content is missing", cp.Number, cp.Task, cp.ID),
			"it is out of the timeline, and plain git can read the rest of it until the next gc")
	}
	if !d.repair || len(doomed) == 0 {
		return whole, nil
	}
	return whole, errors.Join(markDropped(d.Tx, timelines, doomed), deleteRefs(d.Tx, timelines))
}

// incomplete returns the set of those checkpoints that lack an object.
func (d *doctor) incomplete(ids []gitexec.ID) (map[gitexec.ID]bool, error) {
	list, err := d.Repo.Incomplete(d.Ctx, ids)
	lacking := map[gitexec.ID]bool{}
	for _, id := range list {
		lacking[id] = true
	}
	return lacking, err
}

// checkRefs sees to it that each checkpoint has its ref, and each ref its ledger line.
func (d *doctor) checkRefs(timelines []*timeline.Timeline, whole []*timeline.Checkpoint) error {
	refs, err := d.Repo.RepairAndListRefs(d.Ctx)
	if err != nil {
		return err
	}
	inLedger := map[gitexec.ID]bool{}
	for _, tl := range timelines {
		for _, id := range objectIDs(tl.Checkpoints) {
			inLedger[id] = true
		}
	}
	var strays []gitexec.Ref
	for _, ref := range refs {
		task, _, ok := store.ParseRef(ref.Name)
		if !ok || inLedger[ref.ID] {
			continue
		}
		if known := d.Ledger.Task(task); known == nil || !known.Deleted {
			strays = append(strays, ref)
		}
	}
	mends := missingRefs(refs, whole)
	// A known checkpoint's ref that points to a wrong id is no stray. The repair corrects it.
	strays = slices.DeleteFunc(strays, func(stray gitexec.Ref) bool {
		return slices.ContainsFunc(mends, func(mend gitexec.Ref) bool { return mend.Name == stray.Name })
	})
	if len(mends) > 0 {
		d.reportRepairable("store", "the ref is missing for "+english.Count(len(mends), "checkpoint"), "the refs are back")
	}
	if !d.repair {
		if len(strays) > 0 {
			d.report("store", LevelNote, repairAdvice+" to list each in its task",
				"found %s in no timeline: a save was killed before it reported, or ledger lines were lost", english.Count(len(strays), "checkpoint"))
		}
		return nil
	}
	if err := d.Repo.SetRefs(d.Ctx, mends); err != nil {
		return err
	}
	return d.adopt(strays)
}
