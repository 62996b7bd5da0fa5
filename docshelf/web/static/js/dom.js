// Building elements. Text goes in as text; only the server's sanitised HTML is ever parsed.

export const $ = (id) => document.getElementById(id);

/** `el("a.hit", {href}, ...children)`. Keys with a dash are attributes, and the others are properties. */
export function el(selector, properties = {}, ...children) {
  const [tag, ...classes] = selector.split(".");
  const element = document.createElement(tag);
  fill(element, ...children).classList.add(...classes);
  for (const [name, value] of Object.entries(properties)) {
    if (name.includes("-")) element.setAttribute(name, value);
    else element[name] = value;
  }
  return element;
}

export function fill(element, ...children) {
  element.replaceChildren(...children.flat().filter(Boolean));
  return element;
}

const numbers = new Intl.NumberFormat("en");
const short = new Intl.NumberFormat("en", { notation: "compact" });

export const number = numbers.format;
export const counted = (count, noun) => `${number(count)} ${noun}${count === 1 ? "" : "s"}`;
export const tokens = (count) =>
  el("span.tokens", { title: counted(count, "token") }, count < 10000 ? number(count) : short.format(count));
export const empty = (title, ...words) => el("div.empty", {}, el("h2", {}, title), el("p", {}, ...words));

const withCode = (message) =>
  message.split(/`([^`]+)`/).map((piece, position) => (position % 2 ? el("code", {}, piece) : piece));

export const failure = (error) => el("p.error", { role: "alert" }, withCode(error.message));
export const notes = (lines) => [...new Set(lines)].map((line) => el("p.note", {}, withCode(line)));

const TOAST_MS = 5000;

/** Shows a message until it is dismissed. */
export function notify(message) {
  const element = el("button.toast", { title: "Dismiss", onclick: () => element.remove() }, withCode(message));
  [...$("toasts").children].find((shown) => shown.textContent === element.textContent)?.remove();
  return $("toasts").appendChild(element);
}

export function toast(message) {
  const element = notify(message);
  setTimeout(() => element.remove(), TOAST_MS);
}
