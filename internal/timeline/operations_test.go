package timeline

import (
	"strings"
	"testing"

	"cairn/ledger"
)

func TestUndosDoNotCountAsSteps(t *testing.T) {
	// Each letter is an operation: r for a restore, and u for an undo. A want of 0 stands for an error.
	for _, c := range []struct {
		history     string
		steps, want int
	}{{"r", 1, 1}, {"rr", 1, 1}, {"rr", 2, 2}, {"ruu", 1, 3}, {"rur", 1, 1}, {"ruru", 2, 4}, {"ru", 2, 0}, {"u", 1, 0}} {
		var all []Operation
		for _, letter := range c.history {
			action := map[rune]ledger.Action{'r': ledger.ActionRestore, 'u': ledger.ActionUndo}[letter]
			all = append(all, Operation{Restore: ledger.Restore{Action: action}})
		}
		if got, err := LastSteps(all, c.steps); len(got) != c.want || (err != nil) != (c.want == 0) {
			t.Errorf("%+v: got %d operations and the error %v", c, len(got), err)
		}
	}
}

func TestRewindsAreReversedNewestFirst(t *testing.T) {
	// Each word is an operation. A small letter makes a rewind, its capital takes that back, and "-" does neither.
	for history, want := range map[string]string{
		"-": "", "a": "A", "A": "a", "a -": "A", "a b": "BA", "a A": "", "a A a": "A", "a b B": "A", "a b BA": "", "BA": "ab",
	} {
		var undone []Operation
		for _, word := range strings.Fields(history) {
			var op Operation
			for _, letter := range strings.Split(strings.Trim(word, "-"), "") {
				rewind := ledger.Rewind{ID: ledger.RewindID(strings.ToLower(letter)), Undone: letter != strings.ToLower(letter)}
				if op.Rewind == nil {
					op.Rewind = &rewind
				} else {
					op.FurtherRewinds = append(op.FurtherRewinds, rewind)
				}
			}
			undone = append(undone, op)
		}
		got := ""
		for _, rewind := range ReversedRewinds(undone) {
			if rewind.Undone {
				got += strings.ToUpper(string(rewind.ID))
			} else {
				got += string(rewind.ID)
			}
		}
		if got != want {
			t.Errorf("%q: got %q, want %q", history, got, want)
		}
	}
}
