// Package hook connects coding agents to cairn: it turns their calls into
// operations, and installs the entries that make them call.
package hook

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"

	"cairn/internal/durable"
	"cairn/internal/hook/agent"
	"cairn/internal/task"
	"cairn/internal/workspace"
	"cairn/ledger"
)

// patience is how long a hook waits for the lock: well within the time that the agent gives it.
const patience = "20s"

// Run handles one call from an agent. It records a failure where status and
// doctor show it, and returns an error only if even that failed.
func Run(ctx context.Context, name agent.Name, payload io.Reader, o task.Options) (err error) {
	o.InPlace = true // An agent may run git at any moment, also while its hook is at work.
	c := &call{options: o, event: agent.Event{Agent: name}}
	defer func() {
		if crash := recover(); crash != nil {
			err = fmt.Errorf("cairn crashed: %v", crash)
		}
		if err != nil {
			err = c.recordFailure(context.WithoutCancel(ctx), err)
		}
	}()
	if !name.Valid() {
		return fmt.Errorf("%q is no agent that cairn knows; install the hook again", name)
	}
	event, err := agent.Parse(name, payload)
	event.Agent = cmp.Or(event.Agent, name)
	c.event = event
	if err != nil || event.Kind == agent.Ignored {
		return err
	}
	return c.handle(ctx)
}

type call struct {
	options task.Options
	event   agent.Event
	service *task.Service
}

func (c *call) handle(ctx context.Context) error {
	if err := c.locate(ctx); err != nil {
		return err
	}
	if err := c.service.Reload(); err != nil || !c.service.Config().Enabled {
		return err
	}
	e := c.event
	said := task.AgentEvent{
		Conversation: ledger.Conversation{Agent: string(e.Agent), Key: e.Key},
		Title:        fmt.Sprintf("%s conversation %.8s", e.Agent.Title(), e.Key),
		Text:         e.Text, Turn: e.Turn,
	}
	if filepath.IsAbs(e.Transcript) {
		said.Transcript = e.Transcript
	}
	switch e.Kind {
	case agent.Start:
		said.Moment, said.Note = task.Begins, "Conversation resumed"
	case agent.Prompt:
		said.Moment, said.Note = task.Prompted, "Before the prompt"
	case agent.BeforeTool:
		said.Moment, said.Note = task.AroundTool, "Before "+e.Tool
	case agent.AfterTool:
		said.Moment, said.Note = task.AroundTool, e.Tool
	case agent.TurnEnd:
		said.Moment, said.Note = task.Replied, "End of the turn"
	case agent.Compact:
		said.Moment = task.Compacts
	default:
		said.Moment = task.Ends
	}
	return errors.Join(c.bind(), c.service.Converse(ctx, said))
}

// locate opens the workspace that the conversation is bound to, else that of the agent's folder.
func (c *call) locate(ctx context.Context) error {
	o := c.options
	o.Task, o.Flags = "", maps.Clone(o.Flags)
	if o.Flags["lock-timeout"] == "" && os.Getenv("CAIRN_LOCK_TIMEOUT") == "" {
		o.Flags["lock-timeout"] = patience
	}
	if _, err := workspace.Folder(c.event.Folder); err == nil && c.event.Folder != "" {
		o.Dir = c.event.Folder
	}
	if root, err := os.ReadFile(c.binding()); err == nil && o.Workspace == "" {
		if _, err := workspace.Folder(string(root)); err == nil {
			o.Workspace = string(root)
		}
	}
	service, err := task.Locate(ctx, o)
	if err == nil {
		c.service = service
	}
	return err
}

// binding returns the file that names a conversation's workspace. The agent's
// folder moves as it works, so it counts only the first time.
func (c *call) binding() string {
	home, _ := workspace.FindHome() // Locate reports a failure
	sum := sha256.Sum256([]byte(string(c.event.Agent) + " " + c.event.Key))
	return filepath.Join(string(home), "conversations", hex.EncodeToString(sum[:16]))
}

func (c *call) bind() error {
	path, root := c.binding(), c.service.Workspace().Root
	if bound, err := os.ReadFile(path); err == nil && string(bound) == root {
		return nil
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	return durable.WriteFile(path, []byte(root), 0o600)
}

func (c *call) recordFailure(ctx context.Context, cause error) error {
	failure := ledger.HookFailed{Provider: string(c.event.Agent), ProviderEvent: cmp.Or(c.event.Name, "unknown"), Reason: cause.Error()}
	if c.service != nil || c.locate(ctx) == nil {
		if c.service.HookFailed(ctx, failure) == nil {
			return nil
		}
	}
	err := task.HookFailedNowhere(failure)
	if err == nil || err.Error() == cause.Error() { // A home that is refused stops both, and is named once.
		return err
	}
	return errors.Join(cause, err)
}
