// Picks the view from the address, and keeps it up to date.

import { get, hasStatus, statuses } from "./core/api.js";
import { all, byId, fill, plain, prose } from "./core/dom.js";
import { capital, messageOf } from "./core/format.js";
import { keepListening, on, settled } from "./core/live.js";
import { here, href } from "./core/place.js";
import { returnTo, watchReturn } from "./core/return.js";
import { showFolder } from "./files/browser.js";
import { showFile } from "./files/history.js";
import { showKnowledge, showQueueSize } from "./knowledge/view.js";
import { showProtection } from "./protection/view.js";
import { leaveSearch, showSearch } from "./search.js";
import { showSettings } from "./settings.js";
import { showTimeline } from "./timeline/view.js";
import { showStoreWarnings, showTrouble } from "./widgets/banners.js";
import { dismiss, dropUntrue, leaveNotices } from "./widgets/notices.js";

/** @import {State, Visit} from "./core/types.js" */

/**
 * Each view has the element "NAME-view". tab names its link in the bar. With needsHistory, it has nothing to show before the first save.
 * @type {Map<string, {show: (visit: Visit) => Promise<void>, tab?: string, needsHistory?: boolean}>}
 */
const views = new Map([
  ["timeline", { show: showTimeline, tab: "timeline", needsHistory: true }],
  ["files", { show: showFolder, tab: "files", needsHistory: true }],
  ["file", { show: showFile, tab: "files", needsHistory: true }],
  ["knowledge", { show: showKnowledge, tab: "knowledge" }],
  ["protection", { show: showProtection, tab: "protection" }],
  ["settings", { show: showSettings, tab: "settings" }],
  ["search", { show: showSearch }],
]);

/** The views that scroll as a whole. The others keep their place in the address. */
const sheets = all(document, ".view-frame:has(> .sheet)");

/** Is aborted when the reader goes somewhere else. */
let visit = new AbortController();
/** Whether the view has yet to be drawn for the present address. */
let moved = true;
/** The visit that is being drawn, and whether something has changed since that began. @type {{of: AbortController, again: boolean} | undefined} */
let drawing;
let failure = "";
let lastView = "";

/**
 * Shows one view. The others stay laid out, so that they keep their scroll positions.
 * @param {string} name
 */
function reveal(name) {
  const node = byId(`${name}-view`);
  if (node.classList.contains("shown")) return;
  const focusIsLost = byId("main").contains(document.activeElement);
  for (const other of all(byId("main"), ".view-frame")) {
    other.classList.toggle("shown", other === node);
    other.inert = other !== node;
  }
  if (focusIsLost) node.focus({ preventScroll: true });
}

/** @param {string} why */
function showLost(why) {
  fill(byId("lost-why"), prose(why));
  const { view, id, params } = here();
  const [nearby, label] = view === "file" ? [href(view, "", { path: params.path }), "Go to the file’s newest version"] : [href(view, id), "Go to the task"];
  byId("lost-nearby").hidden = !id || !["file", "timeline"].includes(view) || nearby === location.hash;
  byId("lost-nearby").setAttribute("href", nearby);
  fill(byId("lost-nearby"), label);
  // The link in the bar must not lead back here.
  const tab = views.get(view)?.tab;
  if (tab) remember(tab, `#${tab}`);
  reveal("lost");
}

/** @param {AbortSignal} signal */
async function drawOnce(signal) {
  const askedAt = performance.now();
  /** @type {State} */
  const state = await get("state", {}, signal);
  const place = here();
  const view = views.get(place.view);
  const name = state.workspace.split(/[\\/]/).at(-1) ?? "";
  document.title = `${capital(view?.tab ?? place.view)} · ${plain(name)} · cairn`;
  fill(byId("workspace"), name);
  showStoreWarnings(state);
  dropUntrue(state, askedAt);
  if (!view) return showLost("This page has no such view.");
  if (view.needsHistory && !state.task && !place.id) return reveal("empty");
  // A view that was lost stays so until it has been drawn, or it would flicker at every change.
  if (moved || !byId("lost-view").classList.contains("shown")) reveal(place.view);
  try {
    await view.show({ place, state, moved, signal });
  } catch (error) {
    if (!hasStatus(error, statuses.usage, statuses.notFound)) throw error;
    moved = false;
    return showLost(messageOf(error));
  }
  signal.throwIfAborted();
  reveal(place.view);
  if (moved && sheets.includes(byId(`${place.view}-view`))) returnTo(byId(`${place.view}-view`));
  moved = false;
}

const drawAgainLater = settled(() => failure && draw(), 3000);

/** Draws the view. Changes that come meanwhile are drawn together afterwards, so an old answer never lands on a newer one. */
async function draw() {
  if (drawing?.of === visit) {
    drawing.again = true;
    return;
  }
  const mine = { of: visit, again: true };
  drawing = mine;
  const { signal } = visit;
  while (mine.again && !signal.aborted) {
    mine.again = false;
    try {
      await drawOnce(signal);
      failure = "";
    } catch (error) {
      if (signal.aborted) break;
      failure = messageOf(error);
      drawAgainLater();
    }
    showTrouble(failure);
  }
  if (drawing === mine) drawing = undefined;
}

/**
 * Makes a link of the bar lead back to where the reader was in that view, even after a reload.
 * @param {string} tab
 * @param {string} address
 */
function remember(tab, address) {
  byId(`to-${tab}`).setAttribute("href", address);
  sessionStorage.setItem(tab, address);
}

function markTab() {
  const tab = views.get(here().view)?.tab;
  for (const link of all(byId("tabs"), "a")) link.ariaCurrent = link.id === `to-${tab}` ? "page" : null;
  if (tab) remember(tab, location.hash || "#timeline");
}

function arrive() {
  visit.abort();
  visit = new AbortController();
  moved = true;
  const { view } = here();
  if (view !== lastView) leaveNotices();
  if (view !== "search" && lastView === "search") leaveSearch();
  lastView = view;
  dismiss("failure");
  markTab();
  draw();
}

for (const link of all(byId("tabs"), "a")) {
  const tab = link.id.slice("to-".length);
  remember(tab, sessionStorage.getItem(tab) ?? `#${tab}`);
  // A second click on the open view's link goes to its start.
  link.addEventListener("click", () => link.ariaCurrent && link.setAttribute("href", `#${tab}`));
}
for (const sheet of sheets) watchReturn(sheet);
byId("skip").addEventListener("click", () => (here().view === "timeline" ? byId("scroll") : all(document, ".view-frame.shown")[0])?.focus());
addEventListener("hashchange", arrive);
addEventListener("noted", markTab);
on("changed", draw);
on("changed", showQueueSize);
on("link", () => showTrouble(failure));
arrive();
keepListening();
