// Lays out a patch's lines, unified or side by side.

import { el, prose } from "../core/dom.js";
import { coloured } from "../text/syntax.js";

/** @import {Content} from "../core/dom.js" */
/** @import {Line} from "../core/types.js" */
/** @import {Highlighter, Piece} from "../text/syntax.js" */

/** @typedef {"unified" | "split"} Layout */

/**
 * One line that both sides have, or those removed with those added in their place. noted has the lines that lack a newline.
 * @typedef {{both?: Line, removed: Line[], added: Line[], noted: Set<Line | undefined>}} Run
 */

/** @param {Line[]} lines */
function runs(lines) {
  /** @type {Run[]} */
  const out = [];
  for (const line of lines) {
    const last = out.at(-1);
    if (line.kind === "note") last?.noted.add(last.added.at(-1) ?? last.removed.at(-1) ?? last.both);
    else if (line.kind !== "added" && line.kind !== "removed") out.push({ both: line, removed: [], added: [], noted: new Set() });
    else if (last && !last.both) last[line.kind].push(line);
    else out.push({ removed: [], added: [], noted: new Set(), [line.kind]: [line] });
  }
  return out;
}

/**
 * Highlights each side of each hunk as one text, so that a comment or a string can span lines.
 * @param {Line[]} lines
 * @param {Highlighter} highlight
 */
function piecesByLine(lines, highlight) {
  /** @type {Line[][]} */
  const hunks = [[]];
  for (const line of lines) {
    if (line.kind === "hunk") hunks.push([]);
    else hunks.at(-1)?.push(line);
  }
  /** @type {Map<Line, Piece[]>} */
  const pieces = new Map();
  for (const hunk of hunks) {
    for (const kind of ["removed", "added"]) {
      const side = hunk.filter((line) => line.kind === kind || line.kind === "same");
      for (const [i, parts] of highlight(side.map(({ text }) => text)).entries()) pieces.set(side[i], parts);
    }
  }
  return pieces;
}

/** @param {string | undefined} char */
const inWord = (char) => /[\w\u0080-\uffff]/.test(char ?? "");

/**
 * Finds the words in which a line differs from the one that it stands against. There are none if the two have little in common.
 * @param {string} text
 * @param {string} other
 * @returns {[number, number] | undefined}
 */
function difference(text, other) {
  const most = Math.min(text.length, other.length);
  let head = 0;
  let tail = 0;
  while (head < most && text[head] === other[head]) head++;
  while (tail < most - head && text.at(-1 - tail) === other.at(-1 - tail)) tail++;
  while (head > 0 && inWord(text[head - 1]) && (inWord(text[head]) || inWord(other[head]))) head--;
  while (tail > 0 && inWord(text.at(-tail)) && (inWord(text.at(-1 - tail)) || inWord(other.at(-1 - tail)))) tail--;
  const end = text.length - tail;
  const shared = (text.slice(0, head) + text.slice(end)).trim().length;
  return head >= end || shared < text.trim().length / 4 ? undefined : [head, end];
}

/**
 * What an address calls a line: its number in the new file, or for a removed line the negative of its old number.
 * @param {Line | undefined} line
 */
const addressOf = (line) => line?.new ?? (line?.old && -line.old);

/**
 * @param {Line[]} lines
 * @param {Layout} layout
 * @param {Highlighter} highlight
 * @param {(line: Line) => Content} rest Gives what follows a line that was cut.
 */
export function linesTable(lines, layout, highlight, rest) {
  const split = layout === "split";
  const pieces = piecesByLine(lines, highlight);
  const body = el("tbody", {});
  const add = (/** @type {Line | undefined} */ line, /** @type {HTMLElement[]} */ ...cells) => body.append(el("tr", { "data-line": addressOf(line) }, cells));
  const number = (/** @type {Line | undefined} */ line, /** @type {"old" | "new"} */ side) => el(`td.number.${line?.kind ?? "blank"}`, {}, line?.[side]);

  for (const { both, removed, added, noted } of runs(lines)) {
    const code = (/** @type {Line | undefined} */ line, /** @type {Line | undefined} */ other = undefined) => {
      if (!line) return el("td.code.blank", {});
      const parts = pieces.get(line) ?? [];
      const range = other && removed.length === added.length ? difference(line.text, other.text) : undefined;
      return el(`td.code.${line.kind}`, {},
        range ? [coloured(parts, 0, range[0]), el("mark", {}, coloured(parts, ...range)), coloured(parts, range[1])] : coloured(parts),
        !!line.cut && "… ", !!line.cut && rest(line), noted.has(line) && el("span.unseen", {}, "no newline at the end"));
    };
    if (both?.kind === "hunk") add(undefined, el("td.hunk", { colspan: split ? 4 : 3 }, prose(both.text)));
    else if (both && split) add(both, number(both, "old"), code(both), number(both, "new"), code(both));
    else if (both) add(both, number(both, "old"), number(both, "new"), code(both));
    else if (split) {
      for (let i = 0; i < Math.max(removed.length, added.length); i++) {
        add(added[i] ?? removed[i], number(removed[i], "old"), code(removed[i], added[i]), number(added[i], "new"), code(added[i], removed[i]));
      }
    } else {
      for (const [i, line] of removed.entries()) add(line, number(line, "old"), number(line, "new"), code(line, added[i]));
      for (const [i, line] of added.entries()) add(line, number(line, "old"), number(line, "new"), code(line, removed[i]));
    }
  }
  return el(`table.${layout}`, {}, el("colgroup", {}, (split ? ["n", "t", "n", "t"] : ["n", "n", "t"]).map((kind) => el(`col.${kind}`, {}))), body);
}
