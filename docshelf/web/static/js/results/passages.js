// A passage as a row, wherever one is listed, and the keys of such a list.

/** @import {Child} from "../base/dom.js" */
/** @import {Passage} from "../base/types.js" */
import { $, around, badge, el } from "../base/dom.js";
import { pageOf, titleOf } from "../base/refs.js";
import { dotted } from "../base/words.js";
import { checkbox } from "../picks/checkboxes.js";
import { link } from "../reader/reader.js";

const SNIPPET_LENGTH = 240;
const COMMON =
  /^(the|and|for|are|can|how|why|not|you|that|this|what|when|where|which|with|does|from|into|have)$/i;

/** Its checkbox, its place, and whatever else is given. @param {Passage} passage @param {Child[]} details */
export function passageRow(passage, ...details) {
  const { ref, headings, lines } = passage;
  const title = el(
    "strong",
    { title: headings.join(" › ") },
    headings.slice(-2).join(" › ") || titleOf(passage),
  );
  const place = el("span.place", { title: ref }, dotted(passage.version, pageOf(ref)));
  const stale = passage.stale && badge("stale", "stale", "Its file has been edited since.");
  return el("li.hit", {}, checkbox(passage), link("a", { ref, lines }, title, place, stale, ...details));
}

/** In the colour of how it came into a context. @param {Passage} passage @param {Child[]} details */
export function contextRow(passage, ...details) {
  const row = passageRow(passage, ...details);
  row.classList.add(passage.picked ? "picked" : "searched");
  return row;
}

/** @param {string} text @param {string} [question] Its words are marked. */
export function snippet(text, question = "") {
  const words = (question.match(/[\p{L}\p{N}_]{3,40}/gu) ?? [])
    .filter((word) => !COMMON.test(word))
    .slice(0, 30);
  const plain = text
    .replace(/^#+ .*|^ *(```|~~~).*|`|\*\*/gm, "")
    .replace(/\s+/g, " ")
    .trim();
  if (!words.length) return el("span.snippet", {}, plain.slice(0, SNIPPET_LENGTH));
  const pattern = new RegExp(`(?<![a-z])((?:${words.join("|")})[a-z]{0,4})(?![a-z])`, "iu");
  const first = plain.search(pattern);
  const start = first > SNIPPET_LENGTH / 2 ? plain.lastIndexOf(" ", first - 40) + 1 : 0;
  const pieces = ((start ? "… " : "") + plain.slice(start, start + SNIPPET_LENGTH)).split(pattern);
  return el(
    "span.snippet",
    {},
    pieces.map((piece, position) => (position % 2 ? el("mark", {}, piece) : piece)),
  );
}

/** @type {Record<string, (row: HTMLElement) => void>} */
const KEYS = {
  ArrowDown: (row) => row.nextElementSibling?.querySelector("a")?.focus(),
  ArrowUp: (row) => (row.previousElementSibling?.querySelector("a") ?? $("question")).focus(),
  " ": (row) => row.querySelector("input")?.click(),
};

/** @param {KeyboardEvent} event */
export function moveOrPick(event) {
  const row = around(event, ".hit");
  if (!row || !KEYS[event.key] || (event.key === " " && around(event, "input"))) return;
  event.preventDefault();
  KEYS[event.key](row);
}
