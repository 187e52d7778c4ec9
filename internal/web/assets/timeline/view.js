// The timeline's view: the tasks, one task's entries, and the diff beside them.
//
// Its address is "#timeline/TASK". The reader's place is "entry" with "into" and "text", or "checkpoint" or "found" for one that a link singles out.

import { undo } from "../actions/restore.js";
import { all, byId, el, fill, hasFocus, inputById, plain, redraw } from "../core/dom.js";
import { count, moment, shortTitle } from "../core/format.js";
import { linkTo } from "../core/links.js";
import { settled } from "../core/live.js";
import { amended, go, here, href, integer, note, swap } from "../core/place.js";
import { isDiffOpen, showDiff } from "../diff/panel.js";
import { fail } from "../widgets/notices.js";
import * as scroller from "./scroller.js";
import { chooseTask, stateOf, TaskList } from "./tasks.js";

/** @import {Place} from "../core/place.js" */
/** @import {State, Stretch, Visit} from "../core/types.js" */

const tasks = new TaskList();
byId("tasks").append(tasks.node);

/** Set while the page shows the active task because the address named none. It then moves on with the active task. */
let followsActive = false;
/** The part of the address that the list of entries is in step with. */
let applied = "";
/** The place of the entry that a link has singled out. @type {string | undefined} */
let singledOut;
/** Where the list stood when the address was last in step with it. */
let settledAt = 0;
/** @type {State | undefined} */
let latest;

/** @param {Place} place */
function anchorOf({ params }) {
  const place = integer(params.entry ?? params.found);
  return place === undefined ? { checkpoint: integer(params.checkpoint ?? params.diff) } : { place, into: integer(params.into), text: integer(params.text) };
}

/** @param {Place} place */
const keyOf = (place) => JSON.stringify([place.id, !!place.params.rewound, anchorOf(place)]);

/** The values that put the reader's present place into an address. */
const readingPlace = () => ({ ...scroller.readingAt(), checkpoint: undefined, found: undefined });

/**
 * Notes an address that describes what is shown.
 * @param {string} address
 */
function settle(address) {
  if (!note(address)) return;
  applied = keyOf(here());
  settledAt = byId("scroll").scrollTop;
}

/** @param {Visit} visit */
export async function showTimeline({ place, state, moved, signal }) {
  latest = state;
  if (moved) followsActive = !place.id;
  const isIdle = scroller.isAtEnd() && !isDiffOpen() && !document.querySelector(".menu, dialog");
  if (!place.id) note(href("timeline", state.task, place.params));
  else if (followsActive && isIdle && place.id !== state.task) note(href("timeline", state.task));
  const now = here();
  showDiff(now, state, closeDiff); // The list is narrower beside a diff, so this comes first.
  tasks.show(now.id);
  if (keyOf(now) === applied) {
    await scroller.refresh(signal);
  } else {
    const node = await scroller.open(now.id, !!now.params.rewound, anchorOf(now), signal);
    singledOut = now.params.checkpoint || now.params.found ? node?.dataset.place : undefined;
    if (singledOut && !isDiffOpen()) node?.focus({ preventScroll: true });
    signal.throwIfAborted();
    const hasScrolledOn = node && !scroller.isInView(node);
    settle(amended({ rewound: scroller.shown()?.all, ...(hasScrolledOn && readingPlace()) }));
  }
  markEntries();
}

/**
 * @param {Stretch} stretch
 * @param {State} state
 */
function showFrame({ about, all: withRewound, rewound }, state) {
  redraw(byId("task-title"), about.title, () => shortTitle(about.title, 120));
  byId("task-title").title = plain(about.title);
  const facts = [stateOf(about), about.agent, moment(about.started), about.id].filter(Boolean);
  redraw(byId("task-facts"), facts, () => facts.map((fact, i) => [i > 0 && " · ", el("span", {}, fact)]));
  byId("automatic-off").hidden = state.enabled;
  byId("rewound-choice").hidden = !withRewound && rewound === 0;
  inputById("show-rewound").checked = withRewound;
  fill(byId("rewound-label"), `Show ${count(rewound, "rewound entry", "rewound entries")}`);
  inputById("undo-last").disabled = !state.undo;
  fill(byId("undo-last"), state.undo?.action === "undo" ? "Redo" : `Undo last ${state.undo?.action ?? "restore"}`);
  const { position } = state;
  redraw(byId("position"), [position, about.id], () => position && el("p.muted", {}, "The files were last saved as, or restored to, ", linkTo(position), "."));
}

function markEntries() {
  const compared = here().params.diff;
  for (const node of all(byId("entries"), "[data-place]")) {
    node.classList.toggle("compared", compared !== undefined && node.dataset.number === compared);
    node.classList.toggle("singled-out", node.dataset.place === singledOut);
  }
  for (const node of all(document, ".newer")) node.hidden = !scroller.hasNews();
}

const withoutDiff = { diff: undefined, against: undefined, file: undefined, line: undefined, filter: undefined };

function closeDiff() {
  const opener = all(byId("entries"), ".compared .view").find(scroller.isInView) ?? byId(here().params.diff === "unsaved" ? "unsaved" : "scroll");
  const hadFocus = hasFocus(byId("diff"));
  go(amended({ ...withoutDiff, ...readingPlace() }));
  applied = keyOf(here());
  if (latest) showDiff(here(), latest, closeDiff); // The panel closes now, since the opener may be behind it.
  if (hadFocus) opener.focus({ preventScroll: true });
}

const noteReadingPlace = settled(() => {
  const place = here();
  const isInStep = place.view === "timeline" && keyOf(place) === applied;
  if (isInStep && (byId("scroll").scrollTop !== settledAt || (place.params.entry && scroller.isAtEnd()))) settle(amended(readingPlace()));
});

byId("scroll").addEventListener("fetched", () => {
  const stretch = scroller.shown();
  if (stretch && latest) showFrame(stretch, latest);
});
byId("scroll").addEventListener("moved", () => {
  markEntries();
  noteReadingPlace();
});
for (const node of all(document, ".newer")) {
  node.addEventListener("click", () => {
    if (!byId("scroll").checkVisibility({ visibilityProperty: true })) closeDiff();
    byId("scroll").focus();
    scroller.toEnd().catch(fail);
  });
}
// A diff opens beside the entries as they are, so its link must keep the choice about rewound ones.
byId("entries").addEventListener("click", (event) => {
  const card = event.target instanceof Element ? event.target.closest(".view")?.closest("li") : null;
  if (!card || event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  go(amended({ ...withoutDiff, entry: undefined, into: undefined, text: undefined, checkpoint: undefined, found: undefined, diff: card.dataset.number }));
});
byId("choose-task").addEventListener("click", () => chooseTask(here().id));
byId("show-rewound").addEventListener("change", () => swap(amended({ ...withoutRewoundAnchor(), rewound: inputById("show-rewound").checked })));
byId("unsaved").addEventListener("click", () => go(amended({ ...withoutDiff, ...readingPlace(), diff: "unsaved" })));
byId("undo-last").addEventListener("click", () => undo());

/** The reader's place as an entry, since a rewound checkpoint as the anchor would bring the rewound entries back. */
function withoutRewoundAnchor() {
  const end = isDiffOpen() ? scroller.shown()?.newest : undefined;
  return { ...readingPlace(), entry: scroller.readingAt().entry ?? end };
}
