// The scrolling list of a task's entries. It holds only those near the reader, and fetches others as they are needed.

import { get } from "../core/api.js";
import { all, byId, controlsOf, el, fill, reconcile } from "../core/dom.js";
import { day, entries } from "../core/format.js";
import { fail } from "../widgets/notices.js";
import { entryElement } from "./entries.js";

/** @import {Params} from "../core/place.js" */
/** @import {Entry, Stretch} from "../core/types.js" */

/**
 * Where to open a timeline: at a checkpoint's number, at an entry's place, or else at the end.
 * into is how far the reader is into that entry, in thousandths of its height, and text how much of a long text is shown.
 * @typedef {{checkpoint?: number, place?: number, into?: number, text?: number}} Anchor
 */

/** How many entries are fetched at a time, and how many the page holds at most. */
const step = 50;
const most = 200;

const scroller = byId("scroll");
const list = byId("entries");

/** @type {Stretch | undefined} */
let stretch;
/** The entries whose texts someone has asked to see more of, by their place. @type {Map<number, Entry & {bytes: number}>} */
const expanded = new Map();
/** The place of the newest entry that the reader has been at the end for. */
let seen = 0;
/** Whether the reader was at the end when last seen, and so stays there if the list changes its size. */
let following = true;
/** Fetches run one after another, so that each starts from what the last one left. */
let fetches = Promise.resolve();
let extending = false;
/** The list's size when it was last looked at, and the entry that was then at the top. */
let size = "";
/** @type {{node: HTMLElement, offset: number} | undefined} */
let lastTop;

/** @param {() => Promise<void>} work */
function inOrder(work) {
  const done = fetches.then(work);
  fetches = done.catch(() => {});
  return done;
}

export const shown = () => stretch;

const sizeNow = () => [scroller.offsetWidth, scroller.clientHeight].join();

const isVisible = () => scroller.checkVisibility({ visibilityProperty: true });

export const isAtEnd = () => !stretch?.later && scroller.scrollHeight - scroller.scrollTop - scroller.clientHeight < 40;

/** Says whether entries have come that the reader has not been shown. */
export const hasNews = () => !!stretch && stretch.newest > seen;

/** @param {HTMLElement} node */
const offsetOf = (node) => node.getBoundingClientRect().top - scroller.getBoundingClientRect().top;

const topEntry = () => all(list, "[data-place]").find((node) => offsetOf(node) + node.offsetHeight > 16);

/** The reader's place, as the values of an address. There are none at the timeline's end. */
export function readingAt() {
  const node = isAtEnd() ? undefined : topEntry();
  const entry = node && Number(node.dataset.place);
  const isDeepIn = !!node && -offsetOf(node) > 200;
  return { entry, into: isDeepIn && Math.round((-1000 * offsetOf(node)) / node.offsetHeight), text: expanded.get(entry ?? -1)?.bytes };
}

/** @param {HTMLElement | undefined} node */
export const isInView = (node) => !!node && offsetOf(node) + node.offsetHeight > 16 && offsetOf(node) < scroller.clientHeight - 16;

/** @param {number} place */
const nodeAt = (place) => all(list, "[data-place]").find((node) => Number(node.dataset.place) >= place);

/**
 * Fetches more of an entry's texts, for the next time that it is drawn.
 * @param {string} task
 * @param {number} place
 * @param {number} bytes
 */
async function expand(task, place, bytes) {
  /** @type {Stretch} */
  const { entries: [longer] } = await get("entries", { task, place, after: 1, all: true, text: bytes });
  if (longer?.place === place && stretch?.about.id === task) expanded.set(place, { ...longer, bytes });
}

/**
 * @param {string} task
 * @param {Entry} entry
 */
async function showMore(task, entry) {
  const longest = Math.max(...[entry.text, entry.why, entry.asked, entry.verify?.command].map((text) => new Blob([text ?? ""]).size));
  await expand(task, entry.place, 20 * longest);
  if (stretch?.about.id !== task) return;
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
  followResize();
  const inView = all(list, "[data-place]").filter((node) => offsetOf(node) + node.offsetHeight > 0);
  const before = stretch?.about.id === next.about.id ? inView.map((node) => ({ place: node.dataset.place, offset: offsetOf(node) })) : [];
  stretch = next;
  scroller.dispatchEvent(new Event("fetched")); // The view's heading takes its room before anything is measured.
  size = sizeNow();
  const task = next.about;
  reconcile(list, next.entries.map(withWholeTexts).flatMap((entry, i, listed) => [
    (i === 0 || day(entry.time) !== day(listed[i - 1].time)) && { key: `day ${entry.place}`, data: day(entry.time), build: () => el("li.day", {}, day(entry.time)) },
    { key: `${task.id} ${entry.place}`, data: entry, build: () => entryElement(entry, task, () => showMore(task.id, entry).catch(fail)) },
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

/** Keeps the reader's place if the list has changed its size, as it does when a diff opens beside it and the entries wrap anew. */
function followResize() {
  if (sizeNow() === size) return;
  size = sizeNow();
  if (following) scroller.scrollTop = scroller.scrollHeight;
  else if (lastTop?.node.isConnected) scroller.scrollTop += offsetOf(lastTop.node) - Math.max(lastTop.offset, 20 - lastTop.node.offsetHeight);
}

/** Notes where the reader is, and tells the view. */
function moved() {
  followResize();
  following = isAtEnd();
  const node = topEntry();
  lastTop = node && { node, offset: offsetOf(node) };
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
  followResize();
  if (stretch?.about.id === task && stretch.all === rewound && isInView(wanted())) {
    await refresh(signal);
    return wanted();
  }
  await inOrder(async () => {
    const next = await fetchStretch({ task, all: rewound, checkpoint: anchor.checkpoint, place: anchor.place, before: step, after: step }, signal);
    if (stretch?.about.id !== task) {
      expanded.clear();
      seen = next.newest;
    }
    draw(next);
    if (anchor.text) {
      await expand(task, next.place, anchor.text);
      draw(next);
    }
    const node = atEnd ? undefined : nodeAt(next.place);
    if (!node) return scrollToEnd();
    scroller.scrollTop += offsetOf(node) + (anchor.into ? (node.offsetHeight * anchor.into) / 1000 : -8);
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
    const held = stretch.entries.length;
    const inPlace = { place: stretch.entries[0]?.place ?? 0, after: Math.min(held + (stretch.later ? 0 : step), Math.max(most, held)) };
    let next = await fetchStretch(inPlace, signal);
    followResize();
    // An open menu would be left behind by its button.
    const stay = isAtEnd() && isVisible() && !document.querySelector(".menu");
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
  moved();
  const near = 300;
  if (stretch?.earlier && scroller.scrollTop < near) extend("earlier");
  else if (stretch?.later && scroller.scrollHeight - scroller.scrollTop - scroller.clientHeight < near) extend("later");
});
new ResizeObserver(moved).observe(scroller);
scroller.addEventListener("keydown", (event) => {
  // Left to itself, Tab would go to the first entry that is held, and End to the last.
  const entersList = event.key === "Tab" && !event.shiftKey && event.target === scroller;
  const next = entersList && controlsOf(list).find((control) => offsetOf(control) >= 0);
  if (entersList) (next || byId("unsaved")).focus();
  else if (event.key === "End" && stretch?.later) toEnd().catch(fail);
  else return;
  event.preventDefault();
});
byId("earlier").addEventListener("click", () => extend("earlier"));
byId("later").addEventListener("click", () => extend("later"));
