// The two kinds of restore, and the Undo that follows them.

import { announce, post } from "./api.js";
import { ask } from "./dialog.js";
import { el, prose } from "./dom.js";
import { capital, count, headline, number, reasons } from "./format.js";
import { dismiss, fail, notify } from "./notices.js";

let busy = false;

/** Runs one change at a time, so that a double click is not a restore and its redo. */
async function change(run) {
  if (busy) return;
  busy = true;
  dismiss("failure");
  const warnings = [];
  const slow = setTimeout(() => document.querySelector("dialog") || notify({ key: "working", text: "Working…", details: ["This waits its turn if another cairn is at work."] }), 600);
  try {
    const result = await run({ onWarning: (warning) => warnings.push(warning) });
    if (result) report(result, warnings);
  } catch (error) {
    fail(new Error([error.message, ...warnings].join("\n")));
  } finally {
    clearTimeout(slow);
    dismiss("working");
    busy = false;
    announce();
  }
}

const changed = (result) => result.files.length + result.folders.length;

function report(result, warnings) {
  const verb = { rewind: "Rewound to", undo: "Returned to" }[result.action] ?? "Restored";
  const details = [
    changed(result) ? `${count(changed(result), result.folders.length ? "path" : "file")} changed.` : "The files already matched.",
    result.rewound && `${count(result.rewound.length, "entry", "entries")} left the timeline.`,
  ].filter(Boolean).join(" ");
  notify({
    key: "restore",
    tone: warnings.length || result.not_restored.length ? "warned" : "done",
    text: `${verb} ${result.label}`,
    details: [details, ...(result.kept.length ? [`Kept: ${reasons(result.kept)}`] : []), ...(result.not_restored.length ? [`Not restored: ${reasons(result.not_restored)}`] : []),
      ...(result.notes ?? []), ...(result.deletions ?? []).map((deletion) => capital(deletion.message)), ...warnings],
    action: { label: result.action === "undo" ? "Redo" : "Undo", run: (event) => event.detail < 2 && undo(result.safety) },
  });
  announce("restored");
}

export const undo = (safety = "") => change((options) => post("undo", { safety }, options));

const restoreFiles = (checkpoint) => change((options) => post("restore", { checkpoint: checkpoint.id }, options));

function brief(entry) {
  const kind = entry.kind === "checkpoint" ? `Checkpoint ${entry.number}` : capital(entry.role ?? entry.kind);
  return el("li", {}, el("b", {}, kind), " ", headline(entry.text, 70));
}

const rewind = (checkpoint) => change(async (options) => {
  const warnings = [];
  const request = { checkpoint: checkpoint.id, rewind: true };
  const preview = await post("restore", { ...request, dry_run: true }, { onWarning: (warning) => warnings.push(warning) });
  const leaving = preview.rewound ?? [];
  dismiss("working");
  return ask({
    title: `Restore files and task to checkpoint ${checkpoint.number}?`,
    body: [
      el("p", {}, `This changes ${count(changed(preview), preview.folders.length ? "path" : "file")} and takes ${count(leaving.length, "entry", "entries")} out of the timeline.`),
      leaving.length > 0 && el("ul.leaving", {}, leaving.slice(0, 8).map(brief), leaving.length > 8 && el("li.muted", {}, `and ${number(leaving.length - 8)} more`)),
      ...warnings.map((warning) => el("p.warning", {}, prose(capital(warning)))),
      el("p.muted", {}, "Unsaved work goes into a safety checkpoint first. Undo brings back both the files and the entries."),
    ],
    verb: "Restore files and task",
    danger: true,
    submit: () => post("restore", { ...request, confirmed: leaving.length }, options),
  });
});

/** The button that opens and closes a checkpoint's menu of restores. */
export function restoreButton(checkpoint) {
  let wasOpen; // the browser has closed the menu by the time of the click
  const button = el("button.restore", {
    "aria-label": `Restore checkpoint ${checkpoint.number}`, "aria-haspopup": "menu", "aria-expanded": "false",
    onpointerdown: () => (wasOpen = button.ariaExpanded === "true"),
    onclick: (event) => (event.detail > 0 && wasOpen) || openMenu(button, checkpoint),
  }, "Restore");
  return button;
}

function openMenu(button, checkpoint) {
  const item = (name, help, run, disabled) => el("button", { role: "menuitem", name, disabled, onclick: () => choose(run) },
    el("b", {}, name), el("span.muted", {}, help));
  const menu = el("div.menu", { popover: "auto", role: "menu", "aria-label": `Restore checkpoint ${checkpoint.number}`, onkeydown, ontoggle },
    item("Files only", "Acts at once, and keeps the timeline.", restoreFiles),
    item("Files and task", checkpoint.rewound ? "This checkpoint is rewound already." : "Rewinds the timeline too. Asks first.", rewind, checkpoint.rewound));

  function close() {
    menu.hidePopover();
    button.focus({ preventScroll: true });
  }
  function choose(run) {
    close();
    run(checkpoint);
  }
  function ontoggle(event) {
    button.ariaExpanded = String(event.newState === "open");
    if (event.newState === "closed") menu.remove();
  }
  function onkeydown(event) {
    if (event.key === "Escape" || event.key === "Tab") close();
    else if (event.key === "ArrowDown" || event.key === "ArrowUp") menu.querySelector("button:enabled:not(:focus)")?.focus();
    else return;
    event.preventDefault();
    event.stopPropagation();
  }

  document.body.append(menu);
  menu.showPopover();
  const at = button.getBoundingClientRect();
  const fitsBelow = at.bottom + menu.offsetHeight + 12 < innerHeight;
  menu.style.top = `${fitsBelow ? at.bottom + 4 : at.top - menu.offsetHeight - 4}px`;
  menu.style.left = `${Math.max(8, at.right - menu.offsetWidth)}px`;
  menu.firstChild.focus();
}

// The menu would not move with its button.
for (const kind of ["wheel", "resize"]) addEventListener(kind, () => document.querySelector(".menu")?.hidePopover(), { passive: true });
