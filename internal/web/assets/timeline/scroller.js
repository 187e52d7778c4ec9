// The scrolling list of a task's entries. It holds only those near the reader, and fetches others as they are needed.

import { get } from "../core/api.js";
import { all, byId, el, fill, reconcile } from "../core/dom.js";
import { day, entries } from "../core/format.js";
import { fail } from "../widgets/notices.js";
import { entryElement } from "./entries.js";

/** @import {Params} from "../core/place.js" */
/** @import {Entry, Stretch} from "../core/types.js" */

/** Where to open a timeline: at a checkpoint's number, at an entry's place, or else at the end. @typedef {{checkpoint?: number, place?: number}} Anchor */

/** How many entries are fetched at a time, and how many the page holds at most. */
const step = 50;
const most = 200;

const scroller = byId("scroll");
const list = byId("entries");

/** @type {Stretch | undefined} */
let stretch;
/** The entries whose texts someone has asked to see more of, by their place. @type {Map<number, Entry>} */
const expanded = new Map();
/** The place of the newest entry that the reader has been at the end for. */
let seen = 0;
/** Whether the reader was at the end when last seen, and so stays there if the list changes its size. */
let following = true;
/** Fetches run one after another, so that each starts from what the last one left. */
let fetches = Promise.resolve();
let extending = false;
let height = 0;

/** @param {() => Promise<void>} work */
function inOrder(work) {
  const done = fetches.then(work);
  fetches = done.catch(() => {});
  return done;
}

export const shown = () => stretch;

const isVisible = () => scroller.checkVisibility({ visibilityProperty: true });

export const isAtEnd = () => !stretch?.later && scroller.scrollHeight - scroller.scrollTop - scroller.clientHeight < 40;

/** Says whether entries have come that the reader has not been shown. */
export const hasNews = () => !!stretch && stretch.newest > seen;

/** @param {HTMLElement} node */
const offsetOf = (node) => node.getBoundingClientRect().top - scroller.getBoundingClientRect().top;

const topEntry = () => all(list, "[data-place]").find((node) => offsetOf(node) + node.offsetHeight > 16);

/** The place of the entry at the top of the view. It is undefined at the timeline's end. */
export const readingAt = () => (isAtEnd() ? undefined : Number(topEntry()?.dataset.place ?? 0));

/** @param {number} place */
export const nodeAt = (place) => all(list, "[data-place]").find((node) => Number(node.dataset.place) >= place);

/** @param {Entry} entry */
async function showMore(entry) {
  const longest = Math.max(...[entry.text, entry.why, entry.asked, entry.verify?.command].map((text) => new Blob([text ?? ""]).size));
  const task = stretch?.about.id;
  /** @type {Stretch} */
  const { entries: [longer] } = await get("entries", { task, place: entry.place, after: 1, all: true, text: 20 * longest });
  if (!stretch || stretch.about.id !== task || longer?.time !== entry.time) return;
  expanded.set(entry.place, longer);
  draw(stretch);
  nodeAt(entry.place)?.focus({ preventScroll: true });
  moved();
}

/** @param {Entry} entry */
function withWholeTexts(entry) {
  const longer = expanded.get(entry.place);
  if (longer?.time !== entry.time) return entry;
  const { text, why, asked, verify, cut } = longer;
  return { ...entry, text, why, asked, verify, cut };
}

/**
 * Shows a stretch. What the reader is looking at stays where it is, if it is still there.
 * @param {Stretch} next
 */
function draw(next) {
  const inView = all(list, "[data-place]").filter((node) => offsetOf(node) + node.offsetHeight > 0);
  const before = stretch?.about.id === next.about.id ? inView.map((node) => ({ place: node.dataset.place, offset: offsetOf(node) })) : [];
  stretch = next;
  scroller.dispatchEvent(new Event("fetched")); // The view's heading takes its room before anything is measured.
  const task = next.about;
  reconcile(list, next.entries.map(withWholeTexts).flatMap((entry, i, listed) => [
    (i === 0 || day(entry.time) !== day(listed[i - 1].time)) && { key: `day ${entry.place}`, data: day(entry.time), build: () => el("li.day", {}, day(entry.time)) },
    { key: `${task.id} ${entry.place}`, data: entry, build: () => entryElement(entry, task, () => showMore(entry).catch(fail)) },
  ]));
  for (const side of /** @type {const} */ (["earlier", "later"])) {
    if (next[side] === 0 && document.activeElement === byId(side)) scroller.focus({ preventScroll: true });
    byId(side).hidden = next[side] === 0;
    fill(byId(side), `Show ${side} (${entries(next[side])})`);
  }
  for (const { place, offset } of before) {
    const [node] = all(list, `[data-place="${place}"]`);
    if (!node) continue;
    scroller.scrollTop += offsetOf(node) - offset;
    break;
  }
}

/**
 * @param {Params} query
 * @param {AbortSignal} [signal]
 * @returns {Promise<Stretch>}
 */
const fetchStretch = (query, signal) => get("entries", { task: stretch?.about.id, all: stretch?.all, ...query }, signal);

/** Notes where the reader is, and tells the view. */
function moved() {
  following = isAtEnd();
  if (following && isVisible()) seen = Math.max(seen, stretch?.newest ?? 0);
  scroller.dispatchEvent(new Event("moved"));
}

function scrollToEnd() {
  scroller.scrollTop = scroller.scrollHeight;
  moved();
}

/**
 * Opens a task at an anchor, and returns the entry there. The list does not move if that is in view already.
 * @param {string} task
 * @param {boolean} rewound Whether to show the rewound entries.
 * @param {Anchor} anchor
 * @param {AbortSignal} signal
 */
export async function open(task, rewound, anchor, signal) {
  const atEnd = anchor.checkpoint === undefined && anchor.place === undefined;
  const wanted = () => (anchor.checkpoint === undefined ? all(list, `[data-place="${anchor.place}"]`) : all(list, `[data-number="${anchor.checkpoint}"]`))[0];
  const isInView = (/** @type {HTMLElement | undefined} */ node) => !!node && offsetOf(node) > -node.offsetHeight + 40 && offsetOf(node) < scroller.clientHeight - 40;
  if (stretch?.about.id === task && stretch.all === rewound && isInView(wanted())) {
    await refresh(signal);
    return wanted();
  }
  await inOrder(async () => {
    const next = await fetchStretch({ task, all: rewound, ...anchor, before: step, after: step }, signal);
    if (stretch?.about.id !== task) {
      expanded.clear();
      seen = next.newest;
    }
    draw(next);
    const node = atEnd ? undefined : nodeAt(next.place);
    if (!node) return scrollToEnd();
    scroller.scrollTop += offsetOf(node) - 8;
    moved();
  });
  return atEnd ? undefined : wanted();
}

/**
 * Brings the entries up to date. A reader at the end stays at the end, and any other stays put.
 * @param {AbortSignal} signal
 */
export function refresh(signal) {
  return inOrder(async () => {
    if (!stretch) return;
    // A menu would be left behind by its button.
    const follows = () => isAtEnd() && isVisible() && !document.querySelector(".menu");
    const held = stretch.entries.length;
    const inPlace = { place: stretch.entries[0]?.place ?? 0, after: Math.min(held + (stretch.later ? 0 : step), Math.max(most, held)) };
    let next = await fetchStretch(inPlace, signal);
    const stay = follows();
    if ((stay && next.later > 0) || next.entries.length === 0) next = await fetchStretch({ before: 2 * step }, signal);
    draw(next);
    if (stay) scrollToEnd();
    else moved();
  });
}

/** Goes to the timeline's end. */
export const toEnd = () => inOrder(async () => {
  draw(await fetchStretch({ before: step }));
  scrollToEnd();
});

/** @param {"earlier" | "later"} side */
function extend(side) {
  if (extending) return;
  extending = true;
  inOrder(async () => {
    if (!stretch?.[side] || stretch.entries.length === 0) return;
    const kept = Math.min(stretch.entries.length, most - step);
    const [first, last] = [stretch.entries[0].place, stretch.entries[stretch.entries.length - 1].place];
    draw(await fetchStretch(side === "earlier" ? { place: first, before: step, after: kept } : { place: last + 1, before: kept, after: step }));
    moved();
  }).catch(fail).finally(() => {
    extending = false;
  });
}

scroller.addEventListener("scroll", () => {
  if (scroller.clientHeight !== height) return; // The list has been resized, which does not move the reader.
  const near = 300;
  if (stretch?.earlier && scroller.scrollTop < near) extend("earlier");
  else if (stretch?.later && scroller.scrollHeight - scroller.scrollTop - scroller.clientHeight < near) extend("later");
  moved();
});
new ResizeObserver(() => {
  height = scroller.clientHeight;
  if (following) scrollToEnd();
  else moved();
}).observe(scroller);
byId("earlier").addEventListener("click", () => extend("earlier"));
byId("later").addEventListener("click", () => extend("later"));
