// The context that the picks, the question and the budget make: the tray, the meter and the Context tab.

import { call, newestOnly, pause } from "./api.js";
import { $, counted, el, empty, failure, fill, notes, notify, number, toast, tokens } from "./dom.js";
import { correctPicks, unpick } from "./picks.js";
import { link } from "./reader.js";
import { passageRow, snippet } from "./search.js";
import { REQUEST_PARTS, pageOf, request, state, titleOf, watch } from "./state.js";

const SETTLE_MS = 120;
const view = $("context-view");

function drawTray(gone = {}) {
  const rows = state.picks.map((pick) => {
    const { ref } = pick;
    return el(
      ref in gone ? "li.gone" : "li",
      { title: gone[ref] ?? ref },
      link("a.label", { ref }, titleOf(pick), el("span.place", {}, pageOf(ref))),
      ref in gone ? el("span.tokens", {}, "gone") : pick.tokens && tokens(pick.tokens),
      el("button.quiet", { ariaLabel: `Unpick ${titleOf(pick)}`, onclick: () => unpick(ref) }, "×"),
    );
  });
  const focused = [...$("picks").querySelectorAll("a, button")].indexOf(document.activeElement);
  fill($("picks"), rows.length ? rows : el("li.hint", {}, "Tick a section to put it first in the context, whole."));
  $("picks").querySelectorAll("a, button")[Math.min(focused, 2 * rows.length - 1)]?.focus();
  $("clear-picks").disabled = $("show-save").disabled = !rows.length;
}

function drawMeter(picked, total) {
  const over = picked - state.budget;
  $("meter").classList.toggle("over", over > 0);
  Object.assign($("meter"), { ariaValueNow: Math.min(total, state.budget), ariaValueMax: state.budget });
  $("meter-picked").style.width = `${(100 * picked) / state.budget}%`;
  $("meter-searched").style.width = `${(100 * (total - picked)) / state.budget}%`;
  fill(
    $("meter-text"),
    el("span.key.picked", {}, `${number(picked)} picked`),
    over > 0 ? el("span.error", {}, `${number(over)} over the budget`) : el("span.key.searched", {}, `${number(total - picked)} searched`),
  );
}

function drawContext(context) {
  if (!context) return fill(view, empty("The picks do not fit", "Pick smaller sections, or raise the budget."));
  if (!context.passages.length) return fill(view, empty("No context yet", "Pick a section or type a question."));
  const rows = context.passages.map((passage) => {
    const row = passageRow(passage, snippet(passage.text));
    row.classList.add(passage.picked ? "picked" : "searched");
    return row;
  });
  const summary = `${counted(rows.length, "passage")}, ${counted(context.tokens, "token")}: what Ask sends and Copy gives.`;
  fill(view, el("p.hint", {}, summary), notes(context.notes), el("ol", {}, rows));
}

const measure = newestOnly(
  async (signal) => {
    drawTray();
    if (!state.libraries.length) {
      drawMeter(0, 0);
      return drawContext({ passages: [] });
    }
    await pause(SETTLE_MS, signal);
    const meter = await call("meter", request(), { signal });
    correctPicks(meter.picks);
    drawTray(meter.gone);
    drawMeter(meter.picked_tokens, meter.context?.tokens ?? meter.picked_tokens);
    drawContext(meter.context);
  },
  (error) => {
    fill(view, failure(error));
    fill($("meter-text"), el("span.error", { title: error.message }, "Not measured"));
  },
);

const copy = newestOnly(async (signal) => {
  const context = call("context", { ...request(), format: $("format").value }, { signal }).then((made) => {
    if (!made.passages.length) throw new Error("There is nothing to copy. Pick a section or type a question.");
    return made;
  });
  // Safari allows the write only during the click, so it is given a promise of the text.
  const text = context.then((made) => new Blob([made.text], { type: "text/plain" }));
  const [made] = await Promise.all([context, text, navigator.clipboard.write([new ClipboardItem({ "text/plain": text })])]);
  toast(`Copied ${counted(made.tokens, "token")}.`);
  made.notes.forEach(notify);
});

export function startContext() {
  $("copy").onclick = () => copy();
  watch(REQUEST_PARTS, measure);
}
