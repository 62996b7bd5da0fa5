// Search as you type.

/** @import {Passage} from "../base/types.js" */
import { call } from "../base/api.js";
import { $, all, el, empty, fill } from "../base/dom.js";
import { failure, notes } from "../base/messages.js";
import { generationOf } from "../base/refs.js";
import { request, SERVER_PARTS, state, watch } from "../base/state.js";
import { newestOnly, pause } from "../base/tasks.js";
import { emptyShelf } from "../libraries/adding.js";
import { read } from "../reader/reader.js";
import { moveOrPick, passageRow, snippet } from "./passages.js";

const HITS = 20;
const TYPING_MS = 60;
const view = $("search-view");
let drawnFor = "";

const search = newestOnly(
  async (signal, /** @type {((best: Passage) => void) | undefined} */ onBest = undefined) => {
    const { question, library } = request();
    if (!state.libraries.length) return fill(view, emptyShelf());
    if (!question) {
      const how = "Tick the sections that matter, and type a question. Search fills the rest of the budget.";
      return fill(view, empty("Pick, search, compare", how));
    }
    await pause(TYPING_MS, signal);
    /** @type {string[]} */
    const told = [];
    const hits = await call("search", { question, library, limit: HITS }, { signal, notes: told });
    const rows = hits.map((hit) => passageRow(hit, snippet(hit.text, question)));
    fill(view, notes(told), hits.length ? el("ol", {}, rows) : empty("Nothing matches", "Try other words."));
    if (drawnFor !== question) view.scrollTop = 0;
    drawnFor = question;
    if (hits.length) onBest?.(hits[0]);
  },
  (error) =>
    fill(
      view,
      failure(error, () => search()),
    ),
);

export const focusFirstHit = () => all($(`${state.view}-view`), ".hit a")[0]?.focus();

/** The keyboard stays in the question. */
export const readBestHit = () =>
  search(({ ref, lines }) => read(ref, { lines, generation: generationOf(ref) }, false));

export function startSearch() {
  $("results").addEventListener("keydown", moveOrPick);
  watch(["question", "library", ...SERVER_PARTS], search);
}
