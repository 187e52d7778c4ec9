// One version of a file, with the step that wrote each line.

import { address, get } from "../core/api.js";
import { el, fill, plain, prose, theirs } from "../core/dom.js";
import { count, exactMoment, headline, size } from "../core/format.js";
import { nameOf, toCheckpoint, toDiff } from "../core/links.js";
import { settled } from "../core/live.js";
import { isPicture } from "../core/paths.js";
import { lineBelow, lineBox, Pages, Pin } from "../diff/pages.js";
import { picture } from "../diff/pictures.js";
import { markdown, source } from "../text/markdown.js";
import { coloured, highlighterFor, languageOf } from "../text/syntax.js";
import { showDialog } from "../widgets/dialog.js";

/** @import {Line, Ref} from "../core/types.js" */
/** @import {Highlighter} from "../text/syntax.js" */
/** @import {Opened} from "./browser.js" */

/** @typedef {Ref & {time: string, message: string, prompt: string, command: string, cut?: boolean, thinned?: boolean}} Author */
/** @typedef {{binary: boolean, total: number, lines: (Line & {author: number})[], authors: Author[]}} Lines */

const pageSize = 200;

/**
 * @param {Author} author
 * @param {string} path
 */
function showAuthor(author, path) {
  const part = (/** @type {string} */ title, /** @type {HTMLElement | ""} */ body) => body && [el("h3", {}, title), el("div.quoted", {}, body)];
  showDialog(["Written in ", ...nameOf(author)], [
    el("p.muted", {}, exactMoment(author.time)),
    el("div.contents", {},
      part("Prompt", author.prompt && markdown(author.prompt)),
      part("Command", author.command && el("code.text", {}, prose(author.command))),
      part("Message", author.message && source(author.message))),
    !author.prompt && el("p.muted", {}, "No prompt led to this step."),
    author.cut && el("p.muted", {}, "This is only the start. The timeline has the rest."),
    author.thinned && el("p.warning", {}, "Checkpoints before this one are gone, so one of those may have written the line."),
    el("p.links", {}, el("a", { href: toCheckpoint(author) }, "Show in the timeline"), el("a", { href: toDiff(author, path) }, "View the step’s diff")),
  ]);
}

/**
 * @param {Lines} page
 * @param {string} path
 * @param {Highlighter} highlight
 */
function table({ lines, authors }, path, highlight) {
  const pieces = highlight(lines.map(({ text }) => text));
  const rows = lines.map((line, i) => {
    const author = authors[line.author];
    const begins = lines[i - 1]?.author !== line.author;
    const about = begins && headline(author.prompt || author.command || author.message || author.task_title, 80);
    const label = `Checkpoint ${author.number}${about ? `: ${about}` : ""}`;
    return el(begins ? "tr.begins" : "tr", { "data-line": line.new },
      el("td.author", {}, begins && el("button", { type: "button", title: plain(label), onclick: () => showAuthor(author, path) }, el("b", {}, author.number), " ", about && theirs(about))),
      el("td.number", {}, line.new),
      el("td.code", {}, coloured(pieces[i]), !!line.cut && el("span.muted", {}, `… ${count(line.cut, "more byte")}`)));
  });
  return el("table", {}, el("colgroup", {}, el("col.a", {}), el("col.n", {}), el("col.t", {})), el("tbody", {}, rows));
}

/**
 * Fills a scrolling element with a file, and returns a function that goes to a line.
 * @param {HTMLElement} scroller
 * @param {Ref} checkpoint
 * @param {string} path
 * @param {(line?: number) => void} moved Is told where the reader has scrolled or jumped to.
 * @param {AbortSignal} signal Is aborted once the element shows something else.
 * @returns {Promise<(line: number) => void>}
 */
export async function showContent(scroller, checkpoint, path, moved, signal) {
  const query = { checkpoint: checkpoint.id, path };
  /** @type {[Opened, Lines, Highlighter]} */
  const [item, first, highlight] = await Promise.all([
    get("folder", query, signal), get("file/lines", { ...query, count: pageSize }, signal), highlighterFor(languageOf(path)),
  ]);
  signal.throwIfAborted();
  const sizes = Array.from({ length: Math.ceil(first.total / pageSize) }, (_, page) => Math.min(pageSize, first.total - page * pageSize));
  const pages = new Pages(scroller, sizes, async (page, loading) =>
    table(page === 0 ? first : await get("file/lines", { ...query, from: page * pageSize, count: pageSize }, loading), path, highlight));
  signal.addEventListener("abort", () => pages.stop());

  const readingAt = () => (scroller.scrollTop > 0 ? lineBelow(pages.node, header.getBoundingClientRect().bottom) : undefined);
  const pin = new Pin(scroller, settled(() => signal.aborted || pin.node || moved(readingAt()), 100), signal);
  pin.follow(pages.node);
  const goTo = (/** @type {number} */ line) => {
    if (sizes.length > 0 && line > 0) pin.putLine(pages, Math.min(Math.floor((line - 1) / pageSize), sizes.length - 1), line, () => header.offsetHeight);
  };
  const jump = (/** @type {number} */ line) => {
    goTo(line);
    moved(line);
  };

  const isLink = item.kind === "link";
  const showsPicture = isPicture(path) && !isLink;
  const header = el("header", {},
    el("h3", {}, isLink ? "A symbolic link. Its line is where it points." : [!first.binary && `${count(first.total, "line")}, `, size(item.size)]),
    el("span.counts", {}),
    sizes.length > 1 && lineBox(jump),
    el("a", { href: address("file/content", query), download: true }, "Download"));
  fill(scroller, el("article.file", { "aria-label": plain(path) }, header, el("div.lines.authored", { tabindex: -1 },
    showsPicture && el("div.pictures", {}, picture("This version", () => address("file/content", query))),
    first.binary && !showsPicture && el("p.remark", {}, "A binary or very large file; its bytes are not shown."),
    !first.binary && first.total === 0 && el("p.remark", {}, "An empty file."),
    pages.node)));
  return goTo;
}
