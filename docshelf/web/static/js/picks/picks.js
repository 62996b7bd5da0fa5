// Changing the picks. Every change can be undone.

/** @import {Meter, Named} from "../base/types.js" */
import { button } from "../base/dom.js";
import { toast } from "../base/messages.js";
import { pageOf, titleOf } from "../base/refs.js";
import { recall, remember } from "../base/session.js";
import { isSame, state, update } from "../base/state.js";
import { counted } from "../base/words.js";

/** @typedef {{picks: Named[], question?: string, library?: string, budget?: number}} Choice */

const MOST_UNDONE = 50;
let earlier = recall("undo", /** @type {Choice[]} */ ([]));
update({ undoable: earlier.length });

/** @param {Named} section @returns {Named} */
const asPick = ({ ref, headings }) => ({ ref, headings });

/**
 * Sets the picks, and whatever comes with them.
 * @param {Choice} choice
 * @param {string} [news] Is shown with a button that undoes the change.
 */
export function choose(choice, news) {
  const wanted = { ...choice, picks: choice.picks.map(asPick) };
  const parts = /** @type {(keyof Choice)[]} */ (Object.keys(wanted));
  const before = /** @type {Choice} */ (Object.fromEntries(parts.map((part) => [part, state[part]])));
  if (isSame(before, wanted)) return;
  earlier = [...earlier, before].slice(-MOST_UNDONE);
  remember("undo", earlier);
  update({ ...wanted, undoable: earlier.length });
  if (news)
    toast(
      news,
      button("Undo", () => choose(before)),
    );
}

export function undo() {
  const before = earlier.pop();
  remember("undo", earlier);
  update({ ...before, undoable: earlier.length });
}

/** @param {string} ref */
export const unpick = (ref) => choose({ picks: state.picks.filter((pick) => pick.ref !== ref) });

/** @param {Named} section */
export function toggle(section) {
  const { ref } = section;
  if (state.picks.some((pick) => pick.ref === ref)) return unpick(ref);
  const others = state.picks.filter((pick) => !sectionsAround(pick.ref).includes(ref));
  const taken = state.picks.length - others.length;
  const news = taken ? `${titleOf(section)} takes the place of ${counted(taken, "pick")} within it.` : "";
  choose({ picks: [...others, section] }, news);
}

/** The page and the sections that a pick lies within. @param {string} ref */
export const sectionsAround = (ref) =>
  ref === pageOf(ref) ? [] : [pageOf(ref), ...(state.measured[ref]?.above ?? [])];

/** The server has the last word: it leaves out a pick within another, and may know one by a new ref. */
export function acceptMeasures(/** @type {Pick<Meter, "picks" | "gone">} */ { picks, gone }) {
  const measured = Object.fromEntries(picks.map((pick) => [pick.ref, pick]));
  const kept = state.picks.filter(({ ref }) => ref in gone || ref in measured);
  const renamed = picks.filter(({ ref }) => !kept.some((pick) => pick.ref === ref));
  update({ picks: [...kept, ...renamed].map((pick) => asPick(measured[pick.ref] ?? pick)), measured, gone });
}
