// The list of changed files. Only the rows in view exist.

import { byId, el, fill, plain } from "./dom.js";
import { lineCounts, statusLetter, statusWord } from "./marks.js";

const list = byId("file-list");
const rowHeight = 28;

let files = [];
let selected = 0;
let onChoose;

function row(place) {
  const file = files[place];
  const cut = file.name.lastIndexOf("/", file.name.length - 2) + 1;
  const node = el("div.row", {
    id: `file-${place}`, role: "option", title: plain(file.name), "data-place": place,
    "aria-label": plain(`${file.name}, ${statusWord(file)}${file.binary ? ", binary" : ""}`),
    "aria-selected": String(place === selected), "aria-posinset": place + 1, "aria-setsize": files.length,
  }, statusLetter(file), el("span.name", {}, file.name.slice(cut), el("span.muted", {}, file.name.slice(0, Math.max(cut - 1, 0)))),
  file.binary ? el("span.counts.muted", {}, "binary") : lineCounts(file));
  node.style.top = `${place * rowHeight}px`;
  return node;
}

function draw() {
  const from = Math.max(0, Math.floor(list.scrollTop / rowHeight) - 5);
  const to = Math.min(files.length, from + Math.ceil(list.clientHeight / rowHeight) + 12);
  const rows = [];
  for (let place = from; place < to; place++) rows.push(row(place));
  if (files.length && (selected < from || selected >= to)) rows.push(row(selected));
  if (list.firstChild) fill(list.firstChild, rows);
  list.setAttribute("aria-activedescendant", files.length ? `file-${selected}` : "");
}

function select(place) {
  if (place === selected) return;
  selected = place;
  const top = place * rowHeight;
  list.scrollTop = Math.min(top, Math.max(list.scrollTop, top + rowHeight - list.clientHeight));
  draw();
}

function choose(place) {
  if (!files.length) return;
  select(Math.max(0, Math.min(files.length - 1, place)));
  onChoose(selected);
}

/** Lists the files, and calls chosen with the place of one that is picked. Returns a function that moves the selection. */
export function listFiles(all, chosen) {
  [files, onChoose, selected] = [all, chosen, 0];
  const rows = el("div", { role: "presentation" });
  rows.style.height = `${files.length * rowHeight}px`;
  fill(list, rows);
  list.scrollTop = 0;
  draw();
  return select;
}

list.addEventListener("scroll", draw);
new ResizeObserver(draw).observe(list);
list.addEventListener("click", (event) => {
  const clicked = event.target.closest(".row");
  if (clicked) choose(Number(clicked.dataset.place));
});
list.addEventListener("keydown", (event) => {
  const page = Math.floor(list.clientHeight / rowHeight);
  const move = { ArrowDown: 1, ArrowUp: -1, PageDown: page, PageUp: -page, Home: -Infinity, End: Infinity, Enter: 0 }[event.key];
  if (move === undefined) return;
  event.preventDefault();
  choose(selected + move);
  if (event.key === "Enter") byId("patches").focus();
});
