// What the picks, the question and the budget make. The meter, the Context tab and Copy all show this one reply.

/** @import {Meter} from "../base/types.js" */
import { call } from "../base/api.js";
import { $, button, byId, el, empty, fill } from "../base/dom.js";
import { failure, notes, stepButtons } from "../base/messages.js";
import { REQUEST_PARTS, request, state, update, watch } from "../base/state.js";
import { newestOnly, pause } from "../base/tasks.js";
import { counted, number } from "../base/words.js";
import { acceptMeasures } from "../picks/picks.js";
import { contextRow, snippet } from "./passages.js";

const SETTLE_MS = 80;
const view = $("context-view");
const budget = byId("budget", HTMLInputElement);
const format = byId("format", HTMLSelectElement);

/** @param {AbortSignal} signal @returns {Promise<Meter>} */
export async function measure(signal) {
  const picks = state.picks.map(({ ref }) => ref);
  if (state.libraries.length) return call("meter", { ...request(), picks, format: state.format }, { signal });
  const gone = Object.fromEntries(picks.map((ref) => [ref, "The shelf is empty."]));
  const context = { text: "", tokens: 0, passages: [], notes: [] };
  return { picks: [], gone, picked_tokens: 0, context, no_hit_fits: false };
}

/** The title and the cause, if there is no context to show or copy. @param {Meter} meter */
export function whyNothing({ context, picks, picked_tokens: needed, no_hit_fits: noHitFits }) {
  const room = counted(state.budget, "token");
  if (context?.passages.length) return null;
  if (!context && picks.length) {
    return [
      "The picks do not fit",
      `They need ${number(needed)}, and the budget is ${room}. Unpick some, or raise it.`,
    ];
  }
  if (!context || noHitFits)
    return ["The budget is too small", `No passage fits in ${room}. Raise the budget.`];
  if (request().question) return ["Nothing matches", "Try other words, or pick a section."];
  return ["No context yet", "Pick a section or type a question."];
}

/** @param {Meter} meter */
export function leftOut({ gone }) {
  const count = Object.keys(gone).length;
  return count ? [`Left out ${counted(count, "pick")} that the docs no longer hold.`] : [];
}

/** @param {number} tokens @param {() => unknown} [retry] */
const raiseButton = (tokens, retry) =>
  button(`Raise the budget to ${number(tokens)}`, () => {
    update({ budget: tokens });
    retry?.();
  });

/** @param {Meter} meter */
function drawMeter({ context, picks, gone, picked_tokens: picked, no_hit_fits: noHitFits }) {
  const searched = context?.passages.length ? context.tokens - picked : 0;
  const over = picked - state.budget;
  const lost = Object.keys(gone).length;
  $("meter").classList.toggle("over", !context);
  $("meter").ariaValueNow = String(Math.min(picked + searched, state.budget));
  $("meter").ariaValueMax = String(state.budget);
  $("meter-picked").style.width = `${(100 * picked) / state.budget}%`;
  $("meter-searched").style.width = `${(100 * searched) / state.budget}%`;
  const trouble = context ? noHitFits : !picks.length;
  fill(
    $("meter-text"),
    el("span.key.picked", {}, `${number(picked)} picked`),
    over > 0 && el("span.error", {}, `${number(over)} over the budget`),
    trouble && el("span.error", {}, "No passage fits"),
    context && !trouble && el("span.key.searched", {}, `${number(searched)} searched`),
    lost > 0 && el("span.error", {}, `${counted(lost, "pick")} gone`),
  );
}

/** @param {Meter} meter */
function drawContext(meter) {
  const { context, picked_tokens: needed } = meter;
  const told = notes([...leftOut(meter), ...(context?.notes ?? [])]);
  const [title, cause] = whyNothing(meter) ?? [];
  if (title || !context)
    return fill(view, told, empty(title, cause, needed > state.budget && raiseButton(needed)));
  const rows = context.passages.map((passage) => contextRow(passage, snippet(passage.text)));
  const summary = `${counted(rows.length, "passage")}, ${counted(context.tokens, "token")}: what Copy gives.`;
  fill(view, el("p.hint", {}, summary), told, el("ol", {}, rows));
}

export const remeasure = newestOnly(
  async (signal) => {
    await pause(SETTLE_MS, signal);
    const meter = await measure(signal);
    acceptMeasures(meter);
    drawMeter(meter);
    drawContext(meter);
  },
  (error) => {
    fill(
      view,
      failure(error, () => remeasure()),
    );
    fill($("meter-text"), el("span.error", { title: error.message }, "Not measured"));
  },
);

export function startMeter() {
  for (const step of ["raise_budget", "give_budget"]) {
    stepButtons.set(step, ({ tokens = 0 }, retry) => raiseButton(tokens, retry));
  }
  const showBudget = () => {
    if (budget.valueAsNumber !== state.budget) budget.valueAsNumber = state.budget;
  };
  budget.addEventListener("input", () => budget.validity.valid && update({ budget: budget.valueAsNumber }));
  budget.addEventListener("blur", showBudget);
  watch(["budget"], showBudget);
  format.value = state.format;
  format.addEventListener("change", () => update({ format: format.value }));
  watch([...REQUEST_PARTS, "format"], remeasure);
}
