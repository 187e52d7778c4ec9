// Brings someone back to where they were in a view that scrolls as a whole, after Back or a reload.
// The scroll position and the focused link are kept in the browser's history, since they mean nothing in a link.

import { all, hasFocus } from "./dom.js";
import { settled } from "./live.js";

/** The address that each view was last drawn for. @type {Map<HTMLElement, string>} */
const drawnFor = new Map();

/**
 * Is called once a view has been drawn for a new address.
 * @param {HTMLElement} frame
 */
export function returnTo(frame) {
  /** @type {{scroll?: number, link?: string}} */
  const { scroll, link } = history.state ?? {};
  if (scroll !== undefined || drawnFor.get(frame) !== location.hash) frame.scrollTop = scroll ?? 0;
  drawnFor.set(frame, location.hash);
  const active = document.activeElement;
  if (active !== document.body && (!hasFocus(frame) || active?.matches("input, .segments a, .tools *"))) return;
  (all(frame, "li > a").find((one) => one.getAttribute("href") === link) ?? (active === document.body ? frame : undefined))?.focus({ preventScroll: true });
}

/** @param {HTMLElement} frame */
export function watchReturn(frame) {
  const keep = (/** @type {string | null | undefined} */ link = history.state?.link) => {
    if (drawnFor.get(frame) === location.hash) history.replaceState({ scroll: frame.scrollTop, link }, "");
  };
  frame.addEventListener("scroll", settled(keep));
  frame.addEventListener("click", (event) => event.target instanceof Element && keep(event.target.closest("a")?.getAttribute("href")));
}
