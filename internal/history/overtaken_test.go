package history_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/matryer/is"

	"cairn/internal/checkpoint"
	"cairn/internal/fault"
	"cairn/internal/history"
	"cairn/internal/restore"
	"cairn/internal/store"
	"cairn/internal/store/storetest"
	"cairn/internal/upkeep"
)

// intruder does another cairn's work just before a store starts git for the nth time, and collects that store's warnings.
type intruder struct {
	// left counts down to that moment.
	left     atomic.Int32
	work     func()
	warnings []string
}

func (i *intruder) Warn(message string)     { i.warnings = append(i.warnings, message) }
func (*intruder) Note(string)               {}
func (*intruder) Waiting()                  {}
func (*intruder) Progress(string, int, int) {}

func (i *intruder) Debug(string) {
	if i.left.Add(-1) == 0 {
		i.work()
	}
}

// askMeanwhile puts a question to a history whose checkpoint 1 is rewound, and does the work at a moment of
// answering it. It returns the error and the warnings as one text. reached is false if git is not started that often.
func askMeanwhile(t *testing.T, moment int32, question func(*store.Store) error, work func(*storetest.Fixture)) (said string, reached bool) {
	t.Helper()
	is, f := is.New(t), storetest.New(t)
	for _, text := range []string{"one", "two"} {
		f.Write("a", text+"\n")
		_, err := checkpoint.Save(t.Context(), f.Store, checkpoint.Request{})
		is.NoErr(err)
	}
	_, err := restore.Restore(t.Context(), f.Store, restore.Request{Checkpoint: "0", Rewind: true, Yes: true})
	is.NoErr(err)
	other := &intruder{work: func() { work(f) }}
	reader, err := store.Open(t.Context(), store.Options{Dir: f.Root, Workspace: f.Root, Version: "test", InPlace: true, Notify: other})
	is.NoErr(err)
	other.left.Store(moment)
	err = question(reader)
	return fmt.Sprint(err, other.warnings), other.left.Load() <= 0
}

func questionsAboutCheckpointOne(t *testing.T) map[string]func(*store.Store) error {
	t.Helper()
	return map[string]func(*store.Store) error{
		"blame": func(s *store.Store) error {
			_, err := history.Blame(t.Context(), s, history.BlameRequest{Path: "a", At: "1"})
			return err
		},
		"list": func(s *store.Store) error {
			_, err := history.List(t.Context(), s, "1", nil)
			return err
		},
	}
}

func purgeRewound(t *testing.T) func(*storetest.Fixture) {
	t.Helper()
	return func(f *storetest.Fixture) {
		_, err := upkeep.GC(t.Context(), f.Store, upkeep.GCRequest{PurgeRewound: true, Yes: true})
		is.New(t).NoErr(err)
	}
}

func TestAReadThatGCOvertakesSaysSoAndClaimsNoDamage(t *testing.T) {
	for name, question := range questionsAboutCheckpointOne(t) {
		overtaken := false
		for moment, reached := int32(1), true; reached; moment++ {
			var said string
			said, reached = askMeanwhile(t, moment, question, purgeRewound(t))
			overtaken = overtaken || strings.HasPrefix(said, "gc deleted checkpoints while")
			if strings.Contains(said, "doctor") || strings.Contains(said, "fatal") {
				t.Errorf("%s, with gc at moment %d: %s", name, moment, said)
			}
		}
		if !overtaken {
			t.Errorf("%s never said that gc had overtaken it", name)
		}
	}
}

func TestDamageIsReportedThoughAnotherCairnSavesMeanwhile(t *testing.T) {
	saveAndDamage := func(f *storetest.Fixture) {
		f.Write("a", "three\n")
		_, err := checkpoint.Save(t.Context(), f.Store, checkpoint.Request{})
		is.New(t).NoErr(err)
		objects, err := filepath.Glob(filepath.Join(f.Store.Workspace().Store, "*", "objects", "*", "*"))
		is.New(t).NoErr(err)
		for _, file := range objects {
			is.New(t).NoErr(os.RemoveAll(file))
		}
	}
	for name, question := range questionsAboutCheckpointOne(t) {
		if said, _ := askMeanwhile(t, 1, question, saveAndDamage); !strings.HasPrefix(said, "the store is damaged") {
			t.Errorf("%s: %s", name, said)
		}
	}
}

func TestAFailureThatGCCannotHaveCausedKeepsItsMessage(t *testing.T) {
	for _, cause := range []error{os.ErrPermission, fault.Failed.Errorf("the folder is half written")} {
		question := func(s *store.Store) error {
			return s.View(t.Context(), store.UseGit, func(r *store.Reader) error {
				_, err := history.List(t.Context(), s, "0", nil) // This starts git, and so lets gc in.
				is.New(t).True(err == nil && r.Ledger.LostCheckpoints())
				return cause
			})
		}
		if said, _ := askMeanwhile(t, 1, question, purgeRewound(t)); !strings.HasPrefix(said, cause.Error()) {
			t.Errorf("%q became %q", cause, said)
		}
	}
}
