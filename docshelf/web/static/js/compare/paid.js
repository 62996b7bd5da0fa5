// What a model gave for a comparison. It cost money, so it stays until the user has it replaced.

/** @import {Answer, Results, Side, Trouble} from "../base/types.js" */
import { call } from "../base/api.js";
import { troubleOf } from "../base/messages.js";
import { recall, remember } from "../base/session.js";
import { request } from "../base/state.js";

/** @typedef {ReturnType<typeof request>} Asked */
/** @typedef {"suggest" | "answers"} Kind */

/**
 * @typedef {object} Paid
 * @property {{asked: Asked, side: Side}} [suggestion]
 * @property {{asked: Asked, sides: {name: string, answer: Answer, html: string}[]}} [answers]
 * @property {{kind: Kind, html: Record<string, string>, trouble?: Trouble}} [attempt] Running, stopped or failed.
 */

export const paid = recall("paid", /** @type {Paid} */ ({}));
/** @type {AbortController | null} */
let running = null;

export const isRunning = () => Boolean(running);
export const stop = () => running?.abort();

/** @param {Kind} kind @param {() => void} onChange */
export async function askModel(kind, onChange) {
  if (running) return;
  const changed = () => {
    remember("paid", paid);
    onChange();
  };
  const asked = request();
  const isSuggested = kind === "answers" && paid.suggestion?.asked.question === asked.question;
  const fields = { ...asked, [kind]: true, suggested: isSuggested ? paid.suggestion?.side.sections : [] };
  /** @type {NonNullable<Paid["attempt"]>} */
  const attempt = { kind, html: {} };
  /** @param {{html: Record<string, string>}} soFar */
  const onProgress = ({ html }) => {
    attempt.html = html;
    changed();
  };
  running = new AbortController();
  const { signal } = running;
  paid.attempt = attempt;
  changed();
  try {
    /** @type {string[]} */
    const notes = [];
    const reply = await call("compare", fields, { signal, onProgress, notes });
    const isWhole = kind === "suggest" ? keepSuggestion(asked, reply) : keepAnswers(asked, reply, attempt);
    // A model's failure comes as a note, since the rest of the comparison is still good.
    const cause = [...new Set([...reply.comparison.notes, ...notes])].join(" ");
    if (isWhole) paid.attempt = undefined;
    else attempt.trouble = { message: cause || "There is no text to answer from." };
  } catch (error) {
    if (!signal.aborted) attempt.trouble = troubleOf(error);
  }
  running = null;
  changed();
}

/** @param {Asked} asked @param {Results["compare"]} reply */
function keepSuggestion(asked, { comparison }) {
  const side = comparison.sides.find(({ name }) => name === "suggested");
  if (!side?.passages.length) return false;
  // Without lines, for it may outlast the text that they count.
  const passages = side.passages.map((passage) => ({ ...passage, text: "", lines: undefined }));
  paid.suggestion = { asked, side: { ...side, passages } };
  return true;
}

/**
 * @param {Asked} asked
 * @param {Results["compare"]} reply
 * @param {NonNullable<Paid["attempt"]>} attempt
 */
function keepAnswers(asked, { comparison, html }, attempt) {
  const sides = comparison.sides.flatMap(({ name, answer }) => {
    if (!answer) return [];
    const notes = answer.notes.filter((note) => !comparison.notes.includes(note));
    return { name, answer: { ...answer, notes, context: undefined }, html: html[name] };
  });
  const isWhole = sides.length > 0 && comparison.sides.every((side) => side.answer || !side.passages.length);
  const replaces = isWhole || (sides.length > 0 && !paid.answers);
  if (replaces) paid.answers = { asked, sides };
  attempt.html = replaces ? {} : html;
  return isWhole;
}
