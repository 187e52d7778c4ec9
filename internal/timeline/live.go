package timeline

import (
	"cmp"
	"slices"

	"cairn/ledger"
)

// Live returns the lines of one kind of event inside the spans, without those that are rewound
// or belong to a deleted task. It decodes other lines only for a task that was ever rewound.
func (l *Ledger) Live(spans Spans, event ledger.Name) ([]ledger.Line, error) {
	lines, err := l.Search(spans, `"`+string(event)+`"`)
	if err != nil {
		return nil, err
	}
	// rewound has the timelines of the tasks that were ever rewound.
	rewound := map[ledger.TaskID]*Timeline{}
	for _, line := range lines {
		if task := l.Task(line.Task()); task != nil && task.EverRewound && rewound[task.ID] == nil {
			if rewound[task.ID], err = l.Timeline(task); err != nil {
				return nil, err
			}
		}
	}
	return slices.DeleteFunc(lines, func(line ledger.Line) bool {
		task, tl := l.Task(line.Task()), rewound[line.Task()]
		return line.Body.Event() != event || tl != nil && tl.isRewound(line.Start) || task != nil && task.Deleted
	}), nil
}

// isRewound reports whether the line at an offset of the ledger is one of the task's, and is rewound.
func (tl *Timeline) isRewound(start int64) bool {
	place, found := slices.BinarySearchFunc(tl.Lines, start, func(line Line, start int64) int { return cmp.Compare(line.Start, start) })
	return found && tl.Rewound[place]
}

// From returns the part of the spans from an offset on, which must be the start of a line.
func (s Spans) From(offset int64) (rest Spans) {
	for _, span := range s {
		if span[1] > offset {
			rest = append(rest, [2]int64{max(span[0], offset), span[1]})
		}
	}
	return rest
}
