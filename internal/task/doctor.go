package task

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"cairn/gitexec"
	"cairn/internal/durable"
	"cairn/internal/english"
	"cairn/ledger"
	"cairn/nested"
	"cairn/shadow"
)

// Level says how a check came out.
type Level string

// The levels of a finding. Only a problem makes the diagnosis fail.
const (
	LevelOK       Level = "ok"
	LevelNote     Level = "note"
	LevelRepaired Level = "repaired"
	LevelProblem  Level = "problem"
)

// Finding is the outcome of one check.
type Finding struct {
	Check   string `json:"check"`
	Level   Level  `json:"level"`
	Message string `json:"message"`
	// Fix says what to do about it.
	Fix string `json:"fix,omitempty"`
}

// Diagnosis is the outcome of all checks.
type Diagnosis struct {
	OK       bool      `json:"ok"`
	Findings []Finding `json:"findings"`
	// Lost are the checkpoints that can no longer be restored whole.
	Lost []Dropped `json:"lost"`
}

const repairAdvice = "run 'cairn doctor --repair'"

type doctor struct {
	*txn
	repair bool
	Diagnosis
}

func (d *doctor) report(check string, level Level, fix, format string, args ...any) {
	d.Findings = append(d.Findings, Finding{check, level, fmt.Sprintf(format, args...), fix})
	d.OK = d.OK && level != LevelProblem
}

// found reports a fault that a repair mends.
func (d *doctor) found(check, problem, repaired string) {
	if d.repair {
		d.report(check, LevelRepaired, "", "%s; %s", problem, repaired)
	} else {
		d.report(check, LevelProblem, repairAdvice, "%s", problem)
	}
}

// Doctor checks git, the settings and the store. With repair it mends what it can, and deletes nothing.
func (s *Service) Doctor(ctx context.Context, repair bool) (Diagnosis, error) {
	settingsErr := s.Reload()
	d := &doctor{txn: s.newTxn(ctx), repair: repair, Diagnosis: Diagnosis{OK: true, Lost: []Dropped{}}}
	defer d.close()
	git, err := s.git()
	var version string
	if err == nil {
		version, err = git.Version(ctx)
	}
	if err != nil {
		d.report("git", LevelProblem, "", "%v", err)
		return d.Diagnosis, nil
	}
	d.report("git", LevelOK, "", "version %s at %s", version, git.Path)
	if text, err := os.ReadFile(homelessFailures(s.ws.Home)); err == nil {
		d.report("hooks", LevelNote, repairAdvice+" to clear this", "a hook failed outside any workspace: %s", text)
		if repair {
			_ = os.Remove(homelessFailures(s.ws.Home)) // otherwise it is shown again
		}
	}
	if settingsErr != nil {
		d.report("settings", LevelProblem, "", "%v", settingsErr)
		return d.Diagnosis, nil
	}
	if _, err := os.Stat(s.ws.Path("shadow.git")); err != nil && !s.ws.Known() {
		d.report("store", LevelNote, "", "%s", s.nothingSaved())
		d.checkAside([]string{s.ws.Root})
		return d.Diagnosis, nil
	}
	err = s.locked(ctx, func() error {
		if readable, err := d.checkLedger(); err != nil || !readable {
			return err
		}
		if err := d.checkStore(); err != nil {
			return err
		}
		err := d.checkEvents()
		d.book.saveIndex()
		return err
	})
	return d.Diagnosis, s.explain(err)
}

// checkLedger reads every line, and builds the index afresh.
func (d *doctor) checkLedger() (readable bool, err error) {
	if err := d.repo.Recover(); err != nil {
		d.report("nested", LevelProblem, "", "%v", err)
	}
	d.book = &book{ws: d.ws}
	if err := d.book.reopen(); errors.Is(err, os.ErrNotExist) {
		d.report("ledger", LevelNote, "", "there is no ledger")
		return true, nil
	} else if err != nil {
		return false, err
	}
	var broken []string
	var lines int
	var end int64
	for line, err := range d.book.lines() {
		if bad, ok := errors.AsType[*ledger.LineError](err); ok {
			broken = append(broken, fmt.Sprint(bad.Number))
		} else if err != nil {
			return false, err
		}
		lines, end = lines+1, line.End
	}
	if len(broken) == 0 {
		d.report("ledger", LevelOK, "", "%s", english.Count(lines, "line"))
		if tail, _ := io.ReadAll(io.NewSectionReader(d.book.file, end, d.book.size-end)); strings.TrimSpace(string(tail)) != "" {
			d.report("ledger", LevelNote, "", "the last line is torn; it is ignored, and set aside by the next write")
		}
		return true, errors.Join(d.book.rebuild(), d.collectFailures())
	}
	copied := d.ws.Path("damaged", time.Now().UTC().Format("ledger-20060102T150405.000.jsonl"))
	d.found("ledger", "broken at line "+strings.Join(broken[:min(len(broken), 20)], ", "), "taken out; the whole old ledger is in "+copied)
	if !d.repair {
		return false, nil
	}
	if err := os.MkdirAll(filepath.Dir(copied), 0o700); err != nil {
		return false, err
	}
	if err := durable.Write(copied, 0o600, func(w io.Writer) error {
		_, err := io.Copy(w, io.NewSectionReader(d.book.file, 0, d.book.size))
		return err
	}); err != nil {
		return false, err
	}
	return true, d.book.rewrite(func(_ ledger.Line, err error) (bool, error) { return err == nil, nil })
}

func (d *doctor) checkStore() error {
	timelines, err := d.book.timelines()
	if err != nil {
		return err
	}
	if _, err := os.Stat(d.ws.Path("shadow.git")); err != nil && len(timelines) == 0 {
		return nil
	}
	damaged, err := d.repo.Inspect(d.ctx, d.repair)
	if err != nil {
		return err
	}
	for _, name := range damaged {
		d.found("store", name+" is damaged", "what could be read of it is kept, and any rest is in "+d.ws.Path("damaged"))
	}
	if d.repair {
		// The repair's own save must not take the number, and so the ref, of a checkpoint whose line was lost.
		if err := d.checkRefs(timelines, nil); err != nil {
			return err
		}
	} else if len(damaged) > 0 { // a scan would start to mend
		d.report("store", LevelNote, "", "the repair names any checkpoint that this has cost")
		return nil
	}
	if err := d.checkWorkspace(); err != nil {
		return err
	}
	if timelines, err = d.book.timelines(); err != nil {
		return err
	}
	var all []*checkpoint
	for _, tl := range timelines {
		if !tl.task.Deleted {
			all = append(all, tl.retained()...)
		}
	}
	whole, err := d.checkCheckpoints(timelines, all)
	if err != nil {
		return err
	}
	if len(d.Lost) == 0 {
		d.report("store", LevelOK, "", "%s, all whole, in %s", english.Count(len(all), "checkpoint"), d.ws.Store)
	}
	return d.checkRefs(timelines, whole)
}

// checkWorkspace looks for renames that nothing will put back. A repair also
// saves, which stores again every lost object that the workspace still has.
func (d *doctor) checkWorkspace() error {
	state, err := d.repo.Scan(d.ctx, shadow.ScanOptions{Thorough: true})
	if err != nil {
		d.report("workspace", LevelProblem, "", "%v", d.explain(err))
		return nil
	}
	d.checkAside(state.LeftAside())
	info, _ := d.shownTask() // with no task there is nothing to mend
	if !d.repair || info == nil {
		return nil
	}
	_, err = d.checkpoint(info, request{cause: ledger.CauseSafety, state: state, SaveRequest: SaveRequest{Message: "Saved by a repair"}})
	return err
}

func (d *doctor) checkAside(folders []string) {
	clean := true
	for _, folder := range folders {
		if !nested.Aside(folder) {
			continue
		}
		if clean = false; d.repair {
			if err := nested.PutBack(folder); err != nil {
				d.report("nested", LevelProblem, "", "%v", err)
				continue
			}
		}
		d.found("nested", "the .git of "+folder+" is set aside as "+nested.Disabled, "it is back")
	}
	if clean {
		d.report("nested", LevelOK, "", "no repository is left renamed")
	}
}

// checkCheckpoints names the checkpoints that lack an object, and returns the others.
func (d *doctor) checkCheckpoints(timelines []*timeline, all []*checkpoint) (whole []*checkpoint, err error) {
	lacking, err := d.incomplete(objectIDs(all))
	if err != nil {
		return nil, err
	}
	doomed := map[*checkpoint]string{}
	for _, cp := range all {
		if !lacking[objectID(cp.ID)] {
			whole = append(whole, cp)
			continue
		}
		doomed[cp], d.Lost = "lost to damage", append(d.Lost, Dropped{cp.ID, cp.Number, cp.Task, cp.event.Time})
		d.found("store", fmt.Sprintf("checkpoint %d of task %s (%s) is lost: some of its content is missing", cp.Number, cp.Task, cp.ID),
			"it is out of the timeline, and plain git can read the rest of it until the next gc")
	}
	if !d.repair || len(doomed) == 0 {
		return whole, nil
	}
	return whole, errors.Join(d.recordDrops(timelines, doomed), d.deleteRefs(timelines))
}

func (d *doctor) incomplete(ids []gitexec.ID) (map[gitexec.ID]bool, error) {
	list, err := d.repo.Incomplete(d.ctx, ids)
	lacking := map[gitexec.ID]bool{}
	for _, id := range list {
		lacking[id] = true
	}
	return lacking, err
}

// checkRefs sees to it that each checkpoint has its ref, and each ref its ledger line.
func (d *doctor) checkRefs(timelines []*timeline, whole []*checkpoint) error {
	refs, err := d.repo.Refs(d.ctx)
	if err != nil {
		return err
	}
	recorded := map[gitexec.ID]bool{}
	for _, tl := range timelines {
		for _, id := range objectIDs(tl.checkpoints) {
			recorded[id] = true
		}
	}
	var strays []gitexec.Ref
	for _, ref := range refs {
		if task, _, ok := parseRef(ref.Name); ok && !recorded[ref.ID] && (d.book.task(task) == nil || !d.book.task(task).Deleted) {
			strays = append(strays, ref)
		}
	}
	mends := missingRefs(refs, whole)
	strays = slices.DeleteFunc(strays, func(stray gitexec.Ref) bool { // a checkpoint's own ref, with a wrong id
		return slices.ContainsFunc(mends, func(mend gitexec.Ref) bool { return mend.Name == stray.Name })
	})
	if len(mends) > 0 {
		d.found("store", "the ref is missing for "+english.Count(len(mends), "checkpoint"), "the refs are back")
	}
	if !d.repair {
		if len(strays) > 0 {
			d.report("store", LevelNote, repairAdvice+" to list each in its task",
				"found %s in no timeline: a save was killed before it reported, or ledger lines were lost", english.Count(len(strays), "checkpoint"))
		}
		return nil
	}
	if err := d.repo.SetRefs(d.ctx, mends); err != nil {
		return err
	}
	return d.adopt(strays)
}

func (d *doctor) checkEvents() error {
	if r := d.book.Interrupted; r != nil {
		d.report("restore", LevelProblem, "", "%s", interruptedAdvice(r))
	}
	if d.book.Failures == 0 {
		d.report("hooks", LevelOK, "", "no hook or derivation has failed")
		return nil
	}
	level, fix := LevelProblem, "mend the cause, then "+repairAdvice+" to clear this"
	if d.repair {
		level, fix = LevelRepaired, ""
	}
	d.report("hooks", level, fix, "%s in hooks or derivations; 'cairn history --event provider' lists the hooks", english.Count(d.book.Failures, "failure"))
	for _, f := range d.book.Recent {
		d.report("hooks", LevelNote, "", "%s, %s: %s", f.Time.Local().Format(time.DateTime), f.Source, f.Reason)
	}
	if !d.repair {
		return nil
	}
	return d.note(&ledger.StoreRepaired{})
}
