// Finds out when something has changed, so that what the page shows is current or marked as stale.

import { get, hasStatus, notAnswering, post, statuses } from "./api.js";
import { messageOf } from "./format.js";

/** The state of the connection to the server. trouble is "" while it answers. waiting is set while another cairn holds a request up. */
export const link = { trouble: "", waiting: false };

/**
 * "changed" is announced when something in the store has changed, and "link" when {@link link} has changed.
 * "restored" is announced when the page itself has changed the workspace's files.
 * @typedef {"changed" | "link" | "restored"} News
 */

const news = new EventTarget();

/** @param {News} what */
export const announce = (what) => news.dispatchEvent(new Event(what));

/**
 * @param {News} what
 * @param {() => void} listener
 * @param {AbortSignal} [signal]
 */
export const on = (what, listener, signal) => news.addEventListener(what, listener, { signal });

/** @param {number} milliseconds */
export const pause = (milliseconds) => new Promise((resolve) => setTimeout(resolve, milliseconds));

/**
 * Returns a function that turns a burst of calls into one call of run, shortly after the last of them.
 * @param {() => void} run
 * @param {number} [milliseconds]
 */
export function settled(run, milliseconds = 150) {
  let timer = 0;
  return () => {
    clearTimeout(timer);
    timer = setTimeout(run, milliseconds);
  };
}

/**
 * Calls a function again and again while the page is in view. The pause grows with the time that a call takes,
 * so a large workspace is not scanned without end. A failure is passed over, since the pulse reports a server that is gone.
 * @param {() => Promise<void>} look
 * @param {AbortSignal} signal
 */
export async function repeat(look, signal) {
  const shortest = 1500;
  for (let took = 0; ; ) {
    await pause(Math.min(Math.max(shortest, 10 * took), 30_000));
    if (signal.aborted) return;
    const began = performance.now();
    if (!document.hidden && !link.trouble) await look().catch(() => {});
    took = performance.now() - began;
  }
}

/**
 * Calls changed whenever the workspace's files differ from when they were last seen.
 * @param {string} content What the files were when they were shown. If that is "", the first scan counts as a change.
 * @param {() => void} changed
 * @param {AbortSignal} signal
 * @param {() => boolean} [matters] No scan is made while this is false.
 */
export function watchFiles(content, changed, signal, matters = () => true) {
  let seen = content;
  repeat(async () => {
    if (!matters()) return;
    /** @type {{content: string}} */
    const now = await post("survey", {}, { signal, warnings: [] }).catch((error) => {
      if (!hasStatus(error, statuses.refused)) throw error;
      return { content: "refused" }; // The workspace has grown past a limit, which is a change too.
    });
    if (now.content && now.content !== seen) {
      seen = now.content;
      changed();
    }
  }, signal);
}

/** @type {string | undefined} */
let stamp;

async function beat() {
  const before = JSON.stringify(link);
  try {
    /** @type {{stamp: string, waiting: boolean}} */
    const pulse = await get("pulse", {}, AbortSignal.timeout(3000));
    const hasChanged = pulse.stamp !== stamp || link.trouble !== "";
    Object.assign(link, { trouble: "", waiting: pulse.waiting });
    stamp = pulse.stamp;
    if (hasChanged) announce("changed");
  } catch (error) {
    const why = hasStatus(error, statuses.forbidden) ? messageOf(error) : notAnswering;
    link.trouble = `${why}. What this page shows may be out of date.`;
  }
  if (JSON.stringify(link) !== before) announce("link");
}

/** Asks the server for its pulse for as long as the page is open. The first answer counts as a change. */
export async function keepListening() {
  for (;;) {
    if (!document.hidden || stamp === undefined) await beat();
    await pause(700);
  }
}
