//go:build !linux

package watch

import (
	"context"
	"os"

	"github.com/fsnotify/fsnotify"
)

// source delivers the system's events. They prompt the watcher's own saves; no other save relies on them.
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

// hasOtherNames matters only to an answer, and none is given here.
func hasOtherNames(os.FileInfo) bool { return false }

// reportsEveryChange only picks the interval of the next look here.
func reportsEveryChange(string) bool { return true }
