// A path as a row of links to its folders.

import { el } from "../core/dom.js";
import { href } from "../core/place.js";

/**
 * @param {string} checkpoint The id of the one whose folders the links open, or "" for the current one.
 * @param {string} path
 */
export function trail(checkpoint, path) {
  const names = path ? path.split("/") : [];
  return ["Files", ...names].map((name, depth) => [
    depth > 0 && el("span.muted", {}, " / "),
    depth === names.length ? el("bdi", {}, name) : el("a", { dir: "auto", href: href("files", checkpoint, { path: names.slice(0, depth).join("/") }) }, name),
  ]);
}
