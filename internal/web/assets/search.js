// One search over tasks, entries, paths and knowledge, and the jump to a number or a time.
//
// Its address is "#search?q=…". "task" is the one in which a number or a time is looked up.

import { get } from "./core/api.js";
import { all, byId, el, fill, hasFocus, inputById, prose, reconcile, tag, theirs } from "./core/dom.js";
import { exactMoment, headline, messageOf, moment, shortTitle } from "./core/format.js";
import { kindOf, openTask, toHit } from "./core/links.js";
import { settled } from "./core/live.js";
import { go, here, href, swap } from "./core/place.js";
import { foundItem } from "./files/found.js";
import { reviewTag, toRecord } from "./knowledge/view.js";
import { taskSummary } from "./timeline/tasks.js";
import { moreItem, roam } from "./widgets/lists.js";

/** @import {Item} from "./core/dom.js" */
/** @import {Params} from "./core/place.js" */
/** @import {Hit, Task, Visit} from "./core/types.js" */
/** @import {FoundPaths} from "./files/found.js" */
/** @import {Shelf} from "./knowledge/review.js" */

const box = inputById("search");
const results = byId("results");
const markStop = roam(results);

/**
 * A text in which the words of a search are marked.
 * @param {string} text
 * @param {string} query
 */
function withMarks(text, query) {
  const words = query.split(/\s+/).filter(Boolean).map((word) => word.replace(/[\\^$.*+?()[\]{}|/]/g, "\\$&"));
  if (words.length === 0) return [text];
  return text.split(new RegExp(`(${words.join("|")})`, "giu")).map((part, i) => (i % 2 ? el("mark", {}, part) : part));
}

/**
 * @param {Hit} hit
 * @param {string} query
 * @returns {Item}
 */
const hitItem = (hit, query) => ({
  key: `${hit.task} ${hit.place}`,
  data: [hit, query],
  build: () => el("li", {}, el("a", { href: toHit(hit) },
    el("span.title", {}, kindOf({ ...hit, number: hit.checkpoint?.number }), " ", hit.rewound && tag("rewound", "bad")),
    hit.excerpt && el("span", { dir: "auto" }, withMarks(hit.excerpt, query)),
    el("span.muted", {}, theirs(shortTitle(hit.task_title, 60)), ` · ${moment(hit.time)}`))),
});

/** @typedef {{items: Item[], more?: number | boolean, title?: string}} Found */
/** @typedef {(query: Params & {q: string}, signal: AbortSignal) => Promise<Found>} Finder */

/** @type {Record<string, Finder>} */
const finders = {
  async "Go to"({ q }, signal) {
    /** @type {{hits: Hit[], time?: string}} */
    const { hits, time } = await get("jump", { q, task: here().params.task }, signal);
    return { items: hits.map((hit) => hitItem(hit, "")), title: time && `Go to ${exactMoment(time)}` };
  },
  async Tasks(query, signal) {
    /** @type {{tasks: Task[], more: number}} */
    const { tasks, more } = await get("tasks", query, signal);
    return { more, items: tasks.map((task) => ({ key: task.id, data: task, build: () => el("li", {}, el("a", { href: href("timeline", task.id) }, taskSummary(task))) })) };
  },
  async "Prompts and messages"(query, signal) {
    /** @type {{hits: Hit[], more: boolean}} */
    const { hits, more } = await get("search/entries", query, signal);
    return { more, items: hits.map((hit) => hitItem(hit, query.q)) };
  },
  async Files(query, signal) {
    /** @type {FoundPaths} */
    const { paths, more } = await get("search/paths", query, signal);
    return { more, items: paths.map(foundItem) };
  },
  async Knowledge(query, signal) {
    /** @type {Shelf} */
    const { records, more } = await get("records", query, signal);
    const items = records.map((record) => ({
      key: record.id,
      data: [record.digest, query.q],
      build: () => el("li", {}, el("a", { href: toRecord(record.id) },
        el("span.title", { dir: "auto" }, withMarks(headline(record.title, 200), query.q)), el("span.muted", {}, reviewTag(record), ` ${record.class} · ${record.date}`))),
    }));
    return { more, items };
  },
};

const firstLimit = 8;

const sections = Object.entries(finders).map(([title, find]) => {
  const [heading, list] = [el("h2.eyebrow", {}, title), el("ul.choices", {})];
  const node = results.appendChild(el("section", { hidden: true, "data-kind": title }, heading, list));
  const section = { node, list, limit: firstLimit, load };

  /**
   * @param {string} q
   * @param {AbortSignal} signal
   */
  async function load(q, signal) {
    try {
      const found = q ? await find({ q, limit: section.limit }, signal) : { items: [] };
      fill(heading, found.title ?? title);
      reconcile(list, [...found.items, moreItem(found.more ?? 0, section.limit, (raised) => {
        section.limit = raised;
        load(q, signal);
      })]);
    } catch (error) {
      if (signal.aborted) return;
      reconcile(list, [{ key: "problem", data: messageOf(error), build: () => el("li.problem", {}, prose(messageOf(error))) }]);
    }
    node.hidden = list.children.length === 0;
    markStop();
  }
  return section;
});

/** The text that the results are for. */
let searched = "";
/** Set if someone pressed Enter, and so wants to go straight to what the text names. */
let jumpsAtOnce = false;

/** @param {Visit} visit */
export async function showSearch({ place, moved, signal }) {
  const q = place.params.q?.trim() ?? "";
  if (!hasFocus(box)) box.value = place.params.q ?? "";
  const isNew = q !== searched;
  searched = q;
  for (const section of isNew ? sections : []) {
    section.limit = firstLimit;
    section.node.hidden = true;
    reconcile(section.list, []);
  }
  if (moved) fill(byId("search-remark"), q && "Searching…");
  const [jump, ...others] = sections.map((section) => section.load(q, signal));
  await jump;
  signal.throwIfAborted();
  const [named] = all(sections[0].list, "a");
  const wanted = jumpsAtOnce;
  jumpsAtOnce = false;
  if (wanted && named) return swap(named.getAttribute("href") ?? "");
  await Promise.all(others);
  signal.throwIfAborted();
  if (wanted) all(results, "a")[0]?.focus();
  const help = "Type words to find tasks, prompts, messages, files and knowledge. A checkpoint’s number or name leads to it, and so does a time such as 14:30, yesterday or 2 hours ago.";
  fill(byId("search-remark"), (!q && help) || (sections.every(({ node }) => node.hidden) && "Nothing matches."));
}

/** Empties the box once the reader has left the results. */
export function leaveSearch() {
  box.value = "";
  box.blur();
}

/** The task that was read last. */
let lastTask = "";

function searchForBox() {
  const isSearching = here().view === "search";
  if (!isSearching && !box.value.trim()) return;
  (isSearching ? swap : go)(href("search", "", { q: box.value, task: isSearching ? here().params.task : lastTask }));
}

for (const kind of ["hashchange", "noted"]) {
  addEventListener(kind, () => {
    lastTask = openTask() || lastTask;
  });
}
box.addEventListener("input", settled(() => hasFocus(box) && box.value !== here().params.q && searchForBox(), 250));
box.addEventListener("keydown", (event) => {
  if (event.key === "ArrowDown" && here().view === "search") all(results, "a")[0]?.focus();
  else if (event.key === "Enter" && !event.isComposing && box.value.trim()) {
    jumpsAtOnce = true;
    searchForBox();
  } else return;
  event.preventDefault();
});
addEventListener("keydown", (event) => {
  const isTyping = event.target instanceof Element && event.target.closest("input:not([type=checkbox]), textarea, select, dialog");
  if (event.key !== "/" || isTyping || event.ctrlKey || event.metaKey) return;
  event.preventDefault();
  box.select();
  box.focus();
});
