// One file of a diff. Its lines are fetched when it comes near the view.

import { button, el, fill, hasFocus, plain, prose, tag } from "../core/dom.js";
import { count, messageOf } from "../core/format.js";
import { toFile } from "../core/links.js";
import { isPicture } from "../core/paths.js";
import { highlighterFor, languageOf } from "../text/syntax.js";
import { fail } from "../widgets/notices.js";
import { linesTable } from "./lines.js";
import { lineCounts, statusWord } from "./marks.js";
import { lineBelow, lineBox, lineHeight, Pages } from "./pages.js";
import { beforeAndAfter } from "./pictures.js";

/** @import {Content} from "../core/dom.js" */
/** @import {Line} from "../core/types.js" */
/** @import {Comparison, DiffFile} from "./comparison.js" */
/** @import {Layout} from "./lines.js" */
/** @import {Pin} from "./pages.js" */

/**
 * What the cards of one column share. jumped is told of a line that someone asks for.
 * @typedef {{comparison: Comparison, scroller: HTMLElement, pin: Pin, layout: Layout, jumped: (file: DiffFile, line: number) => void}} Column
 */

const frameHeight = 52;
const picturesHeight = 300;

/** @param {DiffFile} file */
const hasLines = (file) => !file.folder && !file.binary && file.added + file.removed > 0;

/** @param {DiffFile} file */
const hasPictures = (file) => !file.folder && isPicture(file.name) && (file.binary || hasLines(file)) && !(file.link?.old && file.link.new);

/**
 * What a card says about a file, apart from its lines.
 * @param {DiffFile} file
 */
function remark(file) {
  if (file.folder) return file.old_mode ? "The folder’s permissions changed." : "An empty folder.";
  if (file.link && file.status === "modified" && file.link.old !== file.link.new) {
    return file.link.new ? "A file became a symbolic link. The added line is where the link points." : "A symbolic link became a file. The removed line is where the link pointed.";
  }
  if (file.link && hasLines(file)) return "A symbolic link. Its line is where it points.";
  if (hasLines(file) || hasPictures(file)) return "";
  if (file.binary) return "A binary or very large file; its bytes are not shown.";
  return file.status === "added" || file.status === "deleted" ? "An empty file." : "The content is the same.";
}

/** @param {DiffFile} file */
function bodyHeight(file) {
  const lines = hasLines(file) ? Math.min(file.added + file.removed + (file.status === "modified" ? 7 : 1), 40) : 0;
  return file.height ?? lineHeight * (lines + (remark(file) ? 2 : 0)) + (hasPictures(file) ? picturesHeight : 0);
}

/**
 * The height of a file's card before it is drawn.
 * @param {DiffFile} file
 */
export const estimate = (file) => frameHeight + bodyHeight(file);

export class FileCard {
  #column;
  #body = el("div.lines", { tabindex: -1 });
  #tools = el("span.contents", {});
  #header;
  /** @type {Pages | undefined} */
  #pages;
  /** Set while the card is near the view. @type {{loading: AbortController, done: Promise<void>} | undefined} */
  #near;
  /** The lines that someone has asked to see whole, by their place in the patch. @type {Map<number, Line>} */
  #whole = new Map();

  /**
   * @param {Column} column
   * @param {DiffFile} file
   */
  constructor(column, file) {
    this.#column = column;
    this.file = file;
    this.#body.style.height = `${bodyHeight(file)}px`;
    const holder = column.comparison.new ?? (file.status === "added" || file.status === "renamed" ? undefined : column.comparison.old);
    this.#header = el("header", {},
      el("h3", {}, file.oldName && el("span.muted", {}, file.oldName, " → "), file.name),
      file.status !== "modified" && tag(statusWord(file.status), file.status),
      file.link && tag("link", "named"),
      file.binary && !hasPictures(file) && tag("binary"),
      file.old_mode && tag(`${file.old_mode} → ${file.new_mode}`),
      lineCounts(file),
      this.#tools,
      !file.folder && holder && el("a.history", { href: toFile(file.name, holder.id, "changes"), "aria-label": plain(`History of ${file.name}`) }, "History"));
    this.node = el("article.file", { "aria-label": plain(file.name) }, this.#header, this.#body);
  }

  /** Draws the card's body unless it is there, and resolves once it is. */
  load() {
    if (this.#near) return this.#near.done;
    const loading = new AbortController();
    const done = this.#draw(loading.signal).catch((error) => {
      if (loading.signal.aborted) return;
      this.#near = undefined;
      this.#show(el("p.remark", {}, prose(messageOf(error)), " ", button("Try again", () => this.load(), "button.link")));
    });
    this.#near = { loading, done };
    return done;
  }

  /** Gives up the body's elements and keeps their room. */
  unload() {
    if (!this.#near || hasFocus(this.#body)) return;
    this.#near.loading.abort();
    this.#pages?.stop();
    this.#near = this.#pages = undefined;
    this.file.height = this.#body.getBoundingClientRect().height || this.file.height;
    this.#body.style.height = `${bodyHeight(this.file)}px`;
    fill(this.#body);
  }

  /** Draws the lines again, after a change of layout. */
  async redraw() {
    await this.#pages?.reloadAll();
  }

  /** The line at the top of the view. It is undefined while the card's own top is in view. */
  get line() {
    const isScrolled = this.#body.getBoundingClientRect().top < this.#header.getBoundingClientRect().bottom - 2;
    return isScrolled ? lineBelow(this.#body, this.#header.getBoundingClientRect().bottom) : undefined;
  }

  /**
   * Brings the card to the top of the view.
   * @param {number} [line] A line of the new file, or the negative of one of the old.
   */
  async goTo(line) {
    const { pin } = this.#column;
    pin.put(this.node);
    await this.load();
    const { contents } = this.file;
    if (!line || !this.#pages || !contents?.length || pin.node !== this.node) return;
    const page = contents.findIndex((one) => (line > 0 ? one.new : one.old) >= Math.abs(line));
    await pin.putLine(this.#pages, page < 0 ? contents.length - 1 : page, line, () => this.#header.offsetHeight);
  }

  /** @param {AbortSignal} signal */
  async #draw(signal) {
    const { file } = this;
    const { comparison, scroller } = this.#column;
    const top = [remark(file) && el("p.remark", {}, remark(file)), hasPictures(file) && beforeAndAfter(comparison, file)];
    if (!hasLines(file)) return this.#show(...top);

    /** The first page comes with the contents, so it is not fetched twice. */
    let first = file.contents ? undefined : await comparison.page(file, 0, signal);
    file.contents ??= first?.contents ?? [];
    file.pageHeights ??= [];
    const { contents } = file;
    const highlight = await highlighterFor(file.link ? "" : languageOf(file.name));
    signal.throwIfAborted();
    this.#pages = new Pages(scroller, contents.map(({ lines }) => lines), async (page, loading) => {
      const { lines } = (page === 0 && first) || (await comparison.page(file, page, loading));
      if (page === 0) first = undefined;
      const before = contents.slice(0, page).reduce((sum, one) => sum + one.lines, 0);
      const shown = lines.map((line, i) => this.#whole.get(before + i) ?? line);
      // A new or deleted file has one side only.
      const layout = file.status === "added" || file.status === "deleted" ? "unified" : this.#column.layout;
      return linesTable(shown, layout, highlight, (line) => this.#rest(line, page, before + shown.indexOf(line)));
    }, file.pageHeights);
    if (contents.length > 1 && !this.#tools.firstChild) {
      fill(this.#tools, lineBox((line) => this.#column.jumped(file, file.status === "deleted" ? -line : line)), this.#download("Patch"));
    }
    this.#show(...top, this.#pages.node);
  }

  /**
   * What follows a line that was cut.
   * @param {Line} line
   * @param {number} page
   * @param {number} place
   */
  #rest(line, page, place) {
    if (this.#whole.has(place)) return this.#download("Download the patch");
    const showWhole = async () => {
      this.#whole.set(place, await this.#column.comparison.wholeLine(this.file, place));
      this.#pages?.reload(page);
    };
    return button(`Show ${count(line.cut ?? 0, "more byte")}`, () => showWhole().catch(fail), "button.link");
  }

  /** @param {string} label */
  #download(label) {
    const { comparison } = this.#column;
    const download = async () => {
      await comparison.page(this.file, 0); // This opens the comparison again if the server has closed it.
      el("a", { href: comparison.address("diff/patch", this.file), download: true }).click();
    };
    return el("button.link.download", { type: "button", title: "Download this file’s patch", onclick: () => download().catch(fail) }, label);
  }

  /** @param {Content[]} content */
  #show(...content) {
    const hadFocus = hasFocus(this.#body);
    fill(this.#body, ...content);
    this.#body.style.height = "";
    if (hadFocus) this.#body.focus({ preventScroll: true });
  }
}
