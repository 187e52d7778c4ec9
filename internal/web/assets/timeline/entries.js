// One element for each kind of timeline entry.

import { restoreButton, revertTurn } from "../actions/restore.js";
import { button, el, prose, tag, theirs } from "../core/dom.js";
import { capital, clock, count, exactMoment, headline, number } from "../core/format.js";
import { linkTo, toDiff } from "../core/links.js";
import { href } from "../core/place.js";
import { isFormatted, markdown, source } from "../text/markdown.js";

/** @import {Content} from "../core/dom.js" */
/** @import {Checkpoint, Entry, Message, Restore, Task} from "../core/types.js" */

/** @param {Entry} entry */
const time = (entry) => [entry.rewound && tag("rewound", "bad"), el("time", { datetime: entry.time, title: exactMoment(entry.time) }, clock(entry.time))];

/** @param {Checkpoint} entry */
function step({ changes, initial }) {
  if (initial) return count(changes.added, "file");
  const kinds = { new: changes.added, changed: changes.modified, deleted: changes.deleted, renamed: changes.renamed };
  const parts = Object.entries(kinds).filter(([, n]) => n).map(([word, n]) => `${number(n)}\u00a0${word}`);
  if (changes.folders) parts.push(count(changes.folders, "folder"));
  return parts.join(", ") || "No changes";
}

/** @param {Checkpoint} entry */
function paths({ changes, initial }) {
  if (initial || !changes.paths) return false;
  return el("span.paths", {}, changes.paths.join(", "), changes.more_paths ? ` and ${number(changes.more_paths)}\u00a0more` : "");
}

/**
 * @param {Checkpoint} entry
 * @param {Task} task
 * @param {Content} more
 */
function checkpoint(entry, task, more) {
  const name = `checkpoint ${entry.number}`;
  const cause = { safety: "safety", outside: "outside the task", watch: "watch" }[entry.cause];
  const where = entry.head === "NONE" ? "" : ` on ${entry.branch}`;
  return el("li.checkpoint", { "data-number": entry.number, "data-current": entry.current },
    el("header", {},
      el("h2", { title: entry.id.slice(0, 12) + where }, entry.initial ? "Initial checkpoint" : capital(name)),
      cause && tag(cause), entry.thinned && tag("several steps"), entry.names?.map((n) => tag(n, "named")), entry.current && tag("current", "good"), time(entry)),
    entry.text && source(entry.text),
    more,
    el("footer", {},
      el("p.step.muted", {}, step(entry), paths(entry)),
      el("div.actions", {},
        el("a.button.view", { "aria-label": `View diff of ${name}`, href: toDiff({ task: task.id, number: entry.number }) }, "View diff"),
        el("a.button.browse", { "aria-label": `Files of ${name}`, href: href("files", entry.id) }, "Files"),
        restoreButton(entry, task))));
}

/**
 * @param {Message} entry
 * @param {Task} task
 * @param {Content} more
 */
function message(entry, task, more) {
  const formatted = markdown(entry.text);
  const bubble = el("div.bubble", {}, formatted, more);
  const toggle = isFormatted(entry.text, formatted) && button("Source", () => {
    if (!toggle) return;
    toggle.ariaPressed = String(formatted.isConnected);
    bubble.firstChild?.replaceWith(formatted.isConnected ? source(entry.text) : formatted);
  }, "button.link.source");
  if (toggle) toggle.ariaPressed = "false";
  const { turn } = entry;
  return el(entry.role === "user" ? "li.message.mine" : "li.message", {},
    el("header", {},
      el("b", {}, capital(entry.role)), time(entry), toggle,
      turn && button(`Revert turn ${turn}`, () => revertTurn(task, turn, entry.text), "button.link.revert")),
    bubble);
}

/** @param {Restore} entry */
function restore(entry) {
  const verb = { rewind: "Rewound to", rollback: "Rolled back to", undo: "Undo: returned to", bisect: "Bisected in place, and returned to" }[entry.action] ?? "Restored";
  return el("li.happening", {},
    el("p", {}, entry.restored ? [`${verb} `, linkTo(entry.restored)] : entry.text, entry.unsaved && ["; unsaved work went into ", linkTo(entry.unsaved)]),
    time(entry));
}

/**
 * @param {Entry} entry
 * @param {Task} task
 * @param {Content} more
 */
function elementOf(entry, task, more) {
  const why = entry.why && el("p.text.muted", {}, prose(entry.why.trimEnd()));
  const note = (/** @type {string} */ title, /** @type {Content[]} */ ...parts) =>
    el(`li.note.${entry.kind}`, {}, el("header", {}, el("b", {}, title), time(entry)), ...parts, more);
  switch (entry.kind) {
    case "checkpoint":
      return checkpoint(entry, task, more);
    case "message":
      return message(entry, task, more);
    case "restore":
      return restore(entry);
    case "save":
      return note(`Saved again as checkpoint ${entry.target_number}`, source(entry.text));
    case "decision":
      return note("Decision", markdown(entry.text), why);
    case "question":
      return note(`Question ${entry.question}`, markdown(entry.text));
    case "answer":
      return note(`Answer to question ${entry.question}`, el("p.muted", {}, theirs(headline(entry.asked ?? "", 120))), markdown(entry.text));
    case "finish":
      return note(`Finished: ${entry.outcome.replace("_", " ")}`, why,
        entry.verify && el("p.text.muted", {}, "Verified by ", el("code", {}, prose(entry.verify.command))));
    case "command":
      return el("li.command", {}, el("code.text", {}, prose(entry.text), more), tag(`exit ${entry.exit}`, entry.exit ? "bad" : "good"), time(entry));
  }
}

/**
 * @param {Entry} entry
 * @param {Task} task
 * @param {() => void} showMore Fetches more of a text that was cut.
 */
export function entryElement(entry, task, showMore) {
  const node = elementOf(entry, task, entry.cut && button("… Show more", showMore, "button.link.rest"));
  node.dataset.place = String(entry.place);
  node.tabIndex = -1;
  node.classList.toggle("rewound", !!entry.rewound);
  return node;
}
