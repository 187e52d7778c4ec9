//go:build !linux

package watch

import (
	"context"
	"os"

	"github.com/fsnotify/fsnotify"
)

// source delivers the system's events. On these systems they only prompt the watcher's own saves. Other
// saves never rely on them, because catchUp cannot promise that all have been delivered.
type source struct{ watcher *fsnotify.Watcher }

func newSource(deliver func(event)) (*source, error) {
	watcher, err := fsnotify.NewWatcher()
	if err != nil {
		return nil, err
	}
	go func() {
		for e := range watcher.Events {
			deliver(event{kindOf(e), e.Name})
		}
	}()
	go func() {
		for range watcher.Errors {
			deliver(event{kind: lost})
		}
	}()
	return &source{watcher}, nil
}

func kindOf(e fsnotify.Event) eventKind {
	switch {
	case e.Has(fsnotify.Create):
		return appeared
	case e.Has(fsnotify.Rename):
		return movedAway
	case e.Has(fsnotify.Remove):
		return removed
	}
	return edited
}

func (s *source) close()                     { _ = s.watcher.Close() }
func (s *source) add(folder string) error    { return s.watcher.Add(folder) }
func (*source) catchUp(context.Context) bool { return false }

// isHardLinked is always false. Hard links matter only for answers to other saves, and none are given here.
func isHardLinked(os.FileInfo) bool { return false }

// reportsEveryChange is always true. Here it decides only how often the watcher scans when no event comes.
func reportsEveryChange(string) bool { return true }
