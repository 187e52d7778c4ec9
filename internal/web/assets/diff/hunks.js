// The changes that a restore or a revert would make to one file, hunk by hunk.

import { post } from "../core/api.js";
import { button, el, onFirstClick, prose, reconcile } from "../core/dom.js";
import { count, messageOf, number } from "../core/format.js";
import { highlighterFor, languageOf } from "../text/syntax.js";
import { linesTable } from "./lines.js";

/** @import {Item} from "../core/dom.js" */
/** @import {Params} from "../core/place.js" */
/** @import {Line} from "../core/types.js" */
/** @import {Highlighter} from "../text/syntax.js" */

/** Names the checkpoint to restore, or the step or turn to revert. @typedef {{input: object, query?: Params}} HunkSource */
/** @typedef {{id: string, title: string, lines: Line[], more: boolean}} Hunk */

const hunksAtOnce = 20;

/**
 * @param {Hunk} hunk
 * @param {Highlighter} highlight
 * @param {((id: string) => void) | undefined} take
 */
function hunkElement({ id, title, lines, more }, highlight, take) {
  // Nobody may agree to a hunk of which they have seen only a part.
  const isWhole = !more && !lines.some(({ cut }) => cut);
  const action = take && (isWhole
    ? button(title ? "Do this" : "Bring back this hunk", onFirstClick(() => take(id)), "button.take")
    : el("span.muted", {}, "This hunk is too long to show whole, so it comes back only with the file."));
  return el("div.hunk-card", {},
    (title || action) && el("header", {}, el("span.muted", {}, title && `This would ${title}.`), action),
    lines.length > 0 && el("div.lines", {}, linesTable(lines, "unified", highlight, (line) => el("span.muted", {}, count(line.cut ?? 0, "more byte")))),
    more && el("p.remark", {}, `These are the first ${number(lines.length)} lines of the hunk.`));
}

/**
 * Lists the hunks, a few at a time. load looks at the file again.
 * @param {HunkSource} source
 * @param {string} path
 * @param {(id: string) => void} [take] If given, each hunk has a button that calls it.
 */
export function hunkList(source, path, take) {
  const node = el("div.hunks", { tabindex: -1 });
  let from = 0;
  let asked = 0;

  /** @param {string} text @returns {Item} */
  const remark = (text) => ({ key: text, data: "", build: () => el("p.remark", {}, prose(text)) });

  /** @param {number} total @returns {Item | false} */
  function pager(total) {
    const turn = (/** @type {number} */ by) => async () => {
      from += by;
      await load();
      node.scrollIntoView({ block: "start" });
    };
    return total > hunksAtOnce && {
      key: "pager",
      data: [from, total],
      build: () => el("p.remark.pager", {}, `Hunks ${number(from + 1)} to ${number(Math.min(from + hunksAtOnce, total))} of ${number(total)}`,
        from > 0 && button("Earlier hunks", turn(-hunksAtOnce)), from + hunksAtOnce < total && button("Later hunks", turn(hunksAtOnce))),
    };
  }

  async function load() {
    const turn = ++asked;
    try {
      /** @type {[{hunks: Hunk[], total: number, obstacles: string[]}, Highlighter]} */
      const [{ hunks, total, obstacles }, highlight] = await Promise.all([
        post("hunks", source.input, { query: { ...source.query, path, from, limit: hunksAtOnce }, warnings: [] }),
        highlighterFor(languageOf(path)),
      ]);
      if (turn !== asked) return;
      if (from >= total && from > 0) {
        from = Math.max(from - hunksAtOnce, 0);
        return await load();
      }
      reconcile(node, [
        ...obstacles.map((reason) => remark(`The file is left alone: ${reason}.`)),
        total === 0 && obstacles.length === 0 && remark("The file in the workspace is the same."),
        ...hunks.map((hunk) => ({ key: hunk.id, data: "", build: () => hunkElement(hunk, highlight, take) })),
        pager(total),
      ]);
    } catch (error) {
      if (turn === asked) reconcile(node, [remark(messageOf(error))]);
    }
  }

  reconcile(node, [remark("Comparing…")]);
  load();
  return { node, load };
}
