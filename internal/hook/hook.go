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

	"cairn/internal/agent"
	"cairn/internal/durable"
	"cairn/internal/store"
	"cairn/internal/task"
	"cairn/internal/workspace"
	"cairn/ledger"
)

// patience is how long a hook waits for the lock: well within the time that the agent gives it.
const patience = "20s"

// Run handles one call from an agent. It records a failure where status and
// doctor show it, and returns an error only if even that failed.
func Run(ctx context.Context, name agent.Name, payload io.Reader, o store.Options) (err error) {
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
	options store.Options
	event   agent.Event
	store   *store.Store
}

func (c *call) handle(ctx context.Context) error {
	if err := c.locate(ctx); err != nil {
		return err
	}
	if err := c.store.Reload(); err != nil || !c.store.Config().Enabled {
		return err
	}
	return errors.Join(c.bind(), task.HandleAgentEvent(ctx, c.store, c.event))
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
	opened, err := store.Locate(ctx, o)
	if err == nil {
		c.store = opened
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
	path, root := c.binding(), c.store.Workspace().Root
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
	if c.store != nil || c.locate(ctx) == nil {
		if c.store.HookFailed(ctx, failure) == nil {
			return nil
		}
	}
	err := store.HookFailedOutsideWorkspaces(failure)
	if err == nil || err.Error() == cause.Error() { // A home that is refused stops both, and is named once.
		return err
	}
	return errors.Join(cause, err)
}
