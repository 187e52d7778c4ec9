// Runs the page's actions one at a time, and says what one that changed the files has done.

import { count, entries, reasons } from "../core/format.js";
import { linkTo } from "../core/links.js";
import { announce } from "../core/live.js";
import { dismiss, fail, notify } from "../widgets/notices.js";

/** @import {Content} from "../core/dom.js" */
/** @import {Change, Ref, Skipped, Undoable} from "../core/types.js" */

/**
 * What a restore, revert or undo did, or would do.
 * @typedef {object} Outcome
 * @property {string} action
 * @property {string} digest
 * @property {Ref} target
 * @property {Change[]} files
 * @property {Change[]} folders
 * @property {Skipped[]} kept
 * @property {Skipped[]} not_restored
 * @property {string[]} [notes]
 * @property {{message: string}[]} [deletions]
 * @property {boolean} unsaved
 * @property {Ref | null} saved_as
 * @property {number} leaving
 * @property {string[]} [later_saves]
 * @property {{checkpoint: Ref, message: string}[]} later
 * @property {Undoable | null} undo
 */

let busy = false;

/**
 * Runs an action, and rejects if it fails or another is still under way.
 * @param {(warnings: string[]) => Promise<void>} run
 */
export async function exclusively(run) {
  if (busy) throw new Error("That was not started, because an earlier action had not ended yet. Try it again afterwards.");
  busy = true;
  dismiss("failure");
  /** @type {string[]} */
  const warnings = [];
  const slow = setTimeout(() => notify({ key: "working", text: "Working…" }), 600);
  try {
    await run(warnings);
  } catch (error) {
    if (error instanceof Error) error.message = [error.message, ...warnings].join("\n");
    throw error;
  } finally {
    clearTimeout(slow);
    dismiss("working");
    busy = false;
    announce("changed");
  }
}

/**
 * Runs an action as {@link exclusively} does, but shows a failure as a notice. It is for an action that has no dialog.
 * @param {(warnings: string[]) => Promise<void>} run
 */
export const atOnce = (run) => exclusively(run).catch(fail);

/** @param {Outcome} outcome */
export const changedPaths = ({ files, folders }) => count(files.length + folders.length, folders.length ? "path" : "file");

/** @param {Outcome} outcome */
export const changesFiles = ({ files, folders }) => files.length + folders.length > 0;

/**
 * Tells of an outcome, and offers to take it back for as long as it is the last one.
 * @param {Content} text
 * @param {Outcome} outcome
 * @param {string[]} warnings
 * @param {() => void} undo
 */
export function report(text, outcome, warnings, undo) {
  const { kept, not_restored: missed, saved_as: safety } = outcome;
  notify({
    key: "restore",
    tone: warnings.length || missed.length ? "warned" : "done",
    text,
    details: [
      [
        changesFiles(outcome) ? `${changedPaths(outcome)} changed.` : "No file changed.",
        outcome.leaving > 0 && ` ${entries(outcome.leaving)} left the timeline.`,
        ...(outcome.unsaved && safety ? [" Your unsaved work is in ", linkTo(safety), "."] : []),
      ],
      kept.length > 0 && `Kept: ${reasons(kept)}`,
      missed.length > 0 && `Not restored: ${reasons(missed)}`,
      ...(outcome.notes ?? []), ...(outcome.deletions ?? []).map(({ message }) => message), ...warnings,
    ],
    action: { label: outcome.action === "undo" ? "Redo" : "Undo", run: undo },
    holds: (state) => state.undo?.at === outcome.undo?.at && state.undo?.safety === outcome.undo?.safety,
  });
  announce("restored");
}
