// The checkbox for automatic checkpoints, and the other settings to read.

import { announce, post } from "./api.js";
import { byId, el, fill, reconcile } from "./dom.js";
import { fail, notify } from "./notices.js";

const box = byId("enabled");

/** Clicks are saved in their order, and until then the box shows the last one. */
let saving = Promise.resolve();
let unsaved = 0;

export function showSettings({ workspace, enabled, settings }) {
  const fixed = settings.find((setting) => setting.key === "enabled").source === "environment";
  if (unsaved === 0) box.checked = enabled;
  box.disabled = fixed;
  byId("enabled-fixed").hidden = !fixed;
  fill(byId("root"), workspace);
  reconcile(byId("values"), settings.filter((setting) => setting.key !== "enabled").map((setting) => ({
    key: setting.key,
    data: setting,
    build: () => el("div", {},
      el("dt", {}, el("code", {}, setting.key), el("span.muted", {}, setting.help)),
      el("dd", {}, setting.source !== "default" && el("span.tag", {}, setting.source), el("code", {}, setting.value))),
  })));
}

async function save(enabled) {
  try {
    const now = await post("enabled", { enabled });
    notify({ key: "setting", text: `Automatic checkpoints are ${now.enabled ? "on" : "off"}` });
  } catch (error) {
    box.checked = !enabled;
    fail(error);
  }
  unsaved--;
  announce();
}

box.addEventListener("change", () => {
  const enabled = box.checked;
  unsaved++;
  saving = saving.then(() => save(enabled));
});
