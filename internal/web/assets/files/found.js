// A path that a search of the whole history has found.

import { el, tag } from "../core/dom.js";
import { moment } from "../core/format.js";
import { toFile } from "../core/links.js";
import { pathOf } from "../core/paths.js";

/** @import {Item} from "../core/dom.js" */
/** @import {Path} from "../core/types.js" */

/** @typedef {Path & {time: string, deleted: boolean}} Found */
/** @typedef {{paths: Found[], more: boolean}} FoundPaths */

/**
 * @param {Found} found
 * @returns {Item}
 */
export const foundItem = (found) => ({
  key: `/${pathOf(found)}`,
  data: [found.deleted, found.deleted && found.time],
  build: () => el("li", {}, el("a.item", { href: toFile(pathOf(found)) },
    el("span.name", {}, pathOf(found)), found.deleted && [tag("deleted", "deleted"), el("span.muted", {}, `last saved ${moment(found.time)}`)])),
});
