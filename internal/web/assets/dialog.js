import { el, fill, prose } from "./dom.js";
import { capital } from "./format.js";

/**
 * Asks in a modal dialog, and calls submit with the form's values. If that fails, the
 * dialog stays with the reason and what was typed. Resolves to submit's result, or to nothing if cancelled.
 */
export function ask({ title, body, verb, danger, submit }) {
  const dialog = el("dialog", { "aria-labelledby": "dialog-title" });
  const problem = el("p.problem", { role: "alert" });
  const cancel = el("button", { type: "button", autofocus: danger, onclick: () => dialog.close() }, "Cancel");
  const confirm = el(danger ? "button.danger" : "button.primary", { type: "submit" }, verb);
  let pending;

  async function onsubmit(event) {
    event.preventDefault();
    if (pending) return;
    cancel.disabled = true;
    form.ariaBusy = "true";
    try {
      await (pending = submit(Object.fromEntries(new FormData(form))));
      dialog.close();
    } catch (error) {
      pending = undefined;
      fill(problem, prose(capital(error.message)));
    }
    cancel.disabled = false;
    form.ariaBusy = "false";
  }

  const form = el("form", { onsubmit }, el("h2", { id: "dialog-title" }, title), body, problem, el("footer", {}, cancel, confirm));
  fill(dialog, form);
  document.body.append(dialog);
  dialog.addEventListener("close", () => dialog.remove());
  dialog.showModal();
  // Escape cannot call off what was submitted, so the caller still hears of it.
  return new Promise((resolve) => dialog.addEventListener("close", () => resolve(pending), { once: true }));
}
