// The picks, and every checkbox that shows them.

import { el } from "./dom.js";
import { pageOf, state, titleOf, update, watch } from "./state.js";

const sections = new WeakMap();

function holds(outer, inner) {
  if (pageOf(outer.ref) !== pageOf(inner.ref)) return false;
  if (!outer.ref.includes("#")) return true;
  return inner.ref.includes("#") && outer.lines[0] <= inner.lines[0] && inner.lines[0] <= outer.lines[1];
}

export function unpick(ref) {
  update({ picks: state.picks.filter((pick) => pick.ref !== ref) });
}

function toggle({ ref, headings, lines, tokens }) {
  if (state.picks.some((pick) => pick.ref === ref)) return unpick(ref);
  const section = { ref, headings, lines, tokens };
  update({ picks: [...state.picks.filter((pick) => !holds(section, pick)), section] });
}

/** A checkbox for a section, a hit or a page. It follows the picks for as long as it is in the document. */
export function checkbox(section) {
  const box = el("input.pick", { type: "checkbox", ariaLabel: `Pick ${titleOf(section)}` });
  box.onchange = () => toggle(section);
  sections.set(box, section);
  return paint(box);
}

function paint(box) {
  const section = sections.get(box);
  const own = state.picks.some((pick) => pick.ref === section.ref);
  const outer = !own && state.picks.find((pick) => holds(pick, section));
  box.checked = own || Boolean(outer);
  box.disabled = Boolean(outer);
  box.title = outer ? `Comes with ${titleOf(outer)}` : "";
  box.indeterminate = !box.checked && state.picks.some((pick) => holds(section, pick));
  box.closest("[role=treeitem]")?.setAttribute("aria-checked", checkedState(box));
  return box;
}

export const checkedState = (box) => (box.indeterminate ? "mixed" : String(box.checked));

/** A refresh may have moved or resized a pick, and one made from a hit knows only the hit's lines. */
export function correctPicks(measured) {
  for (const pick of state.picks) Object.assign(pick, measured.find(({ ref }) => ref === pick.ref));
  paintAll();
}

const paintAll = () => document.querySelectorAll("input.pick").forEach(paint);

watch(["picks"], paintAll);
