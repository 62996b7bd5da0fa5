// Building elements. Text goes in as text; only the server's sanitised HTML is ever parsed.

import { counted, shortNumber } from "./words.js";

/** @typedef {Node | string | false | null | undefined} Part */
/** @typedef {Part | Part[]} Child */

/**
 * @template {Element} T
 * @param {string} id
 * @param {new () => T} type
 */
export function byId(id, type) {
  const element = document.getElementById(id);
  if (!(element instanceof type)) throw new TypeError(`The page has no ${type.name} with the id ${id}.`);
  return element;
}

/** @param {string} id */
export const $ = (id) => byId(id, HTMLElement);

/** @param {ParentNode} within @param {string} selector */
export const all = (within, selector) =>
  /** @type {HTMLElement[]} */ ([...within.querySelectorAll(selector)]);

/** The nearest element of this kind around an event's target. @param {Event} event @param {string} selector */
export const around = ({ target }, selector) =>
  target instanceof Element ? /** @type {HTMLElement | null} */ (target.closest(selector)) : null;

/**
 * `el("a.hit", {href}, ...children)`
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag | `${Tag}.${string}`} selector
 * @param {Partial<HTMLElementTagNameMap[Tag]>} [properties]
 * @param {Child[]} children
 * @returns {HTMLElementTagNameMap[Tag]}
 */
export function el(selector, properties = {}, ...children) {
  const [tag, ...classes] = selector.split(".");
  const element = document.createElement(/** @type {Tag} */ (tag));
  element.classList.add(...classes);
  element.append(...present(children));
  return Object.assign(element, properties);
}

/** @param {Child[]} children */
const present = (children) => /** @type {(Node | string)[]} */ (children.flat().filter(Boolean));

/**
 * Names a control, so that the keyboard finds it again after `fill`.
 * @template {HTMLElement} T
 * @param {string} key
 * @param {T} control
 */
export function keyed(key, control) {
  control.dataset.key = key;
  return control;
}

/**
 * Replaces the children. The focus goes to the control with the same key, or else to the one in its place.
 * @param {HTMLElement} element
 * @param {Child[]} children
 */
export function fill(element, ...children) {
  const controls = () => all(element, "a[href], button:enabled, input:enabled, summary");
  const focused = document.activeElement;
  if (!(focused instanceof HTMLElement) || focused === element || !element.contains(focused)) {
    element.replaceChildren(...present(children));
    return;
  }
  const place = controls().indexOf(focused);
  const { key } = focused.dataset;
  element.replaceChildren(...present(children));
  const now = controls();
  const twins = now.filter((control) => key && control.dataset.key === key);
  const next = twins.find((twin) => twin === now[place]) ?? twins[0] ?? now[Math.min(place, now.length - 1)];
  next?.focus({ preventScroll: true });
}

/**
 * Makes these the children, and does not touch those that are in place: they keep focus and selection.
 * @param {HTMLElement} element
 * @param {Element[]} children
 */
export function arrange(element, children) {
  const wanted = new Set(children);
  for (const child of [...element.children]) if (!wanted.has(child)) child.remove();
  let next = element.firstElementChild;
  for (const child of children) {
    if (child === next) next = next.nextElementSibling;
    else element.insertBefore(child, next);
  }
}

/** The second click of a double click does nothing. @param {() => unknown} action */
export const once = (action) => (/** @type {MouseEvent} */ event) => {
  if (event.detail <= 1) action();
};

/**
 * @param {string} label
 * @param {() => unknown} action
 * @param {Partial<HTMLButtonElement>} [properties]
 */
export const button = (label, action, properties = {}) =>
  keyed(
    properties.ariaLabel ?? label,
    el("button", { type: "button", onclick: once(action), ...properties }, label),
  );

/** @param {string} html From the server. */
export function prose(html) {
  const element = el("div.prose", { innerHTML: html });
  // These may scroll sideways, which not every browser lets a keyboard do unasked.
  for (const block of all(element, "pre, table")) block.tabIndex = 0;
  return element;
}

/** @param {number} count */
export const tokens = (count) => el("span.tokens", { title: counted(count, "token") }, shortNumber(count));

/** @param {string} kind @param {string} text @param {string} [title] */
export const badge = (kind, text, title = "") => el(`span.badge.${kind}`, { title }, text);

/** @param {string} title @param {string} words @param {Child[]} controls */
export const empty = (title, words, ...controls) =>
  el("div.empty", {}, el("h2", {}, title), el("p", {}, words), ...controls);
