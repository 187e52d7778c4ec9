// A button that opens a menu.

import { all, el, hasFocus } from "../core/dom.js";
import { onMove } from "../core/place.js";

/** @import {Attributes, Content} from "../core/dom.js" */

/** @typedef {{name: string, help?: string, run: () => void, disabled?: boolean}} Choice */

/**
 * @param {string} kind The button's tag and classes.
 * @param {Attributes} attributes
 * @param {Content} label
 * @param {() => Choice[]} choices
 */
export function menuButton(kind, attributes, label, choices) {
  let wasOpen = false; // The browser has closed the menu by the time of the click.
  const opener = el(`${kind}.opens`, {
    ...attributes, type: "button", "aria-haspopup": "menu", "aria-expanded": "false",
    onpointerdown: () => {
      wasOpen = opener.ariaExpanded === "true";
    },
    onclick: (/** @type {MouseEvent} */ event) => (event.detail > 0 && wasOpen) || openMenu(opener, choices()),
  }, label);
  return opener;
}

/**
 * @param {HTMLElement} opener
 * @param {Choice[]} choices
 */
function openMenu(opener, choices) {
  const menu = el("div.menu", { popover: "auto", role: "menu", "aria-label": opener.ariaLabel ?? opener.textContent, onkeydown, ontoggle },
    choices.map(({ name, help, run, disabled }) => {
      const onclick = () => {
        close();
        run();
      };
      return el("button", { role: "menuitem", name, disabled, onclick }, el("b", {}, name), help && el("span.muted", {}, help));
    }));
  const items = all(menu, "button:enabled");
  const closing = new AbortController();

  function close() {
    menu.hidePopover();
    opener.focus({ preventScroll: true });
  }
  /** @param {ToggleEvent} event */
  function ontoggle(event) {
    opener.ariaExpanded = String(event.newState === "open");
    if (event.newState !== "closed") return;
    closing.abort();
    menu.remove();
  }
  /** @param {KeyboardEvent} event */
  function onkeydown(event) {
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (event.key === "Escape" || event.key === "Tab") close();
    else if (step) items.at((items.findIndex(hasFocus) + step) % items.length)?.focus();
    else return;
    event.preventDefault();
    event.stopPropagation();
  }

  /** @type {HTMLElement} */ (opener.closest("main, body")).append(menu);
  menu.showPopover();
  const at = opener.getBoundingClientRect();
  const fitsBelow = at.bottom + menu.offsetHeight + 12 < innerHeight;
  menu.style.top = `${Math.max(fitsBelow ? at.bottom + 4 : at.top - menu.offsetHeight - 4, 4)}px`;
  menu.style.left = `${Math.max(8, at.right - menu.offsetWidth)}px`;
  items[0]?.focus();

  // The menu would not move with its button.
  const hide = () => menu.togglePopover(false);
  for (const kind of ["wheel", "resize"]) addEventListener(kind, hide, { passive: true, signal: closing.signal });
  onMove(hide, closing.signal);
}
