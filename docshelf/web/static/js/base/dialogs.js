// What every dialog does. Only the user opens one, so none takes keys that were meant for something else.

import { $, all, byId, el, fill } from "./dom.js";
import { asError } from "./tasks.js";

/** @param {HTMLDialogElement} dialog @param {string} [message] */
function showError(dialog, message) {
  for (const place of all(dialog, ".trouble"))
    fill(place, message && el("p.error", { role: "alert" }, message));
}

/** @param {HTMLDialogElement} dialog */
export function open(dialog) {
  showError(dialog);
  dialog.showModal();
}

/** Runs the task, and shows its failure in the dialog. @param {HTMLDialogElement} dialog @param {() => unknown} task */
export async function attempt(dialog, task) {
  showError(dialog);
  try {
    await task();
  } catch (error) {
    showError(dialog, asError(error).message);
  }
}

/** @param {HTMLFormElement} form @param {() => unknown} task */
export function onSubmit(form, task) {
  form.onsubmit = (event) => {
    event.preventDefault();
    task();
  };
}

/**
 * @param {string} question
 * @param {string} consequence
 * @param {string} verb On the button that says yes.
 * @returns {Promise<boolean>}
 */
export function confirmed(question, consequence, verb) {
  const dialog = byId("confirm-dialog", HTMLDialogElement);
  fill($("confirm-title"), question);
  fill($("confirm-text"), consequence);
  fill($("confirm"), verb);
  dialog.returnValue = "";
  $("confirm").onclick = () => dialog.close("yes");
  dialog.showModal();
  return new Promise((resolve) => {
    dialog.onclose = () => resolve(dialog.returnValue === "yes");
  });
}

export function startDialogs() {
  for (const closer of all(document, "[data-close]"))
    closer.onclick = () => closer.closest("dialog")?.close();
}
