// Turns the API's values into words.

import { pathOf } from "./paths.js";

/** @import {Skipped} from "./types.js" */

/** @param {number} n */
export const number = (n) => n.toLocaleString("en");

/**
 * @param {number} n
 * @param {string} one
 * @param {string} [many]
 */
export const count = (n, one, many = `${one}s`) => `${number(n)} ${n === 1 ? one : many}`;

/** @param {number} n */
export const entries = (n) => count(n, "entry", "entries");

/**
 * Begins a text with a capital, unless it begins with the program's name or an id.
 * @param {string} text
 */
export const capital = (text) => (/^(cairn\b|\w-\d)/.test(text) ? text : text.charAt(0).toUpperCase() + text.slice(1));

/** @param {number} bytes */
export function size(bytes) {
  const units = ["KiB", "MiB", "GiB", "TiB"];
  const power = Math.min(Math.floor(Math.log2(bytes || 1) / 10), units.length);
  const value = bytes / 1024 ** power;
  return power === 0 ? count(bytes, "byte") : `${value.toFixed(value < 10 ? 1 : 0)} ${units[power - 1]}`;
}

/** @param {Intl.DateTimeFormatOptions} options */
function timeFormat(options) {
  const format = new Intl.DateTimeFormat(undefined, options);
  return (/** @type {string} */ time) => format.format(new Date(time));
}

export const clock = timeFormat({ timeStyle: "short" });
export const day = timeFormat({ dateStyle: "medium" });
export const moment = timeFormat({ dateStyle: "medium", timeStyle: "short" });
export const exactMoment = timeFormat({ dateStyle: "medium", timeStyle: "medium" });

const segmenter = new Intl.Segmenter();

/**
 * The first line of a text, as what people see as characters. An emoji is one, however it is made up.
 * @param {string} text
 */
const characters = (text) => [...segmenter.segment(text.trim().slice(0, 4000).split(/\r?\n/)[0])].map(({ segment }) => segment);

/**
 * The first line of a text, cut to a length. An ellipsis shows that there is more.
 * @param {string} text
 * @param {number} [limit]
 */
export function headline(text, limit = 60) {
  const start = characters(text).slice(0, limit).join("");
  return start.length < text.trim().length ? `${start}…` : start;
}

/**
 * A title, cut in the middle, because similar titles often differ only at their ends.
 * @param {string} title
 * @param {number} [limit]
 */
export function shortTitle(title, limit = 56) {
  const chars = characters(title.replace(/\s+/g, " "));
  if (chars.length <= limit) return chars.join("");
  const [start, end] = [chars.slice(0, limit / 2 + 1).join(""), chars.slice(-limit / 2 - 1).join("")];
  return `${start.replace(/ \S{0,10}$/u, "")} … ${end.replace(/^\S{0,10} /u, "")}`;
}

/**
 * Names the first few of some skipped or kept paths, with their reasons.
 * @param {Skipped[]} paths
 */
export function reasons(paths) {
  const named = paths.slice(0, 5).map((p) => `${pathOf(p)} (${p.reason})`).join(", ");
  return paths.length > 5 ? `${named} and ${number(paths.length - 5)} more` : named;
}

/** @param {unknown} error */
export const messageOf = (error) => capital(error instanceof Error ? error.message : String(error));
