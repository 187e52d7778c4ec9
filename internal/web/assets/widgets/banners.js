// The warnings at the top of every view. Each stays until its cause is gone.

import { byId, el, prose, reconcile } from "../core/dom.js";
import { capital } from "../core/format.js";
import { link } from "../core/live.js";

/** @import {State} from "../core/types.js" */

/**
 * @param {string} id
 * @param {(string | false | undefined)[]} texts
 */
const show = (id, texts) => reconcile(byId(id), texts.map((text) => !!text && { key: text, data: "", build: () => el("p.warning", {}, prose(capital(text))) }));

/** @param {string} failure Why the view could not be brought up to date, or "". */
export const showTrouble = (failure) => show("trouble", [
  link.trouble || (failure && `${failure}\nWhat this page shows may be out of date.`),
  link.waiting && !link.trouble && "Another cairn is at work in this folder, so this page is waiting its turn.",
]);

/** @param {State} state */
export const showStoreWarnings = ({ space, watcher }) => show("space", [
  ...space.warnings.map(({ problem, advice }) => `${problem}; ${advice}.`),
  watcher.died && "The watcher has died, so it saves no more changes. Protection says more.",
  watcher.running && watcher.failing && "The watcher cannot save. Protection says why.",
]);
