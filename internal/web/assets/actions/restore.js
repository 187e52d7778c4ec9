// The actions that change the workspace's files: restore, rewind, revert and undo.

import { post } from "../core/api.js";
import { el, theirs } from "../core/dom.js";
import { headline } from "../core/format.js";
import { linkTo, nameOf } from "../core/links.js";
import { ask } from "../widgets/dialog.js";
import { menuButton } from "../widgets/menu.js";
import { fail } from "../widgets/notices.js";
import { atOnce, changesFiles, exclusively, report } from "./change.js";
import { leavingList, previewOf } from "./preview.js";

/** @import {Content} from "../core/dom.js" */
/** @import {Params} from "../core/place.js" */
/** @import {Checkpoint, Ref, Task, Undoable} from "../core/types.js" */
/** @import {HunkSource} from "../diff/hunks.js" */
/** @import {Outcome} from "./change.js" */

/**
 * @typedef {object} Action
 * @property {"restore" | "revert" | "undo"} route
 * @property {object} input
 * @property {Params} [query]
 * @property {(outcome: Outcome) => Content} done Says what it did.
 */

/**
 * @param {Action} action
 * @param {string[]} warnings
 */
async function carryOut({ route, input, query, done }, warnings) {
  /** @type {Outcome} */
  const outcome = await post(route, input, { query, warnings });
  report(done(outcome), outcome, warnings, () => undo(outcome.undo ?? undefined));
}

/**
 * Shows what an action would do, and does exactly that if someone agrees.
 * @param {Action} action
 * @param {object} how
 * @param {Content} how.title
 * @param {string} how.verb
 * @param {(outcome: Outcome) => Content} [how.intro]
 * @param {HunkSource} [how.source] Where the lines of each file come from, unless that is the action's target.
 * @param {(outcome: Outcome) => ReturnType<typeof leavingList>} [how.leaving]
 */
function askFirst(action, { title, verb, intro, source, leaving }) {
  ask({
    title, verb, danger: true, aboutFiles: true, failedLate: fail,
    async preview(signal) {
      /** @type {string[]} */
      const warnings = [];
      /** @type {Outcome} */
      const outcome = await post(action.route, { ...action.input, dry_run: true }, { query: action.query, signal, warnings });
      return {
        digest: outcome.digest,
        remarks: [...warnings, ...(outcome.notes ?? [])],
        cannot: !changesFiles(outcome) && outcome.action !== "rewind" && outcome.action !== "undo",
        body: () => [el("p", {}, intro?.(outcome)), ...previewOf(outcome, warnings, source ?? { input: { checkpoint: outcome.target.id } }, leaving?.(outcome))],
      };
    },
    submit: (shown) => exclusively((warnings) => carryOut({ ...action, input: { ...action.input, shown } }, warnings)),
  });
}

/**
 * Takes the last operation back. It asks first, unless someone means the one that
 * they have just been told of, and no later work would leave the folder with it.
 * @param {Undoable} [meant]
 */
export function undo(meant) {
  const input = { safety: meant?.safety, at: meant?.at };
  /** @type {Action} */
  const action = { route: "undo", input, done: ({ target }) => ["Returned to ", linkTo(target)] };
  const withDialog = () => askFirst(action, { title: "Undo the last change to the files?", verb: "Undo", intro: ({ target }) => ["This goes back to ", ...nameOf(target), "."] });
  if (!meant) return withDialog();
  atOnce(async (warnings) => {
    /** @type {Outcome} */
    const preview = await post("undo", { ...input, dry_run: true }, { warnings: [] });
    if (preview.unsaved || preview.later_saves) withDialog();
    else await carryOut({ ...action, input: { ...input, shown: preview.digest } }, warnings);
  });
}

/** @param {Checkpoint} checkpoint */
const restoreFiles = ({ id }) => atOnce((warnings) => carryOut({ route: "restore", input: { checkpoint: id }, done: ({ target }) => ["Restored ", linkTo(target)] }, warnings));

/**
 * @param {Checkpoint} checkpoint
 * @param {Task} task
 */
const rewind = ({ id, number, place }, task) => askFirst(
  { route: "restore", input: { checkpoint: id, rewind: true }, done: ({ target }) => ["Rewound to ", linkTo(target)] },
  { title: `Restore files and task to checkpoint ${number}?`, verb: "Restore files and task", leaving: (outcome) => leavingList(task.id, place, outcome.leaving) });

/** @param {Checkpoint} checkpoint */
const revertStep = ({ id, number }) => askFirst(
  { route: "revert", input: { step: id }, done: ({ target }) => ["Reverted ", linkTo(target)] },
  { title: `Revert checkpoint ${number}?`, verb: "Revert", source: { input: { step: id } }, intro: () => "This takes out what that step changed, and keeps later edits." });

/**
 * @param {Task} task
 * @param {number} turn
 * @param {string} prompt
 */
export function revertTurn(task, turn, prompt) {
  const source = { input: { turn }, query: { task: task.id } };
  askFirst({ route: "revert", ...source, done: () => `Reverted turn ${turn}` }, {
    title: `Revert turn ${turn}?`, verb: "Revert", source,
    intro: () => ["This takes out what the agent’s tools changed for “", theirs(headline(prompt, 80)), "”, and keeps other edits."],
  });
}

/**
 * @param {Ref} from
 * @param {string} path
 */
export const restoreFile = (from, path) => askFirst(
  { route: "restore", input: { checkpoint: from.id }, query: { path }, done: ({ target }) => ["Brought back ", theirs(path), " from ", linkTo(target)] },
  { title: "Bring back this version?", verb: "Bring back", intro: () => [theirs(path), " will be as in ", ...nameOf(from), "."] });

/**
 * @param {Ref} from
 * @param {string} path
 * @param {string} hunk The id of a hunk that someone has been shown.
 */
export const restoreHunk = (from, path, hunk) => atOnce((warnings) => carryOut(
  { route: "restore", input: { checkpoint: from.id, hunk }, query: { path }, done: ({ target }) => ["Brought back a hunk of ", theirs(path), " from ", linkTo(target)] }, warnings));

/**
 * The button with a checkpoint's menu of restores.
 * @param {Checkpoint} checkpoint
 * @param {Task} task
 */
export const restoreButton = (checkpoint, task) => menuButton("button.restore", { "aria-label": `Restore checkpoint ${checkpoint.number}` }, "Restore", () => [
  { name: "Files only", help: "Acts at once, and keeps the timeline.", run: () => restoreFiles(checkpoint) },
  {
    name: "Files and task", help: checkpoint.rewound ? "This checkpoint is rewound already." : "Rewinds the timeline too. Asks first.",
    run: () => rewind(checkpoint, task), disabled: checkpoint.rewound,
  },
  {
    name: "Revert this step", help: checkpoint.initial ? "The initial checkpoint has no step." : "Keeps later edits. Asks first.",
    run: () => revertStep(checkpoint), disabled: checkpoint.initial,
  },
]);
