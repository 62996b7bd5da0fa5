// Adds, refreshes and embeddings. Each has a card above the meter, and none gets in the way of other work.

/** @import {Step, Trouble, Update} from "../base/types.js" */
import { call } from "../base/api.js";
import { $, button, el, fill } from "../base/dom.js";
import { failure, stepButtons, toast, troubleOf } from "../base/messages.js";
import { recall, remember } from "../base/session.js";
import { isSame } from "../base/state.js";
import { number } from "../base/words.js";
import { loadOverview } from "../frame/connection.js";
import { details, summary } from "./updates.js";

/**
 * @typedef {object} Fields
 * @property {string} [library]
 * @property {string} [source]
 * @property {string | null} [name]
 * @property {string[] | null} [include]
 * @property {string[] | null} [exclude]
 * @property {boolean | null} [follow]
 * @property {string | null} [embedder]
 * @property {boolean} [embed]
 * @property {boolean} [force]
 */

/** @typedef {{action: "add" | "refresh" | "embed", fields: Fields}} Job */

const MOST_AT_ONCE = 3; // a browser makes six connections to a server, and the page needs the others
const VERBS = { add: "Add", refresh: "Refresh", embed: "Embed" };
/** The jobs that are waiting, running, stopped or failed. @type {Map<Job, HTMLElement>} */
const unfinished = new Map();
/** @type {Set<Job>} */
const active = new Set();
/** @type {Set<Promise<unknown>>} */
const requests = new Set();

/** The form that an add came from sets this. */
export const editor = { edit: (/** @type {Fields} */ _fields) => {} };

/** @param {Job} job */
const titleOf = ({ action, fields }) => `${VERBS[action]} ${fields.source ?? fields.library}`;

/** @param {Job} job */
function enter(job) {
  const card = $("jobs").appendChild(el("div.job", { role: "group", ariaLabel: titleOf(job) }));
  unfinished.set(job, card);
  remember("jobs", [...unfinished.keys()]);
  return card;
}

/** @param {Job} job */
function forget(job) {
  unfinished.delete(job);
  remember("jobs", [...unfinished.keys()]);
}

/** @param {Job} job @param {HTMLElement} card */
function dismiss(job, card) {
  if (card.contains(document.activeElement)) $("copy").focus();
  forget(job);
  card.remove();
}

/** @param {Job} job @param {HTMLElement} card @param {string} text */
const head = (job, card, text) =>
  el(
    "div.head",
    {},
    el("strong", {}, text),
    button("×", () => dismiss(job, card), { ariaLabel: "Dismiss", className: "quiet" }),
  );

/** @param {Job["action"]} action @param {Fields} fields */
export function startJob(action, fields) {
  const job = { action, fields };
  if ([...active].some((other) => isSame(other, job))) return;
  for (const [other, card] of unfinished) if (!active.has(other) && isSame(other, job)) dismiss(other, card);
  for (const done of $("jobs").querySelectorAll(".done:not(:focus-within)")) done.remove();
  run(job, enter(job));
}

/** @param {Job} job @param {HTMLElement} card */
async function run(job, card) {
  const controller = new AbortController();
  const { signal } = controller;
  const stage = el("span.stage", {}, "Starting…");
  const bar = el("progress", { ariaLabel: titleOf(job) });
  fill(
    card,
    el(
      "div.head",
      {},
      el("strong", {}, titleOf(job)),
      stage,
      bar,
      button("Stop", () => controller.abort()),
    ),
  );
  let isSearchable = false;
  /** @param {Step} step */
  const onProgress = ({ stage: name, done, total }) => {
    fill(stage, name + (total ? ` ${number(done)} of ${number(total)}` : done ? ` ${number(done)}` : "…"));
    if (total) bar.value = done / total;
    else bar.removeAttribute("value");
    if (name === "Embedding" && !isSearchable) loadOverview();
    isSearchable ||= name === "Embedding";
  };
  active.add(job);
  try {
    showDone(job, card, await inTurn(signal, () => call(job.action, job.fields, { signal, onProgress })));
  } catch (error) {
    showEnded(job, card, signal.aborted ? undefined : troubleOf(error));
  }
  active.delete(job);
  loadOverview();
}

/** @param {AbortSignal} signal @param {() => Promise<Update>} send */
async function inTurn(signal, send) {
  const stopped = new Promise((resolve) => signal.addEventListener("abort", resolve));
  while (requests.size >= MOST_AT_ONCE && !signal.aborted) await Promise.race([stopped, ...requests]);
  const sent = send();
  /** @type {Promise<unknown>} */
  const settled = Promise.allSettled([sent]).then(() => requests.delete(settled));
  requests.add(settled);
  return sent;
}

/** @param {Job} job @param {HTMLElement} card @param {Update} update */
function showDone(job, card, update) {
  const more = details(update);
  forget(job);
  card.classList.add("done");
  if (more.length) return fill(card, head(job, card, summary(job.action, update)), more);
  dismiss(job, card);
  toast(summary(job.action, update));
}

/** @param {Job} job @param {HTMLElement} card @param {Trouble} [trouble] If none, it was stopped. */
function showEnded(job, card, trouble) {
  const edit = () => {
    dismiss(job, card);
    editor.edit(job.fields);
  };
  const force = () => {
    job.fields = { ...job.fields, force: true };
    run(job, card);
  };
  const canForce = trouble?.next?.some((step) => step.do === `force_${job.action}`);
  const ending = trouble ? failure(trouble) : el("div.failure", {}, el("div.actions"));
  ending.lastElementChild?.append(
    button("Retry", () => run(job, card)),
    ...(job.action === "add" ? [button("Edit", edit)] : []),
    ...(canForce ? [button(`${VERBS[job.action]} with Force`, force)] : []),
  );
  fill(card, head(job, card, `${titleOf(job)}: ${trouble ? "failed" : "stopped"}`), ending);
}

export function startJobs() {
  stepButtons.set("refresh", ({ library }) =>
    button(`Refresh ${library}`, () => startJob("refresh", { library })),
  );
  // A reload ends a job's request, and so the job.
  for (const job of recall("jobs", /** @type {Job[]} */ ([]))) showEnded(job, enter(job));
}
