// Notices stay until they are dismissed or replaced, so an Undo never runs away.

import { byId, el, prose } from "./dom.js";
import { capital } from "./format.js";

const open = new Map();

export function dismiss(key) {
  const notice = open.get(key);
  if (notice?.node.contains(document.activeElement)) {
    (notice.cameFrom.isConnected ? notice.cameFrom : byId("scroll")).focus({ preventScroll: true });
  }
  notice?.node.remove();
  open.delete(key);
}

/** Shows a notice in place of the last one with that key. Its action, if any, gets the focus. */
export function notify({ key, tone = "done", text, details = [], action }) {
  dismiss(key);
  const button = action && el("button.primary", { onclick: action.run }, action.label);
  const node = el(`div.notice.${tone}`, { role: tone === "failed" && "alert", onkeydown: (event) => closeOnEscape(event, key) },
    el("div", {}, el("p", {}, prose(capital(text))), details.map((detail) => el("p.muted", {}, prose(capital(detail))))),
    button,
    el("button.quiet", { "aria-label": "Dismiss", onclick: () => dismiss(key) }, "✕"));
  open.set(key, { node, cameFrom: document.activeElement });
  byId("notices").append(node);
  button?.focus();
}

function closeOnEscape(event, key) {
  if (event.key !== "Escape") return;
  event.stopPropagation();
  dismiss(key);
}

export const warn = (text) => notify({ key: text, tone: "warned", text });

export const fail = (error) => notify({ key: "failure", tone: "failed", text: error.message });
