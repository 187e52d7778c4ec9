package task

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"cairn/internal/durable"
	"cairn/internal/workspace"
	"cairn/ledger"
)

// A hook that fails may be unable to take the lock, or to read the ledger. So it
// leaves its line in this file, and whoever next holds the lock moves it over.
const failuresFile = "failed-hooks.jsonl"

// HookFailed records a failure inside an agent's hook. It never waits for the lock.
func (s *Service) HookFailed(ctx context.Context, failure ledger.HookFailed) error {
	if err := s.ws.Create(); err != nil {
		return err
	}
	failure.Reason, failure.ProviderEvent = reasonLine(failure), headline(failure.ProviderEvent, 100)
	line, err := ledger.Encode(ledger.Event{Time: time.Now(), Body: &failure})
	if err != nil {
		return err
	}
	f, err := os.OpenFile(s.ws.Path(failuresFile), os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o600)
	if err != nil {
		return err
	}
	_, err = f.Write(line)
	if err := errors.Join(err, f.Close()); err != nil {
		return err
	}
	return s.read(ctx, func(*txn) error { return nil })
}

// reasonLine folds the reason into one line, since its advice may stand in the last.
func reasonLine(failure ledger.HookFailed) string {
	return headline(strings.Join(strings.Fields(failure.Reason), " "), 1000)
}

// collectFailures moves failed hooks into the ledger. The caller holds the lock.
func (t *txn) collectFailures() error {
	taken := t.ws.Path(failuresFile + ".taken")
	if _, err := os.Lstat(taken); err != nil {
		if err := os.Rename(t.ws.Path(failuresFile), taken); errors.Is(err, fs.ErrNotExist) {
			return nil
		} else if err != nil {
			return err
		}
	}
	text, err := os.ReadFile(taken)
	if err != nil {
		return err
	}
	var events []ledger.Event
	for line, err := range ledger.Scan(bytes.NewReader(text)) {
		if _, ok := line.Body.(*ledger.HookFailed); ok && err == nil {
			e := t.event(t.book.Episode, line.Body)
			e.Time = line.Time
			events = append(events, e)
		}
	}
	if err := t.book.append(events...); err != nil {
		return err
	}
	return os.Remove(taken)
}

func homelessFailures(home workspace.Home) string {
	return filepath.Join(string(home), "failed-hooks.log")
}

// HookFailedNowhere records a hook's failure that no workspace can take. Every doctor shows it.
func HookFailedNowhere(failure ledger.HookFailed) error {
	home, err := workspace.FindHome()
	if err == nil {
		err = os.MkdirAll(string(home), 0o700)
	}
	if err != nil {
		return err
	}
	// Only the latest is kept: an agent in such a folder fails at every step.
	text := fmt.Sprintf("%s, %s %s: %s", time.Now().Format(time.DateTime), failure.Provider, failure.ProviderEvent, reasonLine(failure))
	return durable.WriteFile(homelessFailures(home), []byte(text), 0o600)
}
