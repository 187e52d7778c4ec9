// A dialog in which someone picks a checkpoint of any task.

import { get } from "../core/api.js";
import { el, fill, reconcile, tag, theirs } from "../core/dom.js";
import { exactMoment, messageOf, shortTitle } from "../core/format.js";
import { on, settled } from "../core/live.js";
import { showDialog } from "../widgets/dialog.js";
import { moreItem, roam } from "../widgets/lists.js";
import { taskSummary } from "./tasks.js";

/** @import {Hit, Ref, Task} from "../core/types.js" */

/**
 * @param {string} title
 * @param {Ref} from Its task is listed first, and it is not on offer itself.
 * @param {(picked: Ref) => void} picked
 */
export function pickCheckpoint(title, from, picked) {
  const filter = /** @type {HTMLInputElement} */ (el("input", { type: "search", placeholder: "A number, a time, a message or a task", "aria-label": "Filter checkpoints and tasks" }));
  const [heading, checkpoints, tasksHeading, tasks] = [el("h3.eyebrow", {}), el("ul.choices", {}), el("h3.eyebrow", {}, "Other tasks"), el("ul.choices", {})];
  const remark = el("p.muted", { role: "status" });
  const marks = [roam(checkpoints), roam(tasks)];
  const dialog = showDialog(title, el("div.picker", {}, filter, heading, checkpoints, remark, tasksHeading, tasks));
  let task = { id: from.task, title: from.task_title };
  let limit = 12;
  let asked = 0;

  /**
   * @param {Hit} hit
   * @param {Ref} ref
   */
  function checkpointRow(hit, ref) {
    const onclick = () => {
      dialog.close();
      picked(ref);
    };
    return el("li", {}, el("button", { type: "button", "data-number": ref.number, onclick },
      el("span.title", {}, `Checkpoint ${ref.number}`, ref.task !== task.id && [" of “", theirs(shortTitle(ref.task_title)), "”"], " ", hit.rewound && tag("rewound", "bad")),
      hit.excerpt && el("span", { dir: "auto" }, hit.excerpt),
      el("span.muted", {}, exactMoment(hit.time))));
  }

  /** @param {Task} other */
  function taskRow(other) {
    const onclick = () => {
      [task, filter.value] = [other, ""];
      filter.focus();
      load();
    };
    return el("li", {}, el("button", { type: "button", onclick }, taskSummary(other)));
  }

  async function load() {
    const [turn, q] = [++asked, filter.value.trim()];
    try {
      /** @type {[{hits: Hit[]}, {hits: Hit[], more: boolean}, {tasks: Task[], more: number}]} */
      const [named, found, others] = await Promise.all([
        q ? get("jump", { q, task: task.id, checkpoints: true }, dialog.signal) : { hits: [] },
        get("search/entries", { q, task: task.id, checkpoints: true, limit }, dialog.signal),
        get("tasks", { q, limit: 20 }, dialog.signal),
      ]);
      if (turn !== asked) return;
      const rows = [...named.hits, ...found.hits].flatMap((hit) => {
        const ref = hit.checkpoint;
        return ref && ref.id !== from.id ? [{ key: ref.id, data: [hit, task.id], build: () => checkpointRow(hit, ref) }] : [];
      });
      reconcile(checkpoints, [...rows, moreItem(found.more, limit, (raised) => {
        limit = raised;
        load();
      })]);
      reconcile(tasks, [
        ...others.tasks.filter(({ id }) => id !== task.id).map((other) => ({ key: other.id, data: other, build: () => taskRow(other) })),
        others.more > 0 && { key: "more", data: "", build: () => el("li.more.muted", {}, "Type a part of its title to find an older task.") },
      ]);
      fill(heading, "In “", theirs(shortTitle(task.title)), "”");
      fill(remark, rows.length === 0 && (q ? "No checkpoint of this task matches." : "This task has no other checkpoint."));
      tasksHeading.hidden = tasks.children.length === 0;
      for (const mark of marks) mark();
    } catch (error) {
      fill(remark, messageOf(error));
    }
  }

  filter.addEventListener("input", settled(load));
  on("changed", load, dialog.signal);
  load();
}
