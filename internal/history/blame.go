package history

import (
	"bytes"
	"cmp"
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"syscall"
	"time"
	"unicode/utf8"

	"cairn/gitexec"
	"cairn/internal/checkpoint"
	"cairn/internal/fault"
	"cairn/internal/filekind"
	"cairn/internal/outline"
	"cairn/internal/snapshot"
	"cairn/internal/steps"
	"cairn/internal/store"
	"cairn/internal/timeline"
	"cairn/internal/usertext"
	"cairn/ledger"
	"cairn/shadow"
)

// BlameRequest asks which step wrote each line of a file.
type BlameRequest struct {
	// Path is relative to the workspace.
	Path string
	// At, if set, names the checkpoint whose version to look at. Otherwise it is the file as it is now.
	At string
}

// Blamed is a file, line by line.
type Blamed struct {
	checkpoint.Path
	Lines []BlamedLine `json:"lines"`
}

// BlamedLine is a line with the step that wrote it.
type BlamedLine struct {
	// Line counts from 1.
	Line int `json:"line"`
	// Text has no newline at its end. If it is not UTF-8, it also comes in base 64.
	Text   string `json:"text"`
	Base64 string `json:"text_base64,omitempty"`
	// Author is nil for a line that is not saved yet.
	*Author
}

// Author is a step that wrote lines. All of its lines share one Author.
type Author struct {
	ID     ledger.CheckpointID `json:"id"`
	Number int                 `json:"number"`
	Task   ledger.TaskID       `json:"task"`
	Time   time.Time           `json:"time"`
	// Message is the checkpoint's own.
	Message string `json:"message"`
	outline.Origin
	// Cut is set if the message, the prompt or the command is only the start of a longer text, which the log has whole.
	Cut bool `json:"cut,omitempty"`
	// Thinned is set if checkpoints before the step are gone, so that one of those may have written the line.
	Thinned bool `json:"thinned,omitempty"`

	// Name is what to type for the checkpoint, and Order its place in the whole history.
	Order     int    `json:"-"`
	Name      string `json:"-"`
	TaskTitle string `json:"-"`
}

// maxAuthorText is the most bytes of a text that an [Author] has, since JSON repeats it for every line.
const maxAuthorText = 4 << 10

// Blame says which step wrote each line of a file. It follows the steps that led to
// the file's present state, through renames and across tasks, and lets git compare the versions.
func Blame(ctx context.Context, s *store.Store, r BlameRequest) (out Blamed, err error) {
	err = s.View(ctx, store.UseGit, func(t *store.Reader) error {
		b := &blamer{Reader: t, path: r.Path}
		if err := b.collect(r.At); err != nil {
			return err
		}
		out, err = b.blame()
		return err
	})
	return out, err
}

type blamer struct {
	*store.Reader
	path    string
	history *steps.History
	// versions are those of the file, oldest first. writers has the step of each, or nil for the unsaved one.
	versions []gitexec.Change
	writers  []*outline.Step
	// content is that of the last version.
	content []byte
}

// collect finds the versions of the file, and reads the last one.
func (b *blamer) collect(at string) (err error) {
	if b.history, err = steps.Load(b.Reader); err != nil {
		return err
	}
	start, err := b.startAt(at)
	if err != nil {
		return err
	}
	if err := b.spellAs(start); err != nil {
		return err
	}
	only, err := b.ChosenTask()
	if err != nil {
		return err
	}
	if err := b.collectSaved(start, only); err != nil {
		return err
	}
	if at == "" {
		if found, err := b.collectUnsaved(); found || err != nil {
			return err
		}
	}
	if len(b.versions) == 0 {
		if b.history.Holders(b.path)[start.Order] {
			return b.errNotAFile()
		}
		return steps.ErrLacks(b.Reader, start.Base(), b.path, "cairn blame --at %s -- %s")
	}
	if at == "" {
		b.Note("the file is not in the workspace now, so this is its version in " + timeline.Label(start.Base(), b.Ledger.Active))
	}
	last := b.versions[len(b.versions)-1].ID
	if sizes, err := b.Snapshots().Repo().Sizes(b.Ctx, []gitexec.ID{last}); err != nil {
		return err
	} else if sizes[0] > gitexec.LargeSize {
		return b.errNotText()
	}
	b.content, err = b.Snapshots().Read(b.Ctx, gitexec.Blob, last)
	return b.Snapshots().AsDamage(b.path, err)
}

// spellAs gives the path the spelling that it has in a checkpoint.
func (b *blamer) spellAs(s *outline.Step) error {
	disk := b.Workspace.Names()
	if disk.Exact() {
		return nil
	}
	files, err := b.Snapshots().Load(b.Ctx, store.ObjectID(s.ID))
	if err == nil {
		b.path, err = snapshot.Spell(files, disk, b.path)
	}
	return err
}

// startAt returns the checkpoint that someone named, or else the one that the workspace builds on.
func (b *blamer) startAt(at string) (*outline.Step, error) {
	if at != "" {
		return b.ResolveStep(at)
	}
	base, err := b.CurrentBase()
	if err != nil {
		return nil, err
	}
	if kept := b.history.NearestKept(base.ID); kept != nil { // Its task may have been deleted.
		return kept, nil
	}
	return b.StepOf(base)
}

// collectSaved walks back from a checkpoint to the step that added the file. If only is not "",
// what other tasks wrote goes to the first step by which it reached that task.
func (b *blamer) collectSaved(start *outline.Step, only ledger.TaskID) error {
	credited := start
	for s, path := start, b.path; s != nil && path != ""; s = s.From {
		if only == "" || s.Task == only {
			credited = s
		}
		if b.history.Unreadable[s] {
			cause := fmt.Errorf("the step of %s cannot be read, and it may have written lines of this file", timeline.Label(s.Base(), b.Ledger.Active))
			return fault.Failed.Errorf("the store is damaged: %w; run 'cairn doctor --repair'", &snapshot.DamageError{Err: cause})
		}
		if !b.history.MayTouch(s, path) {
			continue
		}
		for c := range b.history.Changes(s) {
			if c.OldPath == path || c.Path == path && c.Status == shadow.Deleted && !c.Folder {
				path = ""
				break
			}
			if c.Path == path && c.Mode != 0 {
				b.versions, b.writers = append(b.versions, gitexec.Change{Mode: c.Mode, ID: c.ID}), append(b.writers, credited)
				if c.Status != shadow.Modified {
					path = b.sourceOf(s, c)
				}
				break
			}
		}
	}
	slices.Reverse(b.versions)
	slices.Reverse(b.writers)
	return nil
}

// sourceOf returns the path that a new file of a step came from, or "". A diff gives each deleted file to at most one new
// file, but git's blame lets every new file choose among all of them. So if several could compete, git is asked about this one alone.
func (b *blamer) sourceOf(s *outline.Step, added steps.Change) string {
	paths, newFiles := []string{added.Path}, 0
	for c := range b.history.Changes(s) {
		if c.Status == shadow.Deleted && !c.Folder || c.Status == shadow.Renamed {
			paths = append(paths, cmp.Or(c.OldPath, c.Path))
		}
		if c.Status == shadow.Added && !c.Folder || c.Status == shadow.Renamed {
			newFiles++
		}
	}
	if newFiles == 1 || len(paths) == 1 || len(paths) > maxPathsForGit {
		return added.OldPath
	}
	answers, err := b.Snapshots().Repo().DiffPairs(b.Ctx, []gitexec.Pair{steps.PairOf(s)}, paths, false)
	if err != nil {
		return added.OldPath // The diff's answer is nearly as good.
	}
	for _, f := range answers[0] {
		if f.Path == added.Path && f.OldPath != "" {
			return f.OldPath
		}
	}
	return added.OldPath
}

// collectUnsaved reads the workspace's file, if there is one, and adds it as a last version unless that is saved.
func (b *blamer) collectUnsaved() (found bool, err error) {
	now := gitexec.Change{Mode: gitexec.ModeFile}
	switch info, err := os.Lstat(b.OnDisk(b.path)); {
	case errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR):
		return false, nil
	case err != nil:
		return false, err
	case info.Mode()&fs.ModeSymlink != 0:
		target, err := os.Readlink(b.OnDisk(b.path))
		if err != nil {
			return false, err
		}
		now.Mode, now.Data = gitexec.ModeLink, []byte(target)
	case !filekind.IsRegular(info):
		return false, b.errNotAFile()
	case info.Size() > gitexec.LargeSize:
		return false, b.errNotText()
	default:
		if now.Data, err = os.ReadFile(b.OnDisk(b.path)); err != nil {
			return false, err
		}
	}
	b.content = now.Data
	if n := len(b.versions); n == 0 || b.versions[n-1].ID != gitexec.Hash(gitexec.Blob, now.Data) {
		if n == 0 {
			b.Note("the last checkpoint does not have this file; " + steps.NeverSaved(b.Reader, b.path))
		}
		b.versions, b.writers = append(b.versions, now), append(b.writers, nil)
	}
	return true, nil
}

func (b *blamer) errNotAFile() error {
	return fault.Usage.Errorf("%q is not a file; name one, or see the steps that changed it with: cairn log -- %s", cmp.Or(b.path, "."), b.PathsToType([]string{b.path}))
}

// ErrNoLines is the cause of [Blame]'s refusal of a file that is binary or very large.
var ErrNoLines = errors.New("it has no lines to blame")

func (b *blamer) errNotText() error {
	return fault.Refused.Errorf("%q is binary or larger than %d MiB, so %w; this shows the steps that changed it: cairn log -- %s",
		b.path, gitexec.LargeSize>>20, ErrNoLines, b.PathsToType([]string{b.path}))
}

// blame has git compare the versions, and describes each line.
func (b *blamer) blame() (Blamed, error) {
	if gitexec.IsBinary(b.content) {
		return Blamed{}, b.errNotText()
	}
	out := Blamed{Path: checkpoint.PathOf(b.path), Lines: []BlamedLine{}}
	for line := range bytes.Lines(b.content) {
		text := bytes.TrimSuffix(line, []byte{'\n'})
		l := BlamedLine{Line: len(out.Lines) + 1, Text: string(text)}
		if !utf8.Valid(text) {
			l.Base64 = base64.StdEncoding.EncodeToString(text)
		}
		out.Lines = append(out.Lines, l)
	}
	versionOf, err := b.versionOfEachLine(len(out.Lines))
	if err != nil {
		return Blamed{}, err
	}
	authors := map[*outline.Step]*Author{nil: nil}
	for i := range out.Lines {
		s := b.writers[versionOf[i]]
		if _, known := authors[s]; !known {
			if authors[s], err = b.authorOf(s); err != nil {
				return Blamed{}, err
			}
		}
		out.Lines[i].Author = authors[s]
	}
	return out, nil
}

func (b *blamer) versionOfEachLine(lines int) ([]int, error) {
	if len(b.versions) == 1 || lines == 0 {
		return make([]int, lines), nil
	}
	scratch, err := b.NewScratch()
	if err != nil {
		return nil, err
	}
	defer scratch.Remove()
	versionOf, err := scratch.Git.Blame(b.Ctx, b.versions)
	if err == nil && len(versionOf) != lines {
		return nil, fmt.Errorf("git blamed %d lines of a file that has %d; run 'cairn doctor'", len(versionOf), lines)
	}
	return versionOf, err
}

func (b *blamer) authorOf(s *outline.Step) (*Author, error) {
	entry, err := b.history.Entry(s)
	if err != nil {
		return nil, err
	}
	origin, err := b.history.Origin(s)
	a := &Author{
		ID: s.ID, Number: s.Number, Task: s.Task, Time: entry.Time, Message: entry.Text, Origin: origin, Thinned: s.Thinned,
		Order: s.Order, Name: b.NameToType(s.Base()), TaskTitle: b.Ledger.Task(s.Task).Title,
	}
	for _, text := range []*string{&a.Message, &a.Prompt, &a.Command} {
		if len(*text) > maxAuthorText {
			*text, a.Cut = usertext.Start(*text, maxAuthorText), true
		}
	}
	return a, err
}
