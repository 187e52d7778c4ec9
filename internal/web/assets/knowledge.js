// The queue of knowledge candidates.

import { announce, get, post } from "./api.js";
import { ask } from "./dialog.js";
import { byId, el, fill, option, prose, reconcile } from "./dom.js";
import { capital } from "./format.js";
import { fail, notify } from "./notices.js";

const classes = ["fact", "convention", "constraint", "memory", "lesson"];

const field = (label, control) => el("label.field", {}, label, control);

async function review(candidate, verb, done, fields) {
  const result = await ask({
    title: `${verb} this record?`,
    body: [el("p.quoted", {}, candidate.title), ...fields],
    verb,
    submit: (values) => post(verb.toLowerCase(), { id: candidate.id, ...values }),
  }).catch(fail);
  if (!result) return;
  byId("knowledge-title").focus({ preventScroll: true });
  notify({ key: "review", text: done, details: [`The record is ${result.path}`] });
  announce();
}

function promote(candidate) {
  const choice = el("select", { name: "class" }, classes.map((name) => option(name, capital(name))));
  choice.value = candidate.class;
  review(candidate, "Promote", "Promoted", [
    field("What shows that it is true?", el("textarea", { name: "evidence", required: true, rows: 4 })),
    field("Class", choice),
  ]);
}

const reject = (candidate) => review(candidate, "Reject", "Rejected", [
  field("Why is it rejected?", el("textarea", { name: "reason", required: true, rows: 3 })),
  field("Id of the record that replaces it (optional)", el("input", { name: "by", spellcheck: "false" })),
]);

const card = (candidate) => el("li.card", {},
  el("header", {}, el("span.tag.named", {}, candidate.class), el("span.muted", {}, candidate.date)),
  el("h2", {}, candidate.title),
  candidate.description !== candidate.title && el("p.text", {}, prose(candidate.description)),
  candidate.repeats && el("p.warning", {}, `A record with this title was reviewed already: ${candidate.repeats}`),
  el("footer", {}, el("code.muted", {}, candidate.id),
    el("button.reject", { onclick: () => reject(candidate) }, "Reject"),
    el("button.primary.promote", { onclick: () => promote(candidate) }, "Promote")));

export async function showKnowledge() {
  const { candidates } = await get("candidates");
  fill(byId("queue-size"), candidates.length || "");
  byId("no-candidates").hidden = candidates.length > 0;
  reconcile(byId("candidates"), candidates.map((candidate) => ({ key: candidate.id, data: candidate, build: () => card(candidate) })));
}
