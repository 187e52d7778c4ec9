// Package watch takes checkpoints as files change, and tells other saves what changed.
package watch

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/gofrs/flock"

	"cairn/internal/activity"
	"cairn/internal/checkpoint"
	"cairn/internal/fault"
	"cairn/internal/store"
)

// Options say when to save, and whom to tell.
type Options struct {
	// Settle is the quiet after which changes are saved, and MaxWait the longest that they stay unsaved.
	Settle, MaxWait time.Duration
	// Poll looks at the files at intervals, rather than wait for the system's events.
	Poll bool
	// Ready is called once every later change will be seen.
	Ready func(folders int)
	Saved func(checkpoint.Saved)
	// LeftOut is told of paths that are left out for the first time.
	LeftOut func(checkpoint.Unprotected)
	Warn    func(message string)
}

// recheck is the interval of a look without any event, for the changes that raise none.
const recheck = time.Minute

type watcher struct {
	Options
	store   *store.Store
	tracker *tracker
	// failure is the last one reported, so that a lasting one is reported once.
	failure string
	folders int
}

// Run watches until ctx ends, then saves once more.
func Run(ctx context.Context, s *store.Store, o Options) error {
	if o.Settle <= 0 || o.MaxWait <= 0 {
		return fault.Usage.Errorf("--settle and --max-wait must be more than zero; use a time such as 500ms or 2s")
	}
	ws := s.Workspace()
	if err := ws.Create(); err != nil {
		return err
	}
	lock := flock.New(ws.Path("watch.lock"))
	if mine, err := lock.TryLock(); err != nil {
		return err
	} else if !mine {
		return fault.Refused.Errorf("another 'cairn watch' is already watching %s; stop that one first", ws.Root)
	}
	defer func() { _ = lock.Unlock() }()
	w := &watcher{Options: o, store: s, tracker: newTracker(ws)}
	defer w.tracker.close()
	if stop, err := activity.Serve(ctx, ws.Store, w.tracker); err == nil { // without it, saves scan
		defer stop()
	}
	// The second save sees what changed before the watches stood.
	for range 2 {
		if err := w.save(ctx); err != nil {
			return err
		}
	}
	w.Ready(w.folders)
	w.loop(ctx)
	w.Poll = true // no more watches are needed
	return w.save(context.WithoutCancel(ctx))
}

func (w *watcher) loop(ctx context.Context) {
	var first time.Time // of the changes that are not saved yet
	timer := time.NewTimer(w.idle())
	for {
		select {
		case <-ctx.Done():
			return
		case <-w.tracker.stirred:
			if first.IsZero() {
				first = time.Now()
			}
			timer.Reset(min(w.Settle, w.MaxWait-time.Since(first)))
			if time.Since(first) < w.MaxWait {
				continue
			}
		case <-timer.C:
		}
		first = time.Time{}
		err := w.save(ctx)
		if err == nil {
			w.failure = ""
		} else if ctx.Err() == nil && err.Error() != w.failure {
			w.failure = err.Error()
			w.Warn("no checkpoint was taken, and cairn keeps trying: " + w.failure)
		}
		timer.Reset(w.idle())
	}
}

// idle returns how long to wait when no event comes.
func (w *watcher) idle() time.Duration {
	if w.Poll || w.failure != "" || w.tracker.remote() {
		return min(2*w.Settle, w.MaxWait)
	}
	return recheck
}

func (w *watcher) save(ctx context.Context) error {
	saved, err := checkpoint.SaveWatched(ctx, w.store)
	if err != nil || !w.store.Config().Enabled {
		w.tracker.doubt() // what this look found is not kept, and no event may have reported it
	}
	if err != nil {
		return err
	}
	if !saved.News.Empty() {
		w.LeftOut(saved.News)
	}
	if saved.Created {
		w.Saved(saved.Saved)
	}
	w.folders = len(saved.Folders)
	if w.Poll {
		return nil
	}
	if err := w.tracker.follow(saved.Folders, saved.Unwatched); err != nil {
		w.Poll = true
		w.tracker.close()
		if errors.Is(err, errOutOfWatches) {
			err = fmt.Errorf("%w (on Linux, raise fs.inotify.max_user_watches and max_user_instances)", err)
		}
		w.Warn(fmt.Sprintf("%v; polling every %s instead", err, w.idle()))
	}
	return nil
}
