// The view of a checkpoint's files, from which someone picks one.
//
// Its address is "#files/CHECKPOINT", or "#files" for the current one, with the folder as "path".
// With "q" or "deleted" it lists the matching paths of all checkpoints instead. "limit" is how many to list.

import { get } from "../core/api.js";
import { byId, el, fill, hasFocus, inputById, reconcile, redraw, tag } from "../core/dom.js";
import { moment, size } from "../core/format.js";
import { linkTo, toFile } from "../core/links.js";
import { settled } from "../core/live.js";
import { baseName, pathOf } from "../core/paths.js";
import { amended, go, here, href, integer, swap } from "../core/place.js";
import { pickCheckpoint } from "../timeline/picker.js";
import { moreItem, roam } from "../widgets/lists.js";
import { foundItem } from "./found.js";
import { trail } from "./trail.js";

/** @import {Path, Ref, Visit} from "../core/types.js" */
/** @import {FoundPaths} from "./found.js" */

/** @typedef {Path & {kind: "file" | "link" | "folder", size: number}} Item */
/** @typedef {Item & {checkpoint: Ref, time: string, items: Item[], more: number}} Opened */

const list = byId("folder-list");
const markStop = roam(list);
const [search, onlyDeleted] = [inputById("path-search"), inputById("only-deleted")];

/** @type {Ref | undefined} */
let shown;

/** @param {number} limit */
const raise = (limit) => swap(amended({ limit }));

/** @param {Visit} visit */
export async function showFolder({ place: { id, params }, signal }) {
  const limit = integer(params.limit) ?? 200;
  if (!hasFocus(search)) search.value = params.q ?? "";
  onlyDeleted.checked = !!params.deleted;
  const isSearch = !!(params.q?.trim() || params.deleted);
  if (isSearch) {
    /** @type {FoundPaths} */
    const { paths, more } = await get("search/paths", { q: params.q, deleted: !!params.deleted, limit }, signal);
    redraw(byId("folder-title"), "search", () => "Files");
    redraw(byId("folder-facts"), "search", () => "From all checkpoints, the most recently saved first.");
    reconcile(list, [...paths.map(foundItem), moreItem(more, limit, raise)]);
  } else {
    /** @type {Opened} */
    const folder = await get("folder", { checkpoint: id, path: params.path, limit }, signal);
    if (folder.kind !== "folder") return swap(toFile(pathOf(folder), folder.checkpoint.id));
    shown = folder.checkpoint;
    redraw(byId("folder-title"), [id, params.path], () => trail(id, params.path ?? ""));
    redraw(byId("folder-facts"), [id, shown], () => [id ? "As in " : "As in the current checkpoint: ", linkTo(folder.checkpoint), `, taken ${moment(folder.time)}.`]);
    reconcile(list, [
      ...folder.items.map((item) => ({ key: `/${pathOf(item)}`, data: [item, id, folder.checkpoint.id], build: () => row(item, id, folder.checkpoint) })),
      moreItem(folder.more, limit, raise),
    ]);
  }
  byId("choose-checkpoint").hidden = isSearch;
  list.hidden = list.children.length === 0;
  fill(byId("folder-remark"), list.hidden && (isSearch ? "No file matches." : "This folder is empty."));
  markStop();
}

/**
 * @param {Item} item
 * @param {string} id The checkpoint as the address has it.
 * @param {Ref} checkpoint
 */
function row(item, id, checkpoint) {
  const [path, isFolder] = [pathOf(item), item.kind === "folder"];
  return el("li", {}, el(`a.item.is-${item.kind}`, { href: isFolder ? href("files", id, { path }) : toFile(path, checkpoint.id) },
    el("span.name", {}, baseName(path), isFolder && "/"), item.kind === "link" && tag("link", "named"), item.kind === "file" && el("span.muted", {}, size(item.size))));
}

search.addEventListener("input", settled(() => here().view === "files" && swap(amended({ q: search.value, limit: undefined }))));
onlyDeleted.addEventListener("change", () => swap(amended({ deleted: onlyDeleted.checked })));
byId("choose-checkpoint").addEventListener("click", () => shown && pickCheckpoint("Browse the files of", shown, ({ id }) => go(href("files", id, { path: here().params.path }))));
