// Which tab is open and, in a narrow window, which pane.

import { $ } from "./dom.js";

const tabs = [...$("tabs").children];

export function showPane(pane) {
  document.body.dataset.pane = pane;
  for (const button of $("panes").children) button.ariaPressed = button.dataset.pane === pane;
}

export function showView(view) {
  document.body.dataset.view = view;
  for (const tab of tabs) {
    const open = tab.dataset.view === view;
    tab.ariaSelected = open;
    tab.tabIndex = open ? 0 : -1;
    $(`${tab.dataset.view}-view`).hidden = !open;
  }
  showPane("results");
  dispatchEvent(new Event("viewchange"));
}

export function startViews() {
  for (const button of $("panes").children) button.onclick = () => showPane(button.dataset.pane);
  for (const [position, tab] of tabs.entries()) {
    tab.onclick = () => showView(tab.dataset.view);
    tab.onkeydown = ({ key }) => {
      const next = tabs[position + { ArrowLeft: -1, ArrowRight: 1 }[key]];
      next?.focus();
      next?.click();
    };
  }
  showView("search");
  showPane("contents");
}
