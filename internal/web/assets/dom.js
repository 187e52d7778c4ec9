// Builds elements. A string only ever becomes text, with what would be invisible spelt out.

const unseen = /[\p{Cc}\p{Bidi_Control}\u200b\u2028\u2029\u2060\ufeff]/gu;

function spell(char) {
  const short = { "\n": "\\n", "\r": "\\r", "\t": "\\t" }[char];
  return short ?? "U+" + char.codePointAt(0).toString(16).toUpperCase().padStart(4, "0");
}

function marked(string, allowed) {
  const out = document.createDocumentFragment();
  let at = 0;
  for (const { 0: char, index } of string.matchAll(unseen)) {
    if (allowed.includes(char)) continue;
    const mark = document.createElement("span");
    mark.className = "unseen";
    mark.textContent = spell(char);
    out.append(string.slice(at, index), mark);
    at = index + 1;
  }
  out.append(string.slice(at));
  return out;
}

/** Text that keeps its lines and tabs. */
export const prose = (string) => marked(string.replaceAll("\r\n", "\n"), "\n\t");

/** Text for where there can be no elements, such as a title or an option. */
export const plain = (string) => string.replace(unseen, (char) => `‹${spell(char)}›`);

const nodes = (children) =>
  children.flat().filter((child) => child || child === 0).map((child) => (child instanceof Node ? child : marked(String(child), "")));

/** Makes an element from "tag.class.class", its attributes or "on…" listeners, and its children. */
export function el(kind, attributes, ...children) {
  const [tag, ...classes] = kind.split(".");
  const node = document.createElement(tag);
  if (classes.length) node.className = classes.join(" ");
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") node.addEventListener(name.slice(2), value);
    else if (value !== false && value !== undefined) node.setAttribute(name, value === true ? "" : value);
  }
  node.append(...nodes(children));
  return node;
}

export const byId = (id) => document.getElementById(id);

export const fill = (node, ...children) => node.replaceChildren(...nodes(children));

export const option = (value, label) => new Option(plain(label), value);

const shown = new WeakMap();

/**
 * Makes a list show the items, each a {key, data, build}. An item whose data is the
 * same keeps its element, and with it the selection and the scroll position.
 */
export function reconcile(list, items) {
  const old = shown.get(list) ?? new Map();
  const now = new Map();
  const controls = (node) => [...node.querySelectorAll("button, a")];
  let refocus;
  for (const { key, data, build } of items) {
    const state = JSON.stringify(data);
    const before = old.get(key);
    const node = before?.state === state ? before.node : build();
    if (before && node !== before.node && before.node.contains(document.activeElement)) {
      refocus = controls(node)[controls(before.node).indexOf(document.activeElement)];
    }
    now.set(key, { state, node });
  }
  for (const [key, { node }] of old) if (now.get(key)?.node !== node) node.remove();
  let next = list.firstChild;
  for (const { node } of now.values()) {
    if (node === next) next = node.nextSibling;
    else list.insertBefore(node, next);
  }
  shown.set(list, now);
  refocus?.focus({ preventScroll: true });
}
