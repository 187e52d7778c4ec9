// The checkbox for automatic checkpoints, and the other settings to read.

import { post } from "./core/api.js";
import { byId, el, fill, inputById, reconcile, tag } from "./core/dom.js";
import { announce } from "./core/live.js";
import { fail, notify } from "./widgets/notices.js";

/** @import {Visit} from "./core/types.js" */

const box = inputById("enabled");

/** Clicks are saved in their order. Until then the box shows the last one, and says that it is not saved. */
let saving = Promise.resolve();
let unsaved = 0;
/** The value that the server is known to have. */
let stored = true;

/** @param {Visit} visit */
export async function showSettings({ state: { workspace, enabled, settings } }) {
  const fixed = settings.some(({ key, source }) => key === "enabled" && source === "environment");
  stored = enabled;
  showSaving();
  box.disabled = fixed;
  byId("enabled-fixed").hidden = !fixed;
  fill(byId("root"), workspace);
  reconcile(byId("values"), settings.filter((setting) => setting.key !== "enabled").map((setting) => ({
    key: setting.key,
    data: setting,
    build: () => el("div", {},
      el("dt", {}, el("code", {}, setting.key), el("span.muted", {}, setting.help)),
      el("dd", {}, setting.source !== "default" && tag(setting.source), el("code", {}, setting.value))),
  })));
}

function showSaving() {
  if (unsaved === 0) box.checked = stored;
  fill(byId("enabled-saving"), unsaved > 0 && "Not saved yet…");
}

/** @param {boolean} wanted */
async function save(wanted) {
  try {
    /** @type {{enabled: boolean}} */
    const { enabled } = await post("enabled", { enabled: wanted });
    stored = enabled;
    notify({ key: "setting", text: `Automatic checkpoints are ${enabled ? "on" : "off"}`, holds: (state) => state.enabled === enabled });
  } catch (error) {
    fail(error);
  }
  unsaved--;
  showSaving();
  announce("changed");
}

box.addEventListener("change", () => {
  const wanted = box.checked;
  unsaved++;
  showSaving();
  saving = saving.then(() => save(wanted));
});
