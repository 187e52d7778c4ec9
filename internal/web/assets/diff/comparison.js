// A comparison that the server holds open, so that each file's lines agree with the list of files.

import { ApiError, address, get, hasStatus, post, statuses } from "../core/api.js";
import { oldPathOf, pathOf } from "../core/paths.js";

/** @import {Params} from "../core/place.js" */
/** @import {Change, Line, Ref, Skipped} from "../core/types.js" */

/** Describes a page of a patch. old and new are the highest line numbers so far. @typedef {{lines: number, old: number, new: number}} Contents */

/**
 * A file or folder of a comparison. Its last three properties remember a card that has scrolled away.
 * @typedef {Change & {
 *   index: number, name: string, oldName: string, folder?: boolean, link?: {old: boolean, new: boolean},
 *   height?: number, contents?: Contents[], pageHeights?: number[],
 * }} DiffFile
 */

/**
 * @typedef {object} Listing
 * @property {string} diff
 * @property {Change[]} files
 * @property {Change[]} folders
 * @property {Skipped[]} skipped
 * @property {Ref | null} old
 * @property {Ref | null} new
 * @property {string} [workspace]
 * @property {Record<number, {old: boolean, new: boolean}>} links
 */

/** @typedef {{from?: string, to?: string, step?: boolean, older_first?: boolean}} Request */

export class Comparison {
  #request;
  #query;
  #id;
  /** @type {Promise<void> | undefined} */
  #reopening;

  /**
   * @param {Request} request
   * @param {Params} query
   * @param {AbortSignal} signal
   */
  static async open(request, query, signal) {
    /** @type {string[]} */
    const warnings = [];
    return new Comparison(request, query, await post("diff", request, { query, signal, warnings }), warnings);
  }

  /**
   * @param {Request} request
   * @param {Params} query
   * @param {Listing} listing
   * @param {string[]} warnings
   */
  constructor(request, query, listing, warnings) {
    this.#request = request;
    this.#query = query;
    this.#id = listing.diff;
    this.warnings = warnings;
    this.skipped = listing.skipped;
    this.old = listing.old;
    this.new = listing.new;
    /** What the workspace held, if that is the new side. */
    this.workspace = listing.workspace;
    /** @type {DiffFile[]} */
    this.files = [
      ...listing.files.map((file, index) => ({ ...file, index, name: pathOf(file), oldName: oldPathOf(file), link: listing.links[index] })),
      ...listing.folders.map((folder) => ({ ...folder, index: -1, folder: true, name: `${pathOf(folder)}/`, oldName: "" })),
    ];
  }

  /** The server keeps only a few comparisons. One that it has closed is opened again, provided that it still comes out the same. */
  reopen() {
    this.#reopening ??= (async () => {
      try {
        /** @type {Listing} */
        const again = await post("diff", this.#request, { query: this.#query, warnings: [] });
        if (again.workspace !== this.workspace || again.old?.id !== this.old?.id) throw new ApiError("this comparison is out of date; refresh it", statuses.stale);
        this.#id = again.diff;
      } finally {
        this.#reopening = undefined;
      }
    })();
    return this.#reopening;
  }

  /**
   * @template T
   * @param {string} route
   * @param {Params} query
   * @param {AbortSignal} [signal]
   * @returns {Promise<T>}
   */
  async #get(route, query, signal) {
    const asked = this.#id;
    try {
      return await get(route, { diff: asked, ...query }, signal);
    } catch (error) {
      if (!hasStatus(error, statuses.notFound)) throw error;
      if (asked === this.#id) await this.reopen();
      return get(route, { diff: this.#id, ...query }, signal);
    }
  }

  /**
   * @param {DiffFile} file
   * @param {number} page
   * @param {AbortSignal} [signal]
   * @returns {Promise<{lines: Line[], contents?: Contents[]}>}
   */
  page(file, page, signal) {
    return this.#get("diff/page", { file: file.index, page }, signal);
  }

  /**
   * Fetches a line that was cut.
   * @param {DiffFile} file
   * @param {number} from How many lines of the patch come before it.
   */
  async wholeLine(file, from) {
    /** @type {{lines: Line[]}} */
    const { lines } = await this.#get("diff/lines", { file: file.index, from, whole: true });
    return lines[0];
  }

  /**
   * @param {"diff/patch" | "diff/side"} route
   * @param {DiffFile} file
   * @param {Params} [query]
   */
  address(route, file, query) {
    return address(route, { diff: this.#id, file: file.index, ...query });
  }
}
