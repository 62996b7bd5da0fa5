// Telling the user: notes, failures with their next step, and toasts. None of them takes the keyboard.

/** @import {NextStep, Trouble} from "./types.js" */
import { Failure } from "./api.js";
import { $, all, button, el } from "./dom.js";
import { asError } from "./tasks.js";

const TOAST_MS = 6000;
const MOST_TOASTS = 3;

/** @typedef {(step: NextStep, retry?: () => unknown) => HTMLElement} StepButton */

/** By a step's name, the button that takes it. Each part of the page enters its own. */
export const stepButtons = /** @type {Map<string, StepButton>} */ (new Map());

/** A failure in a form that can be stored. @param {unknown} thrown @returns {Trouble} */
export const troubleOf = (thrown) => ({
  message: asError(thrown).message,
  next: thrown instanceof Failure ? thrown.next : [],
});

/** @param {Trouble} trouble @param {() => unknown} [retry] */
export function failure({ message, next = [] }, retry) {
  const steps = next.map((step) => stepButtons.get(step.do)?.(step, retry));
  return el(
    "div.failure",
    {},
    el("p.error", { role: "alert" }, message),
    el("div.actions", {}, steps, retry && button("Retry", retry)),
  );
}

/** @param {string[]} lines */
export const notes = (lines) => [...new Set(lines)].map((line) => el("p.note", {}, line));

/**
 * Shows a message until it is dismissed.
 * @param {string} message
 * @param {HTMLElement} [control]
 */
export function notify(message, control) {
  const dismiss = button("×", () => {}, { ariaLabel: "Dismiss" });
  const element = el("div.toast", {}, el("span", {}, message), control, dismiss);
  for (const each of all(element, "button")) each.addEventListener("click", () => element.remove());
  for (const shown of all($("toasts"), ".toast")) {
    if (shown.textContent === element.textContent) shown.remove();
  }
  $("toasts").append(element);
  return element;
}

/**
 * Shows a message for a while.
 * @param {string} message
 * @param {HTMLElement} [control]
 */
export function toast(message, control) {
  const element = notify(message, control);
  element.classList.add("passing");
  for (const old of all($("toasts"), ".passing").slice(0, -MOST_TOASTS)) old.remove();
  const timer = setInterval(() => {
    if (element.matches(":hover, :focus-within")) return;
    element.remove();
    clearInterval(timer);
  }, TOAST_MS);
}
