// Promoting, rejecting and retiring a record. Each applies only to the text that its dialog shows.

import { exclusively } from "../actions/change.js";
import { get, post } from "../core/api.js";
import { el, prose, tag } from "../core/dom.js";
import { capital } from "../core/format.js";
import { ask } from "../widgets/dialog.js";
import { fail, notify } from "../widgets/notices.js";

/** @import {Content} from "../core/dom.js" */

/** @typedef {"unreviewed" | "promoted" | "rejected" | "retired"} Review */

/**
 * @typedef {object} KnowledgeRecord
 * @property {string} id
 * @property {string} title
 * @property {Review} review
 * @property {string} class
 * @property {string} date
 * @property {string} summary
 * @property {string} path
 * @property {string} text
 * @property {string} body
 * @property {string} digest
 * @property {string} [superseded_by]
 * @property {string} [repeats]
 * @property {string} [worktree]
 * @property {boolean} [unwritten]
 */

/** @typedef {{records: KnowledgeRecord[], more: number, counts: Partial<Record<Review, number>>, broken: {path: string, message: string}[]}} Shelf */

const classes = ["fact", "convention", "constraint", "memory", "lesson"];

/**
 * The Markdown of all that a record says besides its title. The body usually repeats the title and the description.
 * @param {KnowledgeRecord} record
 */
export function wordsOf({ title, summary, body }) {
  const spaced = (/** @type {string} */ text) => text.replace(/\s+/g, " ").trim();
  const heading = /^\s*# (.*)\n/.exec(body);
  const rest = heading && spaced(heading[1]) === spaced(title) ? body.slice(heading[0].length) : body;
  return (spaced(body).includes(spaced(summary)) ? rest : `${summary}\n\n${rest}`).trim();
}

/**
 * @param {string} label
 * @param {HTMLElement} control
 */
const field = (label, control) => el("label.field", {}, label, control);

/**
 * A text that must say something. The browser's own check would take spaces for an answer.
 * @param {string} name
 */
function requiredText(name) {
  const area = /** @type {HTMLTextAreaElement} */ (el("textarea", { name, required: true, rows: 3, dir: "auto" }));
  area.addEventListener("input", () => area.setCustomValidity(area.value.trim() ? "" : "Write a few words here."));
  return area;
}

/**
 * @param {KnowledgeRecord} record
 * @param {string} verb
 * @param {string} done
 * @param {Content} fields
 */
function review(record, verb, done, fields) {
  ask({
    title: `${verb} this record?`, verb, fields, failedLate: fail,
    async preview(signal) {
      /** @type {Shelf} */
      const { records: [now] } = await get("records", { id: record.id, limit: 1 }, signal);
      if (!now) throw new Error("This record is gone, or its file can no longer be read.");
      const isDone = now.review !== record.review;
      return {
        digest: now.digest,
        cannot: isDone,
        body: () => [
          isDone && el("p.problem.reviewed", {}, `This record is ${now.review} now; that was done elsewhere. What you type here will not be saved.`),
          el("p", {}, tag(now.class, "named"), " ", el("b.text", { dir: "auto" }, prose(now.title))),
          // Markdown could hide a part of the text, such as where a link leads.
          el("pre.quoted", { tabindex: 0, role: "group", "aria-label": "The record’s text" }, prose(wordsOf(now))),
          el("details", {}, el("summary.muted", {}, "The whole file"), el("pre.quoted", {}, prose(now.text))),
        ],
      };
    },
    submit: (shown, values) => exclusively(async (warnings) => {
      /** @type {{path: string}} */
      const { path } = await post(verb.toLowerCase(), { id: record.id, shown, ...values }, { warnings });
      notify({ key: "review", text: done, details: [`The record is ${path}`, ...warnings] });
    }),
  });
}

/** @param {string} question */
const reasonFields = (question) => [
  field(question, requiredText("reason")),
  field("Id of the record that replaces it (optional)", el("input", { name: "by", spellcheck: "false", autocomplete: "off" })),
];

/** @param {KnowledgeRecord} record */
export const promote = (record) => review(record, "Promote", "Promoted", [
  field("What shows that it is true?", requiredText("evidence")),
  field("Class", el("select", { name: "class" }, el("option", { value: "" }, "Keep the record’s own"), classes.map((name) => el("option", { value: name }, capital(name))))),
]);

/** @param {KnowledgeRecord} record */
export const reject = (record) => review(record, "Reject", "Rejected", reasonFields("Why is it rejected?"));

/** @param {KnowledgeRecord} record */
export const retire = (record) => review(record, "Retire", "Retired", reasonFields("Why does it no longer hold?"));
