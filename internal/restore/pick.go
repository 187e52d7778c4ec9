package restore

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"cairn/gitexec"
	"cairn/internal/checkpoint"
	"cairn/internal/hunks"
	"cairn/internal/store"
	"cairn/ledger"
	"cairn/shadow"
)

// Question asks which of one path's changes to make. The answer is the choice in each of its hunks.
type Question struct {
	Action ledger.Action
	// Path is relative to the workspace. Folder is set if it is a folder, whose only hunk has no lines.
	Path   string
	Folder bool
	*hunks.File
	offer shadow.Offer
}

// Chooser puts a question to someone. It returns false if they want no more of them.
// A hunk that it leaves undecided is not taken. If it fails, nothing is changed.
type Chooser func(Question) (goOn bool, err error)

// pick carries out those changes of an operation that someone chooses. It plans under the lock, asks without
// it, and then takes the lock again to make all the chosen changes as one operation, with one safety checkpoint.
func pick(ctx context.Context, s *store.Store, describe func(*store.Tx) (operation, error), choose Chooser) (out Result, err error) {
	var op operation
	var offers []shadow.Offer
	err = s.Update(ctx, store.UseGit, func(t *store.Tx) error {
		if op, err = describe(t); err != nil {
			return err
		}
		op.partial, op.picking = true, true
		out, offers, err = makeOffers(t, op)
		return err
	})
	if err != nil {
		return out, err
	}
	err = s.View(ctx, store.UseGit, func(r *store.Reader) error {
		op.picked, err = ask(r, op.action, offers, choose)
		return err
	})
	if err != nil || len(op.picked) == 0 {
		out.Changes, out.DryRun, out.NoneOffered, out.NoneChosen = checkpoint.ChangesOf(nil), op.dryRun, len(offers) == 0, len(offers) > 0
		return out, err
	}
	notOffered := out.NotRestored
	err = s.Update(ctx, store.UseGit, func(t *store.Tx) error {
		// gc may have deleted the checkpoint meanwhile.
		if op.target, op.timeline, err = t.Resolve(string(op.target.ID)); err == nil {
			out, err = carryOut(t, op)
		}
		return err
	})
	out.NotRestored = append(notOffered, out.NotRestored...)
	return out, err
}

// makeOffers returns the changes that the operation would make, and the result of a dry run, which says what it cannot.
func makeOffers(t *store.Tx, op operation) (Result, []shadow.Offer, error) {
	op.dryRun = true
	op, err := withTask(t, op)
	if err != nil {
		return Result{}, nil, err
	}
	plan, err := makePlan(t, op, nil)
	if err != nil {
		return Result{}, nil, err
	}
	offers, err := plan.Offers(t.Ctx)
	if err != nil {
		return Result{}, nil, err
	}
	out, err := followPlan(t, op, plan)
	return out, offers, err
}

// ask puts each offer to someone, and returns the parts of them that were taken.
func ask(r *store.Reader, action ledger.Action, offers []shadow.Offer, choose Chooser) (picked []shadow.Offer, err error) {
	for _, offer := range offers {
		texts, err := r.Repo.ReadOffer(r.Ctx, offer)
		if err != nil {
			return nil, err
		}
		parts, err := partsOf(r, offer, texts)
		if err != nil {
			return nil, err
		}
		goOn, err := choose(Question{Action: action, Path: cmp.Or(offer.OldPath, offer.Path), Folder: offer.Folder, File: parts.File, offer: offer})
		if err != nil {
			return nil, err
		}
		if part, taken := parts.taken(offer); taken {
			picked = append(picked, part)
		}
		if !goOn {
			break
		}
	}
	return picked, nil
}

// parts are the hunks of one offer. A file's move and its new permission bits are each a hunk of their own, before those of its content.
type parts struct {
	*hunks.File
	move, bits *hunks.Hunk
}

func partsOf(r *store.Reader, offer shadow.Offer, texts shadow.OfferTexts) (p parts, err error) {
	changesContent := texts.Binary || len(texts.Old)+len(texts.New) > 0
	if offer.Status == shadow.Renamed && !changesContent {
		p.File = hunks.New(nil, nil, nil)
	} else if p.File, err = hunksOf(r, offer, texts); err != nil {
		return p, err
	}
	if offer.Bits != nil && (changesContent || offer.Status == shadow.Renamed) {
		p.bits = &hunks.Hunk{Title: describeBits(offer.Bits)}
		p.Hunks = slices.Insert(p.Hunks, 0, p.bits)
	}
	if offer.Status == shadow.Renamed {
		p.move = &hunks.Hunk{Title: fmt.Sprintf("move it back to %q", offer.Path)}
		p.Hunks = slices.Insert(p.Hunks, 0, p.move)
	}
	return p, nil
}

// taken returns as much of the offer as was taken, and false if that is nothing.
func (p parts) taken(offer shadow.Offer) (shadow.Offer, bool) {
	isTaken := func(h *hunks.Hunk) bool { return h.Choice == hunks.Taken }
	if !slices.ContainsFunc(p.Hunks, isTaken) {
		return offer, false
	}
	if p.move != nil && !isTaken(p.move) {
		offer = offer.WithoutMove()
	}
	if p.bits != nil && !isTaken(p.bits) {
		offer = offer.WithoutBits()
	}
	content := slices.DeleteFunc(slices.Clone(p.Hunks), func(h *hunks.Hunk) bool { return h == p.move || h == p.bits })
	if !slices.ContainsFunc(content, isTaken) {
		offer = offer.WithoutContent()
	} else if !content[0].Fixed {
		offer = offer.WithContent(p.Result())
	}
	return offer, true
}

// hunksOf returns the hunks of a text file that changes, and one hunk for any other offer.
func hunksOf(r *store.Reader, offer shadow.Offer, texts shadow.OfferTexts) (*hunks.File, error) {
	what := "file"
	switch {
	case offer.Database:
		return hunks.Whole(nil, nil, "change this database together with its side files"), nil
	case offer.Retyped:
		return hunks.Whole(nil, nil, "replace it, and all that it holds, by a file, link or folder of this name"), nil
	case offer.Folder:
		what = "empty folder"
	case texts.Binary:
		what = "binary or very large file"
	case texts.Link:
		what = "link"
	}
	switch {
	case offer.Status == shadow.Added:
		return hunks.Whole(nil, texts.New, "bring back this "+what), nil
	case offer.Status == shadow.Deleted:
		return hunks.Whole(texts.Old, nil, "delete this "+what), nil
	case texts.Binary || texts.Link:
		return hunks.Whole(texts.Old, texts.New, "replace this "+what), nil
	case offer.Bits != nil && len(texts.Old)+len(texts.New) == 0:
		return hunks.Whole(nil, nil, describeBits(offer.Bits)), nil
	}
	blocks, err := diffLines(r, texts)
	if err != nil {
		return nil, err
	}
	return hunks.New(texts.Old, texts.New, blocks), nil
}

func describeBits(bits *shadow.Bits) string {
	return fmt.Sprintf("change the mode from %04o to %04o", bits.Old, bits.New)
}

// diffLines lets git compare the two texts, so that the hunks are those that a diff shows.
func diffLines(r *store.Reader, texts shadow.OfferTexts) ([]gitexec.Block, error) {
	scratch, err := r.NewScratch()
	if err != nil {
		return nil, err
	}
	defer scratch.Remove()
	oldFile, newFile := filepath.Join(scratch.Git.Dir, "old"), filepath.Join(scratch.Git.Dir, "new")
	if err := errors.Join(os.WriteFile(oldFile, texts.Old, 0o600), os.WriteFile(newFile, texts.New, 0o600)); err != nil {
		return nil, err
	}
	return scratch.Git.DiffLines(r.Ctx, oldFile, newFile)
}
