// A column of patches. Files stand in groups, and a group far from view is one empty
// element of the right height, so the page stays small however many files there are.

import { all, el, hasFocus } from "../core/dom.js";
import { settled } from "../core/live.js";
import { estimate, FileCard } from "./card.js";
import { Pin } from "./pages.js";

/** @import {Column} from "./card.js" */
/** @import {Comparison, DiffFile} from "./comparison.js" */
/** @import {Layout} from "./lines.js" */

const groupSize = 20;

/** @returns {Layout} */
export const chosenLayout = () => (localStorage.getItem("layout") === "split" ? "split" : "unified");

/** @param {Layout} layout */
export const chooseLayout = (layout) => localStorage.setItem("layout", layout);

export class Patches {
  #files;
  #moved;
  /** @type {Column} */
  #column;
  #stopping = new AbortController();
  /** @type {HTMLElement[]} */
  #groups = [];
  /** @type {Map<Element, FileCard>} */
  #cards = new Map();
  #cardWatch;
  #groupWatch;

  /**
   * Adds the files to a scrolling element.
   * @param {HTMLElement} scroller
   * @param {Comparison} comparison
   * @param {DiffFile[]} files
   * @param {(file: DiffFile, line?: number) => void} moved Is told where the reader has scrolled or jumped to.
   */
  constructor(scroller, comparison, files, moved) {
    this.#files = files;
    this.#moved = moved;
    const pin = new Pin(scroller, settled(() => this.#report(), 100), this.#stopping.signal);
    const jumped = (/** @type {DiffFile} */ file, /** @type {number} */ line) => {
      this.goTo(file, line);
      moved(file, line);
    };
    this.#column = { comparison, scroller, pin, layout: chosenLayout(), jumped };
    const observer = (/** @type {string} */ rootMargin, /** @type {(node: HTMLElement, isNear: boolean) => void} */ tell) =>
      new IntersectionObserver((changes) => {
        for (const { target, isIntersecting } of changes) tell(/** @type {HTMLElement} */ (target), isIntersecting);
      }, { root: scroller, rootMargin });
    this.#cardWatch = observer("600px 0px", (node, isNear) => (isNear ? this.#cards.get(node)?.load() : node.contains(pin.node ?? null) || this.#cards.get(node)?.unload()));
    this.#groupWatch = observer("1200px 0px", (group, isNear) => (isNear ? this.#mount(group) : this.#unmount(group)));
    for (let from = 0; from < files.length; from += groupSize) {
      const group = scroller.appendChild(el("div", { "data-from": from }));
      group.style.height = `${files.slice(from, from + groupSize).reduce((sum, file) => sum + estimate(file), 0)}px`;
      this.#groups.push(group);
      this.#groupWatch.observe(group);
    }
  }

  /** @param {HTMLElement} group */
  #mount(group) {
    if (group.firstChild) return;
    const from = Number(group.dataset.from);
    for (const file of this.#files.slice(from, from + groupSize)) {
      const card = new FileCard(this.#column, file);
      this.#cards.set(card.node, card);
      group.append(card.node);
      this.#cardWatch.observe(card.node);
    }
    group.style.height = "";
    this.#column.pin.follow(group);
  }

  /** @param {HTMLElement} group */
  #unmount(group) {
    if (!group.firstChild || hasFocus(group) || group.contains(this.#column.pin.node ?? null)) return;
    if (group.offsetHeight) group.style.height = `${group.getBoundingClientRect().height}px`;
    for (const node of group.children) {
      this.#cards.get(node)?.unload();
      this.#cards.delete(node);
      this.#cardWatch.unobserve(node);
    }
    group.replaceChildren();
  }

  #topCard() {
    const edge = this.#column.scroller.getBoundingClientRect().top;
    const node = all(this.#column.scroller, ".file").find((one) => one.getBoundingClientRect().bottom > edge + 24);
    return node && this.#cards.get(node);
  }

  #report() {
    const card = this.#topCard();
    if (card && !this.#stopping.signal.aborted && !this.#column.pin.node) this.#moved(card.file, card.line);
  }

  /**
   * @param {DiffFile} file
   * @param {number} [line]
   */
  async goTo(file, line) {
    const place = this.#files.indexOf(file);
    const group = this.#groups[Math.floor(place / groupSize)];
    if (!group) return;
    this.#mount(group);
    await this.#cards.get(group.children[place % groupSize])?.goTo(line);
  }

  /** Draws the lines in the layout that is chosen now, and keeps the reader's place. */
  async relayout() {
    const top = this.#column.scroller.scrollTop > 0 ? this.#topCard() : undefined;
    const line = top?.line;
    this.#column.layout = chosenLayout();
    await Promise.all([...this.#cards.values()].map((card) => card.redraw()));
    await top?.goTo(line);
  }

  stop() {
    this.#stopping.abort();
    this.#cardWatch.disconnect();
    this.#groupWatch.disconnect();
    for (const card of this.#cards.values()) card.unload();
  }
}
