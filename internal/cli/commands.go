package cli

import "github.com/alecthomas/kong"

const description = "An undo history for any folder, kept outside it and apart from its own git repository."

// command is a top-level command.
type command struct {
	name, group, help string
	// flags points to the struct that kong fills in and runs.
	flags any
}

func groups() []kong.Group {
	return []kong.Group{
		{Key: "checkpoints", Title: "Checkpoints"},
		{Key: "history", Title: "Searching history"},
		{Key: "automatic", Title: "Automatic checkpoints"},
		{Key: "tasks", Title: "Tasks and knowledge"},
		{Key: "upkeep", Title: "Settings and upkeep"},
	}
}

func allCommands() []command {
	return []command{
		{"save", "checkpoints", "Take a checkpoint.", &saveCmd{}},
		{"status", "checkpoints", "Show the task and what has changed.", &statusCmd{}},
		{"log", "checkpoints", "Show the task's timeline, or search all by path, time or text.", &logCmd{}},
		{"diff", "checkpoints", "Compare checkpoints, or one with the workspace.", &diffCmd{}},
		{"show", "checkpoints", "Show a checkpoint's step, or one of its files.", &showCmd{}},
		{"restore", "checkpoints", "Bring back a checkpoint's files, or rewind the task to it.", &restoreCmd{}},
		{"revert", "checkpoints", "Take out steps, or part of one, and keep later edits.", &revertCmd{}},
		{"undo", "checkpoints", "Take back the last restore, rewind, revert or rollback.", &undoCmd{}},
		{"ui", "checkpoints", "Search, read and restore the history in a browser.", &uiCmd{}},
		{"ls", "history", "List a checkpoint's files.", &lsCmd{}},
		{"find", "history", "Find files in any checkpoint, deleted ones too.", &findCmd{}},
		{"blame", "history", "Show the step and the prompt behind each line of a file.", &blameCmd{}},
		{"bisect", "history", "Find the first checkpoint for which a command fails.", &bisectCmd{}},
		{"format-patch", "history", "Print steps as patches that 'git am' turns into commits.", &formatPatchCmd{}},
		{"run", "automatic", "Run a command between two checkpoints.", &runCmd{}},
		{"watch", "automatic", "Take checkpoints as files change.", &watchCmd{}},
		{"hook", "automatic", "Take checkpoints as a coding agent works.", &hookCmd{}},
		{"mcp", "automatic", "Let a coding agent save, look back and record decisions.", &mcpCmd{}},
		{"task", "tasks", "Start, finish, list, switch, delete, export or import tasks.", &taskCmd{}},
		{"message", "tasks", "Add a message to the timeline.", &messageCmd{}},
		{"decision", "tasks", "Record a decision.", &decisionCmd{}},
		{"question", "tasks", "Ask, resolve or list questions.", &questionCmd{}},
		{"episode", "tasks", "Start, compact or close an episode (one sitting of work).", &episodeCmd{}},
		{"knowledge", "tasks", "Derive and review knowledge records.", &knowledgeCmd{}},
		{"brief", "tasks", "Show what the next conversation should know.", &briefCmd{}},
		{"history", "tasks", "Show the ledger, across tasks.", &historyCmd{}},
		{"include", "upkeep", "Save paths that a rule leaves out.", &includeCmd{}},
		{"excludes", "upkeep", "Show what is left out of checkpoints, and why.", &excludesCmd{}},
		{"config", "upkeep", "Show or change settings.", &configCmd{}},
		{"gc", "upkeep", "Pack the store, and delete what a rule names.", &gcCmd{}},
		{"doctor", "upkeep", "Check git and the store, and repair it.", &doctorCmd{}},
		{"workspace", "upkeep", "List, move or forget workspaces.", &workspaceCmd{}},
		{"completion", "upkeep", "Print the completion script for a shell.", &completionCmd{}},
	}
}
