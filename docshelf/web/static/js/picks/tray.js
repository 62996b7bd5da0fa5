// The list of picks.

/** @import {Named} from "../base/types.js" */
import { $, button, byId, el, fill, tokens } from "../base/dom.js";
import { pageOf, titleOf } from "../base/refs.js";
import { state, watch } from "../base/state.js";
import { counted } from "../base/words.js";
import { link } from "../reader/reader.js";
import { choose, undo, unpick } from "./picks.js";

/** @param {Named} pick */
function row(pick) {
  const { ref } = pick;
  const size = state.measured[ref];
  return el(
    ref in state.gone ? "li.gone" : "li",
    { title: state.gone[ref] ?? ref },
    link("a.label", { ref }, titleOf(pick), el("span.place", {}, pageOf(ref))),
    ref in state.gone ? el("span.tokens", {}, "gone") : size && tokens(size.tokens),
    button("×", () => unpick(ref), { ariaLabel: `Unpick ${titleOf(pick)}`, className: "quiet" }),
  );
}

function draw() {
  const rows = state.picks.map(row);
  const hadFocus = $("tray").contains(document.activeElement);
  fill(
    $("picks"),
    rows.length ? rows : el("li.hint", {}, "Tick a section to put it first in the context, whole."),
  );
  byId("undo", HTMLButtonElement).disabled = !state.undoable;
  for (const id of ["clear-picks", "show-save"]) byId(id, HTMLButtonElement).disabled = !rows.length;
  $("show-save").hidden = state.isReadOnly;
  if (hadFocus && !$("tray").querySelector(":focus:not(:disabled)"))
    $(state.undoable ? "undo" : "show-saved").focus();
}

export function startTray() {
  $("undo").onclick = undo;
  $("clear-picks").onclick = () => choose({ picks: [] }, `Cleared ${counted(state.picks.length, "pick")}.`);
  watch(["picks", "measured", "gone", "undoable", "isReadOnly"], draw);
}
