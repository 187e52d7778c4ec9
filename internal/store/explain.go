package store

import (
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/dustin/go-humanize"

	"cairn/gitexec"
	"cairn/internal/durable"
	"cairn/internal/english"
	"cairn/internal/fault"
	"cairn/internal/names"
	"cairn/internal/rename"
	"cairn/internal/snapshot"
	"cairn/shadow"
)

// Explain gives an error from shadow, git or the disk its code and a next step. An error that has a code already is returned as it is.
func (s *Store) Explain(err error) error {
	if _, explained := errors.AsType[*fault.Error](err); err == nil || explained {
		return err
	}
	if e, ok := errors.AsType[*names.Error](err); ok {
		err = &shadow.RefusedError{Path: e.Path, Reason: e.Reason, Impossible: true}
	}
	if e, ok := errors.AsType[*shadow.RefusedError](err); ok && e.Impossible {
		return fault.Refused.Errorf("%w. Nothing was changed; restore other paths with '-- PATH', or print that file with 'cairn show CHECKPOINT -- PATH'", e)
	} else if ok {
		return fault.Refused.Errorf("%w. Nothing was changed; deal with that path and try again, or restore other paths with '-- PATH'", e)
	}
	if e, ok := errors.AsType[*shadow.ConflictError](err); ok {
		return fault.Refused.Errorf("later edits conflict with the revert in %s. Nothing was changed; revert other paths with '-- PATH', or choose among the hunks that do not conflict with -p", english.QuoteAll(e.Paths))
	}
	if e, ok := errors.AsType[*shadow.LimitError](err); ok {
		return s.explainLimit(e)
	}
	if e, ok := errors.AsType[*snapshot.DamageError](err); ok {
		err = (*shadow.DamageError)(e)
	}
	if e, ok := errors.AsType[*shadow.DamageError](err); ok {
		return fault.Failed.Errorf("the store is damaged: %w. Nothing was changed; run 'cairn doctor --repair'", e)
	}
	if errors.Is(err, shadow.ErrChanged) {
		return fault.Refused.Errorf("%w, so it could not be saved first. Nothing was changed; stop the program that writes to it and try again", err)
	}
	// git does not always say why it could not write.
	if _, fromGit := errors.AsType[*gitexec.Error](err); fromGit && !fault.IsDiskFull(err) && s.storeIsFull() {
		return errDiskFull(err)
	}
	return withAdvice(err)
}

// mayLackObject reports whether a failure is of a kind that an object missing from the store can cause.
func mayLackObject(err error) bool {
	return !fault.IsDiskFull(err) && (errors.As(err, new(*gitexec.Error)) || errors.As(err, new(*gitexec.ObjectError)) ||
		errors.As(err, new(*snapshot.DamageError)) || errors.As(err, new(*shadow.DamageError)))
}

// storeIsFull reports whether the store's disk is full. To find out, it writes a small file and removes it.
func (s *Store) storeIsFull() bool {
	f, err := os.CreateTemp(s.ws.Store, durable.TempPrefix)
	if err == nil {
		_, err = f.Write(make([]byte, 64<<10))
		err = errors.Join(err, f.Close(), os.Remove(f.Name()))
	}
	return fault.IsDiskFull(err)
}

func errDiskFull(err error) error {
	return fmt.Errorf("the disk is full (%w); free some space and try again. Earlier checkpoints are safe", err)
}

func withAdvice(err error) error {
	switch _, fromGit := errors.AsType[*gitexec.Error](err); {
	case fault.IsDiskFull(err):
		return errDiskFull(err)
	case fromGit:
		return fmt.Errorf("%w; 'cairn doctor' checks the store", err)
	case rename.IsBlocked(err):
		return fmt.Errorf("%w; close the program that has that file open, and try again", err)
	case rename.MayBeBlocked(err):
		return fmt.Errorf("%w; close any program that has that path open, or check its permissions", err)
	case errors.Is(err, os.ErrPermission):
		return fmt.Errorf("%w; check that path's owner and permissions", err)
	}
	return err
}

func (s *Store) explainLimit(e *shadow.LimitError) error {
	settings := s.Config()
	limit, key := humanize.IBytes(uint64(settings.MaxSaveSize))+" of new files", "max-save-size"
	if e.TooMany {
		limit, key = english.Count(int(settings.MaxFiles), "new file"), "max-files"
	}
	var largest strings.Builder
	for _, u := range e.Largest {
		name := fmt.Sprintf("%q", u.Path+"/")
		if u.Path == "" {
			name = "the top folder itself"
		}
		fmt.Fprintf(&largest, "\n  %s: at least %s, %s", name, english.Count(int(u.Files), "file"), humanize.IBytes(uint64(u.Bytes)))
	}
	return fault.Refused.Errorf("%s holds more than %s, so nothing was saved. The largest folders:%s\n"+
		"List what need not be saved in .cairnignore, or lift the limit with 'cairn config set %s 0'", s.ws.Root, limit, &largest, key)
}
