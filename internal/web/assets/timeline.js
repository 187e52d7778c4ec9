// The list of tasks, and one task's timeline.

import { announce, get } from "./api.js";
import { closeDiff, markCompared, setChoices, showDiff } from "./diff.js";
import { byId, el, fill, option, plain, reconcile } from "./dom.js";
import { entryElement } from "./entries.js";
import { capital, count, day, headline } from "./format.js";
import { undo } from "./restore.js";

const pageSize = 200;
const scroller = byId("scroll");

let log;
/** The place in the log of the first entry on the page. */
let first = 0;
/** Whether the reader is at the end, and so wants to stay there. */
let following = true;

const state = (task) => (task.active ? "active" : task.status.replace("_", " "));

function showTasks(tasks, id) {
  const newestFirst = tasks.toReversed();
  reconcile(byId("task-list"), newestFirst.map((task) => ({
    key: task.id,
    data: [task, task.id === id],
    build: () => el("li", {}, el("a", { href: `#timeline/${task.id}`, title: plain(task.title), "aria-current": task.id === id && "true", "data-active": task.active },
      el("span.title", {}, task.title), el("span.muted", {}, `${capital(state(task))} · ${count(task.checkpoints, "checkpoint")}`))),
  })));
  const choice = byId("task-choice");
  reconcile(choice, newestFirst.map((task) => ({ key: task.id, data: task.title, build: () => option(task.id, headline(task.title)) })));
  choice.value = id;
  choice.hidden = tasks.length < 2;
}

function showEntries() {
  const items = [];
  const seen = new Map();
  let today;
  const add = (name, data, build) => {
    seen.set(name, (seen.get(name) ?? 0) + 1);
    items.push({ key: `${name} ${seen.get(name)}`, data, build });
  };
  for (const entry of log.entries.slice(first)) {
    const date = day(entry.time);
    if (date !== today) add((today = date), date, () => el("li.day", {}, date));
    add(entry.id ?? entry.kind + entry.time, entry, () => entryElement(entry));
  }
  reconcile(byId("entries"), items);
  markCompared();
  byId("earlier").hidden = first === 0;
  fill(byId("earlier"), `Show earlier (${count(first, "entry", "entries")})`);
}

function toEnd() {
  scroller.scrollTop = scroller.scrollHeight;
  byId("newer").hidden = true;
}

const isReading = () => !following || !byId("diff").hidden || document.querySelector(".menu, dialog");

/** Shows the task with this id. Without one it follows the active task, but never takes a reader away from what is shown. */
export async function showTimeline(overview, id) {
  const [task] = [id, isReading() && log?.task, overview.task].flatMap((wanted) => overview.tasks.filter((t) => t.id === wanted));
  const all = byId("show-rewound").checked;
  const before = log;
  log = await get("log", { task: task.id, all });
  const another = log.task !== before?.task;
  if (another) {
    closeDiff();
    following = true;
  }
  first = Math.min(another ? Infinity : first, Math.max(0, log.entries.length - pageSize));
  showTasks(overview.tasks, task.id);
  fill(byId("task-title"), task.title);
  fill(byId("task-facts"), [capital(state(task)), task.agent, task.id].filter(Boolean).join(" · "));
  byId("rewound-choice").hidden = !all && log.hidden === 0;
  fill(byId("rewound-label"), all ? "Show rewound" : `Show ${count(log.hidden, "rewound entry", "rewound entries")}`);
  setChoices(log, overview.tasks);
  const stay = following && (another || !document.querySelector(".menu"));
  showEntries();
  if (stay) toEnd();
  else if (log.entries.length > before.entries.length) byId("newer").hidden = false;
}

scroller.addEventListener("scroll", () => {
  following = scroller.scrollHeight - scroller.scrollTop - scroller.clientHeight < 40;
  if (following) byId("newer").hidden = true;
});
new ResizeObserver(() => following && toEnd()).observe(scroller);

byId("earlier").addEventListener("click", () => {
  const fromEnd = scroller.scrollHeight - scroller.scrollTop;
  first = Math.max(0, first - pageSize);
  showEntries();
  scroller.scrollTop = scroller.scrollHeight - fromEnd;
  scroller.focus({ preventScroll: true });
});
byId("newer").addEventListener("click", () => {
  scroller.focus();
  toEnd();
});
byId("task-choice").addEventListener("change", (event) => (location.hash = `timeline/${event.target.value}`));
byId("show-rewound").addEventListener("change", () => announce());
byId("unsaved").addEventListener("click", () => showDiff());
byId("undo-last").addEventListener("click", (event) => event.detail < 2 && undo());
