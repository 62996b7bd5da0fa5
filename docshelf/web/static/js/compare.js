// The picked, searched and combined contexts side by side. It follows the picks; only a button asks a model.

import { drawAnswer } from "./answer.js";
import { call, newestOnly, pause } from "./api.js";
import { $, counted, el, empty, failure, fill, notes, number } from "./dom.js";
import { passageRow } from "./search.js";
import { REQUEST_PARTS, request, state, watch } from "./state.js";

const SETTLE_MS = 80;
const view = $("compare-view");
const percent = (share) => `${Math.round(100 * share)}%`;
const badge = (kind, text) => el(`span.badge.${kind}`, {}, text);
let drawn = "";

function verdict({ picks, extras, found }) {
  if (!picks.length) return "Tick the sections that you would choose, to see what search misses.";
  const missed = picks.filter((pick) => !pick.found).length;
  const misses = missed ? ` and missed ${missed} of ${counted(picks.length, "pick")}` : "";
  return `Search found ${percent(found)} of the picked text${misses}. It adds ${counted(extras.length, "section")}.`;
}

function badgeFor(side, { ref }, { picks, extras }) {
  if (side.name === "picked") {
    const { found, rank } = picks.find((pick) => pick.ref === ref);
    const place = rank ? `, rank ${rank}` : "";
    return found ? badge("picked", `${percent(found)} found${place}`) : badge("missed", `missed by search${place}`);
  }
  if (side.name !== "searched" || !picks.length) return null;
  const extra = extras.find((each) => each.ref === ref);
  if (!extra) return badge("picked", "picked too");
  return badge("searched", extra.rank ? `not picked, rank ${extra.rank}` : "not picked");
}

function drawSide(side, comparison, html) {
  const rows = side.sections.map((ref) => {
    const passage = side.passages.find((each) => each.ref === ref);
    const row = passageRow(passage, badgeFor(side, passage, comparison));
    row.classList.add(passage.picked ? "picked" : "searched");
    return row;
  });
  const overlaps = Object.entries(side.overlap).map(([other, share]) => `${percent(share)} in ${other}`);
  return el(
    "section.side",
    { ariaLabel: side.name },
    el("h3", {}, side.name, el("span.tokens", {}, `${counted(rows.length, "section")} · ${number(side.tokens)} tokens`)),
    el("progress", { value: side.tokens, max: comparison.budget, ariaLabel: "Budget used" }),
    el("p.hint", {}, overlaps.join(" · ")),
    side.answer && el("div.side-answer", {}, drawAnswer(side.answer, html[side.name], side.passages)),
    el("ol", {}, rows),
  );
}

function modelButton(label, options) {
  const title = state.hasModel ? "Asks the model" : "Needs a model: set ANTHROPIC_API_KEY, or serve with --model";
  return el("button", { title, disabled: !state.hasModel, onclick: () => compare(options) }, label);
}

const compare = newestOnly(
  async (signal, options = {}) => {
    const asked = request();
    if (!asked.question) {
      return fill(view, empty("Nothing to compare yet", "Type a question, and pick the sections that you think answer it."));
    }
    const actions = view.querySelector(".actions");
    if (options.answers || options.suggest) fill(actions, el("span.working", { role: "status" }, "Asking the model…"));
    await pause(SETTLE_MS, signal);
    const told = [];
    const onNote = (note) => told.push(note);
    const { comparison, html } = await call("compare", { ...asked, ...options }, { signal, onNote });
    const buttons = [
      !options.suggest && modelButton("Suggest picks", { ...options, suggest: true }),
      !options.answers && modelButton("Answer from each", { ...options, answers: true }),
    ];
    const focused = [...view.querySelectorAll("a")].indexOf(document.activeElement);
    fill(
      view,
      el("div.verdict", {}, el("h2", {}, verdict(comparison)), el("div.actions", {}, buttons)),
      notes([...comparison.notes, ...told]),
      el("div.sides", {}, comparison.sides.map((side) => drawSide(side, comparison, html))),
      comparison.versions.length > 0 && el("p.hint", {}, `Docs: ${comparison.versions.join(", ")}`),
    );
    view.querySelectorAll("a")[focused]?.focus();
  },
  (error) => {
    drawn = "";
    fill(view, failure(error));
  },
);

/** Answers cost money, so a comparison stays until what it compares has changed. */
function keepCurrent() {
  const wanted = JSON.stringify([request(), state.libraries]);
  if (view.hidden || wanted === drawn) return;
  drawn = wanted;
  compare();
}

export function startCompare() {
  watch(REQUEST_PARTS, keepCurrent);
  addEventListener("viewchange", keepCurrent);
}
