// Which tab is open and, in a window too narrow for all three, which pane.

import { $, all } from "../base/dom.js";
import { state, update, watch } from "../base/state.js";
import { notePlace, place } from "./history.js";

const tabs = all($("tabs"), "[role=tab]");
const switches = all($("panes"), "button");
const onePane = matchMedia("(width <= 760px)"); // as in layout.css

/** @param {string} pane */
export function showPane(pane) {
  const shown = pane === "contents" && !onePane.matches ? (document.body.dataset.pane ?? "results") : pane;
  document.body.dataset.pane = shown;
  for (const each of switches) each.ariaPressed = String(each.dataset.pane === shown);
  if (place().pane !== shown) notePlace({ pane: shown });
}

/** @param {string} view */
export function showView(view) {
  showPane("results");
  update({ view });
}

function drawTabs() {
  document.body.dataset.view = state.view;
  for (const tab of tabs) {
    const isOpen = tab.dataset.view === state.view;
    tab.ariaSelected = String(isOpen);
    tab.tabIndex = isOpen ? 0 : -1;
    $(`${tab.dataset.view}-view`).hidden = !isOpen;
  }
}

export function startViews() {
  for (const each of switches) each.onclick = () => showPane(each.dataset.pane ?? "");
  for (const [position, tab] of tabs.entries()) {
    tab.onclick = () => showView(tab.dataset.view ?? "");
    tab.onkeydown = (event) => {
      const to = { ArrowLeft: position - 1, ArrowRight: (position + 1) % tabs.length, Home: 0, End: -1 }[
        event.key
      ];
      if (to === undefined || event.altKey) return;
      event.preventDefault();
      tabs.at(to)?.focus();
      tabs.at(to)?.click();
    };
  }
  onePane.onchange = () => document.body.dataset.pane === "contents" && showPane("results");
  watch(["view"], drawTabs);
  showPane(place().pane ?? (location.hash ? "page" : state.libraries.length ? "contents" : "results"));
}
