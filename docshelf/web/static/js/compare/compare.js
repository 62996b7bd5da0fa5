// The picked, searched and combined contexts side by side. It follows the picks; only a button asks a model.

/** @import {Comparison} from "../base/types.js" */
/** @import {Asked, Kind, Paid} from "./paid.js" */
import { call } from "../base/api.js";
import { $, button, byId, el, empty, fill, once, prose } from "../base/dom.js";
import { failure, notes } from "../base/messages.js";
import { isSame, REQUEST_PARTS, request, state, watch } from "../base/state.js";
import { newestOnly, pause } from "../base/tasks.js";
import { drawAnswer } from "../chat/answers.js";
import { askModel, isRunning, paid, stop } from "./paid.js";
import { column, columns, overlapOf, verdict } from "./sides.js";

const SETTLE_MS = 80;
/** @type {[Kind, HTMLButtonElement][]} */
const BUTTONS = [
  ["suggest", byId("suggest", HTMLButtonElement)],
  ["answers", byId("answer-each", HTMLButtonElement)],
];
/** @type {Comparison | null} */
let comparison = null;
/** @type {Paid["answers"]} */
let drawnAnswers;

/** How a result differs from what the page would ask now. @param {Asked} asked */
function since(asked) {
  if (asked.question !== request().question) return `For the question “${asked.question}”`;
  return isSame(asked, request()) ? "" : "From before the picks, library or budget changed";
}

function drawSides() {
  const { suggestion } = paid;
  const suggested =
    suggestion &&
    column(suggestion.side, suggestion.asked.budget, since(suggestion.asked) || overlapOf(suggestion.side));
  fill($("sides"), comparison && columns(comparison), suggested);
  fill($("compared-versions"), comparison?.versions.length ? `Docs: ${comparison.versions.join(", ")}` : "");
}

/** @param {string} name @param {HTMLElement[]} parts */
const answerColumn = (name, parts) =>
  el("div.side.side-answer", {}, el("h3", {}, `From the ${name} context`), parts);

function drawPaid() {
  const { attempt, answers } = paid;
  const hadFocus = $("compare-view").contains(document.activeElement);
  for (const [, control] of BUTTONS) {
    control.disabled = !state.hasModel || !request().question || isRunning();
    control.title = state.hasModel ? "Asks the model" : "The server has no model to ask.";
  }
  $("comparing").hidden = !isRunning();
  const retry = () => attempt && start(attempt.kind);
  const stopped = el(
    "div.failure",
    {},
    el("p.note", {}, "Stopped."),
    el("div.actions", {}, button("Retry", retry)),
  );
  const unfinished = Object.entries(attempt?.html ?? {}).map(([name, html]) =>
    answerColumn(name, [prose(html)]),
  );
  const ending = attempt && !isRunning() && (attempt.trouble ? failure(attempt.trouble, retry) : stopped);
  fill($("attempt"), ending, unfinished.length > 0 && el("div.sides", {}, unfinished));
  fill($("answers-age"), answers && since(answers.asked));
  if (answers !== drawnAnswers) {
    fill(
      $("answers"),
      answers?.sides.map(({ name, answer, html }) => answerColumn(name, drawAnswer(answer, html))),
    );
  }
  drawnAnswers = answers;
  if (hadFocus && !$("compare-view").querySelector(":focus:not(:disabled, [hidden] *)")) {
    $(isRunning() ? "stop-comparing" : "compare-view").focus();
  }
}

/** @param {Kind} kind */
async function start(kind) {
  await askModel(kind, drawPaid);
  drawSides();
}

/** @param {Comparison | null} made @param {HTMLElement[]} messages */
function show(made, messages) {
  comparison = made;
  fill($("verdict"), made && verdict(made));
  fill($("compare-notes"), messages);
  drawSides();
}

const compare = newestOnly(
  async (signal) => {
    if (state.view !== "compare") return;
    drawPaid();
    if (!request().question) {
      const how = "Type a question, and pick the sections that you think answer it.";
      return show(
        null,
        paid.suggestion || paid.answers ? notes([how]) : [empty("Nothing to compare yet", how)],
      );
    }
    await pause(SETTLE_MS, signal);
    /** @type {string[]} */
    const told = [];
    const reply = await call("compare", request(), { signal, notes: told });
    show(reply.comparison, notes([...reply.comparison.notes, ...told]));
  },
  (error) => show(null, [failure(error, () => compare())]),
);

export function startCompare() {
  for (const [kind, control] of BUTTONS) control.onclick = once(() => start(kind));
  $("stop-comparing").onclick = once(stop);
  watch([...REQUEST_PARTS, "gone", "view", "hasModel"], compare);
}
