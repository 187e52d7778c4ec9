// What a dialog shows of a restore, revert or undo before someone agrees to it.

import { get } from "../core/api.js";
import { el, prose, theirs } from "../core/dom.js";
import { capital, count, entries, headline } from "../core/format.js";
import { kindOf, nameOf } from "../core/links.js";
import { pathOf } from "../core/paths.js";
import { hunkList } from "../diff/hunks.js";
import { statusLetter } from "../diff/marks.js";
import { growingList } from "../widgets/lists.js";
import { changedPaths, changesFiles } from "./change.js";

/** @import {Skipped, Stretch} from "../core/types.js" */
/** @import {HunkSource} from "../diff/hunks.js" */
/** @import {Outcome} from "./change.js" */

/** How many rows a list draws at a time. */
const rowsAtOnce = 100;

/**
 * @template T
 * @param {string} label
 * @param {T[]} items
 * @param {(item: T) => HTMLElement} row
 */
function listOf(label, items, row) {
  let drawn = 0;
  return growingList(label, items.length, () => {
    drawn += rowsAtOnce;
    return items.slice(drawn - rowsAtOnce, drawn).map(row);
  });
}

/**
 * Lists the paths that would change. A file's row opens to show how, and does so at once if there are only a few.
 * @param {Outcome} outcome
 * @param {HunkSource} source
 */
function pathList({ files, folders }, source) {
  const rows = [...files.map((file) => ({ file, isFolder: false })), ...folders.map((file) => ({ file, isFolder: true }))];
  const effects = { added: "comes back", deleted: "is deleted", modified: "changes", renamed: "moves" };
  return listOf("Paths that change", rows, ({ file, isFolder }) => {
    const label = [statusLetter(file.status), el("span.name", {}, pathOf(file), isFolder && "/"), el("span.muted", {}, effects[file.status])];
    if (isFolder) return el("li", {}, el("div.path", {}, label));
    const ontoggle = () => details.children.length === 1 && details.append(hunkList(source, pathOf(file)).node);
    const details = el("details", { ontoggle, open: files.length <= 3 }, el("summary.path", {}, label));
    return el("li", {}, details);
  });
}

/**
 * @param {string} heading
 * @param {Skipped[]} paths
 */
const skippedList = (heading, paths) => paths.length > 0 && [
  el("h3", {}, heading),
  listOf(heading, paths, (path) => el("li", {}, pathOf(path), " ", el("span.muted", {}, path.reason))),
];

/**
 * Lists every entry that a rewind takes out.
 * @param {string} task
 * @param {number} place That of the checkpoint which stays.
 * @param {number} total
 */
export function leavingList(task, place, total) {
  let next = place + 1;
  return [el("h3", {}, `${capital(entries(total))} ${total === 1 ? "leaves" : "leave"} the timeline`), total > 0 && growingList("Entries that leave", total, async () => {
    /** @type {Stretch} */
    const stretch = await get("entries", { task, place: next, after: rowsAtOnce, text: 400 });
    next = (stretch.entries.at(-1)?.place ?? next) + 1;
    return stretch.entries.map((entry) => el("li.leaving", {}, el("b", {}, kindOf(entry)), " ", theirs(headline(entry.cut ? `${entry.text}\n…` : entry.text, 90))));
  })];
}

/** @param {Outcome} outcome */
function laterSaves({ later, later_saves: saves = [] }) {
  return saves.length > 0 && [
    el("p.warning", {}, `The work of ${count(saves.length, "later save")} leaves the folder too. It stays in the history.`),
    listOf("Later saves", later.toReversed(), ({ checkpoint, message }) => el("li", {}, el("b", {}, nameOf(checkpoint, "Checkpoint")), " ", theirs(message))),
    saves.length > later.length && el("p.muted", {}, `These are the newest ${later.length}.`),
  ];
}

/**
 * @param {Outcome} outcome
 * @param {string[]} warnings
 * @param {HunkSource} source
 * @param {ReturnType<typeof leavingList>} [leaving]
 */
export const previewOf = (outcome, warnings, source, leaving) => [
  laterSaves(outcome),
  warnings.map((warning) => el("p.warning", {}, prose(capital(warning)))),
  outcome.notes?.map((note) => el("p.warning", {}, prose(note))),
  changesFiles(outcome) ? [el("h3", {}, `${changedPaths(outcome)} will change`), pathList(outcome, source)] : el("h3", {}, "No file will change"),
  leaving,
  skippedList("These cannot be restored", outcome.not_restored),
  skippedList("These stay as they are", outcome.kept),
  el("p.muted", {}, "Any unsaved work goes into a safety checkpoint first, so Undo takes all of this back."),
];
