// Package transcript cuts an agent's conversation file back when its task is rewound,
// and gives the cut end back when the rewind is undone.
//
// Each checkpoint marks how long the file was. The end that a rewind cuts off is kept in the store.
package transcript

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"unicode/utf8"

	"cairn/internal/agent"
	"cairn/internal/durable"
	"cairn/internal/fault"
	"cairn/internal/store"
	"cairn/internal/timeline"
	"cairn/internal/workspace"
	"cairn/ledger"
)

// Check returns the resolved path of a file that can be a transcript. It need not exist yet.
func Check(s *store.Store, path string) (string, error) {
	path, err := workspace.Resolve(path)
	if err != nil {
		return "", err
	}
	if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() || !utf8.ValidString(path) {
		return "", fault.Usage.Errorf("%q cannot be a transcript; name a regular file, with a UTF-8 path, that is only appended to", path)
	}
	if _, inside := s.Workspace().Relative(path); inside {
		s.Warnf("the transcript is inside the workspace, so every restore rolls it back like any other file unless an ignore rule leaves it out")
	}
	return path, nil
}

// Mark returns the length and hash of the transcript up to its last whole line. A file that
// does not exist yet counts as empty. Mark returns nil if path is "", or with a warning if the file cannot be read.
func Mark(r *store.Reader, path string) *ledger.TranscriptMark {
	if path == "" {
		return nil
	}
	mark, err := markOf(path)
	if err != nil {
		r.Warnf("cannot read the transcript (%v), so a rewind to this checkpoint will leave it alone", err)
		return nil
	}
	return &mark
}

func markOf(path string) (ledger.TranscriptMark, error) {
	sum := sha256.New()
	var length int64
	if info, err := os.Stat(path); err == nil && info.Mode().IsRegular() {
		f, err := os.Open(path)
		if err != nil {
			return ledger.TranscriptMark{}, err
		}
		defer func() { _ = f.Close() }()
		length, err = wholeLines(f, info.Size())
		if err == nil {
			_, err = io.CopyN(sum, f, length)
		}
		if err != nil {
			return ledger.TranscriptMark{}, err
		}
	} else if !errors.Is(err, fs.ErrNotExist) {
		return ledger.TranscriptMark{}, fmt.Errorf("%s is no regular file", path)
	}
	return ledger.TranscriptMark{Length: length, SHA256: hex.EncodeToString(sum.Sum(nil))}, nil
}

// wholeLines returns the length of a file up to its last newline.
func wholeLines(f *os.File, size int64) (int64, error) {
	block := make([]byte, 16<<10)
	for size > 0 {
		part := block[:min(size, int64(len(block)))]
		size -= int64(len(part))
		if _, err := f.ReadAt(part, size); err != nil {
			return 0, err
		}
		if i := bytes.LastIndexByte(part, '\n'); i >= 0 {
			return size + int64(i) + 1, nil
		}
	}
	return 0, nil
}

// CutEnds returns the store's folder with the ends that rewinds have cut off a task's transcript.
func CutEnds(w workspace.Workspace, task ledger.TaskID) string {
	return w.Path("transcripts", string(task))
}

// Rewind cuts the task's transcript back to the rewind's checkpoint. If r.Undone is set, it puts
// the cut end back instead. The notes tell people what it did. Either direction can be repeated
// after a crash. A transcript that cannot be changed safely is left alone, with a warning.
func Rewind(t *store.Tx, r *ledger.Rewind) (notes []string, err error) {
	task := t.Ledger.Task(r.Task)
	if task.Transcript == "" {
		return nil, nil
	}
	tl, err := t.Ledger.Timeline(task)
	if err != nil {
		return nil, err
	}
	cutFile := filepath.Join(CutEnds(t.Workspace, r.Task), string(r.ID))
	cut, err := os.ReadFile(cutFile)
	wasCut := err == nil
	if !wasCut && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	if r.Undone && !wasCut {
		return nil, nil
	}
	// head is the transcript as the checkpoint saw it, and rest is what follows that now.
	head, rest, problem := splitTranscript(task.Transcript, tl.ByID[r.Checkpoint])
	leaveAlone := func(why string) ([]string, error) {
		if r.Undone {
			why += "; the part that was cut is in " + cutFile
		}
		t.Warnf("the transcript %s was left alone: %s", task.Transcript, why)
		return nil, nil
	}
	if problem != "" {
		return leaveAlone(problem)
	}
	// want is what should follow head afterwards.
	want, note := rest, "The transcript has its end back."
	switch {
	case r.Undone && bytes.HasPrefix(cut, rest):
		want = cut // Nothing follows head, or only the part that an interrupted undo put back.
	case r.Undone && !bytes.HasPrefix(rest, cut):
		want = slices.Concat(cut, rest) // The conversation went on after the rewind, and those lines stay.
	case r.Undone:
		// The cut end is back already.
	case wasCut && (bytes.HasPrefix(rest, cut) || len(rest) == 0):
		// This is a redo, or a repeat after a crash. It takes out only what the first cut did.
		want, note = bytes.TrimPrefix(rest, cut), "The transcript is cut back again."
	case wasCut:
		return leaveAlone("it was rewritten")
	default:
		// This is the first cut. The end must be on disk in the store before it leaves the transcript.
		if err := os.MkdirAll(filepath.Dir(cutFile), 0o700); err != nil {
			return nil, err
		}
		err := errors.Join(durable.WriteFile(cutFile, rest, 0o600), durable.Sync(t.Workspace.Path("transcripts")), durable.Sync(t.Workspace.Store))
		if err != nil {
			return nil, err
		}
		want, note = nil, "The transcript is cut back to that checkpoint."
	}
	if bytes.Equal(want, rest) {
		return nil, nil
	}
	if err := replaceTail(task.Transcript, head, rest, want); err != nil {
		return leaveAlone(err.Error()) // The files are already restored, so the rewind must go on.
	}
	if name := agent.Name(task.Conversation.Agent); name.Valid() {
		if command := name.ResumeCommand(task.Conversation.Key); command != "" {
			note += " A running agent still remembers the old one: quit it, then run: " + command
		}
	}
	return []string{note}, nil
}

// splitTranscript reads the transcript and splits it at a checkpoint's mark, or says why it cannot.
func splitTranscript(path string, at *timeline.Checkpoint) (head, rest []byte, problem string) {
	if at == nil || at.Transcript == nil {
		return nil, nil, "that checkpoint does not say how long it was"
	}
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
		return nil, nil, "it is not there"
	}
	text, err := os.ReadFile(path)
	if err != nil {
		return nil, nil, err.Error()
	}
	if n := at.Transcript.Length; 0 <= n && n <= int64(len(text)) {
		if sum := sha256.Sum256(text[:n]); hex.EncodeToString(sum[:]) == at.Transcript.SHA256 {
			return text[:n], text[n:], ""
		}
	}
	return nil, nil, "it was rewritten since that checkpoint"
}

// replaceTail changes what follows head. It cuts or appends in place where it
// can, because the agent may have the file open.
func replaceTail(path string, head, have, want []byte) (err error) {
	f, err := os.OpenFile(path, os.O_WRONLY, 0)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, f.Close()) }()
	info, err := f.Stat()
	switch {
	case err != nil:
	case info.Size() != int64(len(head)+len(have)):
		err = errors.New("it is still being written to; quit the agent first")
	case len(want) == 0:
		err = errors.Join(f.Truncate(int64(len(head))), f.Sync())
	case bytes.HasPrefix(want, have):
		_, err = f.WriteAt(want[len(have):], info.Size())
		err = errors.Join(err, f.Sync())
	default:
		err = durable.WriteFile(path, slices.Concat(head, want), info.Mode().Perm())
	}
	return err
}
