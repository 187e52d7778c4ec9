// The view of the knowledge records, and of the briefing.
//
// Its address is "#knowledge/SHELF", where the shelf is a record's standing, "all" or "briefing".
// "q" searches the records, and "record" shows just the one with that id. "limit" is how many to list.

import { get } from "../core/api.js";
import { button, byId, el, fill, hasFocus, inputById, prose, reconcile, redraw, tag } from "../core/dom.js";
import { capital, count, number } from "../core/format.js";
import { settled } from "../core/live.js";
import { amended, here, href, integer, swap } from "../core/place.js";
import { markdown } from "../text/markdown.js";
import { moreItem } from "../widgets/lists.js";
import { promote, reject, retire, wordsOf } from "./review.js";

/** @import {State, Visit} from "../core/types.js" */
/** @import {KnowledgeRecord, Shelf} from "./review.js" */

const shelves = { "": "To review", promoted: "Promoted", rejected: "Rejected", retired: "Retired", all: "All", briefing: "Briefing" };
const search = inputById("record-search");

/** @param {string} id */
export const toRecord = (id) => href("knowledge", "all", { record: id });

/** @param {KnowledgeRecord} record */
export const reviewTag = ({ review }) => tag(review, { unreviewed: "plain", promoted: "good", rejected: "bad", retired: "bad" }[review]);

/** @param {KnowledgeRecord} record */
function card(record) {
  const other = (/** @type {string} */ words, /** @type {string | undefined} */ id) => id && el("p.warning", {}, words, el("a", { href: toRecord(id) }, id));
  return el("li.card.record", {},
    el("header", {}, tag(record.class, "named"), reviewTag(record), el("span.muted", {}, record.date)),
    el("h2.text", { dir: "auto" }, prose(record.title)),
    markdown(wordsOf(record)),
    other("A record with this title was reviewed already: ", record.repeats),
    other("It is replaced by ", record.superseded_by),
    el("details", {},
      el("summary.muted", {}, record.unwritten ? "Source; it has no file yet" : ["Source: ", record.worktree && `${record.worktree}/`, record.path]),
      el("pre.quoted", {}, prose(record.text))),
    el("footer", {},
      el("a", { href: toRecord(record.id) }, el("code", {}, record.id)),
      record.review === "unreviewed" && [button("Reject", () => reject(record), "button.reject"), button("Promote", () => promote(record), "button.primary.promote")],
      record.review === "promoted" && button("Retire", () => retire(record), "button.retire")));
}

/** @param {Visit} visit */
export async function showKnowledge({ place: { id, params }, state, signal }) {
  const limit = integer(params.limit) ?? 20;
  if (!hasFocus(search)) search.value = params.q ?? "";
  const isBriefing = id === "briefing";
  /** @type {[Shelf, Briefing | false]} */
  const [shelf, briefing] = await Promise.all([
    get("records", { review: id === "all" ? "" : id || "unreviewed", q: params.q, id: params.record, limit: isBriefing ? 0 : limit }, signal),
    isBriefing && get("briefing", {}, signal),
  ]);
  const { unreviewed = 0, promoted = 0, rejected = 0, retired = 0 } = shelf.counts;
  /** @type {Record<string, number | undefined>} */
  const counts = { "": unreviewed, promoted, rejected, retired, all: unreviewed + promoted + rejected + retired };
  redraw(byId("shelves"), [id, params, counts], () => Object.entries(shelves).map(([name, label]) =>
    el("a", { id: `shelf-${name || "queue"}`, href: href("knowledge", name, { q: name === "briefing" ? "" : params.q }), "aria-current": name === id && !params.record && "true" },
      label, name !== "briefing" && el("span.muted", {}, ` ${number(counts[name] ?? 0)}`))));
  search.hidden = isBriefing;
  redraw(byId("briefing"), [briefing, state.enabled], () => briefing && briefingOf(briefing, state));
  reconcile(byId("records"), isBriefing ? [] : [
    ...shelf.broken.map(({ path, message }) => ({
      key: path,
      data: message,
      build: () => el("li.card.broken", {}, el("h2", {}, "This file cannot be read as a record"), el("code", {}, path), el("p.problem", {}, prose(capital(message)))),
    })),
    ...shelf.records.map((record) => ({ key: record.id, data: record, build: () => card(record) })),
    moreItem(shelf.more, limit, (raised) => swap(amended({ limit: raised }))),
  ]);
  const nothing = (params.record && "No record has this id.") || (params.q && "No record here matches.") || (id ? "There is no such record yet." : "Nothing awaits review.");
  byId("no-records").hidden = isBriefing || shelf.records.length > 0;
  fill(byId("no-records"), nothing);
}

/** @typedef {{text: string, records: {id: string}[], more: number}} Briefing */

/**
 * @param {Briefing} briefing
 * @param {State} state
 */
const briefingOf = ({ text, records, more }, { enabled }) => el("div.card", {},
  !enabled && el("p.warning", {}, "Automatic checkpoints are off, so the hooks give no briefing. This is what they would give."),
  text
    ? [
      el("p.muted", {}, `The next conversation gets exactly this text from an agent’s hooks. It has ${count(records.length, "record")}`, more > 0 && `; ${number(more)} more did not fit`, "."),
      el("pre.quoted", {}, prose(text)),
    ]
    : el("p.muted", {}, "The setting briefing is off, so the next conversation gets none."));

let counting = false;
let countAgain = false;

/** Brings the number beside the link to this view up to date. It reads every record, so calls that overlap count as one. */
export async function showQueueSize() {
  countAgain = true;
  if (counting) return;
  counting = true;
  while (countAgain) {
    countAgain = false;
    /** @type {Shelf | undefined} */
    const shelf = await get("records", { limit: 0 }).catch(() => undefined); // The view itself says why.
    fill(byId("queue-size"), (shelf?.counts.unreviewed ?? 0) + (shelf?.broken.length ?? 0) || "");
  }
  counting = false;
}

search.addEventListener("input", settled(() => here().view === "knowledge" && swap(amended({ q: search.value, record: undefined, limit: undefined }))));
