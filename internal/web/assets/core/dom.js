// Builds elements. A string only ever becomes text, with what would be invisible spelt out.

import { strayByte } from "./paths.js";

/** @typedef {Node | string | number | false | null | undefined} Leaf */
/** @typedef {Leaf | ReadonlyArray<Leaf | ReadonlyArray<Leaf>>} Content */
/** @typedef {Record<string, string | number | boolean | undefined | ((event: never) => void)>} Attributes */

const unseen = /[\p{Cc}\p{Cs}\p{Bidi_Control}\u200b\u2028\u2029\u2060\ufeff]/gu;

/** @param {string} char */
function spell(char) {
  if (/\p{Cs}/u.test(char)) return `\\x${strayByte(char)}`;
  return { "\n": "\\n", "\r": "\\r", "\t": "\\t" }[char] ?? `U+${char.charCodeAt(0).toString(16).toUpperCase().padStart(4, "0")}`;
}

/**
 * @param {string} text
 * @param {string} allowed The invisible characters that stay as they are.
 */
function marked(text, allowed) {
  const out = document.createDocumentFragment();
  let at = 0;
  for (const { 0: char, index } of text.matchAll(unseen)) {
    if (allowed.includes(char)) continue;
    const mark = document.createElement("span");
    mark.className = "unseen";
    mark.textContent = spell(char);
    out.append(text.slice(at, index), mark);
    at = index + 1;
  }
  out.append(text.slice(at));
  return out;
}

/**
 * Text that keeps its lines and tabs.
 * @param {string} text
 */
export const prose = (text) => marked(text.replaceAll("\r\n", "\n"), "\n\t");

/**
 * Text for where there can be no elements, such as a tooltip.
 * @param {string} text
 */
export const plain = (text) => text.replace(unseen, (char) => `‹${spell(char)}›`);

/**
 * @param {Content[]} children
 * @returns {Node[]}
 */
const nodes = (children) =>
  children.flat(2).filter((child) => child || child === 0).map((child) => (child instanceof Node ? child : marked(String(child), "")));

/**
 * Makes an element from "tag.class.class", its attributes or "on…" listeners, and its children.
 * @param {string} kind
 * @param {Attributes} attributes
 * @param {Content[]} children
 */
export function el(kind, attributes, ...children) {
  const [tag, ...classes] = kind.split(".");
  const node = document.createElement(tag);
  if (classes.length) node.className = classes.join(" ");
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") node.addEventListener(name.slice(2), /** @type {EventListener} */ (value));
    else if (value !== false && value !== undefined) node.setAttribute(name, value === true ? "" : String(value));
  }
  for (const child of nodes(children)) node.append(child);
  return node;
}

/**
 * Someone's words inside a sentence. They keep their own direction, and do not change that of the sentence.
 * @param {string} text
 */
export const theirs = (text) => el("bdi", {}, text);

/**
 * @param {string} text
 * @param {string} [tone]
 */
export const tag = (text, tone = "plain") => el(`span.tag.${tone}`, { dir: "auto" }, text);

/**
 * @param {string} label
 * @param {(event: MouseEvent) => void} onclick
 * @param {string} [kind]
 */
export const button = (label, onclick, kind = "button") => el(kind, { type: "button", onclick }, label);

/**
 * Makes a listener that passes over the second click of a double click. That click may land on a button that has only just appeared.
 * @param {() => void} run
 */
export const onFirstClick = (run) => (/** @type {MouseEvent} */ event) => {
  if (event.detail < 2) run();
};

/** @param {string} id */
export const byId = (id) => /** @type {HTMLElement} */ (document.getElementById(id));

/** @param {string} id */
export const inputById = (id) => /** @type {HTMLInputElement} */ (document.getElementById(id));

/**
 * @param {ParentNode} parent
 * @param {string} selector
 */
export const all = (parent, selector) => /** @type {HTMLElement[]} */ ([...parent.querySelectorAll(selector)]);

/**
 * @param {Element} node
 * @param {Content[]} children
 */
export function fill(node, ...children) {
  const content = document.createDocumentFragment();
  for (const child of nodes(children)) content.append(child);
  node.replaceChildren(content);
}

/** @param {Element} node */
export const hasFocus = (node) => node.contains(document.activeElement);

/** @param {ParentNode} node */
export const controlsOf = (node) => all(node, "button, a, summary, input").filter((control) => control.checkVisibility());

/**
 * Notes where the focus is, and returns a function that puts it back. If its item of a list has been built
 * again or has gone, the focus goes to the same control of the item in that place, or else to what holds the list.
 */
export function rememberFocus() {
  const focused = /** @type {HTMLElement} */ (document.activeElement);
  const item = focused.closest("li, .contents, .hunk-card");
  const list = item?.parentElement;
  const [position, control] = item && list ? [[...list.children].indexOf(item), controlsOf(item).indexOf(focused)] : [0, 0];
  const holders = [/** @type {HTMLElement | null} */ ((list ?? focused).closest("[tabindex]")), ...all(document, ".view-frame.shown"), byId("main")];
  return (/** @type {Element | undefined} */ heir = list?.children[Math.min(position, list.children.length - 1)]) => {
    const choices = heir ? controlsOf(heir) : [];
    for (const target of [focused, choices[control], choices.at(-1), ...holders]) {
      target?.focus({ preventScroll: true });
      if (target === document.activeElement) return;
    }
  };
}

/**
 * An element of a list. It is built again only when its data changes.
 * @typedef {{key: string | number, data: unknown, build: () => HTMLElement}} Item
 */

/** @type {WeakMap<Element, Map<Item["key"], {state: string, node: HTMLElement}>>} */
const shown = new WeakMap();

/**
 * Makes a list show the items. An item whose data is the same keeps its element, and with it the
 * selection and the scroll position. If the focus was in one that changed or went, it stays as near as it can.
 * @param {Element} list
 * @param {(Item | false | null | undefined)[]} items
 */
export function reconcile(list, items) {
  const old = shown.get(list) ?? new Map();
  const focused = [...old].find(([, { node }]) => hasFocus(node));
  const refocus = focused && rememberFocus();

  /** @type {Map<Item["key"], {state: string, node: HTMLElement}>} */
  const now = new Map();
  for (const { key, data, build } of items.filter((item) => !!item)) {
    const state = JSON.stringify(data);
    now.set(key, old.has(key) && old.get(key).state === state ? old.get(key) : { state, node: build() });
  }
  for (const [key, { node }] of old) if (now.get(key)?.node !== node) node.remove();
  let next = list.firstChild;
  for (const { node } of now.values()) {
    if (node === next) next = node.nextSibling;
    else list.insertBefore(node, next);
  }
  shown.set(list, now);
  if (refocus && !hasFocus(list)) refocus(now.get(focused[0])?.node);
}

/**
 * Replaces a node's content only when the data has changed, and keeps the focus when it does so.
 * @param {Element} node
 * @param {unknown} data
 * @param {() => Content} build
 */
export const redraw = (node, data, build) => reconcile(node, [{ key: "", data, build: () => el("span.contents", {}, build()) }]);
