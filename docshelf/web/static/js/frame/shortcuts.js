// The keys that work anywhere on the page.

import { open } from "../base/dialogs.js";
import { $, around, byId } from "../base/dom.js";
import { focusFirstHit } from "../results/search.js";
import { focusTree } from "../tree/tree.js";
import { showPane, showView } from "./views.js";

/** A control that the server does not allow is hidden, and so has no key. @param {string} id */
const click = (id) => () => $(id).hidden || $(id).click();

/** @param {() => void} focus */
const inContents = (focus) => () => {
  showPane("contents");
  focus();
};

/** @type {Record<string, () => unknown>} */
const LETTERS = {
  "/": () => byId("question", HTMLInputElement).select(),
  "?": click("show-keys"),
  a: click("show-add"),
  c: click("copy"),
  f: inContents(() => byId("filter", HTMLInputElement).select()),
  l: () => {
    showView("libraries");
    $("libraries-tab").focus();
  },
  s: click("show-save"),
  t: inContents(focusTree),
  u: click("undo"),
};

/** @param {KeyboardEvent} event */
function shortcutFor(event) {
  const { key, altKey, shiftKey } = event;
  const isCommand = event.ctrlKey || event.metaKey;
  if (altKey || event.isComposing || around(event, "dialog, form:not(#asking)")) return null;
  if (key === "Enter" && !around(event, "#page a")) {
    return isCommand ? click("ask") : shiftKey ? click("compare") : null;
  }
  if (key === "ArrowDown" && around(event, "#question")) return focusFirstHit;
  return isCommand || around(event, "input:not(.pick), select") ? null : LETTERS[key];
}

export function startShortcuts() {
  $("show-keys").onclick = () => open(byId("keys-dialog", HTMLDialogElement));
  addEventListener("keydown", (event) => {
    const action = shortcutFor(event);
    if (!action) return;
    event.preventDefault();
    if (!event.repeat) action();
  });
}
