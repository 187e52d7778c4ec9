// Modal dialogs: a plain one, and one that shows what an action would do before it asks.

import { hasStatus, statuses } from "../core/api.js";
import { all, button, el, fill, prose, rememberFocus } from "../core/dom.js";
import { messageOf } from "../core/format.js";
import { link, on, pause, watchFiles } from "../core/live.js";
import { onMove } from "../core/place.js";

/** @import {Content} from "../core/dom.js" */

/**
 * Opens a dialog. It closes when the address changes, and signal is aborted once it has closed.
 * @param {Content} title
 * @param {(close: () => void) => Content} build
 */
function openDialog(title, build) {
  const node = /** @type {HTMLDialogElement} */ (el("dialog", { "aria-labelledby": "dialog-title" }));
  const focusNearOpener = rememberFocus();
  const closing = new AbortController();
  const close = () => node.close();
  fill(node, el("h2", { id: "dialog-title" }, title), build(close));
  node.addEventListener("close", () => {
    closing.abort();
    node.remove();
    if (document.activeElement === document.body) focusNearOpener();
  });
  onMove(close, closing.signal);
  document.body.append(node);
  node.showModal();
  return { node, close, signal: closing.signal };
}

/**
 * Opens a dialog that is only there to be read, or to pick from.
 * @param {Content} title
 * @param {Content} body
 */
export const showDialog = (title, body) =>
  openDialog(title, (close) => [el("div.dialog-body", {}, body), el("footer", {}, button("Close", close))]);

/**
 * What an action would do. digest goes back to the server, which refuses if that is no longer so.
 * The body is drawn again if the digest or the remarks change. With cannot, there is nothing to agree to.
 * @typedef {{digest: string, remarks?: string[], body: () => Content, cannot?: boolean}} Preview
 */

/**
 * @typedef {object} Question
 * @property {Content} title
 * @property {string} verb
 * @property {boolean} [danger]
 * @property {boolean} [aboutFiles] Set if the preview depends on the workspace's files.
 * @property {(signal: AbortSignal) => Promise<Preview>} preview
 * @property {Content} [fields] They keep what was typed, whatever becomes of the preview.
 * @property {(digest: string, values: Record<string, string>) => Promise<void>} submit
 * @property {(error: unknown) => void} failedLate Is told of a failure that comes after the dialog has closed.
 */

/** How long a preview that has just changed cannot be agreed to, so that a click meant for the old one misses. */
const readingTime = 900;

/**
 * Shows a preview, keeps it current, and submits if someone agrees. If that fails, the dialog stays with the reason.
 * @param {Question} question
 */
export function ask({ title, verb, danger, aboutFiles, preview, fields, submit, failedLate }) {
  const shown = el("div.preview", {}, el("p.muted", {}, "Looking…"));
  const changed = el("p.warning", { role: "alert", hidden: true });
  const problem = el("p.problem", { role: "alert" });
  const status = el("p.status.muted", { role: "status" });
  const cancel = el("button", { type: "button", autofocus: !fields, onclick: () => dialog.close() }, "Cancel");
  const confirm = el(danger ? "button.danger" : "button.primary", { type: "submit" }, verb);
  const body = el("div.dialog-body", { tabindex: 0, role: "group", "aria-label": "Details" }, shown, fields);
  const form = /** @type {HTMLFormElement} */ (el("form", { onsubmit }, changed, body, problem, status, el("footer", {}, cancel, confirm)));
  const dialog = openDialog(title, () => form);
  // Such a preview grows as it loads, and the buttons must not move under the pointer.
  dialog.node.classList.toggle("steady", !!aboutFiles);
  all(form, "textarea")[0]?.focus({ preventScroll: true });

  /** @type {string | undefined} */
  let digest;
  let said = "";
  let changes = 0;
  let ready = false;
  let pending = false;
  let looks = Promise.resolve();
  let queued = false;

  function showState() {
    // A button that was really disabled would lose the focus.
    confirm.ariaDisabled = String(!ready || pending);
    cancel.ariaDisabled = String(pending);
    form.ariaBusy = String(pending);
    const why = link.trouble || (link.waiting ? "Waiting for another cairn that is at work in this folder." : "");
    fill(status, [pending && "This is under way, and cannot be called off.", why].filter(Boolean).join(" "));
  }

  async function look() {
    queued = false;
    /** @type {Preview} */
    const now = await preview(dialog.signal).catch((error) => ({ digest: messageOf(error), body: () => el("p.problem", {}, prose(messageOf(error))), cannot: true }));
    if ((now.digest === digest && String(now.remarks) === said) || pending || dialog.signal.aborted) return;
    said = String(now.remarks);
    const isNews = digest !== undefined;
    [digest, ready, changed.hidden] = [now.digest, false, !isNews];
    changes += Number(isNews);
    fill(changed, changes < 3
      ? "This has changed since you opened it. Look again before you go on."
      : "This keeps changing. Stop the agent, the watcher or the program that is at work here, and then look again.");
    fill(shown, now.body());
    showState();
    if (isNews) await pause(readingTime);
    ready = !now.cannot;
    showState();
  }

  function lookAgain() {
    if (queued || pending) return;
    queued = true;
    looks = looks.then(look);
  }

  /** @param {SubmitEvent} event */
  async function onsubmit(event) {
    event.preventDefault();
    if (!ready || pending || digest === undefined) return;
    pending = true;
    fill(problem);
    showState();
    try {
      await submit(digest, Object.fromEntries([...new FormData(form)].map(([name, value]) => [name, String(value)])));
      dialog.close();
    } catch (error) {
      pending = false;
      if (dialog.signal.aborted) return failedLate(error);
      fill(problem, prose(messageOf(error)));
      if (hasStatus(error, statuses.stale)) lookAgain();
      showState();
    }
  }

  // What was submitted goes on whatever the page does, so nothing may look as if it had called that off.
  const holdOpen = (/** @type {Event} */ event) => {
    if (!pending) return;
    event.preventDefault();
    event.stopImmediatePropagation();
  };
  dialog.node.addEventListener("cancel", holdOpen);
  cancel.addEventListener("click", holdOpen, { capture: true });
  addEventListener("keydown", (event) => event.key === "Escape" && holdOpen(event), { capture: true, signal: dialog.signal });
  on("changed", lookAgain, dialog.signal);
  on("link", showState, dialog.signal);
  if (aboutFiles) watchFiles("", lookAgain, dialog.signal);
  showState();
  lookAgain();
}
