// What the file list and the patches both say about a file.

import { el } from "./dom.js";
import { number } from "./format.js";

export const statusWord = (file) => ({ added: "new", modified: "changed" })[file.status] ?? file.status;

export const statusLetter = (file) => el(`span.letter.${file.status}`, { title: statusWord(file) }, file.status[0].toUpperCase());

export const lineCounts = ({ added, removed }) => el("span.counts", {},
  added > 0 && el("span.plus", {}, `+${number(added)}`), removed > 0 && el("span.minus", {}, `−${number(removed)}`));
