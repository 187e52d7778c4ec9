package task

import (
	"context"
	"slices"
	"strconv"

	"cairn/internal/store"
)

// Choice is a word that shell completion offers, with a hint at what it names.
type Choice struct{ Word, Hint string }

// IDChoices lists the tasks' ids. It changes nothing and never waits.
func IDChoices(ctx context.Context, s *store.Store) (choices []Choice, err error) {
	err = s.View(ctx, 0, func(t *store.Reader) error {
		for _, task := range slices.Backward(t.Ledger.Tasks()) {
			choices = append(choices, Choice{string(task.ID), task.Title})
		}
		return nil
	})
	return choices, err
}

// CheckpointChoices lists the ways to name the shown task's checkpoints, names
// first and then numbers from the newest. It changes nothing and never waits.
func CheckpointChoices(ctx context.Context, s *store.Store) (choices []Choice, err error) {
	err = s.View(ctx, 0, func(t *store.Reader) error {
		tl, err := t.ShownTimeline()
		if err != nil {
			return err
		}
		names, numbers := []string{"latest", "initial"}, []string{}
		for _, c := range slices.Backward(tl.Checkpoints) {
			if !c.Rewound {
				names, numbers = append(names, c.Names...), append(numbers, strconv.Itoa(c.Number))
			}
		}
		for _, word := range append(names, numbers...) {
			if c := tl.Find(word); c != nil && c.Dropped == "" {
				details, err := t.Ledger.Details(c)
				if err != nil {
					return err
				}
				choices = append(choices, Choice{word, details.Message})
			}
		}
		return nil
	})
	return choices, err
}
