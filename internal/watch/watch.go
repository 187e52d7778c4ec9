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
	// Changes are saved once no file has changed for Settle. If files keep changing, they are
	// saved MaxWait after the first unsaved change.
	Settle, MaxWait time.Duration
	// Poll makes the watcher scan the files at intervals instead of waiting for the system's events.
	Poll bool
	// Ready is called once, as soon as every later change is sure to be seen.
	Ready func(folders int)
	// Saved is called for each new checkpoint.
	Saved func(checkpoint.Saved)
	// LeftOut is called with the paths that are left out for the first time.
	LeftOut func(checkpoint.Unprotected)
	// Warn is called for a problem that does not stop the watcher.
	Warn func(message string)
}

// recheckInterval is how often the watcher scans when no event comes, to catch changes that raise none.
const recheckInterval = time.Minute

type watcher struct {
	Options
	store   *store.Store
	tracker *tracker
	// failure is the message of the last failed save, or "" after a success. It keeps a lasting failure from
	// being reported again at every attempt.
	failure string
	// folders counts the folders that the last save found.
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
	locked, err := lock.TryLock()
	if err != nil {
		return err
	}
	if !locked {
		return fault.Refused.Errorf("another 'cairn watch' is already watching %s; stop that one first", ws.Root)
	}
	defer func() { _ = lock.Unlock() }()
	w := &watcher{Options: o, store: s, tracker: newTracker(ws)}
	defer w.tracker.close()
	// The socket only makes other saves faster. If it cannot be opened, they scan every file.
	if stop, err := activity.Serve(ctx, ws.Store, w.tracker); err == nil {
		defer stop()
	}
	// The first save finds the folders to watch. The second catches what changed before the watches were in
	// place.
	for range 2 {
		if err := w.save(ctx); err != nil {
			return err
		}
	}
	w.Ready(w.folders)
	w.loop(ctx)
	w.Poll = true // keeps the last save from adding watches
	return w.save(context.WithoutCancel(ctx))
}

// loop saves whenever changes have settled or the idle interval has passed, until ctx ends.
func (w *watcher) loop(ctx context.Context) {
	var firstUnsaved time.Time
	timer := time.NewTimer(w.idleInterval())
	for {
		select {
		case <-ctx.Done():
			return
		case <-w.tracker.changed:
			if firstUnsaved.IsZero() {
				firstUnsaved = time.Now()
			}
			if delay := w.saveDelay(time.Since(firstUnsaved)); delay > 0 {
				timer.Reset(delay)
				continue
			}
		case <-timer.C:
		}
		firstUnsaved = time.Time{}
		w.saveOrWarn(ctx)
		timer.Reset(w.idleInterval())
	}
}

// saveDelay returns how long to put off the save after a change, given how long the oldest unsaved
// change has waited already. Zero means to save at once.
func (o Options) saveDelay(waited time.Duration) time.Duration {
	return max(min(o.Settle, o.MaxWait-waited), 0)
}

// saveOrWarn saves, and warns of a failure unless the previous save failed in the same way.
func (w *watcher) saveOrWarn(ctx context.Context) {
	err := w.save(ctx)
	if err == nil {
		w.failure = ""
	} else if ctx.Err() == nil && err.Error() != w.failure {
		w.failure = err.Error()
		w.Warn("no checkpoint was taken, and cairn keeps trying: " + w.failure)
	}
}

// idleInterval returns how long to wait before the next save if no event comes. It is short when events
// cannot be relied on, or a failed save has to be tried again.
func (w *watcher) idleInterval() time.Duration {
	if w.Poll || w.failure != "" || w.tracker.hasRemoteFolder() {
		return min(2*w.Settle, w.MaxWait)
	}
	return recheckInterval
}

// save takes a checkpoint if one is needed, and then watches the folders that it found. If they cannot be
// watched, it switches to polling for good.
func (w *watcher) save(ctx context.Context) error {
	saved, err := checkpoint.SaveWatched(ctx, w.store)
	if err != nil || !w.store.Config().Enabled {
		// This scan may have found changes that raised no event, and it has not saved them.
		// The next save must find them again.
		w.tracker.invalidateTokens()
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
		w.Warn(fmt.Sprintf("%v; polling every %s instead", err, w.idleInterval()))
	}
	return nil
}
