// Copying text, also on a page that is served over plain http and so has no navigator.clipboard.

import { el } from "./dom.js";

/** Safari allows a write only during the click, so this takes a promise. @param {Promise<string>} text */
export async function copyText(text) {
  if (!navigator.clipboard) return copySelected(await text);
  const blob = text.then((whole) => new Blob([whole], { type: "text/plain" }));
  await Promise.all([blob, navigator.clipboard.write([new ClipboardItem({ "text/plain": blob })])]);
}

/** @param {string} value */
function copySelected(value) {
  const focused = document.activeElement;
  const field = document.body.appendChild(el("textarea.unseen", { value, readOnly: true }));
  field.select();
  const isCopied = document.execCommand("copy");
  field.remove();
  if (focused instanceof HTMLElement) focused.focus();
  if (!isCopied)
    throw new Error("The browser did not allow the copy. Try again, or open the page over https.");
}
