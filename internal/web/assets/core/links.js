// The addresses of the page's places, and the names that people see for them.

import { el, plain, theirs } from "./dom.js";
import { capital, shortTitle } from "./format.js";
import { here, href } from "./place.js";

/** @import {Hit, Ref} from "./types.js" */

/** @param {Pick<Ref, "task" | "number">} ref */
export const toCheckpoint = (ref) => href("timeline", ref.task, { checkpoint: ref.number });

/**
 * @param {Pick<Ref, "task" | "number">} ref
 * @param {string} [file]
 */
export const toDiff = (ref, file) => href("timeline", ref.task, { diff: ref.number, file });

/** @param {Hit} hit */
export const toHit = (hit) => (hit.checkpoint ? toCheckpoint(hit.checkpoint) : href("timeline", hit.task, { found: hit.place, rewound: hit.rewound }));

/**
 * @param {string} path
 * @param {string} [checkpoint] The id of one that has the version to show. Without it, that is the newest.
 * @param {string} [show]
 */
export const toFile = (path, checkpoint, show) => href("file", checkpoint, { path, show });

/** The task whose timeline is open, or "" in another view. */
export const openTask = () => (here().view === "timeline" ? here().id : "");

/**
 * Names a checkpoint. It names the task too, unless that is the one being read.
 * @param {Ref} ref
 * @param {string} [word]
 */
export const nameOf = (ref, word = "checkpoint") =>
  ref.task === openTask() ? [`${word} ${ref.number}`] : [`${word} ${ref.number} of “`, theirs(shortTitle(ref.task_title)), "”"];

/** @param {Ref} ref */
export const linkTo = (ref) => el(ref.task_gone ? "span" : "a", { href: !ref.task_gone && toCheckpoint(ref), title: plain(ref.task_title) }, nameOf(ref));

/** @param {{kind: string, role?: string, number?: number}} entry */
export function kindOf({ kind, role, number }) {
  if (kind === "checkpoint") return `Checkpoint ${number}`;
  return role === "user" ? "Prompt" : capital(role ?? kind);
}
