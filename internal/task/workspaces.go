package task

import (
	"context"
	"errors"
	"os"
	"path/filepath"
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
	return openStore(o, home.At(root))
}

func openStore(o Options, w workspace.Workspace) (*Service, error) {
	s := newService(o)
	s.ws = w
	if !w.HasStore() {
		if now, ok := followedFrom(w.Home, w.Root); ok {
			return nil, fault.NotFound.Errorf("the history of %s has followed its folder to %s; give that path instead", w.Root, now.Root)
		}
		return nil, fault.NotFound.Errorf("cairn has no store for %s; 'cairn workspace list' shows the paths that it knows", w.Root)
	}
	return s, errors.Join(s.ws.CheckStore(), s.Reload())
}

// Place describes the workspace.
func (s *Service) Place() Place { return placeOf(s.ws) }

// Moved is a history in its new place.
type Moved struct {
	Place
	// From is the path that the history had.
	From string `json:"-"`
	// Joined is set if the folder had a history of its own, which was kept too.
	Joined bool `json:"joined"`
}

// Move attaches the history of the path from to a folder. It also succeeds if the
// history has already followed the folder from there by itself.
func Move(ctx context.Context, o Options, from, folder string) (Moved, error) {
	home, err := workspace.FindHome()
	if err != nil {
		return Moved{}, err
	}
	if from, err = formerPath(home, from); err != nil {
		return Moved{}, err
	}
	root, err := workspace.Folder(folder)
	if err != nil {
		return Moved{}, err
	}
	to, moved := home.At(root), Moved{From: from}
	if err := to.Check(); err != nil {
		return Moved{}, err
	}
	if !to.CameFrom(from) {
		source := from
		if later, ok := followedFrom(home, from); ok && later.Missing() && !home.At(from).HasStore() {
			source = later.Root // The folder has been renamed once more since then.
		}
		s, err := openStore(o, home.At(source))
		if err == nil {
			moved.Joined, err = s.moveTo(ctx, to)
		}
		if err != nil && !to.CameFrom(from) { // Another command may have noticed the move meanwhile.
			return Moved{}, err
		}
	}
	moved.Place = placeOf(to)
	return moved, to.DropFormerPath(from)
}

// formerPath resolves the path that a folder had. A symlink that has since been
// left at that path is not followed, if cairn knows the path itself.
func formerPath(home workspace.Home, path string) (string, error) {
	absolute, err := filepath.Abs(path)
	if err != nil {
		return "", err
	}
	if _, followed := followedFrom(home, absolute); followed || home.At(absolute).HasStore() {
		return absolute, nil
	}
	return workspace.Resolve(absolute)
}

// moveTo gives the history to another workspace. If that has a history too, the
// two are joined, provided that this one's folder is gone or is that very folder.
func (s *Service) moveTo(ctx context.Context, to workspace.Workspace) (joined bool, err error) {
	if to.Store == s.ws.Store {
		return false, fault.Usage.Errorf("that history already belongs to %s; give the path that the folder had before", to.Root)
	}
	err = s.whenIdle(ctx, func() error {
		if joined = to.Known() && s.ws.Known() && (s.ws.Missing() || s.ws.BelongedTo(to.Root)); joined {
			return s.joinInto(ctx, to)
		}
		if err := s.clearStore(ctx, to); err != nil {
			return err
		}
		return s.ws.MoveTo(to)
	})
	return joined, err
}

// clearStore deletes a store that holds at most settings, and refuses any other.
func (s *Service) clearStore(ctx context.Context, w workspace.Workspace) error {
	if !w.HasStore() {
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
	return s.whenIdle(ctx, func() error { return deleteStore(s.ws) })
}

// deleteStore deletes a store whose lock the caller holds.
func deleteStore(w workspace.Workspace) error {
	w.Unindex()
	// The rename takes it away in one step, however far the removal gets.
	doomed := w.Store + forgotten
	if err := errors.Join(os.RemoveAll(doomed), os.Rename(w.Store, doomed)); err != nil {
		return err
	}
	return os.RemoveAll(doomed)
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
