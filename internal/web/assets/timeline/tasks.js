// The list of tasks, with its filter. It stands beside the timeline, or in a dialog where there is no room.

import { get } from "../core/api.js";
import { el, fill, plain, reconcile } from "../core/dom.js";
import { capital, count, messageOf, moment, shortTitle } from "../core/format.js";
import { on, settled } from "../core/live.js";
import { href } from "../core/place.js";
import { showDialog } from "../widgets/dialog.js";
import { moreItem, roam } from "../widgets/lists.js";

/** @import {Task} from "../core/types.js" */

/** @param {Task} task */
export const stateOf = (task) => capital(task.active ? "active" : task.status.replace("_", " "));

/** @param {Task} task */
export const taskSummary = (task) => [
  el("span.title", { dir: "auto" }, shortTitle(task.title, 110)),
  el("span.facts.muted", { "data-active": task.active }, [stateOf(task), task.agent, count(task.checkpoints, "checkpoint")].filter(Boolean).join(" · ")),
  el("span.muted", {}, moment(task.started)),
];

export class TaskList {
  #filter = /** @type {HTMLInputElement} */ (el("input", { type: "search", placeholder: "Filter tasks", "aria-label": "Filter tasks" }));
  #list = el("ul.choices", {});
  #remark = el("p.muted", { role: "status" });
  #markStop = roam(this.#list);
  #limit = 50;
  #chosen = "";
  #asked = 0;
  node = el("div.task-list", {}, this.#filter, this.#list, this.#remark);

  constructor() {
    this.#filter.addEventListener("input", settled(() => this.show(this.#chosen)));
  }

  /** @param {string} chosen The id of the task that is being read. */
  async show(chosen) {
    this.#chosen = chosen;
    const turn = ++this.#asked;
    try {
      /** @type {{tasks: Task[], more: number}} */
      const { tasks, more } = await get("tasks", { q: this.#filter.value, limit: this.#limit });
      if (turn === this.#asked) this.#draw(tasks, more);
    } catch (error) {
      fill(this.#remark, messageOf(error));
    }
  }

  /**
   * @param {Task[]} tasks
   * @param {number} more
   */
  #draw(tasks, more) {
    reconcile(this.#list, [
      ...tasks.map((task) => ({
        key: task.id,
        data: [task, task.id === this.#chosen],
        build: () => el("li", {}, el("a", { href: href("timeline", task.id), title: plain(task.title), "aria-current": task.id === this.#chosen && "true" }, taskSummary(task))),
      })),
      moreItem(more, this.#limit, (limit) => {
        this.#limit = limit;
        this.show(this.#chosen);
      }),
    ]);
    this.#markStop();
    fill(this.#remark, tasks.length === 0 && "No task matches.");
  }
}

/** @param {string} chosen The id of the task that is being read. */
export function chooseTask(chosen) {
  const list = new TaskList();
  const dialog = showDialog("Tasks", list.node);
  // A link to the present address would not close the dialog by itself.
  list.node.addEventListener("click", (event) => event.target instanceof Element && event.target.closest("a") && dialog.close());
  on("changed", () => list.show(chosen), dialog.signal);
  list.show(chosen);
}
