// The overview of protection: what is left out, what takes checkpoints, and what keeps them.

import { get } from "../core/api.js";
import { byId, el, prose, redraw, tag } from "../core/dom.js";
import { capital, count, exactMoment, size } from "../core/format.js";
import { repeat } from "../core/live.js";
import { showGaps, showIncluded } from "./gaps.js";

/** @import {Content} from "../core/dom.js" */
/** @import {Notice, Space, State, Visit, Watcher} from "../core/types.js" */
/** @import {Included} from "./gaps.js" */

/** @typedef {{time: string, source: string, reason: string}} Failure */
/** @typedef {{agent: string, title: string, installed: boolean, last_call: string | null, failures: Failure[], needs: {message: string}[], notes: {message: string}[]}} Agent */

/**
 * @typedef {object} Protection
 * @property {Agent[]} agents
 * @property {Watcher} watcher
 * @property {Failure[]} failures
 * @property {number} failure_count
 * @property {Included} included
 * @property {string} store
 * @property {Space} space
 * @property {number} checkpoints
 * @property {number} tasks
 * @property {boolean} has_retention
 * @property {{time: string, failure?: string}} [last_gc]
 */

/** @param {string} text */
const command = (text) => el("code", {}, text);

/**
 * @param {Content} name
 * @param {HTMLElement | false} verdict
 * @param {Content[]} details
 */
const line = (name, verdict, ...details) => el("div.line", {}, el("div", {}, el("b", {}, name), ...details), verdict);

/** @param {Notice[]} notices */
const timed = (notices) => notices.map(({ time, message }) => el("p.problem", {}, `${exactMoment(time)}: `, prose(message)));

/** @param {Watcher} watcher */
function watcherLine({ running, died, failing, off, started, ended, failures = [], failure_count: failed = 0, warnings = [] }) {
  const start = [command("cairn watch --detach"), " starts one."];
  /** @type {[string, string, Content]} */
  const [word, tone, says] =
    (died && ["died", "bad", ["It saves no more changes. ", ...start]]) ||
    (!running && ["not running", "plain", ["Edits by hand are saved only when you ask. ", ...start]]) ||
    (failing && ["cannot save", "bad", "It keeps trying."]) ||
    (off && ["saves nothing", "bad", "Automatic checkpoints are off for it."]) ||
    ["running", "good", started && `Since ${exactMoment(started)}.`];
  return line("Watcher", tag(word, tone), el("p.muted", {}, says, failed > 0 && ` It has had ${count(failed, "failure")}.`), timed([...failures, ...warnings, ...(ended ? [ended] : [])]));
}

/** @param {Agent} agent */
function agentLine({ title, last_call: called, failures, needs, notes }) {
  const verdict = (failures.length > 0 && tag("has failed", "bad")) || (!called && tag("never called", "bad")) || (needs.length > 0 && tag("needs you", "bad")) || tag("working", "good");
  return line(`Hooks of ${title}`, verdict,
    called && el("p.muted", {}, `Last called ${exactMoment(called)}.`),
    needs.map(({ message }) => el("p.problem", {}, prose(message))),
    notes.map(({ message }) => el("p.muted", {}, prose(message))));
}

/**
 * @param {Protection} protection
 * @param {State} state
 */
function takers({ agents, watcher, failures, failure_count: failed }, { enabled }) {
  const isKnown = (/** @type {Agent} */ agent) => agent.installed || agent.needs.length > 0;
  const without = agents.filter((agent) => !isKnown(agent));
  return [
    line("Automatic checkpoints", enabled ? tag("on", "good") : tag("off", "bad"),
      !enabled && el("p.muted", {}, "Neither the watcher nor a hook saves anything. ", el("a", { href: "#settings" }, "Turn them on"), ".")),
    watcherLine(watcher),
    ...agents.filter(isKnown).map(agentLine),
    without.length > 0 && line(without.length === agents.length ? "Agents’ hooks" : "Other agents’ hooks", tag("not installed"),
      el("p.muted", {}, `${without.map(({ title }) => title).join(", ")}. `, command("cairn hook install"), " adds them.")),
    failed > 0 && line("Failures in the background", tag(count(failed, "failure"), "bad"),
      timed(failures.map(({ time, source, reason }) => ({ time, message: `${source}: ${reason}` }))),
      el("p.muted", {}, failed > failures.length && "These are the latest. ", command("cairn doctor --repair"), " clears the list.")),
  ];
}

/**
 * @param {Protection} protection
 * @param {State} state
 */
function keeping({ store, space, checkpoints, tasks, has_retention: hasRule, last_gc: last }, { settings }) {
  const rules = settings.filter(({ key, value }) => /^(older-than|max-size|keep-)/.test(key) && value !== "0");
  const when = space.auto_gc ? "These rules apply by themselves." : ["These rules apply only when you run ", command("cairn gc"), "."];
  return [
    line("Size", tag(size(space.store_bytes) + (space.max_size_bytes ? ` of ${size(space.max_size_bytes)}` : ""), space.warnings.length ? "bad" : "plain"),
      el("p.muted", {}, `${count(checkpoints, "checkpoint")} in ${count(tasks, "task")}.`, space.disk_free_bytes > 0 && ` The disk has ${size(space.disk_free_bytes)} free.`),
      el("p.muted", {}, command(store)),
      space.warnings.map(({ problem, advice }) => el("p.problem", {}, prose(`${capital(problem)}; ${advice}.`)))),
    line("Retention", tag(hasRule ? (space.auto_gc ? "automatic" : "by hand") : "keeps everything"),
      el("p.muted", {}, hasRule ? when : ["No rule is set, so no checkpoint is deleted. ", command("cairn config set"), " sets one."]),
      rules.map(({ key, value, help }) => el("p.muted", {}, command(`${key} ${value}`), ` ${help.replace(/ \(0: .*/, "")}.`)),
      last && el(last.failure ? "p.problem" : "p.muted", {}, `The automatic gc last ran ${exactMoment(last.time)}`, last.failure ? [", and failed: ", prose(last.failure)] : ".")),
  ];
}

/** @type {State} */
let latest;

/** @param {AbortSignal} signal */
async function load(signal) {
  /** @type {Protection} */
  const protection = await get("protection", {}, signal);
  showIncluded(protection.included);
  redraw(byId("takers"), [protection.agents, protection.watcher, protection.failures, latest.enabled], () => takers(protection, latest));
  const { space, checkpoints, last_gc: last } = protection;
  redraw(byId("keeping"), [size(space.store_bytes), size(space.disk_free_bytes), space.warnings, checkpoints, last, latest.settings], () => keeping(protection, latest));
}

/** @param {Visit} visit */
export async function showProtection({ state, moved, signal }) {
  latest = state;
  // Neither a new file nor a hook's call need change the store, so the pulse does not tell of them.
  if (moved) repeat(async () => void (await Promise.all([showGaps(), load(signal)])), signal);
  await Promise.all([showGaps(), load(signal)]);
}
