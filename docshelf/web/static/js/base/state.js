// What the panes share. What the user chose survives a reload.

/** @import {Library, MeasuredPick, Named, SavedSet} from "./types.js" */
import { recall, remember } from "./session.js";

const chosen = {
  question: "",
  library: "",
  picks: /** @type {Named[]} */ ([]),
  budget: 0,
  format: "markdown",
  view: "search",
};

export const state = {
  ...chosen,
  ...recall("chosen", chosen),
  reading: "",
  undoable: 0, // how many changes to the picks can be undone
  // The server's word on the picks, by ref.
  measured: /** @type {Record<string, MeasuredPick>} */ ({}),
  gone: /** @type {Record<string, string>} */ ({}),
  libraries: /** @type {Library[]} */ ([]),
  shelfState: "",
  saved: /** @type {SavedSet[]} */ ([]),
  hasModel: false,
  keepsChats: false,
  isRemote: false,
  isReadOnly: false,
  recoveries: 0, // how often the server has come back
};

/** @typedef {keyof typeof state} Part */

/** @type {{parts: Part[], listener: () => unknown}[]} */
const listeners = [];

/** @param {unknown} one @param {unknown} other */
export const isSame = (one, other) => JSON.stringify(one) === JSON.stringify(other);

/** @param {Partial<typeof state>} changes */
export function update(changes) {
  const given = /** @type {Part[]} */ (Object.keys(changes));
  const changed = given.filter((part) => !isSame(changes[part], state[part]));
  Object.assign(state, changes);
  remember("chosen", Object.fromEntries(Object.entries(state).filter(([part]) => part in chosen)));
  for (const { parts, listener } of listeners) {
    if (parts.some((part) => changed.includes(part))) listener();
  }
}

/**
 * Calls the listener now, and whenever one of these parts of the state changes.
 * @param {Part[]} parts
 * @param {() => unknown} listener
 */
export function watch(parts, listener) {
  listeners.push({ parts, listener });
  listener();
}

/** After a change to these, the server may answer the same request differently. @type {Part[]} */
export const SERVER_PARTS = ["shelfState", "recoveries"];

/** @type {Part[]} */
export const REQUEST_PARTS = ["question", "library", "picks", "budget", ...SERVER_PARTS];

/** A pick that is gone stays listed, in case it comes back, but is in no context. */
export const request = () => ({
  question: state.question.trim(),
  library: state.library || null,
  picks: state.picks.map(({ ref }) => ref).filter((ref) => !(ref in state.gone)),
  budget: state.budget,
});
