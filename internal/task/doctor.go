package task

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"time"

	"cairn/internal/durable"
	"cairn/internal/english"
	"cairn/ledger"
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
	if usable, err := d.checkAccess(); !usable {
		return d.Diagnosis, err
	}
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
	if old, likely := s.lostHistory(); likely {
		d.report("store", LevelNote, rejoinAdvice(old), "%s", describeLost(old))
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
