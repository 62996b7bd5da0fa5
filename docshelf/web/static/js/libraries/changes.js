// What changed between two versions of a library.

/** @import {Library, Step} from "../base/types.js" */
import { call } from "../base/api.js";
import { onSubmit } from "../base/dialogs.js";
import { $, button, byId, el, fill, prose } from "../base/dom.js";
import { failure, notes, troubleOf } from "../base/messages.js";
import { recall, remember } from "../base/session.js";
import { state, watch } from "../base/state.js";
import { loadOverview } from "../frame/connection.js";

const library = byId("changes-library", HTMLInputElement);
const since = byId("changes-since", HTMLInputElement);
const until = byId("changes-until", HTMLInputElement);
const used = byId("changes-used", HTMLInputElement);
let running = new AbortController();

/** @param {Library} chosen */
export function askChanges(chosen) {
  library.value = chosen.name;
  since.focus();
  since.select();
}

/** @param {{html: string, notes: string[]} | null} report */
const draw = (report) => fill($("changes"), report && [...notes(report.notes), prose(report.html)]);

async function tell() {
  running.abort();
  running = new AbortController();
  const { signal } = running;
  const stop = () => {
    running.abort();
    fill($("changes-status"));
    since.focus();
  };
  const stage = el("span.working", { role: "status" }, "Comparing…");
  fill($("changes-status"), el("div.actions", {}, stage, button("Stop", stop)));
  const fields = {
    library: library.value.trim(),
    since: since.value.trim(),
    until: until.value.trim() || null,
    used: used.checked && !state.isRemote,
    budget: state.budget,
  };
  /** @type {string[]} */
  const told = [];
  try {
    const onProgress = (/** @type {Step} */ step) => fill(stage, `${step.stage}…`);
    const { changes, html } = await call("changes", fields, { signal, onProgress, notes: told });
    const report = { html, notes: [...told, ...changes.notes] };
    remember("changes", report);
    fill($("changes-status"));
    draw(report);
    $("changes-form").scrollIntoView();
  } catch (error) {
    if (!signal.aborted) fill($("changes-status"), failure(troubleOf(error), tell));
  }
  loadOverview(); // a version may have been fetched
}

export function startChanges() {
  onSubmit(byId("changes-form", HTMLFormElement), tell);
  draw(recall("changes", null));
  watch(["libraries", "isRemote"], () => {
    const names = new Set(state.libraries.map(({ name }) => name));
    fill(
      $("library-names"),
      [...names].map((name) => new Option(name)),
    );
    $("changes-project").hidden = state.isRemote;
  });
}
