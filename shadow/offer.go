package shadow

import (
	"context"
	"errors"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"cairn/gitexec"
	"cairn/internal/filekind"
	"cairn/internal/rawfile"
	"cairn/internal/scan"
	"cairn/internal/snapshot"
)

// Offer is one change of a plan, which someone can take or leave whatever they do with the others.
// It stays valid after the lock is released, so that they can take their time.
type Offer struct {
	Change
	// Retyped is set if a file, a link or a folder gives way to another of those three.
	Retyped bool
	// Database is set if the offer is a database with its side files, which can only change together.
	Database bool

	// edits begin with the one at the offer's own path. Any others lie beneath it, or belong to its database.
	// If the offer moves a file, the second one removes that from its present path.
	edits []snapshot.Edit
	// moves tells such a move from a rename that changes only the spelling.
	moves bool
	// parents has the folders above it as they are to be. One is absent if it is to go once it is empty.
	parents map[string]snapshot.Node
	// data has the new contents that are not in the store.
	data map[gitexec.ID][]byte
}

// Offers splits the plan into the changes that can be made by themselves, in the order of their paths.
func (p *Plan) Offers(ctx context.Context) ([]Offer, error) {
	data, err := p.unstoredContents(ctx)
	if err != nil {
		return nil, err
	}
	var offers []Offer
	implied := map[string]snapshot.Edit{}
	for i := 0; i < len(p.edits); i++ {
		e := p.edits[i]
		holdsNext := func() bool { return i+1 < len(p.edits) && scan.Within(p.edits[i+1].Path, e.Path) }
		comesOrGoes := e.From.Absent() || e.To.Absent()
		if comesOrGoes && holdsNext() {
			implied[e.Path] = e // This folder comes or goes with what it holds.
			continue
		}
		o := Offer{Change: changes([]snapshot.Edit{e})[0], Retyped: !comesOrGoes && e.From.Mode.Type() != e.To.Mode.Type(), edits: []snapshot.Edit{e}, data: data}
		for ; o.Retyped && holdsNext(); i++ {
			o.edits = append(o.edits, p.edits[i+1])
		}
		if o.Retyped {
			o.Status = Modified
		}
		o.parents = map[string]snapshot.Node{}
		for folder := scan.Parent(e.Path); folder != ""; folder = scan.Parent(folder) {
			o.parents[folder] = snapshot.Node{Mode: p.State.at(folder).Mode}
			if parent, ok := implied[folder]; ok {
				o.parents[folder] = parent.To
			}
		}
		offers = append(offers, o)
	}
	return p.joinMoves(p.joinDatabases(offers)), nil
}

// Digest is equal for two offers only if they replace the same contents by the same contents.
func (o Offer) Digest() string { return editsDigest(o.edits) }

// join adds another offer's edits to this one.
func (o *Offer) join(other Offer) {
	o.edits = append(o.edits, other.edits...)
	for folder, wanted := range other.parents {
		if o.parents[folder].Absent() {
			o.parents[folder] = wanted
		}
	}
}

// joinDatabases makes one offer of those for the files of each database.
func (p *Plan) joinDatabases(offers []Offer) (joined []Offer) {
	mainOf, placeOf := map[string]string{}, map[string]int{}
	for _, d := range p.databases {
		for _, path := range d.all() {
			mainOf[path] = d.main
		}
	}
	for _, o := range offers {
		main, ofDatabase := mainOf[o.edits[0].Path]
		if i, begun := placeOf[main]; ofDatabase && begun {
			joined[i].join(o)
			continue
		} else if ofDatabase {
			placeOf[main], o.Change, o.Database = len(joined), Change{Status: Modified, Path: main}, true
		}
		joined = append(joined, o)
	}
	return joined
}

// joinMoves makes one offer of the deletion and the addition by which a revert moves a file back.
func (p *Plan) joinMoves(offers []Offer) []Offer {
	deletions, moved := map[string]Offer{}, map[string]bool{}
	for _, o := range offers {
		if o.Status == Deleted && o.edits[0].From.Mode.Type() == rawfile.TypeFile {
			deletions[o.Path] = o
		}
	}
	for i := range offers {
		o := &offers[i]
		if source, ok := deletions[p.movedFrom[o.edits[0].Path]]; ok && o.Status == Added && o.edits[0].To.Mode.Type() == rawfile.TypeFile {
			o.Status, o.OldPath, o.Bits = Renamed, source.Path, bitsOf(snapshot.Edit{From: source.edits[0].From, To: o.edits[0].To})
			o.join(source)
			o.moves = true
			moved[source.Path] = true
		}
	}
	return slices.DeleteFunc(offers, func(o Offer) bool { return moved[o.Path] && o.Status == Deleted })
}

// contentEdit returns the change to the offer's own file, with the path that the file has now.
func (o Offer) contentEdit() snapshot.Edit {
	e := o.edits[0]
	if o.moves {
		e.Path, e.From = o.OldPath, o.edits[1].From
	}
	return e
}

// unstoredContents returns what the plan writes and the store lacks: the results of merges, and unsaved files that a revert moves.
func (p *Plan) unstoredContents(ctx context.Context) (map[gitexec.ID][]byte, error) {
	data := map[gitexec.ID][]byte{}
	maps.Copy(data, p.merged)
	sources := slices.DeleteFunc(slices.Clone(p.edits), func(e snapshot.Edit) bool { return !e.From.IsLeaf() || !p.moved[e.From.ID] })
	if len(sources) == 0 {
		return data, nil
	}
	ids := make([]gitexec.ID, len(sources))
	for i, e := range sources {
		ids[i] = e.From.ID
	}
	stored, err := p.State.repo.git.Has(ctx, ids)
	for i := 0; err == nil && i < len(sources); i++ {
		if !stored[i] {
			data[ids[i]], err = p.State.repo.readScanned(sources[i].Path, ids[i])
		}
	}
	return data, err
}

// readScanned returns the content of a file or a link of the workspace. It fails with a [*ChangedError] unless that has this id.
func (r *Repo) readScanned(path string, id gitexec.ID) ([]byte, error) {
	var content []byte
	info, err := os.Lstat(r.inWorkspace(path))
	if err == nil && filekind.IsRegular(info) {
		content, err = os.ReadFile(r.inWorkspace(path))
	} else if err == nil {
		var target string
		target, err = os.Readlink(r.inWorkspace(path))
		content = []byte(filepath.ToSlash(target))
	}
	if err != nil || gitexec.Hash(gitexec.Blob, content) != id {
		return nil, &ChangedError{Paths: []string{path}}
	}
	return content, nil
}

// OfferTexts is the content of an offer's path now, and what it would become. A side without a file is empty.
type OfferTexts struct {
	Old, New []byte
	// Link is set if they are the targets of a link. Binary is set, and both are empty, if either is binary or too large to compare.
	Link, Binary bool
}

// ReadOffer reads both sides of an offer. They are empty for a folder, for a database, for a change of type, and for a change of bits alone. It needs no lock.
func (r *Repo) ReadOffer(ctx context.Context, o Offer) (texts OfferTexts, err error) {
	e := o.contentEdit()
	if o.Folder || o.Retyped || o.Database || e.From.SameBytes(e.To) {
		return texts, nil
	}
	texts.Link = e.From.Mode.Type() == rawfile.TypeLink || e.To.Mode.Type() == rawfile.TypeLink
	if e.From.IsLeaf() {
		if e.From.Stat.Size > gitexec.LargeSize {
			return OfferTexts{Binary: true}, nil
		}
		if texts.Old, err = r.readScanned(e.Path, e.From.ID); errors.Is(err, ErrChanged) {
			return texts, errChangedWhileChoosing(e.Path)
		}
	}
	if content, unstored := o.data[e.To.ID]; unstored {
		texts.New = content
	} else if e.To.IsLeaf() {
		if sizes, err := r.git.Sizes(ctx, []gitexec.ID{e.To.ID}); err != nil || sizes[0] > gitexec.LargeSize {
			return OfferTexts{Binary: true}, err
		}
		texts.New, err = r.reader.Read(ctx, gitexec.Blob, e.To.ID)
	}
	if gitexec.IsBinary(texts.Old) || gitexec.IsBinary(texts.New) {
		texts = OfferTexts{Binary: true}
	}
	return texts, r.reader.AsDamage(e.Path, err)
}

func errChangedWhileChoosing(path string) error {
	return &RefusedError{Path: path, Reason: "was changed while you were choosing"}
}

// with returns the offer of a file with another result.
func (o Offer) with(mode rawfile.Mode, id gitexec.ID) Offer {
	o.edits = slices.Clone(o.edits)
	o.edits[0].To = snapshot.Node{Mode: mode, ID: id, Spelling: o.edits[0].To.Spelling}
	return o
}

// WithContent returns the offer of a file with another new content, such as one with only some of the hunks.
func (o Offer) WithContent(content []byte) Offer {
	id := gitexec.Hash(gitexec.Blob, content)
	o.data = map[gitexec.ID][]byte{id: content}
	return o.with(o.edits[0].To.Mode, id)
}

// WithoutContent returns the offer of a file without its change of content.
func (o Offer) WithoutContent() Offer { return o.with(o.edits[0].To.Mode, o.contentEdit().From.ID) }

// WithoutBits returns the offer of a file without its change of permission bits.
func (o Offer) WithoutBits() Offer { return o.with(o.contentEdit().From.Mode, o.edits[0].To.ID) }

// WithoutMove returns the offer of a file that would move as one that changes it where it is.
func (o Offer) WithoutMove() Offer {
	e := o.contentEdit()
	e.To.Spelling = ""
	return Offer{Change: Change{Status: Modified, Path: e.Path, Folder: o.Folder, Bits: o.Bits}, edits: []snapshot.Edit{e}, data: o.data}
}

// PlanOffers plans to make just these changes, which an earlier plan for the same target offered.
// It fails with a [*RefusedError] if one of their paths is no longer as that plan found it.
func (s *State) PlanOffers(ctx context.Context, target Snapshot, offers []Offer, o RestoreOptions) (*Plan, error) {
	snap, err := s.loadRespelled(ctx, target)
	if err != nil {
		return nil, err
	}
	if o, err = s.respellOptions(o); err != nil {
		return nil, err
	}
	p := &Plan{State: s, target: snap, merged: map[gitexec.ID][]byte{}, moved: map[gitexec.ID]bool{}}
	shown, wanted, parents := map[string]snapshot.Node{}, map[string]snapshot.Node{}, map[string]snapshot.Node{}
	for _, offer := range offers {
		for _, e := range offer.edits {
			shown[e.Path], wanted[e.Path] = e.From, e.To
			if content, unstored := offer.data[e.To.ID]; unstored {
				p.merged[e.To.ID] = content
			} else if offer.contentEdit().From.SameBytes(e.To) {
				p.moved[e.To.ID] = true // The safety checkpoint will store this content, if nothing has yet.
			}
		}
		maps.Copy(parents, offer.parents)
	}
	maps.DeleteFunc(parents, func(path string, _ snapshot.Node) bool { return !wanted[path].Absent() }) // New bits were chosen for these.
	maps.Copy(wanted, parents)
	o.Paths, o.Exact = slices.SortedFunc(maps.Keys(wanted), snapshot.ComparePaths), true
	p.options = o
	err = p.settle(ctx, func() (edits []snapshot.Edit, rulesDiffer bool, err error) {
		for _, path := range o.Paths {
			e := snapshot.Edit{Path: path, From: p.State.at(path), To: wanted[path]}
			switch _, isParent := parents[path]; {
			case isParent && e.From.IsLeaf():
				return nil, false, errChangedWhileChoosing(path)
			case isParent && e.From.IsFolder() && e.To.IsFolder():
				continue // A folder that is there keeps its bits.
			}
			edits = append(edits, e)
		}
		return edits, true, nil
	})
	if err != nil {
		return nil, err
	}
	return p, p.checkAsShown(shown)
}

// checkAsShown fails unless each path is as someone was shown it. Only a settled plan can
// tell, because the state has a left-out file only once that is found to be in the way.
func (p *Plan) checkAsShown(shown map[string]snapshot.Node) error {
	for _, path := range slices.Sorted(maps.Keys(shown)) {
		now := p.State.at(path)
		if !now.Same(shown[path]) {
			return errChangedWhileChoosing(path)
		}
		if e, edited := p.editAt(path); !edited || !now.IsFolder() || e.To.IsFolder() {
			continue
		}
		for _, child := range p.State.children(path, now) {
			if _, known := shown[scan.Join(path, child.Name)]; !known {
				return errChangedWhileChoosing(path)
			}
		}
	}
	return nil
}
