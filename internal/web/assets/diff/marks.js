// What lists and patches both say about a file.

import { el } from "../core/dom.js";
import { number } from "../core/format.js";

/** @import {Status} from "../core/types.js" */

/** @param {Status} status */
export const statusWord = (status) => ({ added: "new", modified: "changed", deleted: "deleted", renamed: "renamed" })[status];

/** @param {Status} status */
export const statusLetter = (status) => el(`span.letter.${status}`, { title: statusWord(status), role: "img", "aria-label": statusWord(status) }, status[0].toUpperCase());

/** @param {{added: number, removed: number}} file */
export const lineCounts = ({ added, removed }) => el("span.counts", {},
  added > 0 && el("span.plus", {}, `+${number(added)}`), removed > 0 && el("span.minus", {}, `−${number(removed)}`));
