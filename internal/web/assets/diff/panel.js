// The diff beside a timeline: what is compared with what, and whether that is still current.
//
// In the address, "diff" is a checkpoint's number or "unsaved", and "against" is "workspace" or a checkpoint's id.
// "filter" narrows the files, and "file" and "line" are the reader's place.

import { get, hasStatus, statuses } from "../core/api.js";
import { all, button, byId, el, fill, hasFocus, inputById, prose, redraw, tag } from "../core/dom.js";
import { capital, count, messageOf, reasons } from "../core/format.js";
import { nameOf } from "../core/links.js";
import { on, settled, watchFiles } from "../core/live.js";
import { amended, go, here, integer, note, swap } from "../core/place.js";
import { pickCheckpoint } from "../timeline/picker.js";
import { menuButton } from "../widgets/menu.js";
import { Comparison } from "./comparison.js";
import { listFiles, selectFile } from "./filelist.js";
import { lineCounts } from "./marks.js";
import { chooseLayout, chosenLayout, Patches } from "./patches.js";

/** @import {Content} from "../core/dom.js" */
/** @import {Place} from "../core/place.js" */
/** @import {State, Stretch} from "../core/types.js" */
/** @import {DiffFile, Request} from "./comparison.js" */

const panel = byId("diff");
const column = byId("patches");
const filter = inputById("filter");

/** @type {Comparison | undefined} */
let comparison;
/** @type {Patches | undefined} */
let patches;
/** Is aborted once the comparison that is shown, or on its way, is no longer wanted. */
let wanted = new AbortController();
/** The parts of the address that the panel is in step with. */
const applied = { subject: "", filter: "", spot: "" };
let close = () => {};

export const isDiffOpen = () => !panel.hidden;

/** @param {Place} place */
const subjectOf = ({ id, params }) => (params.diff ? [id, params.diff, params.against].join(" ") : "");

/** @param {Place} place */
const spotOf = ({ params }) => JSON.stringify([params.file, params.line]);

/**
 * @param {Place} place
 * @returns {Request}
 */
function requestOf({ params: { diff, against } }) {
  if (diff === "unsaved") return {};
  if (against === "workspace") return { from: diff };
  return against ? { from: against, to: diff, older_first: true } : { to: diff, step: true };
}

/**
 * @param {Place} place
 * @param {Comparison} [sides]
 * @returns {Content}
 */
function titleOf({ params: { diff, against } }, sides) {
  if (diff === "unsaved") return "Unsaved changes";
  if (against && sides?.old) return [...nameOf(sides.old, "Checkpoint"), " → ", ...(sides.new ? nameOf(sides.new) : ["workspace"])];
  return diff === "0" && !against ? "Initial checkpoint" : `${against ? "Checkpoint" : "Changes in checkpoint"} ${diff}`;
}

/**
 * Makes the panel match an address. It returns without waiting for a comparison.
 * @param {Place} place
 * @param {State} state
 * @param {() => void} onClose
 */
export function showDiff(place, state, onClose) {
  close = onClose;
  if (subjectOf(place) !== applied.subject) {
    const opens = panel.hidden;
    applied.subject = subjectOf(place);
    panel.hidden = !applied.subject;
    load(place);
    if (applied.subject && (opens || !hasFocus(panel))) byId("diff-title").focus({ preventScroll: true });
  } else if (comparison) {
    if ((place.params.filter ?? "") !== applied.filter) showFiles(place);
    else if (spotOf(place) !== applied.spot) goToSpot(place);
    // A save or a restore changes what counts as unsaved, even if no file changes.
    if (place.params.diff === "unsaved" && state.position?.id !== comparison.old?.id) markStale();
    checkSides(comparison, true);
  }
}

/**
 * Marks the checkpoints that are rewound, and compares again if one has been deleted.
 * @param {Comparison} checked
 * @param {boolean} mayReload It is false for a comparison that has just been made, which would only come out the same.
 */
async function checkSides(checked, mayReload) {
  const { signal } = wanted;
  const isStep = !here().params.against;
  const sides = [checked.old, checked.new].filter((ref) => !!ref).filter((ref) => !ref.task_gone);
  try {
    /** @type {Stretch[]} */
    const found = await Promise.all(sides.map((ref) => get("entries", { task: ref.task, checkpoint: ref.number, after: 1, text: 0 }, signal)));
    const rewound = sides.filter((ref, i) => found[i].entries[0]?.rewound && (!isStep || ref === checked.new));
    redraw(byId("diff-marks"), rewound, () => rewound.map((ref) => tag(isStep ? "rewound" : `${ref.number} is rewound`, "bad")));
  } catch (error) {
    if (hasStatus(error, statuses.notFound) && here().view === "timeline" && mayReload) load(here());
  }
}

function markStale() {
  byId("diff-stale").hidden = false;
}

/** @param {Content} content */
function showInstead(content) {
  comparison = undefined;
  patches?.stop();
  byId("files").hidden = true;
  fill(byId("diff-totals"));
  redraw(byId("diff-marks"), [], () => []);
  fill(column, el("p.empty.muted", {}, content));
}

/** @param {Place} place */
async function load(place) {
  wanted.abort();
  wanted = new AbortController();
  const { signal } = wanted;
  if (hasFocus(byId("diff-stale")) || hasFocus(column)) byId("diff-title").focus({ preventScroll: true });
  byId("diff-stale").hidden = true;
  showInstead("Comparing…");
  if (!place.params.diff) return;
  const isUnsaved = place.params.diff === "unsaved";
  fill(byId("diff-title"), titleOf(place));
  byId("against-choice").hidden = isUnsaved;
  fill(againstButton, (!place.params.against && "The step before") || (place.params.against === "workspace" ? "The workspace" : "Another checkpoint"));
  try {
    // With a task, the unsaved changes would count from that task's last checkpoint.
    comparison = await Comparison.open(requestOf(place), { task: isUnsaved ? undefined : place.id }, signal);
  } catch (error) {
    if (!signal.aborted) showInstead([prose(messageOf(error)), " ", button("Try again", () => load(here()), "button.link")]);
    return;
  }
  const { files, workspace } = comparison;
  const folders = files.filter(({ folder }) => folder).length;
  const sum = (/** @type {"added" | "removed"} */ side) => files.reduce((total, file) => total + file[side], 0);
  fill(byId("diff-title"), titleOf(place, comparison));
  fill(byId("diff-totals"), count(files.length - folders, "file"), folders > 0 && `, ${count(folders, "folder")}`, lineCounts({ added: sum("added"), removed: sum("removed") }));
  showFiles(here().view === "timeline" ? here() : place);
  checkSides(comparison, false);
  if (workspace) watchFiles(workspace, markStale, signal, () => here().view === "timeline" && byId("diff-stale").hidden === true);
}

/** @param {Place} place */
function showFiles(place) {
  if (!comparison) return;
  applied.filter = place.params.filter ?? "";
  if (!hasFocus(filter)) filter.value = applied.filter;
  const word = applied.filter.toLowerCase();
  const files = comparison.files.filter((file) => `${file.name}\n${file.oldName}`.toLowerCase().includes(word));
  byId("files").hidden = comparison.files.length === 0;
  filter.hidden = !word && comparison.files.length < 8;
  patches?.stop();
  fill(column,
    comparison.warnings.map((warning) => el("p.warning", {}, prose(capital(warning)))),
    comparison.skipped.length > 0 && el("p.warning", {}, `Not compared: ${reasons(comparison.skipped)}`),
    files.length === 0 && el("p.empty.muted", {}, comparison.files.length ? "No file matches the filter." : "No differences."));
  column.scrollTop = 0;
  patches = new Patches(column, comparison, files, noteSpot);
  listFiles(files, (file) => {
    patches?.goTo(file);
    noteSpot(file);
  });
  applied.spot = spotOf(place);
  if (place.params.file) goToSpot(place);
}

/** @param {Place} place */
function goToSpot(place) {
  applied.spot = spotOf(place);
  const file = comparison?.files.find(({ name }) => name === place.params.file) ?? comparison?.files[0];
  if (!file) return;
  selectFile(file);
  patches?.goTo(file, integer(place.params.line));
}

/**
 * @param {DiffFile} file
 * @param {number} [line]
 */
function noteSpot(file, line) {
  selectFile(file);
  if (here().view !== "timeline" || subjectOf(here()) !== applied.subject) return;
  if (note(amended({ file: file.name, line }))) applied.spot = spotOf(here());
}

/** @param {string} [against] */
const compareWith = (against) => go(amended({ against, line: undefined }));

const againstButton = menuButton("button", { id: "against", "aria-labelledby": "against-label against" }, "", () => {
  const subject = [comparison?.new, comparison?.old].find((ref) => ref?.task === here().id && String(ref.number) === here().params.diff);
  return [
    { name: "The step before", run: () => compareWith() },
    { name: "The workspace", run: () => compareWith("workspace") },
    { name: "Another checkpoint…", disabled: !subject, run: () => subject && pickCheckpoint("Compare with", subject, ({ id }) => compareWith(id)) },
  ];
});
byId("against-choice").append(againstButton);

function showLayout() {
  for (const id of ["unified", "split"]) byId(id).ariaPressed = String(id === chosenLayout());
}

showLayout();
for (const layout of /** @type {const} */ (["unified", "split"])) {
  byId(layout).addEventListener("click", () => {
    chooseLayout(layout);
    showLayout();
    patches?.relayout();
  });
}
filter.addEventListener("input", settled(() => here().view === "timeline" && swap(amended({ filter: filter.value, file: undefined, line: undefined }))));
byId("reload-diff").addEventListener("click", () => load(here()));
byId("close-diff").addEventListener("click", () => close());
on("restored", () => {
  if (comparison?.workspace && here().view === "timeline") load(here());
  else if (comparison?.workspace) markStale();
});
addEventListener("keydown", (event) => {
  const isTaken = all(document, "dialog[open]").length > 0 || (event.target instanceof HTMLInputElement && event.target.value);
  if (event.key === "Escape" && !isTaken && here().view === "timeline" && isDiffOpen()) close();
});
