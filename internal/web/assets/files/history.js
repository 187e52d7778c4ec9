// The view of one file's history.
//
// Its address is "#file/CHECKPOINT?path=…", which shows the version that this checkpoint holds. "as" is set if the file has another name there.
// "show" is "changes" or "workspace", or missing for the file's content. "line" is the reader's place.

import { restoreFile, restoreHunk } from "../actions/restore.js";
import { get } from "../core/api.js";
import { button, byId, el, fill, prose, reconcile, redraw, tag, theirs } from "../core/dom.js";
import { capital, count, headline, messageOf, moment, number, shortTitle } from "../core/format.js";
import { linkTo, toFile } from "../core/links.js";
import { on, watchFiles } from "../core/live.js";
import { oldPathOf, pathOf } from "../core/paths.js";
import { amended, go, here, href, integer, note } from "../core/place.js";
import { Comparison } from "../diff/comparison.js";
import { hunkList } from "../diff/hunks.js";
import { statusLetter, statusWord } from "../diff/marks.js";
import { Patches } from "../diff/patches.js";
import { roam } from "../widgets/lists.js";
import { showContent } from "./content.js";
import { trail } from "./trail.js";

/** @import {Item} from "../core/dom.js" */
/** @import {Place} from "../core/place.js" */
/** @import {Change, Ref, Visit} from "../core/types.js" */

/** @typedef {{checkpoint: Ref, from: Ref | null, file: Change, time: string, message: string, prompt: string, command: string, rewound?: boolean, thinned?: boolean}} Version */
/** @typedef {{versions: Version[], chosen: number, newer: number, older: number}} Versions */

const list = byId("versions");
const markStop = roam(list);
const pane = byId("version-pane");

/** @typedef {(line: number) => void} GoTo */

/** What the pane shows, or is about to. Its controller is aborted once it shows something else. */
let shown = { key: "", line: "", controller: new AbortController(), filled: Promise.resolve(/** @type {GoTo} */ (() => {})) };

/**
 * The checkpoint that has a version's content. For a deletion, that is the content before it.
 * @param {Version} version
 */
const holderOf = ({ checkpoint, from, file }) => (file.status === "deleted" && from) || checkpoint;

/** @param {Visit} visit */
export async function showFile({ place, moved, signal }) {
  const path = place.params.path ?? "";
  /** @type {Versions} */
  const listed = await get("file/versions", { path, checkpoint: place.id, as: place.params.as, around: 30 }, signal);
  const version = listed.versions[listed.chosen];
  const to = (/** @type {Version} */ { checkpoint, file }, /** @type {string | undefined} */ line = undefined) =>
    href("file", checkpoint.id, { path, as: pathOf(file) !== path && pathOf(file), show: place.params.show, line });
  // Without this, the next save of the file would take the reader to another version.
  if (!place.id) note(to(version, place.params.line));
  showList(listed, to, moved);
  showHeader(listed, to, here());
  showPane(version, here());
}

/**
 * @param {Versions} listed
 * @param {(version: Version) => string} to
 * @param {boolean} moved
 */
function showList({ versions, chosen, newer, older }, to, moved) {
  /** @type {(key: string, left: number, edge: Version) => Item | false} */
  const beyond = (key, left, edge) => left > 0 && { key, data: [left, to(edge)], build: () => el("li.more", {}, el("a", { href: to(edge) }, count(left, `${key} version`))) };
  reconcile(list, [
    beyond("newer", newer, versions[0]),
    ...versions.map((version, i) => ({
      key: `${version.checkpoint.id} ${pathOf(version.file)}`,
      data: [version, i === chosen, to(version)],
      build: () => el("li", {}, el("a.version", { href: to(version), "aria-current": i === chosen && "true" },
        el("span.title", {}, statusLetter(version.file.status), " ", `Checkpoint ${version.checkpoint.number} `, version.rewound && tag("rewound", "bad")),
        el("span", { dir: "auto" }, headline(version.prompt || version.command || version.message, 90)),
        pathOf(version.file) !== here().params.path && el("span.muted", {}, "As ", theirs(pathOf(version.file))),
        el("span.muted", { dir: "auto" }, shortTitle(version.checkpoint.task_title)),
        el("span.muted", {}, `${version.thinned ? "Earlier checkpoints are gone" : capital(statusWord(version.file.status))} · ${moment(version.time)}`))),
    })),
    beyond("older", older, versions[versions.length - 1]),
  ]);
  markStop();
  if (moved) list.querySelector("[aria-current]")?.scrollIntoView({ block: "nearest" });
}

/**
 * @param {Versions} listed
 * @param {(version: Version) => string} to
 * @param {Place} place
 */
function showHeader({ versions, chosen, newer, older }, to, { params }) {
  const version = versions[chosen];
  const { file } = version;
  const [name, oldName, holder] = [pathOf(file), oldPathOf(file), holderOf(version)];
  const total = newer + versions.length + older;
  redraw(byId("file-title"), [holder.id, name], () => trail(holder.id, name));
  redraw(byId("file-facts"), [version, total, newer + chosen], () => [
    `Version ${number(total - newer - chosen)} of ${number(total)}: `,
    { added: "added", modified: "changed", deleted: "deleted", renamed: ["renamed from ", theirs(oldName)] }[file.status],
    version.thinned ? " in or before " : " in ", linkTo(version.checkpoint), ".",
    version.thinned && " The checkpoints before that one are gone.",
    file.status === "deleted" && " This is the file as it was just before.",
    oldName === params.path && [" ", el("a", { href: toFile(name) }, "Follow it under its new name.")],
  ]);
  // A link that went away at either end would lose the focus.
  const step = (/** @type {string} */ id, /** @type {string} */ label, /** @type {Version | undefined} */ other) =>
    el("a.button.version", { id, href: to(other ?? version), "aria-disabled": !other && "true" }, label);
  const mode = (/** @type {string | undefined} */ show, /** @type {string} */ label) =>
    el("a", { id: `show-${show ?? "content"}`, href: href("file", here().id, { path: params.path, as: params.as, show }), "aria-current": show === params.show && "true" }, label);
  redraw(byId("file-tools"), [here().id, params.path, params.as, params.show, versions[chosen - 1], versions[chosen + 1]], () => [
    step("older", "← Older", versions[chosen + 1]),
    step("newer-version", "Newer →", versions[chosen - 1]),
    el("nav.segments", { "aria-label": "What to show" }, mode(undefined, "Content"), mode("changes", "Changes"), mode("workspace", "Against the workspace")),
    button("Bring back this version", () => restoreFile(holder, name), "button.primary.bring-back"),
  ]);
}

/**
 * @param {Version} version
 * @param {Place} place
 */
async function showPane(version, { params }) {
  const key = JSON.stringify([version.checkpoint.id, version.from?.id, pathOf(version.file), params.show]);
  if (key !== shown.key) {
    shown.controller.abort();
    const controller = new AbortController();
    fill(pane, el("p.empty.muted", {}, "Reading…"));
    pane.scrollTop = 0;
    const filled = fillPane(version, params.show, controller.signal).catch((error) => {
      if (!controller.signal.aborted) {
        shown.key = ""; // The next change tries again.
        fill(pane, el("p.empty.muted", {}, prose(messageOf(error))));
      }
      return () => {};
    });
    shown = { key, line: "", controller, filled };
  }
  if ((params.line ?? "") === shown.line) return;
  shown.line = params.line ?? "";
  const { controller, filled } = shown;
  const goTo = await filled;
  if (!controller.signal.aborted) goTo(integer(params.line) ?? 1);
}

/** @param {number} [line] */
function noteLine(line) {
  if (here().view === "file" && note(amended({ line }))) shown.line = String(line ?? "");
}

/**
 * Fills the pane, and returns a function that goes to a line.
 * @param {Version} version
 * @param {string | undefined} show
 * @param {AbortSignal} signal
 * @returns {Promise<GoTo>}
 */
async function fillPane(version, show, signal) {
  const { checkpoint, from, file } = version;
  const [path, holder] = [pathOf(file), holderOf(version)];
  if (show === "changes") {
    const comparison = await Comparison.open(from ? { from: from.id, to: checkpoint.id } : { to: checkpoint.id, step: true }, { path: [path, oldPathOf(file)] }, signal);
    fill(pane);
    const patches = new Patches(pane, comparison, comparison.files.filter(({ name, folder }) => !folder && name === path), (_, line) => noteLine(line));
    signal.addEventListener("abort", () => patches.stop());
    return (line) => patches.goTo(comparison.files.find(({ name }) => name === path) ?? comparison.files[0], line);
  }
  if (show !== "workspace") return showContent(pane, holder, path, noteLine, signal);
  const hunks = hunkList({ input: { checkpoint: holder.id } }, path, (id) => restoreHunk(holder, path, id));
  fill(pane, el("p.legend.muted", {}, "Removed lines are those of the workspace, and added lines those of this version."), hunks.node);
  const isInView = () => here().view === "file";
  on("changed", () => isInView() && hunks.load(), signal);
  watchFiles("", hunks.load, signal, isInView);
  return () => {};
}

// Whoever steps through the versions is following one part of the file, so the line goes along.
byId("file-view").addEventListener("click", (event) => {
  const address = event.target instanceof Element && event.target.closest("a.version")?.getAttribute("href");
  const line = integer(here().params.line);
  if (!address || !line || event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  go(`${address}&line=${line}`);
});
