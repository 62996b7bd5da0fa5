// The turns of a chat as the Answer tab shows them, and the questions that did not become one.

/** @import {Answer, Trouble, Turn} from "../base/types.js" */
import { button, el, prose } from "../base/dom.js";
import { failure } from "../base/messages.js";
import { drawAnswer } from "./answers.js";

/**
 * @typedef {object} Attempt A question that is being answered, or was stopped, refused or failed.
 * @property {string} question
 * @property {number} after How many turns came before it.
 * @property {string} html
 * @property {string[]} steps
 * @property {Answer} [answer]
 * @property {Trouble} [trouble]
 */

/** @param {{question: string, steps: string[]}} turn */
const opening = ({ question, steps }) => [
  el("h2.question", {}, question),
  el(
    "div.steps",
    {},
    steps.map((step) => el("p.hint", {}, step)),
  ),
];

/** @param {Turn} turn */
export const drawTurn = (turn) => el("article.turn", {}, opening(turn), drawAnswer(turn.answer, turn.html));

/** @param {Attempt} attempt */
export const runningParts = (attempt) => [
  ...opening(attempt),
  prose(attempt.html),
  el("p.working", {}, "Answering…"),
];

/** @param {Attempt} attempt @param {() => unknown} retry */
export function drawEnded(attempt, retry) {
  const { answer, html, trouble } = attempt;
  const note = `${answer ? "" : "Stopped. "}This question is not part of the chat.`;
  const ending = trouble
    ? failure(trouble, retry)
    : el("div.failure", {}, el("p.note", {}, note), el("div.actions", {}, button("Retry", retry)));
  return el("article.turn", {}, opening(attempt), answer ? drawAnswer(answer, html) : prose(html), ending);
}
