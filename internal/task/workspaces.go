package task

import (
	"context"
	"errors"
	"os"
	"strings"
	"time"

	"github.com/gofrs/flock"

	"cairn/internal/fault"
	"cairn/internal/workspace"
)

// Place describes a workspace that has a store.
type Place struct {
	Path
	Store      string `json:"store"`
	StoreBytes int64  `json:"store_bytes"`
	// Exists is false if the folder is gone.
	Exists  bool      `json:"exists"`
	Updated time.Time `json:"updated,omitzero"`
}

// Places lists workspaces.
type Places struct {
	Workspaces []Place `json:"workspaces"`
}

func placeOf(w workspace.Workspace) Place {
	p := Place{Path: PathOf(w.Root), Store: w.Store, StoreBytes: w.Size()}
	if info, err := os.Stat(w.Root); err == nil {
		p.Exists = info.IsDir()
	}
	if info, err := os.Stat(w.Ledger()); err == nil {
		p.Updated = info.ModTime().UTC().Truncate(time.Second)
	}
	return p
}

// forgotten ends the name of a store that is being deleted.
const forgotten = ".forgotten"

// Workspaces lists every workspace that has a store.
func Workspaces() (Places, error) {
	places := Places{Workspaces: []Place{}}
	home, err := workspace.FindHome()
	if err != nil {
		return places, err
	}
	list, err := home.List()
	for _, w := range list {
		if strings.HasSuffix(w.Store, forgotten) {
			_ = os.RemoveAll(w.Store) // a killed forget left it
			continue
		}
		places.Workspaces = append(places.Workspaces, placeOf(w))
	}
	return places, err
}

// OpenStore is Open for the store of a folder that may be gone.
func OpenStore(o Options, root string) (*Service, error) {
	home, err := workspace.FindHome()
	if err != nil {
		return nil, err
	}
	if root, err = workspace.Resolve(root); err != nil {
		return nil, err
	}
	s := newService(o)
	s.ws = home.At(root)
	if _, err := os.Stat(s.ws.Store); err != nil {
		return nil, fault.NotFound.Errorf("cairn has no store for %s; 'cairn workspace list' shows the paths that it knows", root)
	}
	return s, errors.Join(s.ws.CheckFormat(), s.Reload())
}

// Place describes the workspace.
func (s *Service) Place() Place { return placeOf(s.ws) }

// MoveTo attaches the workspace's history to another folder, which has none.
func (s *Service) MoveTo(ctx context.Context, folder string) (Place, error) {
	root, err := workspace.Folder(folder)
	if err != nil {
		return Place{}, err
	}
	to := s.ws.Home.At(root)
	if err := to.Check(); err != nil {
		return Place{}, err
	}
	err = s.whenIdle(ctx, func() error {
		if to.Store == s.ws.Store {
			return fault.Usage.Errorf("that history already belongs to %s; give the path that the folder had before", root)
		}
		if err := s.clearStore(ctx, to); err != nil {
			return err
		}
		return s.ws.MoveTo(to)
	})
	return placeOf(to), err
}

// clearStore deletes a store that holds at most settings, and refuses any other.
func (s *Service) clearStore(ctx context.Context, w workspace.Workspace) error {
	if _, err := os.Stat(w.Store); err != nil {
		return nil // there is none, or the move will say what is wrong
	}
	lock := flock.New(w.Path(lockFile))
	idle, err := lock.TryLock()
	if err != nil {
		return err
	}
	defer func() { _ = lock.Unlock() }()
	repo, _ := s.repoOf(w) // without git, its refs cannot be listed
	// Refs without a ledger are a history that a repair can bring back.
	if refs, err := repo.Refs(ctx); !idle || w.Known() || err != nil || len(refs) > 0 {
		return fault.Refused.Errorf("%s has a history of its own; 'cairn task export' keeps its tasks, and 'cairn workspace forget' then makes room", w.Root)
	}
	return os.RemoveAll(w.Store)
}

// Forget deletes the workspace's store, and nothing in the workspace.
func (s *Service) Forget(ctx context.Context) error {
	return s.whenIdle(ctx, func() error {
		// The rename takes it away in one step, however far the removal gets.
		doomed := s.ws.Store + forgotten
		if err := errors.Join(os.RemoveAll(doomed), os.Rename(s.ws.Store, doomed)); err != nil {
			return err
		}
		return os.RemoveAll(doomed)
	})
}

// whenIdle runs do under the lock, once no nested repository depends on the store.
func (s *Service) whenIdle(ctx context.Context, do func() error) error {
	return s.locked(ctx, func() error {
		repo, _ := s.repoOf(s.ws) // no git is needed
		if err := repo.Recover(); err != nil {
			return err
		}
		return do()
	})
}
