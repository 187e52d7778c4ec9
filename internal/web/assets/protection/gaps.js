// What checkpoints leave out, with the means to include it.

import { atOnce } from "../actions/change.js";
import { post } from "../core/api.js";
import { button, byId, el, fill, inputById, onFirstClick, plain, prose, reconcile, tag, theirs } from "../core/dom.js";
import { count, messageOf, reasons } from "../core/format.js";
import { linkTo } from "../core/links.js";
import { settled } from "../core/live.js";
import { pathOf } from "../core/paths.js";
import { moreItem } from "../widgets/lists.js";
import { dismiss, notify } from "../widgets/notices.js";

/** @import {Path, Ref, Skipped} from "../core/types.js" */

/** @typedef {Path & {kind: "skipped" | "builtin" | "ignored" | "worktree", folder: boolean, why?: string, group?: string}} Gap */
/** @typedef {{patterns: {pattern: string, source: string}[], groups: {group: string, source: string}[]}} Included */

const filter = inputById("gap-filter");
let limit = 15;
let asked = 0;

const saveNow = () => atOnce(async (warnings) => {
  /** @type {{checkpoint: Ref, skipped: Skipped[]}} */
  const { checkpoint, skipped } = await post("save", {}, { warnings });
  notify({
    key: "include", tone: skipped.length || warnings.length ? "warned" : "done", text: ["Saved as ", linkTo(checkpoint)],
    details: [skipped.length > 0 && `Not saved: ${reasons(skipped)}`, ...warnings],
  });
});

/** @param {Gap} gap */
const include = (gap) => atOnce(async (warnings) => {
  await post("include", {}, { query: { path: pathOf(gap) }, warnings });
  notify({
    key: "include", tone: warnings.length ? "warned" : "done", text: ["Included ", theirs(pathOf(gap))],
    details: ["It is protected from the next checkpoint on.", gap.group === "secrets" && "It may hold credentials. The store keeps files as they are, and so does an export.", ...warnings],
    action: { label: "Save now", run: saveNow },
  });
});

/** @param {Gap} gap */
function row(gap) {
  const name = pathOf(gap) + (gap.folder ? "/" : "");
  const why = {
    skipped: `Cannot be saved: ${gap.why}`, builtin: `Built-in rule ${gap.why} (${gap.group})`,
    ignored: "An ignore rule of yours", worktree: "Another worktree, which has a history of its own",
  }[gap.kind];
  const canInclude = gap.kind === "builtin" || gap.kind === "ignored";
  return el("li.line", {},
    el("div", {}, el("code.name", {}, name), el(gap.kind === "skipped" ? "p.problem" : "p.muted", {}, why)),
    canInclude && el("button.include", { type: "button", "aria-label": plain(`Include ${name}`), onclick: onFirstClick(() => include(gap)) }, "Include"));
}

/** Scans the workspace, and lists what a checkpoint would lack. */
export async function showGaps() {
  const turn = ++asked;
  const say = (/** @type {string} */ text) => byId("gaps-remark").textContent === text || fill(byId("gaps-remark"), prose(text));
  try {
    /** @type {{content: string, gaps: Gap[], more: number, total: number}} */
    const { content, gaps, more, total } = await post("survey", {}, { query: { q: filter.value, limit }, warnings: [] });
    if (turn !== asked) return;
    if (!content) return void say("Another cairn is at work, so this list may be out of date. It is checked again in a moment.");
    filter.hidden = total < 8 && !filter.value;
    say(total ? `Checkpoints leave out ${count(total, "path")}, so a restore cannot bring ${total === 1 ? "it" : "them"} back.` : "Nothing is left out, apart from version control’s own folders.");
    reconcile(byId("gaps"), [...gaps.map((gap) => ({ key: `/${pathOf(gap)}`, data: gap, build: () => row(gap) })), moreItem(more, limit, (raised) => {
      limit = raised;
      showGaps();
    })]);
  } catch (error) {
    if (turn !== asked) return;
    say(messageOf(error));
    reconcile(byId("gaps"), []);
  }
}

/** @param {Included} included */
export function showIncluded({ patterns, groups }) {
  const listed = [
    ...patterns.map(({ pattern, source }) => ({ label: pattern, source, input: { remove_pattern: pattern } })),
    ...groups.map(({ group, source }) => ({ label: `The group ${group}`, source, input: { remove_group: group } })),
  ];
  byId("included-title").hidden = listed.length === 0;
  reconcile(byId("included"), listed.map(({ label, source, input }) => {
    const remove = () => atOnce(async (warnings) => {
      await post("include", input, { warnings });
      dismiss("include");
    });
    return {
      key: `${source} ${label}`,
      data: "",
      build: () => el("li.line", {}, el("code.name", {}, label),
        source === "workspace" ? button("Stop including", onFirstClick(remove)) : tag("all workspaces")),
    };
  }));
}

filter.addEventListener("input", settled(showGaps));
