// What the panes share. What the user chose survives a reload.

import { call } from "./api.js";

const KEPT = ["question", "library", "picks", "budget"];
const listeners = [];

export const state = {
  question: "",
  library: "",
  picks: [], // {ref, headings, tokens, lines}; a whole page has no headings
  budget: 0,
  libraries: [],
  saved: [],
  hasModel: false,
  reading: "",
  ...JSON.parse(sessionStorage.chosen ?? "{}"),
};

export function update(changes) {
  const changed = Object.keys(changes).filter((name) => JSON.stringify(changes[name]) !== JSON.stringify(state[name]));
  Object.assign(state, changes);
  sessionStorage.chosen = JSON.stringify(Object.fromEntries(KEPT.map((name) => [name, state[name]])));
  for (const { names, listener } of listeners) {
    if (names.some((name) => changed.includes(name))) listener();
  }
}

/** Calls the listener now, and whenever one of these parts of the state changes. */
export function watch(names, listener) {
  listeners.push({ names, listener });
  listener();
}

export async function loadOverview() {
  const { libraries, saved, budget, has_model: hasModel } = await call("overview");
  const library = libraries.some(({ label }) => label === state.library) ? state.library : "";
  update({ libraries, saved, hasModel, library, budget: state.budget || budget });
}

export const REQUEST_PARTS = ["question", "library", "picks", "budget", "libraries"];

export const request = () => ({
  question: state.question.trim(),
  library: state.library || null,
  picks: state.picks.map(({ ref }) => ref),
  budget: state.budget,
});

export const pageOf = (ref) => ref.split("#", 1)[0];
export const titleOf = ({ ref, headings }) => headings.at(-1) ?? pageOf(ref).split("/").at(-1);
