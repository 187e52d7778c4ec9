package cli

import (
	"context"

	"cairn/internal/knowledge"
	"cairn/internal/render"
	"cairn/internal/store"
)

type episodeCmd struct {
	Start   episodeStartCmd   `cmd:"" help:"Open an episode, closing the open one."`
	Compact episodeCompactCmd `cmd:"" help:"Derive the episode's knowledge and keep it open."`
	Close   episodeCloseCmd   `cmd:"" help:"Derive the episode's knowledge and close it."`
	Status  episodeStatusCmd  `cmd:"" help:"Show the open episode."`
}

func (*episodeCmd) Help() string {
	return "An episode is one sitting. It can span tasks, and recording any event opens one if none is open."
}

func (a *app) changeEpisode(verb string, change func(context.Context, *store.Store) (knowledge.Episode, error)) (knowledge.Episode, error) {
	s, err := a.open()
	if err != nil {
		return knowledge.Episode{}, err
	}
	e, err := change(a.ctx, s)
	if err != nil {
		return e, err
	}
	return e, report(a, e, string(e.Episode), func(p render.Printer, e knowledge.Episode) { p.EpisodeChanged(verb, e) })
}

type episodeStartCmd struct{}

func (*episodeStartCmd) Examples() []string { return []string{"cairn episode start"} }

func (*episodeStartCmd) Run(a *app) error {
	_, err := a.changeEpisode("Started", knowledge.StartEpisode)
	return err
}

type episodeCompactCmd struct{}

func (*episodeCompactCmd) Examples() []string { return []string{"cairn episode compact"} }

func (*episodeCompactCmd) Run(a *app) error {
	e, err := a.changeEpisode("Compacted", knowledge.CompactEpisode)
	if err == nil && e.DeriveError != "" {
		return errFailed // A compaction does nothing but derive, so it has failed too.
	}
	return err
}

type episodeCloseCmd struct{}

func (*episodeCloseCmd) Help() string {
	return "If deriving fails, that is reported and recorded, and the episode still closes. 'cairn knowledge derive' runs it again."
}

func (*episodeCloseCmd) Examples() []string { return []string{"cairn episode close"} }

func (*episodeCloseCmd) Run(a *app) error {
	_, err := a.changeEpisode("Closed", knowledge.CloseEpisode)
	return err
}

type episodeStatusCmd struct{}

func (*episodeStatusCmd) Examples() []string { return []string{"cairn episode status"} }

func (*episodeStatusCmd) Run(a *app) error {
	s, err := a.open()
	if err != nil {
		return err
	}
	e, err := knowledge.EpisodeStatus(a.ctx, s)
	if err != nil {
		return err
	}
	return show(a, e, render.Printer.Episode)
}
