// Notices say what an action did. One stays until it is dismissed or replaced, stops being true, or the reader leaves the view.

import { button, byId, el, hasFocus, onFirstClick, prose } from "../core/dom.js";
import { capital, messageOf } from "../core/format.js";

/** @import {Content} from "../core/dom.js" */
/** @import {State} from "../core/types.js" */

/**
 * @typedef {object} Notice
 * @property {string} key A notice takes the place of the last one with the same key.
 * @property {"done" | "warned" | "failed"} [tone]
 * @property {Content} text
 * @property {Content[]} [details]
 * @property {{label: string, run: () => void}} [action] Its button gets the focus.
 * @property {(state: State) => boolean} [holds] Says whether the notice is still true.
 */

/** @type {Map<string, Notice & {node: HTMLElement, cameFrom: Element | null, since: number}>} */
const open = new Map();

/** @param {string} key */
export function dismiss(key) {
  const notice = open.get(key);
  if (!notice) return;
  if (hasFocus(notice.node)) {
    const back = notice.cameFrom instanceof HTMLElement && notice.cameFrom.isConnected ? notice.cameFrom : byId("main");
    back.focus({ preventScroll: true });
  }
  notice.node.remove();
  open.delete(key);
}

/** @param {Content} content */
const sentence = (content) => (typeof content === "string" ? prose(capital(content)) : content);

/** @param {Notice} notice */
export function notify(notice) {
  const { key, tone = "done", text, details = [], action } = notice;
  dismiss(key);
  const act = action && button(action.label, onFirstClick(action.run), "button.primary");
  const onkeydown = (/** @type {KeyboardEvent} */ event) => {
    if (event.key !== "Escape") return;
    event.stopPropagation();
    dismiss(key);
  };
  const node = el(`div.notice.${tone}`, { role: tone === "failed" && "alert", onkeydown },
    el("div", {}, el("p", {}, sentence(text)), details.filter(Boolean).map((detail) => el("p.detail", {}, sentence(detail)))),
    act,
    el("button.quiet", { "aria-label": "Dismiss", onclick: () => dismiss(key) }, "✕"));
  const shown = { ...notice, node, cameFrom: document.activeElement, since: performance.now() };
  open.set(key, shown);
  byId("notices").append(node);
  const takeFocus = () => {
    shown.cameFrom = document.activeElement;
    act?.focus();
  };
  // Nothing outside a dialog can have the focus until that has closed.
  const dialog = document.querySelector("dialog[open]");
  if (dialog) dialog.addEventListener("close", takeFocus);
  else takeFocus();
}

/** @param {unknown} error */
export const fail = (error) => notify({ key: "failure", tone: "failed", text: messageOf(error) });

/**
 * Takes away the notices that are no longer true.
 * @param {State} state
 * @param {number} askedAt When the state was asked for. It says nothing about a later notice.
 */
export function dropUntrue(state, askedAt) {
  for (const [key, { holds, since }] of open) if (since < askedAt && holds && !holds(state)) dismiss(key);
}

/** @type {Map<string, string[]>} */
const warningsByRoute = new Map();

/**
 * Shows a route's warnings in place of its earlier ones. The page reads again at
 * every change, so a warning that was given before is not raised anew once it is dismissed.
 * @param {string} route
 * @param {string[]} warnings
 */
export function showWarnings(route, warnings) {
  const before = [...warningsByRoute.values()].flat();
  warningsByRoute.set(route, warnings);
  const now = [...warningsByRoute.values()].flat();
  for (const text of before) if (!now.includes(text)) dismiss(text);
  for (const text of warnings) if (!before.includes(text)) notify({ key: text, tone: "warned", text });
}

/** Takes away every notice, apart from that of an action which is still under way. */
export function leaveNotices() {
  for (const key of open.keys()) if (key !== "working") dismiss(key);
  warningsByRoute.clear();
}
