// What the page's long lists have in common.

import { all, button, el, hasFocus } from "../core/dom.js";
import { number } from "../core/format.js";

/** @import {Item} from "../core/dom.js" */

/**
 * Makes a list one stop for Tab. The arrows, Home and End move among its links and buttons.
 * @param {HTMLElement} list
 * @returns {() => void} Must be called whenever the list has changed.
 */
export function roam(list) {
  const items = () => all(list, "a, button");
  function mark() {
    const stops = items();
    const stop = stops.find(hasFocus) ?? stops.find((item) => item.ariaCurrent) ?? stops[0];
    for (const item of stops) item.tabIndex = item === stop ? 0 : -1;
  }
  list.addEventListener("focusin", mark);
  list.addEventListener("keydown", (event) => {
    const stops = items();
    const at = stops.findIndex(hasFocus);
    const to = { ArrowDown: at + 1, ArrowUp: at - 1, Home: 0, End: stops.length - 1 }[event.key];
    if (to === undefined) return;
    event.preventDefault();
    stops[to]?.focus();
  });
  return mark;
}

/** The most items that the server lists in one answer. */
const mostListed = 5000;

/**
 * The last item of a list that was cut off, or false if it is whole.
 * @param {number | boolean} more How many items are missing, if that is known.
 * @param {number} limit How many were asked for.
 * @param {(limit: number) => void} raise Asks for that many.
 * @returns {Item | false}
 */
export function moreItem(more, limit, raise) {
  const left = typeof more === "number" ? `${number(more)} more` : "more";
  return !!more && {
    key: "more",
    data: [more, limit],
    build: () => el("li.more", {}, limit < mostListed ? button(`Show ${left}`, () => raise(Math.min(limit * 3, mostListed)), "button.link") : `Search to narrow the list; it has ${left}.`),
  };
}

/**
 * A list that is drawn a part at a time, as someone scrolls it or asks for more.
 * @param {string} label
 * @param {number} total
 * @param {() => Promise<HTMLElement[]> | HTMLElement[]} next Gives the next items.
 */
export function growingList(label, total, next) {
  const list = el("ul", {});
  const more = button("", grow, "button.link");
  const box = el("div.listing", { tabindex: 0, role: "group", "aria-label": label, onscroll }, list, more);
  let growing = false;

  async function grow() {
    if (growing) return;
    growing = true;
    try {
      list.append(...(await next()));
      const left = total - list.children.length;
      if (left <= 0 && more === document.activeElement) box.focus();
      more.hidden = left <= 0;
      more.textContent = `Show ${number(left)} more`;
    } catch {
      more.textContent = "The rest could not be read. Try again";
    }
    growing = false;
  }
  function onscroll() {
    if (!more.hidden && box.scrollHeight - box.scrollTop - box.clientHeight < 200) grow();
  }

  more.textContent = "Loading…";
  grow();
  return box;
}
