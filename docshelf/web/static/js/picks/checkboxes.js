// Every checkbox that shows the picks: in the tree, the page, the hits and the comparison.

/** @import {Named} from "../base/types.js" */
import { el, keyed } from "../base/dom.js";
import { pageOf, titleOf } from "../base/refs.js";
import { state, watch } from "../base/state.js";
import { sectionsAround, toggle } from "./picks.js";

/** By ref, the pick that a section is or lies within. @type {Map<string, Named>} */
let holders = new Map();
/** The sections with a pick within them. @type {Set<string>} */
let partlyPicked = new Set();

/** It follows the picks for as long as it is in the document. @param {Named} section */
export function checkbox(section) {
  const box = el("input.pick", {
    type: "checkbox",
    value: section.ref,
    ariaLabel: `Pick ${titleOf(section)}`,
  });
  box.onchange = () => toggle(section);
  paint(box);
  return keyed(`pick ${section.ref}`, box);
}

/** @param {HTMLInputElement} box */
export const checkedState = (box) => (box.indeterminate ? "mixed" : String(box.checked));

/** @param {HTMLInputElement} box */
function paint(box) {
  const ref = box.value;
  const holder = holders.get(ref) ?? holders.get(pageOf(ref));
  box.checked = Boolean(holder);
  box.disabled = Boolean(holder && holder.ref !== ref);
  box.title = holder && box.disabled ? `Comes with ${titleOf(holder)}` : "";
  box.indeterminate = !holder && partlyPicked.has(ref);
  box.closest("[role=treeitem]")?.setAttribute("aria-checked", checkedState(box));
}

export function startCheckboxes() {
  watch(["picks", "measured", "gone"], () => {
    const present = state.picks.filter(({ ref }) => !(ref in state.gone));
    holders = new Map();
    for (const pick of present) {
      for (const ref of [pick.ref, ...(state.measured[pick.ref]?.below ?? [])]) holders.set(ref, pick);
    }
    partlyPicked = new Set(present.flatMap(({ ref }) => sectionsAround(ref)));
    for (const box of document.querySelectorAll("input")) if (box.matches(".pick")) paint(box);
  });
}
