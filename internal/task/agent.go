package task

import (
	"context"
	"strings"

	"cairn/internal/workspace"
	"cairn/ledger"
)

// Moment is a point in a coding agent's conversation.
type Moment uint8

// The moments at which an agent calls.
const (
	Begins Moment = iota
	Prompted
	AroundTool
	Replied
	Compacts
	Ends
)

// AgentEvent is one call from an agent.
type AgentEvent struct {
	Conversation ledger.Conversation
	Moment       Moment
	// Title is for the task, should this begin one.
	Title string
	// Text is the prompt or the reply, and Turn the agent's id for the exchange.
	Text, Turn string
	// Note is the message of a checkpoint, should this take one.
	Note string
	// Transcript is set only for a file that a rewind may cut.
	Transcript string
}

// Converse records an agent's event in its conversation's own task and episode.
// The same event twice in a row counts once.
func (s *Service) Converse(ctx context.Context, e AgentEvent) error {
	if e.Moment >= Compacts && !s.ws.Known() {
		return nil
	}
	if e.Transcript != "" {
		e.Transcript, _ = workspace.Resolve(e.Transcript) // it is absolute, or of no use
	}
	return s.write(ctx, creates|usesGit, func(t *txn) error {
		info := t.book.conversation(e.Conversation)
		if info != nil && t.book.episodeNamed(info.Episode).open() {
			t.episode = info.Episode
		}
		switch {
		case e.Moment >= Compacts && t.episode == "":
			return nil
		case e.Moment == Compacts:
			_, err := t.compactEpisode(t.episode)
			return err
		case e.Moment == Ends:
			_, err := t.closeEpisode(t.episode)
			return err
		case t.episode == "":
			t.episode = t.newEpisodeID()
			if err := t.note(&ledger.EpisodeStarted{Conversation: e.Conversation}); err != nil {
				return err
			}
		}
		info, err := t.conversationTask(info, e)
		if err != nil {
			return err
		}
		return t.advance(info, e)
	})
}

// conversationTask returns the conversation's open task, which it starts if there is none.
func (t *txn) conversationTask(info *taskInfo, e AgentEvent) (*taskInfo, error) {
	// A task that was finished within a turn still takes that turn's end.
	if info == nil || info.Outcome != "" && e.Moment <= Prompted {
		start := ledger.TaskStarted{Title: e.Title, Conversation: e.Conversation, Background: t.book.Active != ""}
		saved, err := t.checkpoint(nil, request{start: start, transcript: e.Transcript})
		return t.book.task(saved.Task), err
	}
	if e.Transcript != "" && e.Transcript != info.Transcript {
		return info, t.record(&ledger.TranscriptTied{OfTask: ledger.OfTask{Task: info.ID}, Path: e.Transcript})
	}
	return info, nil
}

func (t *txn) advance(info *taskInfo, e AgentEvent) error {
	of := ledger.OfTask{Task: info.ID}
	save := request{cause: ledger.CauseHook, SaveRequest: SaveRequest{Message: e.Note}}
	message := &ledger.MessageAdded{OfTask: of, Role: "assistant", Text: clip(e.Text), Turn: e.Turn}
	if e.Moment == Prompted {
		message.Role = "user"
	}
	var said []ledger.Body
	// A prompt that comes again after a checkpoint was sent again, as after an interrupted turn.
	doubled := digestOf(message) == info.Said && (e.Moment != Prompted || info.Talked)
	if strings.TrimSpace(message.Text) != "" && !doubled {
		said = append(said, message)
	}
	if e.Moment != Prompted {
		if len(said) > 0 {
			if err := t.record(said...); err != nil {
				return err
			}
		}
		_, err := t.checkpoint(info, save)
		return err
	}
	// The checkpoint comes first, and even without a change, so that a rewind can take just this prompt back.
	// The one at the last turn's end cannot serve: the transcript may not have had the reply yet.
	save.AllowEmpty = (info.Talked || info.Said != "") && len(said) > 0
	_, saveErr := t.checkpoint(info, save)
	if t.book.Active != info.ID || t.book.Episode != t.episode {
		said = append(said, &ledger.TaskSwitched{OfTask: of})
	}
	if len(said) > 0 {
		if err := t.record(said...); err != nil {
			return err
		}
	}
	return saveErr
}

// clip cuts a text that is past the limit: a hook cannot ask for a shorter one.
func clip(text string) string {
	const mark = "\n[cut here: the text was longer than cairn keeps]"
	if len(text) > MaxText {
		text = text[:MaxText-len(mark)] + mark
	}
	return strings.ToValidUTF8(text, "")
}
