// The question, its libraries, and what can be done with it.

import { onSubmit } from "../base/dialogs.js";
import { $, byId, fill, once } from "../base/dom.js";
import { toast } from "../base/messages.js";
import { state, update, watch } from "../base/state.js";
import { ask } from "../chat/chat.js";
import { readBestHit } from "../results/search.js";
import { showView } from "./views.js";

const question = byId("question", HTMLInputElement);
const scope = byId("scope", HTMLSelectElement);

/** @param {() => unknown} action */
function withQuestion(action) {
  if (state.question.trim()) return action();
  toast("Type a question first.");
  question.focus();
}

function drawScope() {
  if (!state.libraries.some(({ label }) => label === state.library)) update({ library: "" });
  const options = state.libraries.map(({ label }) => new Option(label, label));
  fill(scope, new Option("All libraries", ""), options);
  scope.value = state.library;
  scope.hidden = state.libraries.length < 2;
}

export function startHeader() {
  if (question.value) update({ question: question.value }); // typed while the page was loading
  question.oninput = () => {
    update({ question: question.value });
    showView(["context", "compare"].includes(state.view) ? state.view : "search");
  };
  onSubmit(byId("asking", HTMLFormElement), () => {
    showView("search");
    readBestHit();
  });
  scope.onchange = () => update({ library: scope.value });
  $("ask").onclick = once(() => withQuestion(() => ask(state.question.trim())));
  $("compare").onclick = () => withQuestion(() => showView("compare"));
  watch(["question"], () => {
    if (question.value !== state.question) question.value = state.question;
  });
  watch(["libraries", "library"], drawScope);
}
