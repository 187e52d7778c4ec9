package timeline

import (
	"slices"

	"cairn/ledger"
)

// Turn is a prompt and whatever follows it up to the next one.
type Turn struct {
	// Number counts from 1. Rewound prompts do not count.
	Number int
	// From and To are places in [Timeline.Lines]: that of the prompt, and the one after the turn's last line.
	From, To int
}

func turnsOf(tl *Timeline) (turns []Turn) {
	for i, line := range tl.Lines {
		if m, ok := line.Gist.(*ledger.MessageAdded); ok && m.Role == "user" && !tl.Rewound[i] {
			if n := len(turns); n > 0 {
				turns[n-1].To = i
			}
			turns = append(turns, Turn{Number: len(turns) + 1, From: i, To: len(tl.Lines)})
		}
	}
	return turns
}

// turnBegunAt returns the number of the turn whose prompt is at a place. It returns 0 if there
// is none, or if the task is no agent's conversation, since the numbers serve only to revert an agent's turn.
func (tl *Timeline) turnBegunAt(place int) int {
	i, found := slices.BinarySearchFunc(tl.Turns, place, func(t Turn, place int) int { return t.From - place })
	if !found || tl.Task.Conversation.Key == "" {
		return 0
	}
	return tl.Turns[i].Number
}

// LastPromptOf reads the prompt of a timeline's last turn. It returns nil if there is none.
func (l *Ledger) LastPromptOf(tl *Timeline) (*ledger.MessageAdded, error) {
	if len(tl.Turns) == 0 {
		return nil, nil
	}
	return l.MessageAt(tl, tl.Turns[len(tl.Turns)-1].From)
}

// title returns the task's title. One that a rewound prompt gave no longer counts.
func (tl *Timeline) title() string {
	title := tl.Task.Title
	for i, line := range tl.Lines {
		if b, ok := line.Gist.(*ledger.TaskStarted); ok {
			title = b.Title
		} else if b, ok := line.Gist.(*ledger.TaskTitled); ok && !tl.Rewound[i] {
			title = b.Title
		}
	}
	return title
}
