package checkpoint

import (
	"context"

	"cairn/internal/store"
	"cairn/shadow"
)

// Survey is what a scan finds in the workspace.
type Survey struct {
	// Content changes whenever anything changes that a checkpoint would hold. It is "" if there was no scan.
	Content shadow.Content
	// Skipped, Unprotected and Ignored together are what a checkpoint would lack.
	Skipped []Skipped
	Unprotected
	// Ignored has the paths that the user's own rules leave out.
	Ignored []shadow.Gap
}

// TakeSurvey scans the workspace, and takes no checkpoint. It is for a caller that asks again and
// again, so it never waits: while another process has the lock, the survey is empty.
func TakeSurvey(ctx context.Context, s *store.Store) (survey Survey, err error) {
	err = s.Update(ctx, store.UseGit|store.IfIdle|store.MendRestore, func(t *store.Tx) error {
		state, err := Scan(t, shadow.ScanOptions{})
		if err != nil {
			return err
		}
		gaps := state.Gaps()
		survey = Survey{Content: state.Content(), Skipped: SkippedOf(state), Unprotected: unprotectedOf(gaps)}
		for _, gap := range gaps {
			if gap.Kind == shadow.GapIgnored {
				survey.Ignored = append(survey.Ignored, gap)
			}
		}
		return nil
	})
	return survey, err
}
