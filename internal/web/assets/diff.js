// The diff panel: what is compared with what, and in which layout.

import { get, post } from "./api.js";
import { byId, el, fill, option, plain, prose } from "./dom.js";
import { listFiles } from "./filelist.js";
import { capital, count, headline, oldPathOf, pathOf, reasons } from "./format.js";
import { lineCounts } from "./marks.js";
import { fail } from "./notices.js";
import { showPatches } from "./patches.js";

const panel = byId("diff");
const against = byId("against");

/** The checkpoint whose diff is open. There is none for the unsaved changes. */
let subject;
let timeline, tasks, opener, diff;
let layout = localStorage.getItem("layout") === "split" ? "split" : "unified";
/** The checkpoints on offer, by id. */
const offered = new Map();
/** Counts requests, so that a slow answer cannot replace a later one. */
let asked = 0;

export function setChoices(log, allTasks) {
  [timeline, tasks] = [log, allTasks];
}

function checkpointGroup(log, label) {
  const others = log.entries.filter((entry) => entry.kind === "checkpoint" && entry.id !== subject.id).reverse();
  const group = el("optgroup", { label: plain(label), hidden: others.length === 0 });
  for (const entry of others) {
    const name = `checkpoint ${entry.number}` + (log.task === timeline.task ? "" : ` of “${headline(log.title, 30)}”`);
    const about = entry.name ?? headline(entry.text || entry.cause, 40);
    offered.set(entry.id, { ...entry, label: name, task: log.task });
    group.append(option(entry.id, `${capital(name)}: ${about}`));
  }
  return group;
}

function offerChoices() {
  offered.clear();
  const others = tasks.filter((task) => task.id !== timeline.task).reverse();
  fill(against, option("step", "The step before"), option("workspace", "The workspace"), checkpointGroup(timeline, "This task"),
    others.length > 0 && el("optgroup", { label: "Other tasks" }, others.map((task) => option(`task ${task.id}`, headline(task.title) + "…"))));
}

/** Puts another task's checkpoints on offer, and picks its latest. */
async function offerTask(id) {
  const chosen = against.selectedOptions[0];
  const log = await get("log", { task: id });
  if (!chosen.isConnected) return;
  const group = checkpointGroup(log, headline(log.title));
  chosen.remove();
  against.append(group);
  against.value = group.firstChild?.value ?? "step";
}

/** The request for what is chosen, from the older side to the newer, and its title. */
function comparison() {
  if (!subject) return [{}, "Unsaved changes"];
  const mine = { ...subject, label: `checkpoint ${subject.number}` };
  if (against.value === "step") return [{ to: mine.id, step: true }, mine.initial ? "Initial checkpoint" : `Changes in ${mine.label}`];
  if (against.value === "workspace") return [{ from: mine.id }, `${mine.label} → workspace`];
  const other = offered.get(against.value);
  const older = other.task === timeline.task ? other.number < mine.number : other.time <= mine.time;
  const [from, to] = older ? [other, mine] : [mine, other];
  return [{ from: from.id, to: to.id }, `${from.label} → ${to.label}`];
}

function showInstead(...content) {
  diff = undefined;
  showFiles();
  fill(byId("diff-totals"));
  fill(byId("patches"), el("p.empty.muted", {}, content));
}

async function load() {
  const turn = ++asked;
  const [request, title] = comparison();
  fill(byId("diff-title"), capital(title));
  byId("reload-diff").hidden = Boolean(request.to);
  showInstead("Comparing…");
  try {
    const result = await post("diff", request);
    if (turn !== asked) return;
    const files = result.files.map((file, index) => ({ ...file, index, name: pathOf(file), oldName: oldPathOf(file) }));
    const folders = result.folders.map((folder) => ({ ...folder, folder: true, name: pathOf(folder) + "/", oldName: "" }));
    diff = { id: result.diff, files: files.concat(folders), skipped: result.skipped, reload: load };
    const sum = (side) => files.reduce((n, file) => n + file[side], 0);
    fill(byId("diff-totals"), count(files.length, "file"), folders.length > 0 && `, ${count(folders.length, "folder")}`, lineCounts({ added: sum("added"), removed: sum("removed") }));
    showFiles();
  } catch (error) {
    if (turn === asked) showInstead(prose(capital(error.message)), " ", el("button.link", { onclick: load }, "Try again"));
  }
}

let patches;

function showFiles() {
  const word = byId("filter").value.toLowerCase();
  const files = diff?.files.filter((file) => `${file.name}\n${file.oldName}`.toLowerCase().includes(word)) ?? [];
  byId("files").hidden = !diff?.files.length;
  byId("filter").hidden = !word && diff?.files.length < 8;
  patches?.stop();
  const select = listFiles(files, (place) => patches.goTo(place));
  patches = showPatches(diff, files, layout, select);
  if (!diff) return;
  if (diff.skipped.length) byId("patches").prepend(el("p.warning", {}, `Not compared: ${reasons(diff.skipped)}`));
  if (!files.length) byId("patches").append(el("p.empty.muted", {}, diff.files.length ? "No file matches the filter." : "No differences."));
}

/** Marks the timeline's checkpoint whose diff is open. */
export function markCompared() {
  for (const node of document.querySelectorAll(".checkpoint")) node.classList.toggle("compared", node.dataset.id === subject?.id);
}

/** Opens a checkpoint's diff, or without one the unsaved changes. */
export function showDiff(checkpoint) {
  subject = checkpoint;
  opener = document.activeElement;
  panel.hidden = false;
  byId("filter").value = "";
  byId("against-choice").hidden = !subject;
  if (subject) offerChoices();
  markCompared();
  load();
  byId("diff-title").focus();
}

export function closeDiff() {
  if (panel.hidden) return;
  const hadFocus = panel.contains(document.activeElement);
  const back = opener.isConnected ? opener : document.querySelector(".compared .view") ?? byId("scroll");
  asked++;
  subject = undefined;
  showInstead();
  markCompared();
  panel.hidden = true;
  if (hadFocus) back.focus();
}

function setLayout(name) {
  layout = name;
  localStorage.setItem("layout", name);
  for (const id of ["unified", "split"]) byId(id).ariaPressed = String(id === name);
  patches?.setLayout(name);
}

setLayout(layout);
for (const id of ["unified", "split"]) byId(id).addEventListener("click", () => setLayout(id));
against.addEventListener("change", async () => {
  const [kind, id] = against.value.split(" ");
  try {
    if (kind === "task") await offerTask(id);
    if (!panel.hidden) load();
  } catch (error) {
    fail(error);
  }
});
byId("filter").addEventListener("input", showFiles);
byId("reload-diff").addEventListener("click", load);
byId("close-diff").addEventListener("click", closeDiff);
addEventListener("restored", () => !panel.hidden && !byId("reload-diff").hidden && load());
addEventListener("keydown", (event) => {
  const taken = document.querySelector("dialog[open]") || (event.target === byId("filter") && event.target.value);
  if (event.key === "Escape" && !taken && !byId("timeline-view").hidden) closeDiff();
});
