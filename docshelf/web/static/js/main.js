// Starts the panes, and wires the controls that they share.

import { ask, startAnswer } from "./answer.js";
import { startCompare } from "./compare.js";
import { startContext } from "./context.js";
import { startDialogs } from "./dialogs.js";
import { $, empty, fill, toast } from "./dom.js";
import { startReader } from "./reader.js";
import { firstHit, readBestHit, startSearch } from "./search.js";
import { loadOverview, state, update, watch } from "./state.js";
import { focusTree, startTree } from "./tree.js";
import { showPane, showView, startViews } from "./views.js";

const click = (id) => () => $(id).click();
const SHORTCUTS = {
  "/": () => $("question").select(),
  "?": click("show-keys"),
  a: click("show-add"),
  c: click("copy"),
  s: click("show-save"),
  t: () => {
    showPane("contents");
    focusTree();
  },
};

function shortcutFor({ key, target, ctrlKey, metaKey, altKey, shiftKey }) {
  if (altKey || target.closest("dialog")) return null;
  if (key === "Enter" && !target.matches("#page a")) return ctrlKey || metaKey ? click("ask") : shiftKey && click("compare");
  if (key === "ArrowDown" && target === $("question")) return () => firstHit()?.focus();
  return !ctrlKey && !metaKey && !target.matches("input:not(.pick), select") && SHORTCUTS[key];
}

function withQuestion(action) {
  return () => {
    if (state.question.trim()) return action();
    toast("Type a question first.");
    $("question").focus();
  };
}

function startControls() {
  $("question").oninput = ({ target }) => {
    update({ question: target.value });
    const { view } = document.body.dataset;
    showView(view === "answer" ? "search" : view);
  };
  $("asking").onsubmit = (event) => {
    event.preventDefault();
    showView("search");
    readBestHit();
  };
  $("scope").onchange = ({ target }) => update({ library: target.value });
  $("budget").value = state.budget;
  $("budget").oninput = ({ target }) => target.validity.valid && update({ budget: target.valueAsNumber });
  $("budget").onblur = ({ target }) => (target.value = state.budget);
  $("clear-picks").onclick = () => update({ picks: [] });
  $("ask").onclick = withQuestion(ask);
  $("compare").onclick = withQuestion(() => showView("compare"));
  watch(["question"], () => $("question").value !== state.question && ($("question").value = state.question));
  watch(["libraries"], () => {
    fill($("scope"), new Option("All libraries", ""), state.libraries.map(({ label }) => new Option(label, label)));
    $("scope").value = state.library;
    $("scope").hidden = state.libraries.length < 2;
  });
  addEventListener("keydown", (event) => {
    const action = shortcutFor(event);
    if (!action) return;
    event.preventDefault();
    action();
  });
  // Another process may have added or refreshed a library meanwhile.
  addEventListener("focus", () => loadOverview().catch((error) => toast(error.message)));
}

function startTheme() {
  const { style } = document.documentElement;
  const system = () => (matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light");
  style.colorScheme = localStorage.theme ?? "";
  $("theme").onclick = () => {
    const other = (style.colorScheme || system()) === "dark" ? "light" : "dark";
    localStorage.theme = style.colorScheme = other === system() ? "" : other;
  };
}

function start() {
  startViews();
  startControls();
  startTree();
  startReader();
  startSearch();
  startContext();
  startCompare();
  startAnswer();
  startDialogs();
}

startTheme();
loadOverview().then(start, (error) => {
  document.body.className = "locked";
  fill(document.body, empty("docshelf", error.message));
});
