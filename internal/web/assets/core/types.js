// The shapes of the server's answers that several parts of the page share.

/** @typedef {{id: string, number: number, task: string, task_title: string, task_gone?: boolean}} Ref */
/** @typedef {{path: string, path_base64?: string}} Path */
/** @typedef {Path & {reason: string}} Skipped */
/** @typedef {"added" | "modified" | "deleted" | "renamed"} Status */

/**
 * @typedef {object} Task
 * @property {string} id
 * @property {string} title
 * @property {string} status
 * @property {boolean} active
 * @property {number} checkpoints
 * @property {string} started
 * @property {string} [agent]
 */

/**
 * @typedef {object} Summary
 * @property {number} added
 * @property {number} modified
 * @property {number} deleted
 * @property {number} renamed
 * @property {number} [folders]
 * @property {string[]} [paths]
 * @property {number} [more_paths]
 */

/**
 * @typedef {object} AnyEntry
 * @property {number} place
 * @property {string} time
 * @property {string} text
 * @property {boolean} [cut]
 * @property {boolean} [rewound]
 * @property {string} [why]
 * @property {string} [asked]
 * @property {{command: string}} [verify]
 */

/**
 * @typedef {object} CheckpointFields
 * @property {"checkpoint"} kind
 * @property {string} id
 * @property {number} number
 * @property {string} branch
 * @property {string} head
 * @property {string} cause
 * @property {boolean} initial
 * @property {boolean} current
 * @property {boolean} [thinned]
 * @property {string[]} [names]
 * @property {Summary} changes
 */

/** @typedef {AnyEntry & CheckpointFields} Checkpoint */
/** @typedef {AnyEntry & {kind: "message", role: string, turn?: number}} Message */
/** @typedef {AnyEntry & {kind: "restore", action: string, restored?: Ref, unsaved?: Ref}} Restore */
/**
 * @typedef {Checkpoint | Message | Restore | AnyEntry & (
 *   {kind: "save", target_number: number} | {kind: "decision"} | {kind: "question" | "answer", question: number} |
 *   {kind: "command", exit: number} | {kind: "finish", outcome: string})} Entry
 */

/**
 * A stretch of a timeline.
 * @typedef {object} Stretch
 * @property {Task} about
 * @property {Entry[]} entries
 * @property {number} place
 * @property {boolean} all
 * @property {number} earlier
 * @property {number} later
 * @property {number} rewound
 * @property {number} newest
 */

/**
 * An entry that a search has found.
 * @typedef {object} Hit
 * @property {string} task
 * @property {string} task_title
 * @property {number} place
 * @property {string} kind
 * @property {string} [role]
 * @property {string} time
 * @property {boolean} [rewound]
 * @property {string} excerpt
 * @property {Ref} [checkpoint]
 */

/**
 * @typedef {object} Change
 * @property {Status} status
 * @property {string} path
 * @property {string} [path_base64]
 * @property {string} old_path
 * @property {string} [old_path_base64]
 * @property {boolean} binary
 * @property {number} added
 * @property {number} removed
 * @property {string} [old_mode]
 * @property {string} [new_mode]
 */

/**
 * A line of a patch. cut is the number of bytes that are missing from its end.
 * @typedef {{kind: "hunk" | "same" | "added" | "removed" | "note", old?: number, new?: number, text: string, cut?: number}} Line
 */

/** @typedef {{key: string, value: string, source: string, help: string}} Setting */
/** @typedef {{time: string, message: string}} Notice */
/** @typedef {{action: string, safety: string, at: number}} Undoable */

/**
 * @typedef {object} Space
 * @property {number} store_bytes
 * @property {number} max_size_bytes
 * @property {number} disk_free_bytes
 * @property {boolean} auto_gc
 * @property {{kind: string, problem: string, advice: string}[]} warnings
 */

/**
 * @typedef {object} Watcher
 * @property {boolean} running
 * @property {boolean} [died]
 * @property {boolean} [failing]
 * @property {boolean} [off]
 * @property {string} [started]
 * @property {Notice[]} [failures]
 * @property {number} [failure_count]
 * @property {Notice[]} [warnings]
 * @property {Notice} [ended]
 */

/**
 * What every view may show. position is the checkpoint that the files were last saved as or restored to.
 * @typedef {object} State
 * @property {string} workspace
 * @property {string} task
 * @property {Ref | null} position
 * @property {Undoable | null} undo
 * @property {Space} space
 * @property {Watcher} watcher
 * @property {boolean} enabled
 * @property {Setting[]} settings
 */

/**
 * What a view is given to draw itself. moved is set if the address has changed, and not only what is stored.
 * signal is aborted once the reader has gone somewhere else.
 * @typedef {{place: import("./place.js").Place, state: State, moved: boolean, signal: AbortSignal}} Visit
 */

export {};
