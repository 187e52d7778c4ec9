// The list of changed files. Only the rows in view exist.

import { byId, el, fill, plain } from "../core/dom.js";
import { baseName, folderOf } from "../core/paths.js";
import { lineCounts, statusLetter } from "./marks.js";

/** @import {DiffFile} from "./comparison.js" */

const list = byId("file-list");
const rowHeight = 28;

/** @type {DiffFile[]} */
let files = [];
/** @type {string[]} */
let folders = [];
let selected = 0;
/** @type {(file: DiffFile) => void} */
let onChoose = () => {};

/**
 * The folder to show beside each name. Where names are the same, it is the part in which their folders differ.
 * @param {string[]} paths
 */
function foldersToShow(paths) {
  const shown = paths.map(folderOf);
  for (const places of Map.groupBy(paths.keys(), (place) => baseName(paths[place])).values()) {
    if (places.length < 2) continue;
    const parts = places.map((place) => shown[place].split("/"));
    const shortest = parts.reduce((least, one) => Math.min(least, one.length), Infinity);
    const isShared = (/** @type {number} */ at) => parts.every((one) => one.at(at) === parts[0].at(at));
    let [head, tail] = [0, 0];
    while (head < shortest - 1 && isShared(head)) head++;
    while (head + tail < shortest - 1 && isShared(-1 - tail)) tail++;
    for (const [i, place] of places.entries()) {
      shown[place] = [...(head ? ["…"] : []), ...parts[i].slice(head, parts[i].length - tail), ...(tail ? ["…"] : [])].join("/");
    }
  }
  return shown;
}

/**
 * A text that loses its start, and not its end, if there is no room for it.
 * @param {string} kind
 * @param {string} text
 */
const keepingEnd = (kind, text) => el(`span.keeps-end.${kind}`, {}, el("bdi", { dir: "ltr" }, text));

/** @param {number} place */
function row(place) {
  const file = files[place];
  const kind = (file.link && "link") || (file.binary && "binary");
  const node = el("div.row", {
    id: `file-${place}`, role: "option", title: plain(file.name), "data-place": place,
    "aria-selected": String(place === selected), "aria-posinset": place + 1, "aria-setsize": files.length,
  }, statusLetter(file.status), keepingEnd("name", baseName(file.name)), folders[place] && keepingEnd("folder.muted", folders[place]),
  kind ? el("span.counts.muted", {}, kind) : lineCounts(file));
  node.style.top = `${place * rowHeight}px`;
  return node;
}

function draw() {
  const from = Math.max(0, Math.floor(list.scrollTop / rowHeight) - 5);
  const to = Math.min(files.length, from + Math.ceil(list.clientHeight / rowHeight) + 12);
  const rows = [];
  for (let place = from; place < to; place++) rows.push(row(place));
  if (files.length && (selected < from || selected >= to)) rows.push(row(selected));
  if (list.firstElementChild) fill(list.firstElementChild, rows);
  list.setAttribute("aria-activedescendant", files.length ? `file-${selected}` : "");
}

/** @param {DiffFile} file */
export function selectFile(file) {
  const place = files.indexOf(file);
  if (place === selected || place < 0) return;
  selected = place;
  const top = place * rowHeight;
  list.scrollTop = Math.min(top, Math.max(list.scrollTop, top + rowHeight - list.clientHeight));
  draw();
}

/** @param {number} place */
function choose(place) {
  const file = files[Math.max(0, Math.min(files.length - 1, place))];
  if (!file) return;
  selectFile(file);
  onChoose(file);
}

/**
 * @param {DiffFile[]} listed
 * @param {(file: DiffFile) => void} chosen Is told of a file that someone picks.
 */
export function listFiles(listed, chosen) {
  [files, onChoose, selected] = [listed, chosen, 0];
  folders = foldersToShow(files.map(({ name }) => name));
  const rows = el("div", { role: "presentation" });
  rows.style.height = `${files.length * rowHeight}px`;
  fill(list, rows);
  list.hidden = files.length === 0;
  list.scrollTop = 0;
  draw();
}

list.addEventListener("scroll", draw);
new ResizeObserver(draw).observe(list);
list.addEventListener("click", (event) => {
  const clicked = event.target instanceof Element && event.target.closest(".row");
  if (clicked) choose(Number(clicked.getAttribute("data-place")));
});
list.addEventListener("keydown", (event) => {
  const page = Math.floor(list.clientHeight / rowHeight);
  const move = { ArrowDown: 1, ArrowUp: -1, PageDown: page, PageUp: -page, Home: -Infinity, End: Infinity, Enter: 0 }[event.key];
  if (move === undefined) return;
  event.preventDefault();
  choose(selected + move);
  if (event.key === "Enter") byId("patches").focus();
});
