package timeline

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"iter"
	"strings"

	"cairn/internal/lines"
	"cairn/ledger"
)

// rawLines yields the bytes of each line inside the spans.
func (l *Ledger) rawLines(spans Spans) iter.Seq2[lines.Line, error] {
	return func(yield func(lines.Line, error) bool) {
		for _, span := range spans {
			for line, err := range lines.Between(l.file, span[0], span[1]) {
				if err != nil {
					yield(line, fmt.Errorf("cannot read the ledger: %w", err))
					return
				} else if !yield(line, nil) {
					return
				}
			}
		}
	}
}

// Skim yields those lines inside the spans that contain the text. It is fast because it decodes only
// them, and leaves each message's text empty. [ledger.Decode] of a line's Raw gives the text too.
func (l *Ledger) Skim(spans Spans, text string) iter.Seq2[ledger.Line, error] {
	return func(yield func(ledger.Line, error) bool) {
		wanted := []byte(text)
		for raw, err := range l.rawLines(spans) {
			if err != nil {
				yield(ledger.Line{}, err)
				return
			} else if !bytes.Contains(raw.Text, wanted) {
				continue
			}
			line, err := ledger.Skim(raw.Text)
			if errors.Is(err, ledger.ErrNoEvent) {
				continue
			} else if err != nil {
				yield(line, l.errChanged())
				return
			}
			line.Start, line.End = raw.Start, raw.Start+line.End
			if !yield(line, nil) {
				return
			}
		}
	}
}

// Search returns the lines of [Ledger.Skim], without their Raw.
func (l *Ledger) Search(spans Spans, text string) ([]ledger.Line, error) {
	var found []ledger.Line
	for line, err := range l.Skim(spans, text) {
		if err != nil {
			return nil, err
		}
		line.Raw = nil
		found = append(found, line)
	}
	return found, nil
}

// MayMention is a quick test before a task's timeline is read. If it is false, no line of the task has the text, in any case.
func (l *Ledger) MayMention(task *Task, text string) (bool, error) {
	if text == "" {
		return true, nil
	}
	for _, err := range l.Mentions(task, text) {
		return err == nil, err
	}
	return false, nil
}

// Mentions yields the offset of each line of a task that may have the text, in any case. It decodes no line, and may yield others too.
func (l *Ledger) Mentions(task *Task, text string) iter.Seq2[int64, error] {
	// JSON may write any other character as an escape, which a search of the bytes would miss.
	mayBeEscaped := func(r rune) bool { return r < ' ' || r > '~' || strings.ContainsRune(`"\/<>&`, r) }
	var longest []byte
	for part := range strings.FieldsFuncSeq(strings.ToLower(text), mayBeEscaped) {
		if len(part) > len(longest) {
			longest = []byte(part)
		}
	}
	return func(yield func(int64, error) bool) {
		for line, err := range l.rawLines(task.Spans) {
			if (err != nil || longest == nil || bytes.Contains(bytes.ToLower(line.Text), longest)) && !yield(line.Start, err) {
				return
			}
		}
	}
}

// TextAt returns the message or the command of the line at an offset. The offset 0 stands for no line.
func (l *Ledger) TextAt(offset int64) (string, error) {
	if offset == 0 {
		return "", nil
	}
	line, err := l.lineAt(offset)
	switch b := line.Body.(type) {
	case *ledger.MessageAdded:
		return b.Text, err
	case *ledger.CommandRan:
		return b.Command, err
	case *ledger.Checkpoint:
		return b.Message, err
	case *ledger.CheckpointResaved:
		return b.Message, err
	}
	return "", l.errChanged()
}

func (l *Ledger) lineAt(offset int64) (ledger.Line, error) {
	// Most lines are short, and a question about history may read thousands of them.
	if text, err := bufio.NewReaderSize(l.Bytes(offset), 4<<10).ReadSlice('\n'); err == nil {
		return ledger.Decode(text)
	}
	for line, err := range l.rawLines(l.From(offset)) {
		if err != nil {
			return ledger.Line{}, err
		}
		return ledger.Decode(line.Text)
	}
	return ledger.Line{}, l.errChanged()
}
