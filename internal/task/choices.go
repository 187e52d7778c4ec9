package task

import (
	"context"
	"slices"
	"strconv"
)

// Choice is a word that names something, with a hint at what.
type Choice struct{ Word, Hint string }

// peek is read without side effects: it takes no lock, mends nothing and writes no cache.
func (s *Service) peek(ctx context.Context, do func(*txn) error) error {
	t := s.newTxn(ctx)
	defer t.close()
	if err := t.begin(false, false); err != nil {
		return err
	}
	return do(t)
}

// TaskChoices lists the tasks' ids. It changes nothing and never waits.
func (s *Service) TaskChoices(ctx context.Context) (choices []Choice, err error) {
	err = s.peek(ctx, func(t *txn) error {
		for _, info := range slices.Backward(t.book.allTasks()) {
			choices = append(choices, Choice{string(info.ID), info.Title})
		}
		return nil
	})
	return choices, err
}

// CheckpointChoices lists the ways to name the shown task's checkpoints, names
// first and then numbers from the newest. It changes nothing and never waits.
func (s *Service) CheckpointChoices(ctx context.Context) (choices []Choice, err error) {
	err = s.peek(ctx, func(t *txn) error {
		tl, err := t.shownTimeline()
		if err != nil {
			return err
		}
		names, numbers := []string{"latest", "initial"}, []string{}
		for _, c := range slices.Backward(tl.checkpoints) {
			if !c.rewound {
				names, numbers = append(names, c.names...), append(numbers, strconv.Itoa(c.Number))
			}
		}
		for _, word := range append(names, numbers...) {
			if c := tl.find(word); c != nil && c.dropped == "" {
				choices = append(choices, Choice{word, c.Message})
			}
		}
		return nil
	})
	return choices, err
}
