// A long run of lines, in pages. A page far from view is one empty element of the right height,
// so reading costs the same anywhere in a file, and the scrollbar covers all of it.

import { all, button, el, fill, hasFocus, prose } from "../core/dom.js";
import { messageOf } from "../core/format.js";

/** The height of a line that does not wrap, as in diff.css. */
export const lineHeight = 20;

/** Browsers limit an element's height. To stay under that, the pages of a huge file get less than their true height until they are drawn. */
const tallest = 2_000_000;

export class Pages {
  node = el("div.pages", {});
  #heights;
  #draw;
  #watch;
  /** The pages that are drawn or on their way. @type {Map<number, {loading: AbortController, done: Promise<void>}>} */
  #near = new Map();

  /**
   * @param {HTMLElement} scroller
   * @param {number[]} sizes The number of lines of each page.
   * @param {(page: number, signal: AbortSignal) => Promise<HTMLElement>} draw
   * @param {number[]} [heights] Remembers the heights of the pages that were drawn, for the next Pages of the same lines.
   */
  constructor(scroller, sizes, draw, heights = []) {
    this.#draw = draw;
    this.#heights = heights;
    const perLine = Math.min(lineHeight, tallest / sizes.reduce((sum, size) => sum + size, 0));
    this.#watch = new IntersectionObserver((changes) => {
      for (const { target, isIntersecting } of changes) {
        const page = Number(target.getAttribute("data-page"));
        if (isIntersecting) this.load(page);
        else this.#unload(page);
      }
    }, { root: scroller, rootMargin: "800px 0px" });
    for (const [page, size] of sizes.entries()) {
      const node = this.node.appendChild(el("div.page", { "data-page": page }));
      heights[page] ??= size * perLine;
      node.style.height = `${heights[page]}px`;
      this.#watch.observe(node);
    }
  }

  /** @param {number} page */
  at(page) {
    return /** @type {HTMLElement} */ (this.node.children[page]);
  }

  /**
   * Draws a page unless it is there, and resolves once it is.
   * @param {number} page
   */
  load(page) {
    const known = this.#near.get(page);
    if (known) return known.done;
    const loading = new AbortController();
    const show = (/** @type {HTMLElement} */ content) => {
      if (loading.signal.aborted) return;
      const hadFocus = hasFocus(this.at(page));
      fill(this.at(page), content);
      this.at(page).style.height = "";
      if (hadFocus) /** @type {HTMLElement | null} */ (this.node.closest("[tabindex]"))?.focus({ preventScroll: true });
    };
    const done = this.#draw(page, loading.signal).then(show, (error) =>
      show(el("p.remark", {}, prose(messageOf(error)), " ", button("Try again", () => this.reload(page), "button.link"))));
    this.#near.set(page, { loading, done });
    return done;
  }

  /** @param {number} page */
  reload(page) {
    this.#near.get(page)?.loading.abort();
    this.#near.delete(page);
    return this.load(page);
  }

  reloadAll() {
    return Promise.all([...this.#near.keys()].map((page) => this.reload(page)));
  }

  /** @param {number} page */
  #unload(page) {
    const node = this.at(page);
    if (!this.#near.has(page) || hasFocus(node)) return;
    this.#near.get(page)?.loading.abort();
    this.#near.delete(page);
    this.#heights[page] = node.getBoundingClientRect().height || this.#heights[page];
    node.style.height = `${this.#heights[page]}px`;
    fill(node);
  }

  stop() {
    this.#watch.disconnect();
    for (const page of this.#near.keys()) this.#unload(page);
  }
}

/** Keeps an element at the top of a scrolling one while its neighbours load, until the reader scrolls. */
export class Pin {
  #scroller;
  /** @type {{node: HTMLElement, below: () => number} | undefined} */
  #held;
  #at = { top: 0, height: 0 };
  #sizes = new ResizeObserver(() => this.#hold());

  /**
   * @param {HTMLElement} scroller
   * @param {() => void} scrolled Is called when the reader scrolls.
   * @param {AbortSignal} signal
   */
  constructor(scroller, scrolled, signal) {
    this.#scroller = scroller;
    scroller.addEventListener("scroll", () => {
      if (this.#held && (scroller.scrollTop === this.#at.top || scroller.scrollHeight !== this.#at.height)) return;
      this.#held = undefined;
      scrolled();
    }, { signal });
    const release = () => {
      this.#held = undefined;
    };
    for (const kind of ["wheel", "pointerdown", "keydown"]) scroller.addEventListener(kind, release, { signal, passive: true });
    signal.addEventListener("abort", () => this.#sizes.disconnect());
  }

  get node() {
    return this.#held?.node;
  }

  /** @param {Element} node An element whose size moves what is pinned. */
  follow(node) {
    this.#sizes.observe(node);
  }

  /**
   * @param {HTMLElement} node
   * @param {() => number} [below] How far below the top it stays, to clear a heading that sticks there.
   */
  put(node, below = () => 0) {
    this.#held = { node, below };
    this.#hold();
  }

  #hold() {
    if (!this.#held?.node.isConnected) return;
    const scroller = this.#scroller;
    scroller.scrollTop += this.#held.node.getBoundingClientRect().top - scroller.getBoundingClientRect().top - this.#held.below();
    this.#at = { top: scroller.scrollTop, height: scroller.scrollHeight };
  }

  /**
   * Brings a line to the top, or the next one after it that the page has.
   * @param {Pages} pages
   * @param {number} page
   * @param {number} line As the rows have it in data-line.
   * @param {() => number} below
   */
  async putLine(pages, page, line, below) {
    const node = pages.at(page);
    this.put(node, below);
    await pages.load(page);
    const rows = all(node, "[data-line]");
    const row = rows.find((one) => Math.sign(line) * Number(one.dataset.line) >= Math.abs(line)) ?? rows.at(-1);
    if (row && this.node === node) this.put(row, below);
  }
}

/**
 * The first line of an element that is in view below a given edge.
 * @param {HTMLElement} node
 * @param {number} edge
 */
export function lineBelow(node, edge) {
  const row = all(node, "[data-line]").find((one) => one.getBoundingClientRect().bottom > edge + 4);
  return row && Number(row.dataset.line);
}

/**
 * A box in which someone types the line to go to.
 * @param {(line: number) => void} go
 */
export function lineBox(go) {
  const input = /** @type {HTMLInputElement} */ (el("input", { type: "number", min: 1, required: true, placeholder: "Go to line", "aria-label": "Go to line" }));
  const onsubmit = (/** @type {Event} */ event) => {
    event.preventDefault();
    go(input.valueAsNumber);
  };
  return el("form.line-box", { onsubmit }, input);
}
